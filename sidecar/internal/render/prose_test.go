package render

import (
	"strings"
	"testing"

	"backstory/sidecar/internal/markup"
)

func TestARaggedTableStaysText(t *testing.T) {
	ragged := strings.Repeat("|a", 300) + "|\n" + strings.Repeat("|-", 300) + "|\n" + strings.Repeat("x\n", 300)
	for view, got := range map[string]string{"a forge": toHTML(prose(ragged)), "the preview": CommentHTML(prose(ragged)), "the viewer": HTML(ragged)} {
		if strings.Contains(got, "<table>") || strings.Count(got, "x") != 300 {
			t.Errorf("%s shows %.200s", view, got)
		}
	}
	if got := toHTML(prose("| a | b | c |\n|-|-|-|\n| 1 | 2 | 3 |\n| short |")); strings.Count(got, "<td>") != 6 {
		t.Errorf("a table with a short row: %s", got)
	}
}

func TestDeepNestingEndsInText(t *testing.T) {
	var indented strings.Builder
	for depth := range 50 {
		indented.WriteString(strings.Repeat("  ", depth) + "- word\n")
	}
	for _, text := range []string{indented.String(), strings.Repeat(">", 50) + " word", strings.Repeat("- ", 50) + "word", strings.Repeat("> 1. ", 50) + "word"} {
		for _, got := range []string{toHTML(prose(text)), HTML(text)} {
			depth := strings.Count(got, "<li>") + strings.Count(got, "<blockquote>")
			if depth != markup.MaxDepth || strings.Count(got, "word") != strings.Count(text, "word") {
				t.Errorf("%d deep: %s", depth, got)
			}
		}
	}
}

func TestBackticksFindTheirPartnersAfterOneThatHasNone(t *testing.T) {
	if got, want := inline("``` a `b` ``c`` `d ````"), "\\`\\`\\` a `b` `c` \\`d \\`\\`\\`\\`"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
