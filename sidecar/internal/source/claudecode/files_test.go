package claudecode_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/dev/claudetest"
	"backstory/sidecar/internal/lists"
)

func readFile(t testing.TB, path string) string {
	text, err := os.ReadFile(path)
	must(t, err)
	return string(text)
}

func writeFile(t testing.TB, path, text string) {
	must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(t, os.WriteFile(path, []byte(text), 0o600))
}

func TestOnlyChatsAreListed(t *testing.T) {
	w := newWorld(t)
	for name := range strings.FieldsSeq(`.credentials.json history.jsonl todos/a.jsonl projects/loose.jsonl projects/k/memory/notes.jsonl
		projects/k/s.jsonl projects/k/s.orphaned-1.jsonl projects/k/s.superseded-1.jsonl projects/k/._s.jsonl projects/k/agent-abc.jsonl
		projects/k/s/tool-results/a.jsonl projects/k/s/subagents/agent-acompact-1.jsonl projects/k/s/subagents/flows/1/journal.jsonl
		projects/k/s/subagents/flows/1/agent-a0123456789.jsonl projects/k/s/subagents/agent-a123456.jsonl projects/k/t/subagents/agent-a123456.jsonl`) {
		writeFile(t, filepath.Join(w.root(), name), "")
	}
	equal(t, w.ids(), []string{"agent-a0123456789", "agent-a123456-s", "agent-a123456-t", "agent-abc", "s"})
}

func TestTheVariableReplacesTheUsualFolder(t *testing.T) {
	w := newWorld(t)
	w.chat().Turn("Usual")
	moved := claudetest.New(filepath.Join(w.home, "work"), folder, w.tick).Turn("Moved")
	for _, dir := range []string{filepath.Join(w.home, "work"), "~/work"} {
		w.env["CLAUDE_CONFIG_DIR"] = dir
		equal(t, w.ids(), []string{moved.ID})
	}
}

func TestAFileThatAnEditorSavedReadsTheSame(t *testing.T) {
	w := newWorld(t)
	c := w.chat().Turn("Größe").Turn("税")
	clean := readFile(t, c.Path)
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	must(t, err)
	for _, saved := range []string{"\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"), strings.TrimSpace(clean), wide} {
		writeFile(t, c.Path, saved)
		first := w.read(c.ID)
		equal(t, prompts(first), []string{"Größe", "税"})
		again := w.result(c.ID, shapesOf(first.Turns[:1]))
		equal(t, again.Chat.Turns[1], first.Turns[1])
		equal(t, again.Skips, nil)
	}
}

func TestASubagentWithAFileOfItsOwn(t *testing.T) {
	w := newWorld(t)
	parent := w.chat().User("Delegate")
	child := parent.Subagent("Explore", say("Found."))
	grandchild := child.Subagent("Dig")
	writeFile(t, strings.TrimSuffix(grandchild.Path, ".jsonl")+".meta.json", `{"toolUseId":"t1","parentAgentId":"`+strings.TrimPrefix(child.ID, "agent-")+`"}`)
	equal(t, tools(w.read(parent.ID))[0].SubagentID, child.ID)
	equal(t, w.read(child.ID).Parent, &chat.Parent{ChatID: parent.ID})
	equal(t, w.read(grandchild.ID).Parent, &chat.Parent{ChatID: child.ID, CallID: "t1"})
	equal(t, prompts(w.read(child.ID)), []string{"Explore"})
}

func TestASubagentBesideItsParent(t *testing.T) {
	w := newWorld(t)
	parent := w.chat().Turn("Delegate", claudetest.Tool("Task", object{}, "Done", object{"agentId": "a123456"}))
	for id, task := range map[string]string{"agent-a123456": "Explore", "agent-b123456": "Warmup"} {
		child := *parent
		child.Path = filepath.Join(filepath.Dir(parent.Path), id+".jsonl")
		child.User(task, object{"isSidechain": true})
	}
	equal(t, tools(w.read(parent.ID))[0].SubagentID, "agent-a123456")
	equal(t, w.read("agent-a123456").Parent, &chat.Parent{ChatID: parent.ID})
	equal(t, w.result("agent-b123456", nil).Chat, nil)
}

func TestSubagentsAmongTheParentsLines(t *testing.T) {
	w := newWorld(t)
	c := w.chat().User("Delegate")
	calls := []string{c.Call("Task", object{"prompt": "Left"}), c.Call("Task", object{"prompt": "Right"})}
	side := func(id string, parent any) object {
		return object{"isSidechain": true, "uuid": id, "parentUuid": parent}
	}
	reply := func(text string) object { return object{"message": object{"content": text}} }
	c.User("Right", side("r", nil)).User("Left", side("l", nil)).
		Line("assistant", side("r2", "r"), reply("Went right.")).Line("assistant", side("l2", "l"), reply("Went left."))
	result := w.result(c.ID, nil)
	equal(t, prompts(result.Chat), []string{"Delegate"})
	equal(t, lists.Map(result.Inline, func(c *chat.Chat) string { return c.Parent.CallID + c.Turns[0].ClosingReply() }),
		[]string{calls[1] + "Went right.", calls[0] + "Went left."})
	equal(t, tools(result.Chat)[0].SubagentID, result.Inline[1].ID)
}

func repeat(c *claudetest.Chat, call, agentID, kind string, block object) {
	message := object{"type": kind, "message": object{"content": []object{block}}}
	c.Line("progress", object{"parentToolUseID": call, "data": object{"agentId": agentID, "prompt": "Write it", "message": message}})
}

func TestAForksCopyOfASubagentIsTheYoungerOne(t *testing.T) {
	w := newWorld(t)
	c := w.chat().User("Delegate")
	repeat(c, c.Call("Task", object{"prompt": "Write it"}), "a123456", "assistant", claudetest.Text("Written."))
	fork := c.Fork().Turn("Go on")
	equal(t, w.result(fork.ID, nil).Inline[0].CreatedAt.After(w.result(c.ID, nil).Inline[0].CreatedAt), true)
}

func TestRepeatedCallsStandInOnlyForAMissingFile(t *testing.T) {
	w := newWorld(t)
	c := w.chat().User("Delegate")
	call := c.Call("Task", object{"prompt": "Write it"})
	repeat(c, call, "a0123456789", "assistant", object{"type": "tool_use", "id": "w", "name": "Write", "input": object{"file_path": "/a", "content": "x\n"}})
	repeat(c, call, "a0123456789", "user", object{"type": "tool_result", "tool_use_id": "w", "content": "Created"})
	result := w.result(c.ID, nil)
	equal(t, len(tools(result.Chat)), 1)
	child := result.Inline[0]
	equal(t, []any{prompts(child), child.Turns[0].Edits()[0].Path, child.Richness() < result.Chat.Richness()}, []any{[]string{"Write it"}, "/a", true})

	writeFile(t, filepath.Join(strings.TrimSuffix(c.Path, ".jsonl"), "subagents", child.ID+".jsonl"), "")
	result = w.result(c.ID, nil)
	equal(t, []any{len(result.Inline), tools(result.Chat)[0].SubagentID}, []any{0, child.ID})
}
