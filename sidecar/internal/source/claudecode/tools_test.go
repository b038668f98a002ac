package claudecode_test

import (
	"fmt"
	"strings"
	"testing"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/dev/claudetest"
)

func toolOf(t *testing.T, steps ...claudetest.Step) *chat.Tool {
	w := newWorld(t)
	return tools(w.read(w.chat().Turn("Go", steps...).ID))[0]
}

func TestHowACommandEnded(t *testing.T) {
	bash := func(command, text string, details any) claudetest.Step {
		return claudetest.Tool("Bash", object{"command": command}, text, details)
	}
	failed := func(text string) claudetest.Step { return claudetest.Failed("Bash", object{"command": "make"}, text) }
	inBackground := bash("make", "Started", object{"backgroundTaskId": "b1"})
	notify := func(summary string) claudetest.Step {
		return func(c *claudetest.Chat) {
			c.User("<task-notification><task-id>b1</task-id><summary>" + summary + "</summary></task-notification>")
		}
	}
	waiting := func(c *claudetest.Chat) { c.Call("Bash", object{"command": "make"}) }
	for name, test := range map[string]struct {
		steps []claudetest.Step
		want  string
	}{
		"passed":             {[]claudetest.Step{claudetest.Shell("make", "ok", 0)}, "completed 0 ran"},
		"failed":             {[]claudetest.Step{claudetest.Shell("make", "no", 2)}, "error 2 ran"},
		"failed, no code":    {[]claudetest.Step{failed("It broke")}, "error unknown ran"},
		"1 taken as success": {[]claudetest.Step{bash("make && grep x", "", object{"returnCodeInterpretation": "No matches"})}, "completed unknown ran"},
		"that, unrecorded":   {[]claudetest.Step{bash("make && grep x", "", nil)}, "completed unknown ran"},
		"no details":         {[]claudetest.Step{bash("go test ./...", "", nil)}, "completed 0 ran"},
		"in the background":  {[]claudetest.Step{inBackground}, "completed unknown ran"},
		"and then passed":    {[]claudetest.Step{inBackground, notify(`Background command "a" completed (exit code 0)`)}, "completed 0 ran"},
		"and then failed":    {[]claudetest.Step{inBackground, notify(`Background command "exit code 0" failed with exit code 3`)}, "error 3 ran"},
		"and then was read": {[]claudetest.Step{inBackground,
			claudetest.Tool("TaskOutput", object{}, "<task_id>b1</task_id><exit_code>1</exit_code><output>", nil)}, "error 1 ran"},
		"interrupted":  {[]claudetest.Step{failed("Exit code 137\n[Request interrupted by user for tool use]")}, "cancelled unknown"},
		"rejected":     {[]claudetest.Step{claudetest.Rejected("Bash", object{"command": "make"})}, "cancelled unknown"},
		"denied":       {[]claudetest.Step{failed("Permission to use Bash with command make has been denied.")}, "cancelled unknown"},
		"sibling":      {[]claudetest.Step{failed("<tool_use_error>Sibling tool call errored</tool_use_error>")}, "cancelled unknown"},
		"running":      {[]claudetest.Step{waiting}, "loading unknown ran"},
		"never ended":  {[]claudetest.Step{waiting, func(c *claudetest.Chat) { c.Turn("Next") }}, "cancelled unknown"},
		"only its say": {[]claudetest.Step{claudetest.Shell("cat notes", "The user doesn't want to pay tax", 0)}, "completed 0 ran"},
	} {
		t.Run(name, func(t *testing.T) {
			tool, code := toolOf(t, test.steps...), "unknown"
			if tool.ExitCode != nil {
				code = fmt.Sprint(*tool.ExitCode)
			}
			equal(t, tool.Status+" "+code+map[bool]string{true: " ran"}[tool.Ran()], test.want)
		})
	}
}

func TestLongOutputKeepsWholeLinesOfItsEnds(t *testing.T) {
	line := "a \"quoted\" C:\\new line é\n"
	tool := toolOf(t, claudetest.Shell("make", strings.Repeat(line, 5000), 0))
	equal(t, strings.ReplaceAll(tool.Output, line, ""), "[…]\n")
	equal(t, len(tool.Output) > 4000 && tool.OutputLength > 100_000, true)
}

func TestAnEditThatDidNotHappenWroteNothing(t *testing.T) {
	input := object{"file_path": "/a.go", "old_string": "a", "new_string": "b"}
	rejected := toolOf(t, claudetest.Failed("Edit", input, "The user doesn't want to proceed with this tool use. To tell you how, the user said:\nNot there."))
	equal(t, []string{rejected.Decision, rejected.Error}, []string{chat.DecisionRejected, "The user said: Not there."})
	failed := toolOf(t, claudetest.Failed("Edit", input, "<tool_use_error>String not found</tool_use_error>"))
	equal(t, []string{failed.Status, failed.Error}, []string{chat.StatusError, "String not found"})
	equal(t, rejected.Applied() || failed.Applied(), false)
	equal(t, toolOf(t, func(c *claudetest.Chat) { c.Call("Edit", input) }).Diff, "")
}

