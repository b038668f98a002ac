package blame

import (
	"strings"
	"testing"

	"backstory/sidecar/internal/chat"
)

func TestPointAtFindsTheEditThatWroteALine(t *testing.T) {
	edit := func(path, diff string) chat.Step {
		return chat.Step{Kind: chat.StepTool, Tool: &chat.Tool{Kind: chat.ToolEdit, Path: path, Diff: "--- a\n+++ b\n" + diff}}
	}
	run := func(command string) chat.Step {
		return chat.Step{Kind: chat.StepTool, Tool: &chat.Tool{Kind: chat.ToolShell, Command: command}}
	}
	rejected := edit("tax.go", "@@ -1 +1 @@\n+total := roundCents(price * taxRate)\n")
	rejected.Tool.Decision = chat.DecisionRejected
	steps := []chat.Step{
		{Kind: chat.StepText, Text: "total := roundCents(price * taxRate)"},
		1: edit("tax.go", "@@ -1,2 +1,2 @@\n func tax() {\n-old()\n+total := roundCents(price * taxRate)\n@@ -9 +9,3 @@\n+if exempt {\n+return nil\n+}\n"),
		2: edit("tax.go", "@@ -2,2 +2,4 @@\n-total := roundCents(price * taxRate)\n+total := roundCents(price * taxRate)\n+if refunded {\n+return nil\n+}\n"),
		3: edit("other.go", "@@ -0,0 +1,2 @@\n+total := roundCents(price * taxRate)\n+notify(customer, invoice, 'overdue')\n"),
		4: run("mkdir -p db\ncat > rates.sql <<'EOF'\nCREATE TABLE rates (\n  region TEXT\n);\nEOF"),
		5: run("echo 'DEFAULT_REGION=north' >> settings.ini"),
		6: rejected,
	}
	tests := map[string]struct {
		path, line   string
		above, below []string
		want         Pointer
	}{
		"not a later edit that quotes it": {path: "tax.go", line: "\ttotal := roundCents(price * taxRate)", want: Pointer{1, false, 3}},
		"the same line in another file":   {path: "other.go", line: "total := roundCents(price * taxRate)", want: Pointer{3, false, 1}},
		"told by the line above":          {path: "tax.go", line: "return nil", above: []string{"x", "if exempt {"}, want: Pointer{1, false, 6}},
		"a brace, by its neighbours":      {path: "tax.go", line: "}", above: []string{"if refunded {", "return nil"}, below: []string{"y"}, want: Pointer{2, false, 5}},
		"the last of equals":              {path: "tax.go", line: "return nil", want: Pointer{2, false, 4}},
		"changed since":                   {path: "tax.go", line: "total := roundCents(amount * taxRate)", want: Pointer{1, false, 3}},
		"restyled":                        {path: "other.go", line: `notify(customer, invoice, "overdue");`, want: Pointer{3, false, 2}},
		"wrapped":                         {path: "other.go", line: "  invoice,", want: Pointer{3, false, 2}},
		"renamed file":                    {path: "mail.go", line: "notify(customer, invoice, 'overdue')", want: Pointer{3, false, 2}},
		"here-document":                   {path: "rates.sql", line: "  region TEXT", want: Pointer{4, true, 3}},
		"echo":                            {path: "settings.ini", line: "DEFAULT_REGION=north", want: Pointer{5, true, 0}},
		"nothing like it marks no line":   {path: "other.go", line: "launch(zeppelin)", want: Pointer{3, false, none}},
	}
	for name, test := range tests {
		sameFile := func(path string) int { return oneIf(strings.HasSuffix(path, test.path)) }
		if got, ok := PointAt(steps, Sought{test.line, test.above, test.below, sameFile}); !ok || got != test.want {
			t.Errorf("%s: got %+v, %v; want %+v", name, got, ok, test.want)
		}
	}
	if got, ok := PointAt([]chat.Step{steps[0], rejected, run("rm a.go")}, Sought{Line: "x", SameFile: func(string) int { return 1 }}); ok {
		t.Errorf("a turn that wrote nothing gave %+v", got)
	}
}
