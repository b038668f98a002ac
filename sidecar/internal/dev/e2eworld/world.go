package main

import (
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"backstory/gitlink/gittest"
	"backstory/sidecar/internal/dev/claudetest"
	"backstory/sidecar/internal/dev/cursortest"
	"backstory/sidecar/internal/dev/forgetest"
	"backstory/sidecar/internal/dev/opiktest"
)

const startedAgo = 3 * time.Hour

// params holds the parameters of every method. Each reads those that it needs.
type params struct {
	Name, Folder, Branch string
	Args                 []string
	IsPublic, IsDown     bool
	Silent               bool

	Chat, Parent, Title, Text, Prompt string
	Record                            cursortest.Object
	Turns                             []turn
	Keep                              int
}

// world stands in for a test, too, towards the helpers that want one.
type world struct {
	sandbox     *gittest.Sandbox
	cursor      *cursortest.Cursor
	chats       map[string]*cursortest.Chat
	claudeChats map[string]*claudetest.Chat // by title
	github      *forgetest.Forge
	opik        *opiktest.Server
	present     bool
	cleanups    []func()

	githubSilent atomic.Bool
}

func newWorld(home string) *world {
	w := &world{chats: map[string]*cursortest.Chat{}, claudeChats: map[string]*claudetest.Chat{}}
	w.sandbox = gittest.NewIn(home, func(err error) { panic(err) })
	w.sandbox.Now = time.Now().Add(-startedAgo).Truncate(time.Second)
	w.cursor = cursortest.ForTest(w, w.sandbox.Home)
	w.cursor.Now = func() time.Time { return w.sandbox.Now }
	w.startServers()
	return w
}

func (w *world) Fatalf(format string, args ...any) { panic(fmt.Sprintf(format, args...)) }

func (w *world) Cleanup(cleanup func()) { w.cleanups = append(w.cleanups, cleanup) }

func (w *world) close() {
	for _, cleanup := range slices.Backward(w.cleanups) {
		cleanup()
	}
}

// reachPresent leaves a second between events, since a reflog can tell nothing shorter apart.
func (w *world) reachPresent(params) any {
	w.present, w.sandbox.Step = true, time.Second
	return nil
}

func (w *world) now(params) any { return w.sandbox.Now.Add(w.sandbox.Step).UnixMilli() }

// catchUp makes sure, in the present, that the clock's next step does not end in the past.
func (w *world) catchUp() {
	if floor := time.Now().Add(-w.sandbox.Step); w.present && w.sandbox.Now.Before(floor) {
		w.sandbox.Now = floor
	}
}

func (w *world) repo(p params) any {
	w.catchUp()
	repo := w.sandbox.Init(p.Name)
	repo.Git("remote", "add", "origin", w.github.AddRepo(forgetest.Repo{Name: fullName(repo.Root), Public: p.IsPublic}))
	return repo.Root
}

func (w *world) git(p params) any {
	w.catchUp()
	return w.sandbox.At(p.Folder).Git(p.Args...)
}
