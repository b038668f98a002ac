package cursor_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"backstory/sidecar/internal/chat"
	ct "backstory/sidecar/internal/dev/cursortest"
	"backstory/sidecar/internal/source/cursor"
)

func TestTaggedThinkingIsSetApartInEveryStoreAndRenamesNoStep(t *testing.T) {
	w := newWorld(t)
	const reply = "<think>hm</think>Looking."
	stepIDs := func(c *chat.Chat) []string {
		return mapped(c.Turns[0].Steps, func(step chat.Step) string { return step.ID })
	}
	editor := w.read(w.Chat("editor", w.app).Turn("Go", ct.Shell("ls", "").With("text", reply).With("bubbleId", "b")))
	equal(t, outline(editor.Turns[0])[:2], []string{"thinking hm", "text Looking."})
	equal(t, stepIDs(editor), []string{"b", "b.1", "b#1"})

	messages := []ct.Message{ct.User("Go"), ct.Assistant(reply), ct.Assistant("Done.")}
	w.CLI(ct.CLIChat{ID: "cli", Folder: w.app, Messages: messages})
	equal(t, outline(w.readFrom(cursor.KindCLI, "cli").Turns[0]), []string{"thinking hm", "text Looking.", "text Done."})
	w.Transcript(w.app, "file", messages...)
	equal(t, stepIDs(w.readFrom(transcripts, "file")), []string{"-0", "-0.1", "-1"})
}

func TestCodeBlocksAreJoinedByFileAndVersion(t *testing.T) {
	w := newWorld(t)
	block := func(version int, status, content string) object {
		return object{"version": version, "status": status, "content": content}
	}
	unapplied := block(3, "accepted", "never")
	unapplied["isNotApplied"] = true
	written := w.Chat("inline", w.app).In(ct.Inline).
		With("originalFileStates", object{"file:///app/a.txt": object{"content": "one\ntwo\nthree\n"}}).
		With("codeBlockData", object{
			"file:///app/a.txt": []object{
				block(0, "cancelled", "draft"), block(1, "accepted", "one\n2\nthree"), block(2, "rejected", "bad"), unapplied,
				block(4, "accepted", "one\n2\nthree\nfour"), block(5, "accepted", "// ... existing code ...\nfive"),
			},
			"file:///app/b%20c.txt": []object{block(0, "rejected", "x"), block(1, "completed", "other")},
		})
	shown := func(file string, version int) []object {
		return []object{{"uri": ct.URIObject(file), "version": version}}
	}
	for version := range 6 {
		written.Turn("Go", ct.Say("So:").With("codeBlocks", shown("/app/a.txt", version)))
	}
	written.Turn("Go", ct.Edit("b c.txt", "x").WithTool("userDecision", "accepted").With("codeBlocks", shown("/app/b c.txt", 0)))
	written.Turn("Go", ct.Say("So:").With("codeBlocks", shown("/app/b c.txt", 1)))
	changed := mapped(w.read(written).Turns, func(turn chat.Turn) (lines []string) {
		for _, edit := range turn.Edits() {
			lines = append(append(lines, linesMarked("-", edit)...), linesMarked("+", edit)...)
		}
		return lines
	})
	equal(t, changed, [][]string{nil, {"two", "2"}, nil, nil, {"four"}, {"five"}, nil, {"other"}})
}

func TestWhatACallKeepsBesideItsResult(t *testing.T) {
	w := newWorld(t)
	summary := object{"totalMatches": 4, "totalFiles": 2, "topFiles": []object{{"uri": "./a.go", "matchCount": 3}, {"uri": "file:///app/b.go", "matchCount": 1}}}
	for _, result := range []any{nil, object{}} {
		search := ct.Tool(41, "ripgrep_raw_search", object{"pattern": "x"}, result).WithTool("additionalData", summary)
		equal(t, w.tool(search).Output, "4 matches in 2 files\n./a.go: 3 matches\n/app/b.go: 1 match")
	}
	equal(t, w.tool(ct.Tool(41, "grep", object{}, object{"output": "found"}).WithTool("additionalData", summary)).Output, "found")

	ran := noon.Add(time.Hour)
	shell := ct.Shell("ls", "").WithTool("additionalData", object{"status": "success", "startedAtMs": ran.UnixMilli()})
	equal(t, w.read(w.Chat("shell", w.app).Turn("Go", shell)).Turns[0].Steps[0].StartedAt, ran)
	failed := ct.Tool(15, "run_terminal_cmd", object{"command": "false"}, object{"exitCodeV2": 1}).WithTool("additionalData", object{"status": "success"})
	equal(t, w.tool(failed).ExitCode, new(1))
}

func TestAReplyThatOnlyTheRootHoldsIsReadOnce(t *testing.T) {
	w := newWorld(t)
	reply := ct.Assistant("Pending.")
	written := ct.CLIChat{ID: "id", Folder: w.app, Messages: []ct.Message{ct.User("Go")}, State: text(4, ct.JSON(reply))}
	w.CLI(written)
	pending := w.readFrom(cursor.KindCLI, "id").Turns[0]
	equal(t, outline(pending), []string{"text Pending."})
	written.Messages = append(written.Messages, reply)
	w.CLI(written)
	equal(t, w.readFrom(cursor.KindCLI, "id").Turns[0].Steps, pending.Steps)
}

func TestAKeyMayEndInANameThatLeavesNoLetter(t *testing.T) {
	w := newWorld(t)
	first, second := filepath.Join(w.app, "商店"), filepath.Join(w.app, "税")
	check(os.MkdirAll(first, 0o750))
	check(os.MkdirAll(second, 0o750))
	w.Transcript(second, "id", ct.User("Hi"))
	equal(t, w.peek(transcripts, "id").Place.Candidates, []string{w.app, first, second})
	before := w.fingerprint(transcripts, "id")
	w.Trust(second)
	equal(t, w.peek(transcripts, "id").Place.Folders, []string{second})
	equal(t, w.fingerprint(transcripts, "id") != before, true)
}