func TestDiffsHaveTheirPlaceAndTheirTabs(t *testing.T) {
	patch := func(lines ...string) []object { return []object{{"oldStart": 7, "newStart": 7, "lines": lines}} }
	replace := func(old, new string) object { return object{"old_string": old, "new_string": new} }
	for name, test := range map[string]struct {
		tool, file     string
		input, details object
		want           string
	}{
		"tabs, from the input alone": {"Edit", "a.c", replace("\tx();", "\ty();\n\t\tz();"),
			object{"structuredPatch": patch("   w();", "-  x();", "+  y();", "+    z();"), "originalFile": nil},
			"@@ -7,2 +7,3 @@\n \tw();\n-\tx();\n+\ty();\n+\t\tz();\n"},
		"spaces stay spaces": {"Edit", "a.py", replace("x", "y"), object{"structuredPatch": patch("-    x", "+    y", `\ No newline at end of file`)},
			"@@ -7,1 +7,1 @@\n-    x\n+    y\n"},
		"part of a line of Go": {"Edit", "a.go", replace("x", "y"), object{"structuredPatch": patch("-    x()", "+    y()")},
			"@@ -7,1 +7,1 @@\n-\t\tx()\n+\t\ty()\n"},
		"both kinds in one file": {"Edit", "a.txt", replace("Old", "New"),
			object{"structuredPatch": patch("   yaml: 1", "-    Old()", "+    New()", "     aligned"), "originalFile": "  yaml: 1\n\t\tOld()\n\t  aligned\n"},
			"@@ -7,3 +7,3 @@\n   yaml: 1\n-\t\tOld()\n+\t\tNew()\n \t  aligned\n"},
		"spaces made tabs, which the patch misses": {"Edit", "a.c", replace("  x", "\tx"), object{"structuredPatch": []object{}},
			"@@ -1,1 +1,1 @@\n-  x\n+\tx\n"},
		"several at once": {"MultiEdit", "a.c", object{"edits": []object{replace("\ta", "\tb"), replace("c", "d")}},
			object{"structuredPatch": patch("-  a", "+  b", "-  c", "+  d")}, "@@ -7,2 +7,2 @@\n-\ta\n+\tb\n-\tc\n+\td\n"},
		"a file written again": {"Write", "a.c", object{"content": "\ta\n\tc\n"},
			object{"structuredPatch": patch("   a", "-  b", "+  c"), "originalFile": "\ta\n\tb\n"}, "@@ -7,2 +7,2 @@\n \ta\n-\tb\n+\tc\n"},
		"a new file": {"Write", "a.c", object{"content": "\ta\n"}, object{"type": "create", "structuredPatch": []object{}}, "@@ -0,0 +1,1 @@\n+\ta\n"},
		"changed by the user": {"Edit", "a.c", replace("a", "b"), object{"structuredPatch": patch("-a", "+b", "+mine"), "userModified": true},
			"@@ -1,1 +1,1 @@\n-a\n+b\n"},
		"odd fields": {"Edit", "a.c", replace("a", "b"), object{"structuredPatch": "none", "originalFile": 4}, "@@ -1,1 +1,1 @@\n-a\n+b\n"},
	} {
		t.Run(name, func(t *testing.T) {
			test.input["file_path"] = "/" + test.file
			tool := toolOf(t, claudetest.Tool(test.tool, test.input, "Updated", test.details))
			equal(t, tool.Diff, fmt.Sprintf("--- /%s\n+++ /%[1]s\n%s", test.file, test.want))
			equal(t, tool.Arguments, `{"file_path":"/`+test.file+`"}`)
		})
	}
}

func TestPlansAndTasks(t *testing.T) {
	w := newWorld(t)
	c := w.chat().Turn("Plan it", claudetest.Tool("ExitPlanMode", object{"plan": "Draft"}, "Approved", object{"plan": "As edited"})).
		User("Implement: As edited\n\n\nIf you need specific details from before exiting plan mode, read /x.jsonl\n\nAnd be quick.", object{"planContent": "As edited"}).
		Do(claudetest.Tool("TaskCreate", object{"subject": "Test"}, "Task #4 created successfully: Test", nil))
	got := w.read(c.ID)
	equal(t, []string{got.Turns[0].Plan, got.Turns[1].Plan}, []string{"As edited", "As edited"})
	equal(t, got.Turns[1].Prompt, "Implement: As edited\n\nAnd be quick.")
	equal(t, tools(got)[1].Arguments, `{"subject":"Test","merge":true,"todos":[{"id":"4","content":"Test","status":"pending"}]}`)
}
