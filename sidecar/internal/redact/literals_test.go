package redact

import (
	"slices"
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
