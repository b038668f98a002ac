package codex_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/lists"
	"backstory/sidecar/internal/source"
	"backstory/sidecar/internal/source/codex"
)

func TestWhereCodexIsLookedFor(t *testing.T) {
	usual, named := newWorld(t), newWorld(t)
	usual.Legacy(app, nil).Save()
	named.Legacy(app, nil).Save()
	for variable, want := range map[string][]string{
		"": {usual.Root, "~/.codex"}, named.Root: {named.Root, "$CODEX_HOME"}, "~/.codex": {usual.Root, "$CODEX_HOME"},
	} {
		stores := codex.NewReader(filepath.Dir(usual.Root), func(name string) string { return map[string]string{"CODEX_HOME": variable}[name] }).Stores()
		equal(t, lists.Map(stores, func(store source.Store) []string { return []string{store.ID(), store.Description()} }), [][]string{want})
	}
}

func TestOnlySessionsAreFollowed(t *testing.T) {
	w := newWorld(t)
	s := w.Legacy(app, nil).Turn("One").Save()
	version := func() string {
		return codex.NewReader(filepath.Dir(w.Root), func(string) string { return "" }).Stores()[0].Version()
	}
	before := version()
	for _, name := range []string{"auth.json", "history.jsonl", "sessions/notes.jsonl", s.Name + ".tmp", "log/" + filepath.Base(s.Name), filepath.Base(s.Name)} {
		w.Write(name, s.Text())
	}
	equal(t, version(), before)
	equal(t, lists.Map(must(w.pass().List(t.Context())), func(entry source.Entry) string { return entry.ID }), []string{s.ID})
}

func TestTitles(t *testing.T) {
	w := newWorld(t)
	s := w.Legacy(app, nil).Turn("One")
	equal(t, w.read(s.Event("thread_name_updated", object{"thread_id": s.ID, "thread_name": "Old"})).Title, "Old")
	equal(t, w.read(s.Fork(nil)).Title, "")

	stamp := func() string { return must(w.pass().Fingerprint(t.Context(), s.ID)) }
	before := stamp()
	w.Rename("another", "Other")
	equal(t, stamp(), before)
	w.Rename(s.ID, "First")
	w.Rename(s.ID, "Second")
	equal(t, stamp() != before, true)
	equal(t, w.read(s).Title, "Second")
}

func compressed(text string) string {
	var packed strings.Builder
	writer := must(zstd.NewWriter(&packed))
	must(writer.Write([]byte(text)))
	must(0, writer.Close())
	return packed.String()
}

func TestCompressedAndArchivedFiles(t *testing.T) {
	w := newWorld(t)
	s := w.Paginated(app, nil).Turn("One")
	w.Write(s.Name+".zst", compressed(s.Text()))
	equal(t, prompts(w.result(s.ID, nil).Chat), []string{"One"})
	equal(t, prompts(w.read(s.Fork(nil).Turn("Aside"))), []string{"One", "Aside"})
	equal(t, prompts(w.read(s.Turn("Two"))), []string{"One", "Two"})

	equal(t, os.Remove(s.Path()+".zst"), nil)
	equal(t, []bool{w.read(s).Archived, w.read(s.Archive()).Archived}, []bool{false, true})
}

func TestACompressedFileThatIsDamagedOrGreedyIsRefused(t *testing.T) {
	const frameWithAWindowOfOneGiB = "\x28\xb5\x2f\xfd\x00\xa0\x01\x00\x00"
	for _, content := range []string{"not compressed", frameWithAWindowOfOneGiB} {
		w := newWorld(t)
		s := w.Legacy(app, nil)
		w.Write(s.Name+".zst", content)
		result := w.result(s.ID, nil)
		equal(t, result.Unreadable && len(result.Skips) == 1, true)
	}
}

func TestABadLineCostsOnlyItself(t *testing.T) {
	w := newWorld(t)
	s := w.Legacy(app, nil).Ask("One").Raw(`{"type":"event_msg","payl`).Raw("[1]").Add("novelty", object{"a": 1}).Event("news", nil)
	s.Raw(`{"payload":{"a":`+strings.Repeat("[", 600)+strings.Repeat("]", 600)+"}}").Call("a", "teleport", object{}).Reply("Done.").End()
	s.Lines[0] = "?" + s.Lines[0]
	w.Write(s.Name, s.Text()+`{"type":"event_msg","payload":{"type":"user_mess`)

	result := w.result(s.ID, nil)
	equal(t, result.Findings, source.Findings{
		Skips:   map[string]int{"transcript line: malformed JSON": 2, "transcript line: not a JSON object": 1, "transcript line: JSON nested deeper than 512 levels": 1},
		Unknown: []string{"record novelty", "event news", "tool teleport"},
	})
	equal(t, result.Chat.Place.Folders, []string{app})
	equal(t, lists.Map(result.Chat.Turns[0].Steps, func(step chat.Step) bool { return step.Placeholder }), []bool{true, false, false})
}

func TestAPeekReadsOnlyTheTop(t *testing.T) {
	w := newWorld(t)
	s := w.Legacy(app, nil).Turn("One").Add("turn_context", object{"cwd": "/code/lib"})
	equal(t, w.read(s).Place.Folders, []string{app, "/code/lib"})
	head := must(w.pass().Peek(t.Context(), s.ID))
	equal(t, head.Place.Folders, []string{app})
	equal(t, head.Turns, nil)
}
