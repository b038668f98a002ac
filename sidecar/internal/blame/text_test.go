package blame

import (
	"slices"
	"testing"

	"backstory/sidecar/internal/lists"
)

func FuzzARevisedTextIsANewOne(f *testing.F) {
	long := "a line that is long enough to tell\n"
	f.Add("one\n"+long+"two\nend", "zero\n"+long+"two\nending\n")
	f.Add("one\n", "one")
	f.Fuzz(func(t *testing.T, before, after string) {
		old, want := NewText(before), NewText(after)
		got := old.Revise(after)
		if got.Text == nil || !slices.Equal(got.Text, want) {
			t.Errorf("got %v; want %v", got.Text, want)
		}
		keys := func(a, b Text) []uint64 {
			return slices.Sorted(slices.Values(lists.Map(slices.Concat(a, b), func(l line) uint64 { return l.key })))
		}
		if !slices.Equal(keys(old, got.added), keys(want, got.removed)) {
			t.Errorf("%v and %v are not all that changed", got.added, got.removed)
		}
	})
}
