package redact

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestLiteralsFindWhatAPlainSearchFinds(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		values := rapid.SliceOf(rapid.StringMatching(`[abé]{3,6}`)).Draw(t, "values")
		text := rapid.StringMatching(`[abé]{0,40}`).Draw(t, "text")
		var want []span
		for start := range len(text) {
			for end := start; end <= len(text); end++ {
				if slices.Contains(values, text[start:end]) {
					want = append(want, span{start, end})
				}
			}
		}
		if got := newLiterals(values).find(text); !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	})
}

// BenchmarkPasswordsThatStartAlike should cost at most 12 times as much at ten times the size.
func BenchmarkPasswordsThatStartAlike(b *testing.B) {
	for _, count := range []int{2_000, 20_000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			var text strings.Builder
			for i := range count {
				fmt.Fprintf(&text, "password=Winter-Harbour-%06d!\n", i)
			}
			r := newRedactor(b, Options{})
			if got := strings.Count(redactText(b, r, text.String()), Placeholder); got != count {
				b.Fatalf("hid %d of %d passwords", got, count)
			}
			b.SetBytes(int64(text.Len()))
			for b.Loop() {
				redactText(b, r, text.String())
			}
		})
	}
}
