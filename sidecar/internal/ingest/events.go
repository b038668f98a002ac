package ingest

import (
	"context"
	"path/filepath"
	"runtime"
	"slices"
	"sync/atomic"
	"time"

	"backstory/sidecar/internal/clock"
	"backstory/sidecar/internal/lists"
	"backstory/sidecar/internal/source"

	"github.com/fsnotify/fsnotify"
)

// Events wakes a watcher when a folder changes, and regularly in any case: events are lost in sleep, on network
// drives, and when the system runs out of watches. It is not safe for concurrent use, apart from Wake.
type Events struct {
	watcher  *fsnotify.Watcher // nil if the system gave none
	wake     chan struct{}
	gitDirs  atomic.Pointer[[]string]
	listener atomic.Pointer[source.Listener]
	// gitStirred is set by an event that may concern git.
	gitStirred atomic.Bool
}

const (
	pollInterval = 500 * time.Millisecond
	// settleTime gathers the events of one write, and caps the rate while a reply streams in.
	settleTime = 100 * time.Millisecond
)

// NewEvents watches nothing yet. Close it when done.
func NewEvents() *Events {
	e := &Events{wake: make(chan struct{}, 1)}
	if watcher, err := fsnotify.NewWatcher(); err == nil {
		e.watcher = watcher
		go e.forward()
	}
	return e
}

func (e *Events) forward() {
	for open := true; open; {
		var event fsnotify.Event
		select {
		case event, open = <-e.watcher.Events:
		case _, open = <-e.watcher.Errors:
		}
		if listener := e.listener.Load(); listener != nil {
			(*listener).Notice(event.Name)
		}
		// Our own opening of a database touches its files' attributes.
		switch {
		case event.Op == fsnotify.Chmod:
		case event.Name == "" || e.isInGit(event.Name): // an error may stand for any event
			e.Wake()
		default:
			e.signal()
		}
	}
}

func (e *Events) isInGit(path string) bool {
	dirs := e.gitDirs.Load()
	return dirs != nil && slices.ContainsFunc(*dirs, func(dir string) bool { return dir == path || dir == filepath.Dir(path) })
}

// GitStirred reports whether Wake was called, or a folder of git's has changed, since it was last asked.
func (e *Events) GitStirred() bool { return e.gitStirred.Swap(false) }

// Tell has a listener told of each event before it ends a Wait.
func (e *Events) Tell(listener source.Listener) { e.listener.Store(&listener) }

// Watch replaces the watched folders.
func (e *Events) Watch(storeDirs, gitDirs []string) {
	if e.watcher == nil {
		return
	}
	e.gitDirs.Store(&gitDirs)
	wanted := watchable(runtime.GOOS, storeDirs, gitDirs)
	current := e.watcher.WatchList()
	for _, dir := range lists.Without(current, wanted) {
		_ = e.watcher.Remove(dir)
	}
	for _, dir := range lists.Without(wanted, current) {
		_ = e.watcher.Add(dir) // the poll covers a folder that cannot be watched
	}
}

// watchable leaves out the agents' folders where fsnotify uses kqueue. There it opens and closes every file in a folder,
// which would drop the locks that SQLite holds for us on the database.
func watchable(system string, storeDirs, gitDirs []string) []string {
	if system == "linux" || system == "windows" {
		return slices.Concat(storeDirs, gitDirs)
	}
	return gitDirs
}

// Wake ends the current or next Wait.
func (e *Events) Wake() {
	e.gitStirred.Store(true)
	e.signal()
}

func (e *Events) signal() {
	select {
	case e.wake <- struct{}{}:
	default:
	}
}

// Wait returns when there may be something new.
func (e *Events) Wait(ctx context.Context) {
	select {
	case <-ctx.Done():
	case <-time.After(pollInterval):
	case <-e.wake:
		clock.Pause(ctx, settleTime)
		select {
		case <-e.wake:
		default:
		}
	}
}

// Close stops watching.
func (e *Events) Close() {
	if e.watcher != nil {
		_ = e.watcher.Close()
	}
}
