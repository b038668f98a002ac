package blame

import (
	"slices"
	"strings"
	"testing"
)

func FuzzARevisedTextIsANewOne(f *testing.F) {
	long := "a line that is long enough to tell\n"
	f.Add("one\n"+long+"two\nend", "zero\n"+long+"two\nending\n")
	f.Add("one\n", "one")
	f.Fuzz(func(t *testing.T, before, after string) {
		var want Text
		for each := range strings.Lines(after) {
			want = append(want, newLine(each))
		}
		if got := NewText(before).Revised(after); got == nil || !slices.Equal(got, want) {
			t.Errorf("got %v; want %v", got, want)
		}
	})
}
