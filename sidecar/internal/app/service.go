package app

import (
	"context"
	"errors"
	"sync"
	"time"

	"backstory/protocol"
	"backstory/sidecar/internal/advice"
	"backstory/sidecar/internal/clock"
	"backstory/sidecar/internal/index"
	"backstory/sidecar/internal/outbound"
	"backstory/sidecar/internal/recall"
)

// Service runs use cases on an App that it opens when first needed, and again when the index turns out to be damaged
// or another process has replaced it. It is safe for concurrent use.
type Service struct {
	config Config
	window *window

	mu  sync.Mutex
	app *App
	// next is how the next opening looks for damage, and verifiedAt when one last did.
	next       index.Options
	verifiedAt time.Time
	ended      error // why no further work is done
}

// NewService opens nothing.
func NewService(config Config) (*Service, error) {
	config, err := config.withDefaults()
	return &Service{config: config, window: newWindow()}, err
}

// DataDir is where the local copy of chats is kept.
func (s *Service) DataDir() string { return s.config.DataDir }

// SetFolders names the folders that Watch follows.
func (s *Service) SetFolders(folders []string) { s.window.setFolders(folders) }

// Configure sets the editor's settings, before any work.
func (s *Service) Configure(settings protocol.Settings) { s.window.settings.Store(&settings) }

// Reconfigure replaces them. It looks at Opik's destination on both sides of the change, so that even one that is
// taken back at once ends the consent to automatic sync.
func (s *Service) Reconfigure(ctx context.Context, settings protocol.Settings) {
	follow := func() {
		_ = s.Do(ctx, func(a *App) error { return a.FollowDestination(ctx) }) // the watcher reports trouble with the index
	}
	follow()
	s.Configure(settings)
	follow()
}

const maxOpenings = 4

// Call runs a use case such as (*App).ListChats.
func Call[P, R any](ctx context.Context, s *Service, useCase func(*App, context.Context, P) (R, error), params P) (result R, err error) {
	err = s.Do(ctx, func(a *App) (err error) {
		result, err = useCase(a, ctx, params)
		return err
	})
	return result, err
}

// Do runs work, and runs it again if the index had to be reopened under it.
func (s *Service) Do(ctx context.Context, work func(*App) error) (err error) {
	for range maxOpenings {
		var a *App
		if a, err = s.current(ctx); err != nil {
			return err
		}
		if _, err = a.index.Version(ctx); err == nil {
			err = work(a)
		}
		if err == nil || !s.retire(ctx, a, err) {
			break
		}
	}
	if index.MayBeDamaged(err) {
		return protocol.NewProblem(protocol.ProblemDamagedIndex, "Backstory's index cannot be read, and a repair did not help (%v); "+advice.ReportDoctor, err)
	}
	return err
}

func (s *Service) current(ctx context.Context) (*App, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ended != nil {
		return nil, s.ended
	}
	if s.app != nil && s.app.index.HasRoomAgain() {
		_ = s.app.Close()
		s.app = nil
	}
	if s.app == nil {
		a, err := open(ctx, s.config, s.window, s.next)
		if err != nil {
			return nil, err
		}
		if s.next.Verify {
			s.verifiedAt = time.Now()
		}
		s.app, s.next = a, index.Options{}
	}
	return s.app, nil
}

// trustVerified keeps a failure that is no damage from having the files checked over and over.
const trustVerified = time.Minute

// retire closes an App that a failure shows to be of no more use, and reports whether a new one is worth a try.
// After a removal that try gives the reason.
func (s *Service) retire(ctx context.Context, a *App, failure error) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.app != a {
		return true
	}
	verified := time.Since(s.verifiedAt) < trustVerified
	if _, err := a.index.Version(ctx); errors.Is(err, index.ErrRemoved) {
		s.ended = ErrDataRemoved
	} else if !index.MustReopen(failure) || verified && index.MayBeDamaged(failure) && !index.IsDamaged(failure) {
		return false
	}
	_ = a.Close()
	s.app, s.next = nil, index.Options{Verify: index.MayBeDamaged(failure), Rebuild: verified && index.IsDamaged(failure)}
	return true
}

// ErrDataRemoved ends all work, once any process has removed Backstory's files.
var ErrDataRemoved = protocol.NewProblem(protocol.ProblemOther, "Backstory's data was removed; restart Backstory to start again")

// Windows deletes no file that is open, and another window needs a moment to notice that it should close them.
const removalTries, removalRest = 10, 300 * time.Millisecond

// RemoveAllData deletes Backstory's own files. No service that has them open does any more work.
func (s *Service) RemoveAllData(ctx context.Context) error {
	_ = s.Do(ctx, func(a *App) error { return a.index.MarkRemoved(ctx) }) // an index that cannot be written goes too
	closed, removed := s.end(ErrDataRemoved), index.Remove(s.config.DataDir)
	for try := 1; removed != nil && try < removalTries; try++ {
		clock.Pause(ctx, removalRest)
		removed = index.Remove(s.config.DataDir)
	}
	return errors.Join(closed, removed)
}

// NoticeRemoval keeps the index open until ctx ends, for a service that may otherwise be idle when all data is
// removed, and would then copy the chats again.
func (s *Service) NoticeRemoval(ctx context.Context) {
	for ; ctx.Err() == nil; clock.Pause(ctx, time.Second) {
		_ = s.Do(ctx, func(*App) error { return nil }) // the next request meets the same failure
	}
}

// Close closes the index.
func (s *Service) Close() error { return s.end(errors.New("the sidecar is shutting down")) }

func (s *Service) end(reason error) (err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.app != nil {
		err = s.app.Close()
	}
	s.app, s.ended = nil, reason
	return err
}

// WithRecall answers an agent's request about a folder's repository. Errors go to the agent, so they are redacted too.
func WithRecall[P, R any](ctx context.Context, s *Service, folder string, ask func(*recall.Recall, context.Context, P) (R, error), params P) (result R, err error) {
	err = s.Do(ctx, func(a *App) error {
		r := a.newRecall()
		err := r.Open(ctx, folder)
		if err == nil {
			result, err = ask(r, ctx, params)
		}
		return err
	})
	if err == nil {
		return result, nil
	}
	var nothing R
	problem := protocol.AsProblem(err)
	_, message, err := outbound.Standalone(s.config.Home).Release(ctx, outbound.Request{Texts: []string{advice.ForAgent(problem.Message)}})
	if err != nil {
		return nothing, err
	}
	return nothing, &protocol.Problem{Kind: problem.Kind, Message: message[0].String()}
}
