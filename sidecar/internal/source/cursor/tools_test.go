package cursor_test

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	"backstory/sidecar/internal/chat"
	ct "backstory/sidecar/internal/dev/cursortest"
)

func TestToolsAreKnownByNumberThenByName(t *testing.T) {
	w := newWorld(t)
	for _, test := range []struct {
		number int
		name   string
		want   chat.ToolKind
	}{
		{40, "renamed_again", chat.ToolRead}, {15, "read_file", chat.ToolShell}, {999, "read_file_v9", chat.ToolRead},
		{0, "run_terminal_command_v3", chat.ToolShell}, {0, "mcp_linear_search", chat.ToolMCP}, {49, "read_file", chat.ToolMCP},
		{11, "", chat.ToolDelete}, {42, "", chat.ToolSearch}, {57, "", chat.ToolWeb}, {48, "", chat.ToolTask}, {35, "", chat.ToolOther},
	} {
		equal(t, w.tool(ct.Tool(test.number, test.name, object{}, nil)).Kind, test.want)
	}
	written := w.Chat("new tools", w.app).Turn("Go",
		ct.Tool(997, "teleport_v2", nil, nil), ct.Tool(998, "my private words", nil, nil), ct.Say("").With("capabilityType", 77))
	equal(t, w.result(global, written.ID).Unknown, []string{"tool teleport_v2", "tool (name withheld)", "message of capability 77"})
}

func TestAStubIsNotAToolCall(t *testing.T) {
	w := newWorld(t)
	stub := ct.Say("Just text").With("toolFormerData", object{"additionalData": object{"status": "error"}})
	equal(t, outline(w.read(w.Chat("stub", w.app).Turn("Go", stub)).Turns[0]), []string{"text Just text"})
}

func TestOutcomes(t *testing.T) {
	w := newWorld(t)
	shell := func(result any) ct.Step { return ct.Tool(15, "bash", object{"command": "make"}, result) }
	type outcome struct {
		Status, Decision, Output, Error string
		ExitCode                        *int
	}
	grep := object{"success": object{"workspaceResults": object{"/app": object{"content": object{"matches": []object{
		{"file": "a.go", "matches": []object{{"lineNumber": 3, "content": "func a()"}}},
	}}}}}}
	screenshot := object{"result": ct.JSON(object{"content": []object{{"type": "text", "text": "Taken"}, {"type": "image", "data": "AAAA"}}})}
	for name, test := range map[string]struct {
		step ct.Step
		want outcome
	}{
		"exit code":     {shell(object{"output": "no", "exitCode": 2}), outcome{Status: "completed", Output: "no", ExitCode: new(2)}},
		"rejected":      {shell(object{"rejected": true}), outcome{Status: "completed", Decision: "rejected"}},
		"failed":        {shell(object{}).WithTool("additionalData", object{"status": "error"}), outcome{Status: "error"}},
		"object result": {ct.Read("a", "").WithTool("result", object{"contents": "package a"}), outcome{Status: "completed", Output: "package a"}},
		"plain result":  {shell(nil).WithTool("result", "{not json"), outcome{Status: "completed", Output: "{not json"}},
		"null result":   {shell(nil), outcome{Status: "completed"}},
		"text result":   {shell("ok"), outcome{Status: "completed", Output: "ok"}},
		"grep":          {ct.Tool(41, "grep", nil, grep), outcome{Status: "completed", Output: "a.go\n3: func a()"}},
		"screenshot":    {ct.Tool(19, "mcp_browser_shot", nil, screenshot), outcome{Status: "completed", Output: "Taken\n[image]"}},
		"error": {
			shell(nil).WithTool("result", "").WithTool("status", "error").WithTool("error", ct.JSON(object{"clientVisibleErrorMessage": "No shell"})),
			outcome{Status: "error", Error: "No shell"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			got := w.tool(test.step)
			equal(t, outcome{got.Status, got.Decision, got.Output, got.Error, got.ExitCode}, test.want)
		})
	}
}

func TestLongOutputIsCutAtLineEndsAndCommandsAreNot(t *testing.T) {
	w := newWorld(t)
	var text strings.Builder
	for i := range 5000 {
		fmt.Fprintf(&text, "line %d:\t\"é\" 🙂 end\n", i)
	}
	output := text.String()
	for _, test := range []struct {
		step  ct.Step
		limit int
	}{
		{ct.Read("a.go", output), 1600},
		{ct.Read("a.go", "").WithTool("result", object{"contents": output}), 1600},
		{ct.FailedShell(output, output, 3), 8300},
	} {
		got := w.tool(test.step)
		head, tail, _ := strings.Cut(got.Output, "[…]\n")
		if !strings.HasPrefix(output, head) || !strings.HasSuffix(head, "end\n") || !strings.HasSuffix(output, "\n"+tail) || tail == "" {
			t.Errorf("cut inside a line: %q", got.Output)
		}
		if len(got.Output) > test.limit || got.OutputLength != len(output) {
			t.Errorf("kept %d bytes of %d, want at most %d of %d", len(got.Output), got.OutputLength, test.limit, len(output))
		}
		if got.Kind == chat.ToolShell {
			equal(t, []any{got.Command, *got.ExitCode}, []any{output, 3})
		}
	}
}

