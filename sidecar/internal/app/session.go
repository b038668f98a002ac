package app

import (
	"maps"
	"slices"
	"sync"

	"backstory/protocol"
)

// session is what a window has told us, and what it has yet to be told. It outlives a reopening of the index.
type session struct {
	mu       sync.Mutex
	settings protocol.Settings
	// folders maps each watched folder to whether more of its chats may come.
	folders  map[string]bool
	watching bool
	wake     func()
	notices  []protocol.Problem
	// running holds the chats that the window was last told are running.
	running map[string]bool
	trouble *protocol.Problem // why the last round of background work failed
}

func newSession() *session {
	return &session{folders: map[string]bool{}, running: map[string]bool{}, wake: func() {}}
}

func (s *session) currentSettings() protocol.Settings {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.settings
}

func (s *session) setSettings(settings protocol.Settings) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.settings = settings
}

func (s *session) setFolders(folders []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	before := s.folders
	s.folders, s.watching = map[string]bool{}, true
	for _, folder := range folders {
		indexing, known := before[folder]
		s.folders[folder] = indexing || !known
	}
	s.wake()
}

func (s *session) setWake(wake func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.wake = wake
}

// Follow makes sure that a folder is watched, if anything is.
func (s *session) Follow(folder string) (watched, indexing bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, known := s.folders[folder]; s.watching && !known {
		s.folders[folder] = true
		s.wake()
	}
	return s.watching, s.folders[folder] && s.trouble == nil
}

func (s *session) IsWatching() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.watching
}

func (s *session) watchedFolders() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	var folders []string
	for folder := range s.folders {
		folders = append(folders, folder)
	}
	return folders
}

func (s *session) setIndexing(folder string, indexing bool) (changed bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	before, known := s.folders[folder]
	if known {
		s.folders[folder] = indexing
	}
	return known && before != indexing
}

func (s *session) addNotice(notice protocol.Problem) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.notices = append(s.notices, notice)
}

func (s *session) setTrouble(trouble *protocol.Problem) (changed bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	changed = (s.trouble == nil) != (trouble == nil) || (trouble != nil && trouble.Message != s.trouble.Message)
	s.trouble = trouble
	return changed
}

func (s *session) Problems() []protocol.Problem {
	s.mu.Lock()
	defer s.mu.Unlock()
	problems := slices.Clone(s.notices)
	if s.trouble != nil {
		problems = append(problems, *s.trouble)
	}
	return problems
}

// NoteRunning reports whether one of the chats has stopped.
func (s *session) NoteRunning(ids []string, running map[string]bool) (stopped bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, id := range ids {
		if running[id] {
			s.running[id] = true
		} else if s.running[id] {
			delete(s.running, id)
			stopped = true
		}
	}
	return stopped
}

func (s *session) runningChats() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Collect(maps.Keys(s.running))
}
