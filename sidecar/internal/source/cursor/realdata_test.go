package cursor_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/source/cursor"
)

// realFile reads a file that Cursor really wrote. They are other projects' test data, so they are kept outside this one.
func realFile(t *testing.T, name string) string {
	data, err := os.ReadFile(filepath.Join("..", "..", "..", "..", "..", "shared", "realdata", name))
	if err != nil {
		t.Skipf("no real data beside the repository: %v", err)
	}
	return string(data)
}

func TestRealGlobalStore(t *testing.T) {
	const id, root = "00812842-49fe-4699-afae-bb22cda3f6e1", "/Users/svarlamov/projects/git-ai"
	w := newWorld(t)
	w.WriteFile(w.Path(), realFile(t, "git-ai.vscdb"))
	equal(t, ids(w.list(cursor.KindGlobal)), []string{id})

	result := w.result(cursor.KindGlobal, id)
	equal(t, result.Skips, nil)
	equal(t, result.Unknown, nil)
	got := result.Chat
	equal(t, got.Title, "Retrieve SQLite cursor queries")
	equal(t, got.Place.Folders, []string{root})
	equal(t, w.peek(cursor.KindGlobal, id).Place, got.Place)
	equal(t, mapped(got.Turns, func(turn chat.Turn) chat.Tokens { return *turn.Tokens }),
		[]chat.Tokens{{Input: 23050, Output: 5947}, {Input: 52228, Output: 1941}})
	first, second := got.Turns[0], got.Turns[1]
	equal(t, first.StartedAt, time.Date(2025, 10, 7, 18, 28, 55, 45e6, time.UTC))
	equal(t, []string{first.RecordedBranch, first.Model, first.Mode}, []string{"feat/track-time-waiting-for-ai", "gpt-5", "agent"})
	file := root + "/src/commands/checkpoint_agent/agent_preset.rs"
	equal(t, second.Attachments, []chat.Attachment{
		{Kind: chat.AttachedFile, Path: file}, {Kind: chat.AttachedSelection, Path: file, StartLine: 412, EndLine: 415},
	})

	equal(t, len(tools(got)), 19)
	for _, tool := range tools(got) {
		if strings.Contains(tool.Arguments, "repoOwner") {
			t.Errorf("Cursor's own bookkeeping is among the arguments: %s", tool.Arguments)
		}
	}
	edits := second.Edits()
	equal(t, len(edits), 1)
	added, removed := linesMarked("+", edits[0]), linesMarked("-", edits[0])
	equal(t, edits[0].Path, file)
	equal(t, strings.TrimSpace(added[0]), "transcript.add_message(Message::user(trimmed.to_string(), bubble_created_at.clone()));")
	equal(t, len(added), len(removed))
}

func TestRealTranscripts(t *testing.T) {
	w := newWorld(t)
	for _, file := range []struct {
		name, path   string
		turns, tools int
	}{
		{"git-ai-transcript.jsonl", "a/a.jsonl", 1, 10},
		{"confab-main.jsonl", "b/b.jsonl", 3, 13},
		{"confab-subagent.jsonl", "b/subagents/c.jsonl", 1, 7},
	} {
		w.WriteFile(filepath.Join(w.ProjectDir(w.app), "agent-transcripts", file.path), realFile(t, file.name))
		result := w.result(cursor.KindTranscripts, strings.TrimSuffix(filepath.Base(file.path), ".jsonl"))
		equal(t, []int{len(result.Chat.Turns), len(tools(result.Chat))}, []int{file.turns, file.tools})
		equal(t, result.Unknown, nil)
		equal(t, result.Chat.Place.Folders, []string{w.app})
	}
	main := w.readFrom(cursor.KindTranscripts, "b")
	equal(t, main.Subagents, []string{"c"})
	equal(t, main.Turns[0].Prompt, "Add input validation to the session handler and write a test for it.")
	added := linesMarked("+", main.Turns[1].Edits()[0])
	equal(t, added, []string{"\tif id == \"\" {", "\t\treturn errEmptySessionID", "\t}"})
}
