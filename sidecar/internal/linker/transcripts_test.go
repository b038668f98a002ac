package linker_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"backstory/gitlink/gittest"
	"backstory/protocol"
	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/dev/apptest"
	ct "backstory/sidecar/internal/dev/cursortest"
	"backstory/sidecar/internal/index"
	"backstory/sidecar/internal/source"
)

// writes is write for a transcript.
func writes(repo *gittest.Repo, name string) ct.Message {
	write(repo, name+".go", name)
	return ct.ToolUse("Write", ct.Object{"path": repo.Path(name + ".go"), "contents": strings.Join(apptest.Code(name), "\n") + "\n"})
}

func handsOut(prompt string) ct.Message { return ct.ToolUse("Task", ct.Object{"prompt": prompt}) }

func (w *world) repoOf(id string) string { return orNone(w.Show(w.app, id).Repo) }

func (w *world) wantCalled(id string, subagents ...string) {
	w.t.Helper()
	var got []string
	for _, turn := range w.Show(w.app, id).Turns {
		for _, step := range turn.Steps {
			if step.Tool != nil && step.Tool.Kind == string(chat.ToolTask) {
				got = append(got, orNone(step.Tool.SubagentID))
			}
		}
	}
	apptest.Equal(w.t, got, subagents)
}

func TestAProjectKeyThatFitsTwoCheckouts(t *testing.T) {
	w := newWorld(t)
	dashed, lined := w.Git.Repo("code/shop-api"), w.Git.Repo("code/shop_api")
	w.Cursor.Transcript(lined.Root, "silent", ct.User("Silent"))
	w.Cursor.Transcript(lined.Root, "vague", ct.User("Vague"), ct.ToolUse("Read", ct.Object{"path": "README.md"}))
	w.Cursor.Transcript(lined.Root, "edits", ct.User("Edits"), writes(lined, "tax"))
	w.Cursor.Transcript(dashed.Root, "reads", ct.User("Reads"), ct.ToolUse("Read", ct.Object{"path": dashed.Path("README.md")}))
	w.Cursor.Transcript(lined.Root, "relative", ct.User("Relative"), ct.ToolUse("Read", ct.Object{"path": "tax.go"}))
	w.list(dashed, "")
	for id, want := range map[string]string{"silent": "-", "vague": "-", "edits": lined.Root, "reads": dashed.Root, "relative": lined.Root} {
		apptest.Equal(t, id+" "+w.repoOf(id), id+" "+want)
	}
	w.Cursor.Trust(lined.Root)
	apptest.Equal(t, w.repoOf("silent"), lined.Root)
}

func TestACheckoutGetsNoChatOfAnotherFolderWithItsKey(t *testing.T) {
	for name, setUp := range map[string]func(w *world, other string) []ct.Message{
		"no checkout":      func(w *world, other string) []ct.Message { apptest.Must(w.t, os.Mkdir(other, 0o750)); return nil },
		"trusted and gone": func(w *world, other string) []ct.Message { w.Cursor.Trust(other); return nil },
		"used and gone": func(_ *world, other string) []ct.Message {
			return []ct.Message{ct.ToolUse("Read", ct.Object{"path": filepath.Join(other, "a.go")})}
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			repo, other := w.Git.Repo("code/shop-api"), w.Git.Path("code/shop_api")
			w.Cursor.Transcript(other, "id", append([]ct.Message{ct.User("Private")}, setUp(w, other)...)...)
			w.wantChats(repo, "")
			apptest.Equal(t, w.repoOf("id"), "-")
		})
	}
}

func TestSubagentsAreKnownByTheirPrompts(t *testing.T) {
	eitherWay(t, func(w *world, look func()) {
		root := w.Repo.Root
		w.Cursor.Transcript(root, "parent", ct.User("One"), handsOut("Lost"), ct.User("Two"), handsOut("Do b"), handsOut("Do a\n"), ct.User("Three"), handsOut("Lead"))
		look()
		w.Cursor.SubagentTranscript(root, "parent", "a", ct.User("Do a"), writes(w.Repo, "a"))
		w.Cursor.SubagentTranscript(root, "parent", "b", ct.User("Do b"), writes(w.Repo, "b"))
		w.Cursor.SubagentTranscript(root, "parent", "deep", ct.User("Dig"), writes(w.Repo, "deep"))
		look()
		w.Cursor.SubagentTranscript(root, "parent", "lead", ct.User("Lead"), handsOut("Dig"))
		w.wantWhy(w.Repo, "a.go", 2, "Two")
		w.wantWhy(w.Repo, "b.go", 2, "Two")
		w.wantWhy(w.Repo, "deep.go", 2, "Three")
		w.wantCalled("parent", "-", "b", "a", "lead")
		w.wantCalled("lead", "deep")
		w.wantChats(w.Repo, "", "One")
	})
}

func TestSubagentsWithOnePromptAreToldApartByTime(t *testing.T) {
	w := newWorld(t)
	at := func(minute, prompt string) ct.Message {
		return ct.Message{Role: "user", Content: "<timestamp>Monday, Mar 2, 2026, 3:" + minute + " PM (UTC)</timestamp>\n<user_query>\n" + prompt + "\n</user_query>"}
	}
	w.Cursor.Transcript(w.Repo.Root, "parent", at("10", "One"), handsOut("Test"), at("20", "Two"), handsOut("Test"), at("30", "Three"), handsOut("Test"))
	w.Cursor.SubagentTranscript(w.Repo.Root, "parent", "a", at("31", "Test"))
	w.wantCalled("parent", "-", "-", "a")
	w.Cursor.SubagentTranscript(w.Repo.Root, "parent", "b", ct.User("Test"))
	w.readAll()
	w.wantCalled("parent", "-", "-", "a")
	w.Cursor.SubagentTranscript(w.Repo.Root, "parent", "b", at("21", "Test"))
	w.Cursor.SubagentTranscript(w.Repo.Root, "parent", "c", at("11", "Test"))
	w.readAll()
	w.wantCalled("parent", "c", "b", "a")
}

