package cursor_test

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"testing"
	"time"

	"google.golang.org/protobuf/encoding/protowire"

	"backstory/sidecar/internal/chat"
	ct "backstory/sidecar/internal/dev/cursortest"
	"backstory/sidecar/internal/source"
	"backstory/sidecar/internal/source/cursor"
)

func message(field protowire.Number, data []byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(nil, field, protowire.BytesType), data)
}

func text(field protowire.Number, value string) []byte { return message(field, []byte(value)) }

func number(field protowire.Number, value int64) []byte {
	return protowire.AppendVarint(protowire.AppendTag(nil, field, protowire.VarintType), uint64(value))
}

func ref(field protowire.Number, blob []byte) []byte {
	id := sha256.Sum256(blob)
	return message(field, id[:])
}

func blobID(blob []byte) string { return fmt.Sprintf("%x", sha256.Sum256(blob)) }

// addTurnNode adds a turn to the protobuf list of a CLI chat.
func addTurnNode(written *ct.CLIChat, prompt string, steps ...[]byte) {
	user := text(1, prompt)
	refs := ref(1, user)
	for _, step := range steps {
		refs = append(refs, ref(2, step)...)
	}
	turn := message(1, refs)
	written.State = append(written.State, ref(8, turn)...)
	written.Blobs = append(append(written.Blobs, user, turn), steps...)
}

func TestACLIChatIsReadInTheOrderOfItsRoot(t *testing.T) {
	w := newWorld(t)
	written := ct.CLIChat{ID: "id", Title: "Tests", Folder: w.app, At: noon, Messages: []ct.Message{ct.User("Abandoned")}}
	store := w.CLI(written)
	before := w.fingerprint(cursor.KindCLI, "id")
	model := object{"cursor": object{"modelName": "opus"}}
	written.Messages = []ct.Message{
		{Role: "system", Content: "You are an agent."},
		{Role: "user", Content: "<user_info>OS: linux</user_info>\n<git_status>\n```\n## tax\n```\n</git_status>"},
		ct.User("Run the tests"),
		{Role: "assistant", Content: []object{{"type": "redacted-reasoning"}, {"type": "reasoning", "text": "Hm", "providerOptions": model}}},
		ct.ToolCall("c1", "Shell", object{"command": "go test"}), ct.ToolCall("c2", "Write", object{"path": "a", "contents": "a"}),
		ct.ToolResult("c2", "Error: no such folder"), ct.ToolResult("c1", "Exit code: 1\n\nFAIL"),
		ct.ToolCall("c3", "Read", object{"path": "a.json"}), ct.ToolResult("c3", `{"error": "a field of the file"}`),
		ct.Assistant("They fail."),
	}
	written.State = message(14, slices.Concat(number(1, 60_000), number(2, noon.UnixMilli())))
	w.CLI(written)

	got := w.readFrom(cursor.KindCLI, "id")
	turn, shell := got.Turns[0], tools(got)[0]
	equal(t, prompts(got), []string{"Run the tests"})
	equal(t, outline(turn), []string{"thinking Hm", "tool Shell", "tool Write", "tool Read", "text They fail."})
	equal(t, []string{tools(got)[2].Status, tools(got)[2].Output}, []string{"completed", `{"error": "a field of the file"}`})
	equal(t, []any{shell.Command, shell.Output, *shell.ExitCode, len(turn.Edits())}, []any{"go test", "Exit code: 1\n\nFAIL", 1, 0})
	equal(t, []any{got.Title, got.Source, turn.Model, turn.StartedAt, turn.EndedAt}, []any{"Tests", chat.SourceCLI, "opus", noon, noon.Add(time.Minute)})
	equal(t, got.Place, chat.Place{Folders: []string{w.app}, FolderKeys: []string{filepath.Base(filepath.Dir(filepath.Dir(store)))}, Branches: named("tax")})
	equal(t, w.peek(cursor.KindCLI, "id").Place, got.Place)
	equal(t, w.fingerprint(cursor.KindCLI, "id") != before, true)

	w.Transcript(w.app, "id", ct.User("Run the tests"))
	equal(t, w.readFrom(cursor.KindTranscripts, "id").Turns[0].ID, turn.ID)
}