func TestNoWordIsCutInTwo(t *testing.T) {
	w := newWorld(t)
	word := strings.Repeat("s3cr3t", 2000)
	equal(t, w.tool(ct.Shell("env", "KEY is "+word+" and "+word)).Output, "KEY is […]\n")
}

func TestEveryFormOfEditIsAUnifiedDiff(t *testing.T) {
	w := newWorld(t)
	const before, after, change = "one\ntwo\n", "one\n2\n", "@@ -1,2 +1,2 @@\n one\n-two\n+2\n"
	edit := func(name string, args, result any) ct.Step {
		return ct.Tool(38, name, object{"relativeWorkspacePath": "a.txt"}, result).WithTool("rawArgs", ct.JSON(args))
	}
	lost := object{"beforeContentId": ct.ContentKey("lost"), "afterContentId": ct.ContentKey("lost too")}
	binary := message(12, append(message(1, text(1, "a.txt")), message(2, message(1, text(5, "--- a\n+++ b\n"+change)))...))
	for name, test := range map[string]struct {
		step ct.Step
		want string
	}{
		"chunks": {
			edit("search_replace", nil, object{"diff": object{"chunks": []object{{"diffString": "  one\n- two\n+ 2", "oldStart": 1, "newStart": 1}}}}),
			change,
		},
		"content references": {ct.Rewrite("a.txt", before, after), change},
		"a new file":         {ct.Rewrite("a.txt", "", "one\n"), "@@ -0,0 +1,1 @@\n+one\n"},
		"precomputed lines": {edit("edit_file_v2", nil, lost).WithTool("additionalData", object{"precomputedDiff": object{"lines": []object{
			{"type": "unchanged", "content": "one", "originalLineNumber": 1, "modifiedLineNumber": 1},
			{"type": "removed", "content": "two", "originalLineNumber": 2}, {"type": "added", "content": "2", "modifiedLineNumber": 2},
			{"type": "added", "content": "nine", "modifiedLineNumber": 9},
		}}}), change + "@@ -8,0 +9,1 @@\n+nine\n"},
		"replacement": {edit("search_replace", object{"old_string": "one\ntwo", "new_string": "one\n2"}, nil), change},
		"several":     {edit("MultiEdit", object{"edits": []object{{"old_string": before, "new_string": after}}}, nil), change},
		"write":       {edit("write", object{"contents": "one\n"}, nil), "@@ -0,0 +1,1 @@\n+one\n"},
		"patch":       {edit("apply_patch", object{"patch": "*** Begin Patch\n*** Update File: a.txt\n@@\n one\n-two\n+2\n*** End Patch"}, nil), change},
		"sketch":      {edit("edit_file", object{"code_edit": "// ... existing code ...\n2"}, nil), "@@ -0,0 +1,1 @@\n+2\n"},
		"protobuf": {
			edit("edit_file_v2", nil, nil).WithTool("result", "").WithTool("toolCallBinary", base64.StdEncoding.EncodeToString(binary)),
			change,
		},
	} {
		t.Run(name, func(t *testing.T) {
			got := w.tool(test.step)
			equal(t, got.Diff, "--- a/a.txt\n+++ b/a.txt\n"+test.want)
			if strings.Contains(got.Arguments, "two") {
				t.Errorf("the arguments repeat the diff: %s", got.Arguments)
			}
		})
	}
}

func TestAnEditWhoseContentIsLostClaimsNoLines(t *testing.T) {
	w := newWorld(t)
	written := w.Chat("lost", w.app).Turn("Go", ct.Rewrite("a.txt", "one\n", "one\ntwo\n").
		WithTool("params", ct.JSON(object{"relativeWorkspacePath": "a.txt", "streamingContent": "one\ntwo\n"})))
	w.Delete(ct.ContentKey("one\n"))
	result := w.result(global, written.ID)
	equal(t, tools(result.Chat)[0].Diff, "")
	equal(t, result.Skips, map[string]int{"file content of an edit: missing or too large": 1})
}

