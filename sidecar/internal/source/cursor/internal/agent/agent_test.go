package agent

import (
	"encoding/hex"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/source"
)

func TestUnwrap(t *testing.T) {
	for message, want := range map[string]string{
		"  plain, as typed\n":             "  plain, as typed\n",
		"<user_query>\nHi\n</user_query>": "Hi",
		"<a_new_tag>x</a_new_tag>\n<user_query>Hi</user_query>\n<later>y</later>": "Hi",
		"[Image]\n<image_files>a.png</image_files>\n<user_query>Hi</user_query>":  "Hi",
		"<rules>Obey <user_query> tags</rules>\n<user_query>Hi</user_query>":      "Hi",
		"<rules>r</rules>\nA note.\n<user_query>Hi</user_query>":                  "Hi",
		"<user_query>What is <user_query>x</user_query> for?</user_query>":        "What is <user_query>x</user_query> for?",
		"Why does\n<user_query>x</user_query> show?":                              "Why does\n<user_query>x</user_query> show?",
		"<div>broken</div> fix this":                                              "<div>broken</div> fix this",
		"<timestamp>t</timestamp>\n<div>broken</div>":                             "<div>broken</div>",
		"<user_info>OS: linux</user_info>\n<git_status>clean</git_status>":        "",
		"<user_info>OS: linux</user_info>\n<a_new_tag>more context</a_new_tag>\n": "",
	} {
		if got := Unwrap(message).Text; got != want {
			t.Errorf("%q: got %q, want %q", message, got, want)
		}
	}
}

func TestPromptTime(t *testing.T) {
	for stamp, want := range map[string]time.Time{
		"Monday, Aug 24, 2026, 3:01 PM (UTC-5)":     time.Date(2026, 8, 24, 20, 1, 0, 0, time.UTC),
		"Monday, Aug 24, 2026, 12:01 AM (UTC+5:30)": time.Date(2026, 8, 23, 18, 31, 0, 0, time.UTC),
		"Monday, August 24, 2026, 3:01 PM (UTC)":    time.Date(2026, 8, 24, 15, 1, 0, 0, time.UTC),
		"Monday, Aug 24, 2026, 3:01 PM":             {},
	} {
		if got := Unwrap("<timestamp>" + stamp + "</timestamp><user_query>Hi</user_query>").Time(); !got.Equal(want) {
			t.Errorf("%s: got %v, want %v", stamp, got, want)
		}
	}
}

func TestInjectedAttachments(t *testing.T) {
	got := Unwrap(`<attached_files><code_selection path="/app/a.go" lines="3-9">x</code_selection></attached_files><user_query>Hi</user_query>`)
	if diff := cmp.Diff([]chat.Attachment{{Kind: chat.AttachedSelection, Path: "/app/a.go", StartLine: 3, EndLine: 9}}, got.Attachments()); diff != "" {
		t.Error(diff)
	}
}

func TestStatusBranch(t *testing.T) {
	for status, want := range map[string]string{
		"On branch fix/tax\r\nnothing to commit": "fix/tax",
		"Auf Branch größe\n":                     "größe",
		"## fix/tax...origin/fix/tax [ahead 2]":  "fix/tax",
		"## No commits yet on main":              "main",
		"## HEAD (no branch)":                    "",
		"HEAD detached at 1a2b3c\nOn branch no":  "",
		"interactive rebase in progress; onto 1a2b\nYou are currently editing a commit while rebasing branch 'tax' on '1a2b'.": "tax",
	} {
		if got := StatusBranch(status); got != want {
			t.Errorf("%q: got %q, want %q", status, got, want)
		}
	}
}

// checkIDs fails unless the ids of turns, and of each turn's steps, are unique.
func checkIDs(t *testing.T, turns []chat.Turn) {
	t.Helper()
	seen := map[[2]string]bool{}
	for _, turn := range turns {
		for _, step := range append(turn.Steps, chat.Step{}) {
			if seen[[2]string{turn.ID, step.ID}] {
				t.Fatalf("%s/%s comes twice", turn.ID, step.ID)
			}
			seen[[2]string{turn.ID, step.ID}] = true
		}
	}
}

func FuzzTranscripts(f *testing.F) {
	f.Add(`{"role":"user","message":{"content":[{"type":"text","text":"<timestamp>x</timestamp><user_query>a</user_query>"}]}}` + "\n" +
		`{"role":"assistant","message":{"content":[{"type":"tool_use","name":"Write","input":{"path":"a","contents":"b"}}]}}` + "\n" +
		`{"role":"tool","content":[{"type":"tool-result","result":"ok"}]}` + "\n" + `{"type":"turn_ended","error":"e"}`)
	f.Add("\ufeffuser:\r\n<user_query>a</user_query>\nA:\n[Thinking] t\n[Tool call] Shell\n  command: ls\n[Tool result] Shell\n  a\nuser:\na")
	f.Fuzz(func(t *testing.T, text string) {
		lines, plain := NewConversation(&source.Findings{}), NewConversation(&source.Findings{})
		if err := errors.Join(lines.ReadJSONLines(strings.NewReader(text)), plain.ReadText(strings.NewReader(text))); err != nil {
			t.Fatal(err)
		}
		checkIDs(t, lines.Turns())
		checkIDs(t, plain.Turns())
	})
}

func FuzzState(f *testing.F) {
	id := strings.Repeat("i", 32)
	f.Add([]byte("\x0a\x20"+id+"\x42\x20"+id+"\xaa\x01\x06\x0a\x01/\x12\x01b\x72\x02\x08\x01"), []byte("\x0a\x44\x0a\x20"+id+"\x12\x20"+id))
	f.Add([]byte("\x42\x20"+id+"\x0b\x0b\x0b"), []byte("\x12\x06\x0a\x04\x0a\x02\x0a\x00\xff\xff"))
	f.Fuzz(func(t *testing.T, root, blob []byte) {
		// Every id leads to the same blob, so nodes refer to themselves.
		blobs := func(ids []string, visit func(id, data string, err error)) {
			for _, id := range ids {
				visit(id, string(blob), nil)
			}
		}
		state, _ := ParseState(root)
		state.Place()
		BinaryCall(hex.EncodeToString(blob))
		c := NewConversation(&source.Findings{})
		c.ReadState(state, blobs)
		checkIDs(t, c.Turns())
	})
}
