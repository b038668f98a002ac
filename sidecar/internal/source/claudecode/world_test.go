package claudecode_test

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/dev/claudetest"
	"backstory/sidecar/internal/lists"
	"backstory/sidecar/internal/source"
	"backstory/sidecar/internal/source/claudecode"
)

type object = claudetest.Object

const folder = "/code/app"

type world struct {
	t    testing.TB
	home string
	env  map[string]string
	now  time.Time
}

func newWorld(t testing.TB) *world {
	return &world{t: t, home: t.TempDir(), env: map[string]string{}, now: time.Date(2026, 5, 1, 9, 0, 0, 0, time.UTC)}
}

func (w *world) root() string { return filepath.Join(w.home, ".claude") }

func (w *world) tick() time.Time {
	w.now = w.now.Add(time.Second)
	return w.now
}

func (w *world) chat() *claudetest.Chat { return claudetest.New(w.root(), folder, w.tick) }

func (w *world) pass() source.Pass {
	w.t.Helper()
	stores := claudecode.NewReader(w.home, func(name string) string { return w.env[name] }).Stores()
	equal(w.t, len(stores), 1)
	pass, err := stores[0].Open(w.t.Context())
	must(w.t, err)
	return pass
}

func (w *world) ids() []string {
	entries, err := w.pass().List(w.t.Context())
	must(w.t, err)
	return lists.Distinct(lists.Map(entries, func(entry source.Entry) string { return entry.ID }))
}

func (w *world) result(id string, held map[string]string) source.Result {
	w.t.Helper()
	result, err := w.pass().Read(w.t.Context(), id, held)
	must(w.t, err)
	return result
}

func (w *world) read(id string) *chat.Chat {
	w.t.Helper()
	result := w.result(id, nil)
	if result.Chat == nil {
		w.t.Fatalf("no chat: %+v", result)
	}
	return result.Chat
}

func prompts(c *chat.Chat) []string {
	return lists.Map(c.Turns, func(turn chat.Turn) string { return turn.Prompt })
}

func tools(c *chat.Chat) (all []*chat.Tool) {
	for _, turn := range c.Turns {
		for _, step := range turn.Steps {
			if step.Tool != nil {
				all = append(all, step.Tool)
			}
		}
	}
	return all
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t testing.TB, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("(-want +got):\n%s", diff)
	}
}
