package markup

import (
	"strings"
	"testing"
)

func TestCostly(t *testing.T) {
	wide := strings.Repeat("|a", 300) + "|\n" + strings.Repeat("|-", 300) + "|\n"
	for name, test := range map[string]struct {
		markdown string
		want     bool
	}{
		"a ragged table":            {wide + strings.Repeat("x\n", 300), true},
		"a quoted ragged table":     {"> " + strings.ReplaceAll(wide+strings.Repeat("x\n", 300), "\n", "\r\n> "), true},
		"a wide table":              {wide + strings.Repeat(strings.Repeat("|x", 300)+"|\n", 300), false},
		"a table with short rows":   {"| a | b | c | d |\n|-|-|-|-|\n" + strings.Repeat("| note |\n", 5000), false},
		"lines after a table":       {wide + "\n" + strings.Repeat("x\n", 300), false},
		"unclosed links":            {strings.Repeat("[a](", 10_000), true},
		"references on many lines":  {strings.Repeat("[a]\n", 3000) + strings.Repeat("a\n", 100_000), true},
		"escaped pipes":             {strings.Repeat("|a|\n|-|\n|`\\|`|\n\n", 10_000), true},
		"many ordinary paragraphs":  {strings.Repeat("A **long** reply, with `code`.\r\n\r\n", 20_000), false},
		"a long list without marks": {strings.Repeat("- One item. And more.\n", 20_000), false},
	} {
		if got := Costly(test.markdown); got != test.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
