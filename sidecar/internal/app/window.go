package app

import (
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"backstory/protocol"
)

// window holds what the editor has told us, and what it has yet to be told. It outlives a reopening of the index.
type window struct {
	settings atomic.Pointer[protocol.Settings]

	mu sync.Mutex
	// folders maps each watched folder to whether more of its chats may come.
	folders map[string]bool
	// open are those of them that the window has open. The others were only asked about.
	open     []string
	watching bool
	wake     func()
	notices  []protocol.Problem
	// running holds the chats that the window was last told are running.
	running map[string]bool
	trouble *protocol.Problem // why the last round of background work failed
}

func newWindow() *window {
	return &window{folders: map[string]bool{}, running: map[string]bool{}, wake: func() {}}
}

func (w *window) setFolders(folders []string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	before := w.folders
	w.folders, w.open, w.watching = map[string]bool{}, folders, true
	for _, folder := range folders {
		indexing, known := before[folder]
		w.folders[folder] = indexing || !known
	}
	w.wake()
}

func (w *window) setWake(wake func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.wake = wake
}

// Follow makes sure that a folder is watched, if anything is.
func (w *window) Follow(folder string) (watched, indexing bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if _, known := w.folders[folder]; w.watching && !known {
		w.folders[folder] = true
		w.wake()
	}
	return w.watching, w.folders[folder] && w.trouble == nil
}

func (w *window) IsWatching() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.watching
}

func (w *window) watchedFolders() []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Collect(maps.Keys(w.folders))
}

func (w *window) openFolders() []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.open
}

func (w *window) setIndexing(folder string, indexing bool) (changed bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	before, known := w.folders[folder]
	if known {
		w.folders[folder] = indexing
	}
	return known && before != indexing
}

func (w *window) addNotice(notice protocol.Problem) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.notices = append(w.notices, notice)
}

func (w *window) setTrouble(trouble *protocol.Problem) (changed bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	changed = (w.trouble == nil) != (trouble == nil) || (trouble != nil && trouble.Message != w.trouble.Message)
	w.trouble = trouble
	return changed
}

func (w *window) Problems() []protocol.Problem {
	w.mu.Lock()
	defer w.mu.Unlock()
	problems := slices.Clone(w.notices)
	if w.trouble != nil {
		problems = append(problems, *w.trouble)
	}
	return problems
}

// NoteRunning reports whether one of the chats has stopped.
func (w *window) NoteRunning(ids []string, running map[string]bool) (stopped bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, id := range ids {
		if running[id] {
			w.running[id] = true
		} else if w.running[id] {
			delete(w.running, id)
			stopped = true
		}
	}
	return stopped
}

func (w *window) runningChats() []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Collect(maps.Keys(w.running))
}
