package redact

import (
	"strings"
	"testing"
)

func TestCostlyMarkdownIsStillSeenAsItReads(t *testing.T) {
	for _, gap := range []string{" ", "\n"} {
		text := strings.Repeat("[a](", 5000) + "\n\n```\n" + strings.Repeat("code\n", 1000) + "```\n" + strings.Repeat("the Blue Heron project"+gap, 1000) + "\nBlue **Heron**"
		if got := strings.Count(rendered(text).text, "Blue Heron"); got != 1001 {
			t.Errorf("with a gap of %q, %d of 1001 names read whole", gap, got)
		}
	}
}
