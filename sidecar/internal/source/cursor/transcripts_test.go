package cursor_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"backstory/sidecar/internal/chat"
	ct "backstory/sidecar/internal/dev/cursortest"
	"backstory/sidecar/internal/source"
	"backstory/sidecar/internal/source/cursor"
)

var transcripts = cursor.KindTranscripts

func (w *world) transcriptFile(name, text string) {
	w.WriteFile(filepath.Join(w.ProjectDir(w.app), "agent-transcripts", name), text)
}

// asSaved is a text file in each of the ways that it may be found.
func asSaved(text string) map[string]string {
	return map[string]string{
		"plain":       text,
		"two BOMs":    "\ufeff\ufeff" + text,
		"CRLF":        strings.ReplaceAll(text, "\n", "\r\n"),
		"no last end": strings.TrimSuffix(text, "\n"),
		"blank lines": "\n \n" + text + "\n\n",
		"UTF-16":      must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)),
	}
}

func TestAJSONLinesTranscript(t *testing.T) {
	text := ct.TranscriptText(
		ct.Message{Role: "user", Content: "<timestamp>Monday, Mar 2, 2026, 7:00\u202fAM (UTC-5)</timestamp>\n<user_query>\n修复 tax\n</user_query>"},
		ct.Assistant("Looking.\n\n[REDACTED]"), ct.Assistant("[REDACTED]"),
		ct.ToolUse("StrReplace", object{"path": "/app/a.go", "old_string": "a", "new_string": "b"}),
	) + `{"type": "turn_ended", "status": "error", "error": "Out of credit"}` + "\n" + ct.TranscriptText(ct.User("修复 tax"))
	variants := asSaved(text)
	variants["half written"] = text + `{"role": "assis`
	for name, saved := range variants {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.transcriptFile("id/id.jsonl", saved)
			result := w.result(transcripts, "id")
			first, second := result.Chat.Turns[0], result.Chat.Turns[1]
			equal(t, result.Skips, nil)
			equal(t, prompts(result.Chat), []string{"修复 tax", "修复 tax"})
			equal(t, outline(first), []string{"text Looking.", "tool StrReplace", "error Out of credit"})
			equal(t, first.Edits()[0].Diff, "--- /app/a.go\n+++ /app/a.go\n@@ -1,1 +1,1 @@\n-a\n+b\n")
			equal(t, []any{first.StartedAt, first.Finished, second.StartedAt, second.Finished}, []any{noon, true, time.Time{}, false})
			equal(t, second.ID, chat.PromptID("修复 tax", 1))
		})
	}
}

func TestATextTranscript(t *testing.T) {
	const text = `user:
<user_query>
Which is it?
A:
[Tool call] this
</user_query>

assistant:
[Thinking] Let me see
Searching.
[Tool call] Shell
  command: grep -r auth src/
[Tool call] Write
  path: a.yaml
  contents: top:
  key: value
[Tool result] Shell
  src/a.go: auth

A:
The token expired.
`
	for name, saved := range asSaved(text) {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.transcriptFile("id.txt", saved)
			got := w.readFrom(transcripts, "id")
			shell, write := tools(got)[0], tools(got)[1]
			added := linesMarked("+", write)
			equal(t, prompts(got), []string{"Which is it?\nA:\n[Tool call] this"})
			equal(t, outline(got.Turns[0]), []string{"thinking Let me see", "text Searching.", "tool Shell", "tool Write", "text The token expired."})
			equal(t, append(added, write.Path, shell.Command, shell.Output), []string{"top:", "  key: value", "a.yaml", "grep -r auth src/", "src/a.go: auth"})
		})
	}
}