func TestAPatchOfSeveralFilesIsOneStepEach(t *testing.T) {
	w := newWorld(t)
	patch := "*** Begin Patch\n*** Add File: a.go\n+package a\n*** Update File: b.go\n*** Move to: c.go\n@@ func b\n-x\n+y\n*** Delete File: d.go\n*** End Patch\n"
	got := tools(w.read(w.Chat("patch", w.app).Turn("Go", ct.Tool(38, "apply_patch", nil, nil).WithTool("rawArgs", patch))))
	equal(t, mapped(got, func(tool *chat.Tool) string { return fmt.Sprint(tool.Kind, " ", tool.Path, " ", tool.Diff) }), []string{
		"edit a.go --- a/a.go\n+++ b/a.go\n@@ -0,0 +1,1 @@\n+package a\n",
		"edit c.go --- a/c.go\n+++ b/c.go\n@@ -1,1 +1,1 @@\n-x\n+y\n",
		"delete d.go ",
	})
}

func TestCodeBlocksOfTheRecord(t *testing.T) {
	w := newWorld(t)
	replace := func(line int, with string) []object {
		return []object{{"original": object{"startLineNumber": line, "endLineNumberExclusive": line + 1}, "modified": []string{with}}}
	}
	written := w.Chat("blocks", w.app).
		With("originalFileStates", object{"file:///app/a.txt": object{"content": "one\ntwo\n"}}).
		With("codeBlockData", object{
			"file:///app/a.txt": []object{{"bubbleId": "reply", "status": "accepted", "diffId": "d1"}},
			"file:///app/b.txt": object{"block": object{"bubbleId": "call", "status": "rejected"}},
		})
	w.Put("codeBlockDiff:"+written.ID+":d1", object{
		"originalModelDiffWrtV0": replace(1, "1"), "newModelDiffWrtV0": append(replace(1, "1"), replace(2, "2")...),
	})
	got := w.read(written.Turn("Go",
		ct.Say("Like so:").With("bubbleId", "reply").With("codeBlocks", []object{{"content": "2", "languageId": "text"}}),
		ct.Edit("b.txt", "x").With("bubbleId", "call")))
	equal(t, got.Turns[0].Steps[0].Text, "Like so:\n\n```text\n2\n```")
	equal(t, tools(got)[0].Diff, "--- /app/a.txt\n+++ /app/a.txt\n@@ -1,2 +1,2 @@\n 1\n-two\n+2\n")
	equal(t, mapped(tools(got), (*chat.Tool).Applied), []bool{true, false})
}

func TestEarlyAgentsKeptToolsAndBodiesInTheRecord(t *testing.T) {
	w := newWorld(t)
	call := object{"tool": 15, "name": "run_terminal_cmd", "rawArgs": `{"command": "ls"}`}
	w.Put("composerData:c", object{
		"fullConversationHeadersOnly": []object{{"bubbleId": "p", "type": 1}, {"bubbleId": "a", "type": 2}},
		"conversationMap":             object{"p": object{"type": 1, "text": "List"}, "a": object{"type": 2}},
		"capabilities":                []object{{"type": 15, "data": object{"bubbleDataMap": ct.JSON(object{"a": call})}}},
	})
	got := w.readFrom(global, "c")
	equal(t, []string{got.Turns[0].Prompt, tools(got)[0].Command}, []string{"List", "ls"})
}

func TestAPromptsAttachmentsAndPlan(t *testing.T) {
	w := newWorld(t)
	written := w.Chat("plan", w.app).Turn("", ct.Plan("# Steps"))
	written.Bubbles[0]["richText"] = ct.JSON(object{"root": object{"children": []object{
		{"children": []object{{"text": "Fix "}, {"text": "@a.go"}, {"type": "linebreak"}, {"text": "now"}}},
	}}})
	written.Bubbles[0]["images"] = []object{{"uuid": "1"}, {"uuid": "2"}}
	written.Bubbles[0]["context"] = object{
		"fileSelections":   []object{{"uri": object{"scheme": "file", "path": "/app/a.go"}}},
		"folderSelections": []object{{"relativePath": "src"}},
		"selections":       []object{{"uri": object{"_fsPath": "/app/a.go"}, "range": object{"selectionStartLineNumber": 9, "positionLineNumber": 4}}},
		"selectedImages":   []object{{"uuid": "1"}, {"uuid": "2"}},
		"externalLinks":    []object{{"url": "https://example.com"}},
	}
	written.SaveBubble(0)
	w.Put("messageRequestContext:"+written.ID+":"+written.TurnIDs()[0], object{"cursorRules": []string{`{"name": "style", "body": "Be brief"}`}})
	turn := w.read(written).Turns[0]
	equal(t, []string{turn.Prompt, turn.Plan}, []string{"Fix @a.go\nnow", "# Steps"})
	equal(t, turn.Attachments, []chat.Attachment{
		{Kind: chat.AttachedFile, Path: "/app/a.go"}, {Kind: chat.AttachedFolder, Path: "src"},
		{Kind: chat.AttachedSelection, Path: "/app/a.go", StartLine: 4, EndLine: 9},
		{Kind: chat.AttachedImage}, {Kind: chat.AttachedImage},
		{Kind: chat.AttachedOther, Name: "https://example.com"}, {Kind: chat.AttachedRule, Name: "style"},
	})
}
