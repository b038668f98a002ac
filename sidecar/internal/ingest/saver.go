package ingest

import (
	"context"
	"slices"
	"sync"

	"backstory/sidecar/internal/bug"
	"backstory/sidecar/internal/index"
)

const (
	// Few chats keep a transaction short. But each one rewrites most pages of the indexes whose keys are random, so a
	// long backlog is saved in larger ones.
	chatsPerSave, chatsPerLongSave, chatsPerLastSave = 32, 160, 8
	savesPerBacklog                                  = 32
	// From chatsBehind on, one reader stands back until the save ends.
	chatsBehind = 8
)

// saver writes reads to the index on a goroutine of its own, so that decoding goes on meanwhile.
type saver struct {
	reads chan index.Read
	close func()
	done  chan struct{}
	err   error // set before done is closed

	saving, standingBack sync.Mutex
}

func startSaver(ctx context.Context, x *index.Index, expected int) *saver {
	// A save's worth may wait, which keeps the readers busy while the last waits for the disk.
	size := min(max(expected/savesPerBacklog, chatsPerSave), chatsPerLongSave)
	s := &saver{reads: make(chan index.Read, size), done: make(chan struct{})}
	s.close = sync.OnceFunc(func() { close(s.reads) })
	go func() {
		defer close(s.done)
		s.err = bug.Catch(func() error { return s.run(ctx, x, expected) })
	}()
	return s
}

func (s *saver) run(ctx context.Context, x *index.Index, expected int) error {
	var batch []index.Read
	flush := func() (err error) {
		s.saving.Lock()
		defer s.saving.Unlock()
		if len(batch) > 0 {
			batch, err = nil, x.SaveReads(ctx, batch)
		}
		return err
	}
	for read := range s.reads {
		// A second store's read of a chat is merged with what the first one saved.
		if slices.ContainsFunc(batch, func(other index.Read) bool { return other.ChatID == read.ChatID }) {
			if err := flush(); err != nil {
				return err
			}
		}
		// Saves get smaller towards the end, since nothing is left to decode during the last.
		batch, expected = append(batch, read), expected-1
		if len(batch) >= min(max(expected, chatsPerLastSave), cap(s.reads)) {
			if err := flush(); err != nil {
				return err
			}
		}
	}
	return flush()
}

// add fails once a save has.
func (s *saver) add(read index.Read) error {
	select {
	case s.reads <- read:
		s.giveWay()
		return nil
	case <-s.done:
		return s.err
	}
}

// giveWay leaves the saver a core of its own. With less it falls behind, until both readers wait and a core is idle.
func (s *saver) giveWay() {
	if len(s.reads) >= chatsBehind && s.standingBack.TryLock() {
		defer s.standingBack.Unlock()
		s.saving.Lock()
		defer s.saving.Unlock()
	}
}

// finish saves what is left. Nothing may be added afterwards.
func (s *saver) finish() error {
	s.close()
	<-s.done
	return s.err
}
