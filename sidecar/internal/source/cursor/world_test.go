package cursor_test

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/dev/cursortest"
	"backstory/sidecar/internal/source"
	"backstory/sidecar/internal/source/cursor"
)

type object = cursortest.Object

var noon = time.Date(2026, 3, 2, 12, 0, 0, 0, time.UTC)

// world is a home folder with Cursor's files in it, and a reader of them.
type world struct {
	*cursortest.Cursor
	t      testing.TB
	reader *cursor.Reader
	// app is a project's folder.
	app string
}

func newWorld(t testing.TB) *world {
	home := must(filepath.EvalSymlinks(t.TempDir()))
	w := &world{Cursor: cursortest.ForTest(t, home), t: t, app: filepath.Join(home, "code", "app")}
	w.reader = cursor.NewReader(cursor.Env{OS: runtime.GOOS, Home: home})
	check(os.MkdirAll(w.app, 0o750))
	return w
}

func (w *world) store(kind source.Kind) source.Store {
	w.t.Helper()
	for _, store := range w.reader.Stores() {
		if store.Kind() == kind {
			return store
		}
	}
	w.t.Fatalf("no %s store was found", kind.Name)
	return nil
}

// visit runs one pass over the first store of a kind.
func visit[T any](w *world, kind source.Kind, work func(source.Pass) (T, error)) T {
	w.t.Helper()
	pass := must(w.store(kind).Open(w.t.Context()))
	defer func() { check(pass.Close()) }()
	return must(work(pass))
}

func (w *world) list(kind source.Kind) []source.Entry {
	return visit(w, kind, func(pass source.Pass) ([]source.Entry, error) { return pass.List(w.t.Context()) })
}

func (w *world) result(kind source.Kind, id string) source.Result {
	return visit(w, kind, func(pass source.Pass) (source.Result, error) { return pass.Read(w.t.Context(), id, nil) })
}

func (w *world) peek(kind source.Kind, id string) *chat.Chat {
	return visit(w, kind, func(pass source.Pass) (*chat.Chat, error) { return pass.Peek(w.t.Context(), id) })
}

func (w *world) fingerprint(kind source.Kind, id string) string {
	return visit(w, kind, func(pass source.Pass) (string, error) { return pass.Fingerprint(w.t.Context(), id) })
}

func (w *world) readFrom(kind source.Kind, id string) *chat.Chat {
	w.t.Helper()
	result := w.result(kind, id)
	if result.Chat == nil {
		w.t.Fatalf("%s is not a chat: %+v", id, result)
	}
	return result.Chat
}

func (w *world) read(written *cursortest.Chat) *chat.Chat {
	w.t.Helper()
	return w.readFrom(cursor.KindGlobal, written.ID)
}

// tool reads back a chat whose one step is a tool call.
func (w *world) tool(step cursortest.Step) *chat.Tool {
	w.t.Helper()
	found := tools(w.read(w.Chat("tool", w.app).Turn("Go", step)))
	equal(w.t, len(found), 1)
	return found[0]
}

func prompts(c *chat.Chat) []string {
	return mapped(c.Turns, func(turn chat.Turn) string { return turn.Prompt })
}

// outline gives each step as its kind, and its text or its tool's name.
func outline(turn chat.Turn) []string {
	return mapped(turn.Steps, func(step chat.Step) string {
		switch {
		case step.Placeholder:
			return "placeholder"
		case step.Tool != nil:
			return "tool " + step.Tool.Name
		default:
			return string(step.Kind) + " " + step.Text
		}
	})
}

func tools(c *chat.Chat) []*chat.Tool {
	var all []*chat.Tool
	for _, turn := range c.Turns {
		for _, step := range turn.Steps {
			if step.Tool != nil {
				all = append(all, step.Tool)
			}
		}
	}
	return all
}

func ids(entries []source.Entry) []string {
	return mapped(entries, func(entry source.Entry) string { return entry.ID })
}

func mapped[T, U any](items []T, convert func(T) U) []U {
	var all []U
	for _, item := range items {
		all = append(all, convert(item))
	}
	return all
}

func equal[T any](t testing.TB, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Fatalf("(-want +got)\n%s", diff)
	}
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
