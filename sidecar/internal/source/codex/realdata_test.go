package codex_test

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/lists"
	"backstory/sidecar/internal/source"
)

// realFiles are those that Codex really wrote. They are other projects' test data, so they are kept outside this one.
func realFiles(t *testing.T) fs.FS {
	folder := filepath.Join("..", "..", "..", "..", "..", "shared", "realdata", "agents")
	if _, err := os.Stat(folder); err != nil {
		t.Skipf("no real data beside the repository: %v", err)
	}
	return os.DirFS(folder)
}

// readReal lays out a folder of real files, and gives its chats, oldest first.
func readReal(t *testing.T, folder, into string) (chats []*chat.Chat) {
	w := newWorld(t)
	equal(t, os.CopyFS(filepath.Join(w.Root, into), must(fs.Sub(realFiles(t), path.Join("codex-0.177", folder)))), nil)
	for _, entry := range must(w.pass().List(t.Context())) {
		result := w.result(entry.ID, nil)
		equal(t, result.Findings, source.Findings{})
		checkSound(t, result.Chat)
		chats = append(chats, result.Chat)
	}
	slices.SortFunc(chats, func(a, b *chat.Chat) int { return a.CreatedAt.Compare(b.CreatedAt) })
	return chats
}

// outcomes is story without the texts.
func outcomes(turn chat.Turn) []string {
	turn.Steps = lists.Filter(turn.Steps, func(step chat.Step) bool { return step.Tool != nil })
	return lists.Map(story(turn), func(line string) string {
		words := strings.Fields(line)
		if words[0] == "shell:" {
			return "exit " + words[len(words)-1]
		}
		return words[0] + " " + words[len(words)-1]
	})
}

func TestRealOlderFile(t *testing.T) {
	const name, id = "sessions/rollout-2026-04-10T12-00-00-older.jsonl", "older"
	w, text := newWorld(t), string(must(fs.ReadFile(realFiles(t), "codex-0.118.jsonl")))
	equal(t, growLineByLine(w, name, id, slices.Collect(strings.Lines(text))) > 0, true)
	w.Write(name, text)
	c := w.result(id, nil).Chat
	all := slices.Concat(ofTurns(c, outcomes)...)
	equal(t, []int{len(c.Turns), len(all), inputs(c)[0] + inputs(c)[1]}, []int{2, 33, 454_261})
	equal(t, lists.Without(all, []string{"exit 0"}), []string{"exit 1", "edit: completed"})
}

func TestRealCallsAndCodeModeReadAlike(t *testing.T) {
	want := [][]string{{"edit: completed", "edit: completed", "exit 0"}, {"exit 2", "edit: error", "exit 0"}}
	equal(t, ofTurns(readReal(t, "basic", "sessions")[0], outcomes), want)

	family := chat.Family(readReal(t, "code-mode", "sessions"))
	equal(t, ofTurns(family[0], outcomes)[:2], want)
	equal(t, ofTurns(family[1], outcomes), [][]string{{"edit: completed"}})
	equal(t, inputs(family[1]), []int{21_000})
	equal(t, path.Base(path.Dir(family.Work()[2].StartedBy(0)[0].Turn().Edits()[0].Path)), "docs")
}

func TestRealForksRewindsAndTheArchive(t *testing.T) {
	chats := readReal(t, "lifecycle", "")
	equal(t, lists.Map(chats, inputs), [][]int{
		{6000, 9000, 8000}, {6000, 9000, 6000, 7000}, {30_000, 25_000, 14_000}, {30_000, 25_000, 14_000, 15_000}, {33_000},
	})
	equal(t, lists.Map(chats, func(c *chat.Chat) bool { return c.Archived }), []bool{false, false, false, false, true})
	equal(t, chats[4].Turns[0].Steps[0].Tool.Decision, chat.DecisionRejected)
}
