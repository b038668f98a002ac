package codex_test

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/dev/codextest"
	"backstory/sidecar/internal/lists"
	"backstory/sidecar/internal/source"
	"backstory/sidecar/internal/source/codex"

	gocmp "github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

type (
	object  = codextest.Object
	session = codextest.Session
)

const app = "/code/app"

var (
	noon = time.Date(2026, 3, 2, 12, 0, 0, 0, time.UTC)

	patch, exited, running = codextest.Patch, codextest.Exited, codextest.Running
)

// world is a folder of Codex's. Each look at it is a new reader's, as a new process would take.
type world struct {
	*codextest.Home
	t testing.TB
}

func newWorld(t testing.TB) *world {
	now := noon
	return &world{codextest.NewHome(t, filepath.Join(t.TempDir(), ".codex"), func() time.Time { now = now.Add(time.Second); return now }), t}
}

// inBothModes runs a test with a legacy session and with a paginated one.
func inBothModes(t *testing.T, test func(t *testing.T, w *world, s *session)) {
	t.Run("legacy", func(t *testing.T) { w := newWorld(t); test(t, w, w.Legacy(app, nil)) })
	t.Run("paginated", func(t *testing.T) { w := newWorld(t); test(t, w, w.Paginated(app, nil)) })
}

func (w *world) pass() source.Pass {
	stores := codex.NewReader("", func(string) string { return w.Root }).Stores()
	return must(stores[0].Open(w.t.Context()))
}

func (w *world) result(id string, held map[string]string) source.Result {
	return must(w.pass().Read(w.t.Context(), id, held))
}

// read saves a session, and expects nothing in it to be skipped or unknown.
func (w *world) read(s *session) *chat.Chat {
	w.t.Helper()
	result := w.result(s.Save().ID, nil)
	equal(w.t, result.Findings, source.Findings{})
	if result.Chat == nil {
		w.t.Fatal("no chat was read")
	}
	return result.Chat
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func equal[T any](t testing.TB, got, want T) {
	t.Helper()
	if diff := gocmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

func ofTurns[T any](c *chat.Chat, part func(chat.Turn) T) []T { return lists.Map(c.Turns, part) }

func prompts(c *chat.Chat) []string {
	return ofTurns(c, func(turn chat.Turn) string { return turn.Prompt })
}

func branches(c *chat.Chat) []string {
	return ofTurns(c, func(turn chat.Turn) string { return turn.RecordedBranch })
}

func inputs(c *chat.Chat) []int {
	return ofTurns(c, func(turn chat.Turn) int { return cmp.Or(turn.Tokens, &chat.Tokens{}).Input })
}

// story tells each step of a turn in a line.
func story(turn chat.Turn) []string {
	return lists.Map(turn.Steps, func(step chat.Step) string {
		tool := step.Tool
		if tool == nil {
			return string(step.Kind) + ": " + step.Text
		}
		words := []string{string(tool.Kind) + ":", cmp.Or(tool.Command, tool.Path, tool.Name), cmp.Or(tool.Decision, tool.Status, "unknown")}
		if tool.ExitCode != nil {
			words = append(words, fmt.Sprint(*tool.ExitCode))
		}
		return strings.Join(words, " ")
	})
}
