// Package apptest makes a scratch home with real git repositories and a Cursor store, for tests of the use cases.
package apptest

import (
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"backstory/gitlink/gittest"
	"backstory/protocol"
	"backstory/sidecar/internal/app"
	"backstory/sidecar/internal/dev/claudetest"
	"backstory/sidecar/internal/dev/cursortest"
	"backstory/sidecar/internal/lists"
)

// World is one user's machine. Git and Cursor share a clock, which each of their actions moves on.
type World struct {
	Git    *gittest.Sandbox
	Cursor *cursortest.Cursor
	// Repo is a checkout with one commit on main.
	Repo *gittest.Repo
	// Env is the whole environment of the Apps that are opened. Change it only while none is at work.
	Env map[string]string

	t        testing.TB
	mu       sync.Mutex
	warnings []protocol.Problem
}

// New makes a world that ends with the test.
func New(t testing.TB) *World {
	t.Helper()
	w := &World{t: t, Git: gittest.New(t), Env: map[string]string{}}
	w.Cursor = cursortest.ForTest(t, w.Git.Home)
	w.Cursor.Now = w.Git.Tick
	w.Repo = w.Git.Repo("code/app")
	for _, pair := range w.Git.Env() {
		if name, value, _ := strings.Cut(pair, "="); name == "PATH" {
			w.Env[name] = value
		}
	}
	w.Env["HOME"], w.Env["USERPROFILE"], w.Env["BACKSTORY_HOME"] = w.Git.Home, w.Git.Home, w.DataDir()
	return w
}

// DataDir holds the index.
func (w *World) DataDir() string { return w.Git.Path("backstory") }

// Config describes the world to an App.
func (w *World) Config() app.Config {
	return app.Config{
		Version: "test",
		Getenv:  func(name string) string { return w.Env[name] },
		Warn: func(problem protocol.Problem) {
			w.mu.Lock()
			defer w.mu.Unlock()
			w.warnings = append(w.warnings, problem)
		},
	}
}

// Open opens an App, as one more process would.
func (w *World) Open() *app.App {
	w.t.Helper()
	return w.OpenWith(w.Config())
}

// OpenWith is Open with a changed Config.
func (w *World) OpenWith(config app.Config) *app.App {
	w.t.Helper()
	a, err := app.Open(w.t.Context(), config)
	Must(w.t, err)
	w.t.Cleanup(func() { _ = a.Close() })
	return a
}

// Warnings returns those given since the last call.
func (w *World) Warnings() []protocol.Problem {
	w.mu.Lock()
	defer w.mu.Unlock()
	warnings := w.warnings
	w.warnings = nil
	return warnings
}

// Chat starts a chat in Repo's window.
func (w *World) Chat(title string) *cursortest.Chat { return w.Cursor.Chat(title, w.Repo.Root) }

// Claude starts a chat of Claude Code's in Repo.
func (w *World) Claude() *claudetest.Chat {
	return claudetest.New(filepath.Join(w.Git.Home, ".claude"), w.Repo.Root, w.Git.Tick)
}

// Edit appends lines to a file as the agent would, and returns the step that records it.
func Edit(repo *gittest.Repo, name string, lines ...string) cursortest.Step {
	repo.Append(name, lines...)
	return cursortest.Edit(repo.Path(name), lines...)
}

// Code returns lines that no call with another name does.
func Code(name string) []string {
	return []string{
		"func " + name + "(cart *Cart) (Amount, error) {",
		"\tamount := lookUpRate(cart.Region, \"" + name + "\")",
		"\treturn amount.Scale(factorOf_" + name + "), nil",
		"}",
	}
}

// List gives the chats of the branch that is checked out in Repo.
func (w *World) List(a *app.App) []protocol.Summary {
	w.t.Helper()
	result, err := a.ListChats(w.t.Context(), protocol.ListParams{Folder: w.Repo.Root})
	Must(w.t, err)
	return result.Chats
}

// Show gives a whole chat.
func (w *World) Show(a *app.App, id string) protocol.Chat {
	w.t.Helper()
	whole, err := a.ShowChat(w.t.Context(), protocol.ShowParams{ID: id})
	Must(w.t, err)
	return whole
}

// Titles are those of some chats, sorted.
func Titles(chats []protocol.Summary) []string {
	return slices.Sorted(slices.Values(lists.Map(chats, func(summary protocol.Summary) string { return summary.Title })))
}

// Must ends the test on an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Equal ends the test if two values differ.
func Equal[T any](t testing.TB, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("(-want +got):\n%s", diff)
	}
}

// Says ends the test unless a text holds each phrase, or lacks it if it starts with !.
func Says(t testing.TB, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if phrase, unwanted := strings.CutPrefix(phrase, "!"); strings.Contains(text, phrase) == unwanted {
			t.Fatalf("unwanted=%t: %q in\n%s", unwanted, phrase, text)
		}
	}
}