func TestABadLineCostsOnlyItself(t *testing.T) {
	w := newWorld(t)
	w.transcriptFile("id.jsonl", ct.TranscriptText(ct.User("First"))+
		`{"role": "assistant", "x": "`+strings.Repeat("x", 64<<20)+"\"}\n"+
		`{"role": "assistant", "x": `+strings.Repeat("[", 600)+"\n"+
		"garbage\n"+`{"role": "narrator"}`+"\n"+ct.TranscriptText(ct.Assistant("kept")))
	result := w.result(transcripts, "id")
	equal(t, outline(result.Chat.Turns[0]), []string{"placeholder", "placeholder", "text kept"})
	equal(t, result.Unknown, []string{"message role narrator"})
	equal(t, result.Skips, map[string]int{
		"transcript line: longer than 64 MiB": 1, "transcript line: JSON nested deeper than 512 levels": 1, "transcript line: malformed JSON": 1,
	})
}

func TestTranscriptsOfEveryAgeWithSubagents(t *testing.T) {
	w := newWorld(t)
	w.transcriptFile("a.txt", "user:\nfrom text\n")
	for _, name := range []string{"a/a.jsonl", "a/subagents/child.jsonl", "b.jsonl"} {
		w.transcriptFile(name, ct.TranscriptText(ct.User(name)))
	}
	w.transcriptFile("notes.md", "not a chat")
	before := w.store(transcripts).Version()
	equal(t, len(w.list(transcripts)), 3)
	parent := w.readFrom(transcripts, "a")
	equal(t, [][]string{prompts(parent), parent.Subagents}, [][]string{{"a/a.jsonl"}, {"child"}})
	equal(t, w.readFrom(transcripts, "child").Parent, &chat.Parent{ChatID: "a"})
	equal(t, w.readFrom(transcripts, "b").CreatedAt, time.Time{})

	w.transcriptFile("a/subagents/child.jsonl", "")
	equal(t, w.store(transcripts).Version() != before, true)
	equal(t, w.result(transcripts, "child"), source.Result{})
	equal(t, w.result(transcripts, "absent"), source.Result{Gone: true})
}

func TestAProjectKeyNamesAFolderOnlyWhenOneFits(t *testing.T) {
	w := newWorld(t)
	folder := filepath.Join(w.Home, ".code", "税", "my app_2")
	check(os.MkdirAll(folder, 0o750))
	w.Transcript(folder, "id", ct.User("Hi"))
	equal(t, w.peek(transcripts, "id").Place.Folders, []string{folder})

	check(os.MkdirAll(filepath.Join(w.Home, "code", "my", "app-2"), 0o750))
	place := w.peek(transcripts, "id").Place
	equal(t, place.Folders, nil)
	equal(t, slices.Contains(w.reader.FolderKeys(folder), place.FolderKeys[0]), true)
}

func linesMarked(marker string, tool *chat.Tool) (lines []string) {
	_, hunks, _ := strings.Cut(tool.Diff, "@@")
	for line := range strings.SplitSeq(hunks, "\n") {
		if text, marked := strings.CutPrefix(line, marker); marked {
			lines = append(lines, text)
		}
	}
	return lines
}

func TestAPassSeesATranscriptAsItIsNowAndNotAsItWasListed(t *testing.T) {
	w := newWorld(t)
	w.transcriptFile("one.txt", "user:\nOld\n\nassistant:\nDone\n")
	w.SubagentTranscript(w.app, "one", "moved", ct.User("Help"))
	store := w.store(transcripts)
	store.Version()
	read := func(id string) source.Result { return must(must(store.Open(t.Context())).Read(t.Context(), id, nil)) }

	path := w.Transcript(w.app, "one", ct.User("New"))
	w.SubagentTranscript(w.app, "one", "late", ct.User("Help"))
	equal(t, prompts(read("one").Chat), []string{"New"})
	equal(t, read("one").Chat.Subagents, []string{"late", "moved"})
	equal(t, read("late").Chat.Parent.ChatID, "one")
	pass := must(store.Open(t.Context()))
	for _, entry := range must(pass.List(t.Context())) {
		equal(t, must(pass.Fingerprint(t.Context(), entry.ID)), entry.Stamp)
	}

	check(os.RemoveAll(filepath.Dir(path)))
	w.SubagentTranscript(w.app, "two", "moved", ct.User("Help"))
	equal(t, prompts(read("one").Chat), []string{"Old"})
	equal(t, read("moved").Chat.Parent.ChatID, "two")
	equal(t, read("late").Gone, true)
}
