package app

import (
	"context"
	"fmt"
	"log/slog"
	"runtime/debug"
	"time"

	"backstory/protocol"
	"backstory/sidecar/internal/ingest"
)

// troubleDelay spaces out rounds of background work that fail.
const troubleDelay = 3 * time.Second

// Watch keeps the index up to date with Cursor and git, and tells the editor of changes, until ctx ends.
func (s *Service) Watch(ctx context.Context) {
	events := ingest.NewEvents()
	defer events.Close()
	s.session.setWake(events.Wake)
	defer s.syncInBackground(ctx)()
	var w *watcher
	for ctx.Err() == nil {
		var rest time.Duration
		err := s.Do(ctx, func(a *App) (err error) {
			defer survivePanic(&err)
			if w == nil || w.app != a {
				w.stop()
				w = newWatcher(a, events)
			}
			rest, err = w.round(ctx)
			return err
		})
		s.reportTrouble(ctx, err)
		switch {
		case err != nil:
			w.stop()
			ingest.Pause(ctx, troubleDelay)
		case rest == untilEvent:
			events.Wait(ctx)
		default:
			ingest.Pause(ctx, rest)
		}
	}
	w.stop()
}

func (s *Service) reportTrouble(ctx context.Context, err error) {
	var trouble *protocol.Problem
	if err != nil {
		trouble = AsProblem(err)
	}
	if ctx.Err() != nil || !s.session.setTrouble(trouble) {
		return
	}
	if trouble != nil {
		s.config.Warn(*trouble)
	}
	if s.config.Editor != nil {
		s.config.Editor.ChatsChanged()
	}
}

// survivePanic is deferred, and turns a panic into an error.
func survivePanic(err *error) {
	if cause := recover(); cause != nil {
		slog.Error("panic", "cause", cause, "stack", string(debug.Stack()))
		*err = fmt.Errorf("this failed because of a bug in Backstory (%v); please report it", cause)
	}
}