func TestTurnsThatASummaryReplacedAreRestored(t *testing.T) {
	shell := message(2, message(1, slices.Concat(message(1, text(1, "make")), message(2, message(2, slices.Concat(number(3, 2), text(6, "no")))))))
	for name, test := range map[string]struct{ messages, nodes, want []string }{
		"summarised":             {[]string{"C"}, []string{"A", "B", "C"}, []string{"A", "B", "C"}},
		"with a repeated prompt": {[]string{"A"}, []string{"A", "B", "A"}, []string{"A", "B", "A"}},
		"whole":                  {[]string{"A", "B"}, []string{"A", "B"}, []string{"A", "B"}},
		"only nodes":             {nil, []string{"A"}, []string{"A"}},
		"a turn just begun":      {[]string{"A", "B"}, []string{"A", "B", "C"}, []string{"A", "B", "C"}},
		"both":                   {[]string{"B"}, []string{"A", "B", "C"}, []string{"A", "B", "C"}},
		"nodes behind":           {[]string{"B", "C"}, []string{"A", "B"}, []string{"A", "B", "C"}},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			written := ct.CLIChat{ID: "id", Folder: w.app}
			for _, prompt := range test.messages {
				written.Messages = append(written.Messages, ct.User(prompt), ct.Assistant("from messages"))
			}
			for _, prompt := range test.nodes {
				addTurnNode(&written, prompt, shell, message(1, text(1, "from nodes")))
			}
			w.CLI(written)
			got := w.readFrom(cursor.KindCLI, "id")
			equal(t, prompts(got), test.want)
			fromMessages := slices.DeleteFunc(slices.Clone(got.Turns), func(turn chat.Turn) bool { return turn.ClosingReply() == "from nodes" })
			equal(t, len(fromMessages), len(test.messages))
			for _, tool := range tools(got) {
				equal(t, []any{tool.Command, tool.Output, *tool.ExitCode}, []any{"make", "no", 2})
			}
		})
	}
}

func TestAMissingBlobCostsOnlyItself(t *testing.T) {
	w := newWorld(t)
	last := []byte(ct.JSON(ct.Assistant("kept")))
	w.CLI(ct.CLIChat{
		ID: "id", Folder: w.app, Messages: []ct.Message{ct.User("Hi")},
		State: slices.Concat(ref(1, []byte("collected")), ref(1, last)), Blobs: [][]byte{last},
	})
	result := w.result(cursor.KindCLI, "id")
	equal(t, outline(result.Chat.Turns[0]), []string{"placeholder", "text kept"})
	equal(t, result.Skips, map[string]int{"message: missing": 1})
}

func TestACLIChatWithNoMessageIsNoChat(t *testing.T) {
	w := newWorld(t)
	w.CLI(ct.CLIChat{ID: "id", Folder: w.app})
	equal(t, w.result(cursor.KindCLI, "id"), source.Result{})
	equal(t, w.peek(cursor.KindCLI, "id"), nil)
}

func TestAnOlderCLIChatIsPlacedByItsHash(t *testing.T) {
	w := newWorld(t)
	w.Workspace(w.app, nil)
	store := w.CLI(ct.CLIChat{ID: "id", Title: "Old", Folder: w.app, Messages: []ct.Message{ct.User("Hi")}})
	check(os.Remove(filepath.Join(filepath.Dir(store), "meta.json")))
	got := w.readFrom(cursor.KindCLI, "id")
	equal(t, []any{got.Title, got.Place.Folders}, []any{"Old", []string{w.app}})
}

func TestAChatRunsWhileAnotherProgramHoldsItsStore(t *testing.T) {
	for system, needs := range map[string]string{"linux": "cat", "darwin": "lsof"} {
		t.Run(system, func(t *testing.T) {
			if _, err := exec.LookPath(needs); err != nil || runtime.GOOS != "linux" && runtime.GOOS != system {
				t.Skipf("needs %s on Linux or %s", needs, system)
			}
			w := newWorld(t)
			held, ours := w.CLI(ct.CLIChat{ID: "held", Folder: w.app}), w.CLI(ct.CLIChat{ID: "ours", Folder: w.app})
			file, own := must(os.Open(held)), must(os.Open(ours))
			defer own.Close()
			holder := exec.CommandContext(t.Context(), "cat")
			holder.ExtraFiles = []*os.File{file}
			input := must(holder.StdinPipe())
			check(errors.Join(holder.Start(), file.Close()))

			reader := cursor.NewReader(cursor.Env{OS: system, Home: w.Home})
			equal(t, reader.Running(t.Context(), []string{"held", "ours", "other"}), map[string]bool{"held": true, "ours": false})
			check(errors.Join(input.Close(), holder.Wait()))
			equal(t, reader.Running(t.Context(), []string{"held"}), map[string]bool{"held": false})
		})
	}
	equal(t, cursor.NewReader(cursor.Env{OS: "windows"}).Running(t.Context(), []string{"any"}) == nil, true)
}
