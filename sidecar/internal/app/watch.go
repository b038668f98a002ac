package app

import (
	"context"
	"sync"
	"time"

	"backstory/protocol"
	"backstory/sidecar/internal/bug"
	"backstory/sidecar/internal/catalog"
	"backstory/sidecar/internal/clock"
	"backstory/sidecar/internal/index"
	"backstory/sidecar/internal/ingest"
	"backstory/sidecar/internal/opiksync"
)

// troubleDelay spaces out rounds of background work that fail.
const troubleDelay = 3 * time.Second

// Watch keeps the index up to date with the agents and git, and tells the editor of changes, until ctx ends.
func (s *Service) Watch(ctx context.Context) { _ = s.watch(ctx, watchMode{}) }

// watchMode is how watching differs from a window's.
type watchMode struct {
	// wholeMachine follows every repository, and not only the window's.
	wholeMachine bool
	reportSync   func(string)
	// endsWith picks the failures after which there is no other try.
	endsWith func(error) bool
}

func (s *Service) watch(ctx context.Context, mode watchMode) error {
	events := ingest.NewEvents()
	defer events.Close()
	s.window.setWake(events.Wake)
	defer s.syncInBackground(ctx, mode.reportSync)()
	defer s.verifyInBackground(ctx)()
	var w *watcher
	defer func() { w.stop() }()
	for ctx.Err() == nil {
		var rest time.Duration
		err := s.inBackground(ctx, func(a *App) (err error) {
			if w == nil || w.app != a {
				w.stop()
				w = newWatcher(a, events, mode.wholeMachine)
			}
			rest, err = w.round(ctx)
			return err
		})
		if mode.endsWith != nil && mode.endsWith(err) {
			return err
		}
		s.reportTrouble(ctx, err)
		switch {
		case err != nil:
			w.stop()
			clock.Pause(ctx, troubleDelay)
		case rest == untilEvent:
			events.Wait(ctx)
		default:
			clock.Pause(ctx, rest)
		}
	}
	return nil
}

func (s *Service) reportTrouble(ctx context.Context, err error) {
	var trouble *protocol.Problem
	if unwritable := index.Unwritable(err); unwritable != nil {
		trouble = catalog.Outdated(unwritable)
	} else if err != nil {
		trouble = protocol.AsProblem(err)
	}
	if ctx.Err() != nil || !s.window.setTrouble(trouble) {
		return
	}
	if trouble != nil {
		s.config.Warn(*trouble)
	}
	s.config.Editor.ChatsChanged()
}

// inBackground is Do for work that no request waits for, and so no front end would catch a panic in.
func (s *Service) inBackground(ctx context.Context, work func(*App) error) error {
	return s.Do(ctx, func(a *App) error { return bug.Catch(func() error { return work(a) }) })
}

// syncInBackground runs automatic sync beside the watcher, which must never wait for the network.
func (s *Service) syncInBackground(ctx context.Context, report func(string)) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	running.Go(func() {
		auto := opiksync.Auto{Report: report}
		for ; ctx.Err() == nil; clock.Pause(ctx, opiksync.AutoInterval) {
			_ = s.inBackground(ctx, func(a *App) error { // the watcher reports trouble with the index
				return auto.Tick(ctx, a.Syncer)
			})
		}
	})
	return func() {
		cancel()
		running.Wait()
	}
}