func TestACLIChatsCallIsJoinedWithItsSubagentsTranscript(t *testing.T) {
	w := newWorld(t)
	w.Cursor.CLI(ct.CLIChat{ID: "parent", Folder: w.Repo.Root, Messages: []ct.Message{
		ct.User("One"), ct.ToolCall("1", "Task", ct.Object{"prompt": "Other"}), ct.User("Two"), ct.ToolCall("2", "Task", ct.Object{"prompt": "Do a"}),
		ct.User("Three"), ct.ToolCall("3", "Task", ct.Object{"prompt": "More", "resume": "a"}),
	}})
	w.Cursor.SubagentTranscript(w.Repo.Root, "parent", "a", ct.User("Do a"), writes(w.Repo, "a"), ct.User("More"), writes(w.Repo, "b"))
	w.wantWhy(w.Repo, "a.go", 2, "Two")
	w.wantWhy(w.Repo, "b.go", 2, "Three")
	w.wantCalled("parent", "-", "a", "a")
}

func TestASubagentWhoseParentIsGoneIsAChatOfItsOwn(t *testing.T) {
	w := newWorld(t)
	w.Cursor.SubagentTranscript(w.Repo.Root, "parent", "child", ct.User("Audit rounding"), writes(w.Repo, "a"))
	deleted := w.Chat("deleted")
	deleted.Subagent("left behind").Turn("Help", write(w.Repo, "b.go", "b"))
	deleted.Delete()
	w.wantChats(w.Repo, "", "Audit rounding", "left behind")
	w.wantWhy(w.Repo, "a.go", 2, "Audit rounding")
	w.wantWhy(w.Repo, "b.go", 2, "Help")

	w.Cursor.Transcript(w.Repo.Root, "parent", ct.User("Back"), handsOut("Audit rounding"))
	w.wantChats(w.Repo, "", "Back", "left behind")
	w.wantWhy(w.Repo, "a.go", 2, "Back")
	_, err := w.app.ForgetChats(t.Context(), protocol.ChatsParams{IDs: []string{"parent"}})
	apptest.Must(t, err)
	w.Cursor.SubagentTranscript(w.Repo.Root, "parent", "late", ct.User("Late"), writes(w.Repo, "c"))
	w.Cursor.SubagentTranscript(w.Repo.Root, "parent/subagents/late", "later", ct.User("Later"), writes(w.Repo, "d"))
	w.wantChats(w.Repo, "", "left behind")
}

func TestANewReaderCorrectsWhatAnOlderOneStored(t *testing.T) {
	w := newWorld(t)
	store := filepath.Join(w.Cursor.ProjectDir(w.Repo.Root), "agent-transcripts")
	w.Cursor.WriteFile(filepath.Join(store, "id.txt"), `user:
<attached_files>
user:
</attached_files>
<user_query>
First
</user_query>

assistant:
[Thinking] **Title**

A musing.
[Tool call] Read
  path: a.go

user:
<user_query>
Second
</user_query>

assistant:
[Tool call] Write
  path: seed.yml
  contents: version: 2
user:
  name: root

[Tool result] Write

assistant:
<think>More musing.</think>Done.
`)
	const misread = "</attached_files>\n<user_query>\nFirst\n</user_query>"
	turn := func(prompt string, steps ...chat.Step) chat.Turn {
		return chat.Turn{ID: chat.PromptID(prompt, 0), Prompt: prompt, Steps: steps}
	}
	old := &chat.Chat{ID: "id", Source: chat.SourceTranscript, Place: chat.Place{Branches: []chat.RecordedBranch{{Name: "quoted"}}}, Turns: []chat.Turn{
		turn("<attached_files>"),
		turn(misread, chat.Step{ID: "-0", Kind: chat.StepThinking, Text: "**Title**"}, chat.Step{ID: "-1", Kind: chat.StepText, Text: "A musing."},
			chat.Step{ID: "-2", Kind: chat.StepTool, Tool: &chat.Tool{Name: "Read", Kind: chat.ToolRead, Path: "a.go"}}),
		turn("Second", chat.Step{ID: "-0", Kind: chat.StepTool, Tool: &chat.Tool{Name: "Write", Kind: chat.ToolEdit, Path: "seed.yml", Diff: "+version: 2"}}),
		turn("name: root\n\n[Tool result] Write", chat.Step{ID: "-0", Kind: chat.StepText, Text: "<think>More musing.</think>Done."}),
		turn("Only in the archive", chat.Step{ID: "-0", Kind: chat.StepText, Text: "Kept."}),
	}}
	x, err := index.Open(t.Context(), w.DataDir(), index.Options{})
	apptest.Must(t, err)
	defer x.Close()
	apptest.Must(t, x.SaveReads(t.Context(), []index.Read{{Store: store, ChatID: "id", At: time.Now(), Result: source.Result{Chat: old}}}))

	for range 2 {
		var got []string
		shown := w.Show(w.app, "id")
		for _, turn := range shown.Turns {
			got = append(got, turn.ID+" "+turn.Prompt)
			for _, step := range turn.Steps {
				got = append(got, step.Kind)
			}
		}
		apptest.Equal(t, got, []string{
			old.Turns[1].ID + " First", "thinking", "tool", old.Turns[2].ID + " Second", "tool", "thinking", "text",
			old.Turns[4].ID + " Only in the archive", "text",
		})
		head, err := x.Head(t.Context(), "id")
		apptest.Must(t, err)
		apptest.Equal(t, head.Place.Branches, nil)
	}
}
