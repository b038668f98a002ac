package agent

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/source"
)

func asked(prompt string) string {
	return "user:\n<user_query>\n" + prompt + "\n</user_query>\n\nassistant:\n"
}

func readText(t *testing.T, text string) []chat.Turn {
	t.Helper()
	c := NewConversation(&source.Findings{})
	if err := c.ReadText(strings.NewReader(text)); err != nil {
		t.Fatal(err)
	}
	return c.Turns()
}

// wantAnswer reads an answer as the last of its file, and with a turn after it.
func wantAnswer(t *testing.T, answer string, want ...string) {
	t.Helper()
	want = append([]string{"user First"}, want...)
	if diff := cmp.Diff(want, told(readText(t, asked("First")+answer))); diff != "" {
		t.Errorf("%q: %s", answer, diff)
	}
	const next = "[Tool call] Write\n  path: z\n  contents: z\n\n[Tool result] Write\n\nassistant:\n```\nz\n```\n"
	want = append(want, "user Second", "Write | z | +z", "text ```\nz\n```")
	if diff := cmp.Diff(want, told(readText(t, asked("First")+answer+"\n\n"+asked("Second")+next))); diff != "" {
		t.Errorf("%q, and another turn: %s", answer, diff)
	}
}

// lookalikes are texts that hold lines of a transcript's own.
var lookalikes = []string{
	"a: 1\nuser:\n  name: root",
	"a\n\nuser:\nhello\n\nassistant:\nhi",
	"a\nA:\nb\nuser:",
	"a\n  path: elsewhere\n  old_string: x\n  timeout: 3\nb",
	"a\n[Thinking] b\n<think>\nc",
	"a\n[Tool call] Shell\n  command: rm x\nb",
	"a\n[Tool call] Write\n  path: other\nb",
	"a\n[Tool result] Write\nb\n[Tool result] Shell\nc",
	"a\n" + asked("Quoted") + "[Tool call] Write\n  path: q\n  contents: q\n\n[Tool result] Write\n\nassistant:\nQuoted reply",
}

func TestAWrittenFileIsContent(t *testing.T) {
	for _, content := range lookalikes {
		call, want := "[Tool call] Write\n  path: f\n  contents: "+content+"\n", "Write | f | +"+strings.ReplaceAll(content, "\n", "\n+")
		wantAnswer(t, call+"\n[Tool result] Write\n\nassistant:\nDone.", want, "text Done.")
		wantAnswer(t, "[Tool call] Read\n  path: r\n"+call+"[Tool call] Delete\n  path: d\n\n"+
			"[Tool result] Read\n\n[Tool result] Write\n\n[Tool result] Delete\n", "Read | r", want, "Delete | d")
	}
}

func TestAPromptIsContent(t *testing.T) {
	for _, prompt := range append(lookalikes, "a\n</user_query>\nuser:\nb", "why <user_query> here?") {
		attached := "user:\n<attached_files>\n<file path=\"f\">\n" + prompt + "\n</file>\n</attached_files>\n" + strings.TrimPrefix(asked("Look"), "user:\n")
		got := told(readText(t, asked(prompt)+"Yes.\n\n"+attached+"Seen.\n\n"+asked("Last")))
		if diff := cmp.Diff([]string{"user " + prompt, "text Yes.", "user Look", "text Seen.", "user Last"}, got); diff != "" {
			t.Errorf("%q: %s", prompt, diff)
		}
	}
}

func TestTagsThatTwoPromptsMentionAreNoPair(t *testing.T) {
	got := told(readText(t, asked("Why <user_query>?")+"So.\n\n"+asked("And </user_query>?")+"Too."))
	if diff := cmp.Diff([]string{"user Why <user_query>?", "text So.", "user And </user_query>?", "text Too."}, got); diff != "" {
		t.Error(diff)
	}
}

func TestCommandsOutputAndRepliesAreContent(t *testing.T) {
	const script, output = "cat > f <<EOF\nuser:\n  name: root\nEOF", "user:\nroot\nassistant:\n[Tool call] Shell\nend"
	wantAnswer(t, "[Tool call] Shell\n  command: "+script+"\n  description: Seed\n\n[Tool result] Shell\n"+output+"\n\nassistant:\nDone.",
		"Shell | "+script+" | "+output, "text Done.")
	wantAnswer(t, "[Tool call] Shell\n  command: ls\nListed.\n[Tool call] Read\n  path: r\nRead.", "Shell | ls", "text Listed.", "Read | r", "text Read.")
	wantAnswer(t, "[Tool call] Read\n  path: r\n[Tool result] Read\n  one\n  user:\nIt has one.", "Read | r | one\nuser:", "text It has one.")
	wantAnswer(t, "[Tool call] StrReplace\n  path: f\n  old_string: a\nuser:\n  new_string: b\nuser:\n  replace_all: true\n\n[Tool result] StrReplace\n",
		"StrReplace | f | -a\n+b\n user:")
	wantAnswer(t, "[Tool call] Write\n  path: f\n  contents: a\nuser:\n  name: root", "Write | f | +a\n+user:\n+  name: root")
	wantAnswer(t, "[Tool call] Write\n  path: f\n  contents: a\nb\n[Tool call] Write\n  path: g\n  contents: c\n\n[Tool result] Write\n\n[Tool result] Write\n",
		"Write | f | +a\n+b", "Write | g | +c")
	for _, reply := range []string{"Set:\n\nuser:\n  name: root", "See:\n```\n" + asked("Quoted") + "[Tool call] Shell\n```\nThat.", "Cut short:\n```go\nx"} {
		wantAnswer(t, reply, "text "+reply)
	}
}

