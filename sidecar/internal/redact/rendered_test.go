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

func TestIndentedLinesOfCostlyMarkdownAreSeenAsTheyRead(t *testing.T) {
	text := strings.Repeat("[a](", 5000) + "\n\nRun this:\n\n    make all\n\nBlue **Heron**\n\n- list\n\n" + strings.Repeat("    Blue **Heron**\n\n", 500)
	if got := strings.Count(rendered(text).text, "Blue Heron"); got != 501 {
		t.Errorf("%d of 501 names read whole", got)
	}
}

func TestCostlyMarkdownIsCutBetweenParagraphs(t *testing.T) {
	text := strings.Repeat("[a](", 5000) + "\n\n" + strings.Repeat("Blue **Heron\nis a project that the next line goes on with**, and it is late.\n\n", 500)
	if got := strings.Count(rendered(text).text, "Blue Heron"); got != 500 {
		t.Errorf("%d of 500 names read whole", got)
	}
}