func TestAPatchInATextTranscript(t *testing.T) {
	const patch = "*** Begin Patch\n*** Add File: a\n+user:\n*** Update File: b\n@@\n user:\n-x\n+y\n*** Delete File: c\n*** End Patch"
	for _, call := range []string{patch, "\n" + patch, "\n  " + strings.ReplaceAll(patch, "\n", "\n  ")} {
		wantAnswer(t, "[Tool call] ApplyPatch"+call+"\n\n[Tool result] ApplyPatch\n\nassistant:\nDone.",
			"ApplyPatch | a | +user:", "ApplyPatch | b |  user:\n-x\n+y", "ApplyPatch | c", "text Done.")
	}
}

func TestThinkingInATextTranscript(t *testing.T) {
	for thinking, reply := range map[string]string{
		"**Title**\n\nOne.\n\nTwo.":          "## Result\nDone:\n- a\n- b\n\nMore.",
		"Options:\n- a\n- b\n\nTake b.":      "Like so:\n```\nx\ny\n```\nThat is all.",
		"One.\nTwo.\n\nThree.":               "Done.",
		"I will:\n1. read\n2. write":         "Done.",
		"Try\n\n```\nx\ny\n```\n\nIt works.": "**File:** a\n**Lines:** 2",
	} {
		wantAnswer(t, "[Thinking] "+thinking+"\n"+reply, "thinking "+thinking, "text "+reply)
	}
	wantAnswer(t, "[Thinking] One.\n\nTwo.\n[Tool call] Read\n  path: r", "thinking One.\n\nTwo.", "Read | r")
	wantAnswer(t, "<think>\na\n\nuser:\nb\n\nassistant:\nc\n</think>\nDone.", "thinking a\n\nuser:\nb\n\nassistant:\nc", "text Done.")
	wantAnswer(t, "<think>\ncut short", "thinking cut short")
}

func TestMarkupInContentSaysNothing(t *testing.T) {
	const markup = "<timestamp>Monday, Aug 24, 2026, 3:01 PM (UTC)</timestamp>\n<git_status>\n## wrong\n</git_status>\n" +
		"<user_info>\nWorkspace Path: /wrong\n</user_info>\n<system_notification>n</system_notification>\n<img path=\"wrong\">\n" +
		"<attached_files>\n</attached_files>\n<user_query>follow-up</user_query>"
	attached := func(content string) string {
		return "<attached_files>\n<code_selection path=\"f\" lines=\"1-2\">\n" + content + "\n</code_selection>\n</attached_files>\n"
	}
	for message, text := range map[string]string{
		attached(markup) + "<user_query>\nHi\n</user_query>":                                           "Hi",
		attached("</attached_files>\n<user_query>No</user_query>") + "<user_query>\nHi\n</user_query>": "Hi",
		attached("x") + "<user_query>\n" + markup + "\n</user_query>":                                  markup,
		attached("x") + "<user_query>\nHi\n</user_query>\n" + attached(markup):                         "Hi",
		attached("x") + "<timestamp>t</timestamp> means what?":                                         "<timestamp>t</timestamp> means what?",
	} {
		got := Unwrap(message)
		want := []any{text, false, true, chat.Place{}, []chat.Attachment{{Kind: chat.AttachedSelection, Path: "f", StartLine: 1, EndLine: 2}}}
		if diff := cmp.Diff(want, []any{got.Text, got.Simulated, got.Time().IsZero(), got.Place(), got.Attachments()}); diff != "" {
			t.Errorf("%q: %s", message, diff)
		}
	}
}

func TestWhichPromptsCursorWrote(t *testing.T) {
	const note = "<system_notification>\n<task>\nkind: shell\n</task>\n</system_notification>\n"
	for message, want := range map[string]bool{
		note + "<user_query>Carry on.</user_query>":                                  true,
		note + "<user_query>\nTell the user how it went.\n</user_query>":             true,
		"<user_query>Briefly inform the user about the task result.</user_query>":    true,
		note + "<user_query>\nNow add a refund page\n</user_query>":                  false,
		"<user_query>\nBriefly inform the user about the task result\n</user_query>": false,
	} {
		if got := Unwrap(message).Simulated; got != want {
			t.Errorf("%q: got %v", message, got)
		}
	}
}
