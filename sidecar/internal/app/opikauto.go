package app

import (
	"cmp"
	"context"
	"sync"
	"time"

	"backstory/protocol"
	"backstory/sidecar/internal/clock"
	"backstory/sidecar/internal/index"
	"backstory/sidecar/internal/opik"
)

const (
	autoSyncTick = 2 * time.Second
	// firstRetry is also how often a running turn, or a change of settings, is looked at when the index is still.
	firstRetry = 30 * time.Second
	lastRetry  = 15 * time.Minute
	// followLinksFor is how long after a chat's last turn a new commit or pull request still updates its traces.
	followLinksFor = 30 * 24 * time.Hour
)

// syncInBackground runs automatic sync beside the watcher, which must never wait for the network.
func (s *Service) syncInBackground(ctx context.Context) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	running.Go(func() {
		var syncer autoSyncer
		for ; ctx.Err() == nil; clock.Pause(ctx, autoSyncTick) {
			_ = s.inBackground(ctx, func(a *App) error { // the watcher reports trouble with the index
				return syncer.tick(ctx, a)
			})
		}
	})
	return func() {
		cancel()
		running.Wait()
	}
}

// autoSyncer is what one window remembers between ticks. All that matters after a restart is in the ledger.
type autoSyncer struct {
	version  string
	lookedAt time.Time
	// unsettled means that some chat waits for time to pass.
	unsettled bool
	config    opik.Config
	// outage holds back every chat, and each of stuck only its own.
	outage backoff
	stuck  map[string]*backoff
}

type backoff struct {
	cause error
	delay time.Duration
	since time.Time
}

func (b *backoff) fail(cause error, now time.Time) {
	*b = backoff{cause: cause, delay: min(max(2*b.delay, firstRetry), lastRetry), since: now}
}

func (b *backoff) holds(now time.Time) bool { return b != nil && now.Sub(b.since).Abs() < b.delay }

// tick is nearly free unless the index has changed or something waits. Only one window at a time does more.
func (s *autoSyncer) tick(ctx context.Context, a *App) error {
	version, err := a.index.Version(ctx)
	now := a.config.Now()
	if err != nil || version == s.version && now.Sub(s.lookedAt).Abs() < firstRetry {
		return err
	}
	consents, err := a.consents(ctx)
	if err != nil {
		return err
	}
	if len(consents) == 0 || version == s.version && !s.unsettled {
		// With no consent we stay unsettled: other settings may bring one back without a change to the index.
		s.version, s.lookedAt, s.unsettled = version, now, len(consents) == 0
		return nil
	}
	unlock, ok, err := a.index.TryLock("opik automatic sync")
	if !ok {
		return err
	}
	defer unlock()
	s.version, s.lookedAt, s.unsettled = version, now, true
	return s.pass(ctx, a, consents)
}

func (s *autoSyncer) pass(ctx context.Context, a *App, consents map[int64]consent) error {
	var run *syncRun
	unsettled := false
	for repoID, given := range consents {
		ids, err := a.changedChats(ctx, repoID, given)
		if err != nil {
			return err
		}
		for _, id := range ids {
			if run == nil {
				if run, err = s.start(ctx, a); err != nil {
					return err
				}
			}
			// The user may have changed the destination, or turned it off, while we were sending.
			if run.ledger.config.Destination() != given.Destination || !a.autoSyncOn(ctx, repoID) {
				return nil
			}
			unsettled = true
			if err := s.send(ctx, run, id, given); err != nil {
				return err
			}
		}
	}
	s.unsettled = unsettled
	return nil
}

func (s *autoSyncer) start(ctx context.Context, a *App) (*syncRun, error) {
	config, err := a.opikConfig(ctx, "")
	var run *syncRun
	if err == nil {
		run, err = a.newSyncRun(ctx, config)
	}
	if err != nil {
		a.warn(*protocol.AsProblem(err))
		return nil, err
	}
	if config != s.config {
		s.config, s.outage, s.stuck = config, backoff{}, map[string]*backoff{}
	}
	if s.outage.holds(a.config.Now()) {
		run.halted = s.outage.cause
	}
	return run, nil
}

// send fails only when the pass cannot go on. Any other failure is shown on the chat's row, and tried again later.
func (s *autoSyncer) send(ctx context.Context, run *syncRun, id string, given consent) error {
	now := run.app.config.Now
	if s.stuck[id].holds(now()) {
		return nil
	}
	result, _, err := run.send(ctx, id, given.holdBack(now()))
	switch {
	case ctx.Err() != nil || index.MustReopen(err):
		return err
	case run.halted != nil:
	case err != nil && protocol.AsProblem(err).Host != "":
		s.outage.fail(err, now())
		run.halted = err
	case err != nil || len(result.Refused) > 0:
		s.stuck[id] = cmp.Or(s.stuck[id], &backoff{})
		s.stuck[id].fail(err, now())
	case result.Sent+result.Updated > 0:
		s.outage = backoff{}
		delete(s.stuck, id)
	}
	// Being offline is no news.
	if err != nil && protocol.AsProblem(err).Kind != protocol.ProblemNetwork {
		run.app.warn(*protocol.AsProblem(err))
	}
	return nil
}

// changedChats lists the repository's own chats that may have something to send, without unpacking any.
func (a *App) changedChats(ctx context.Context, repoID int64, given consent) ([]string, error) {
	ids, err := a.index.Links.ChatsInRepo(ctx, repoID)
	if err != nil {
		return nil, err
	}
	rows, err := a.index.Rows(ctx, ids)
	if err != nil {
		return nil, err
	}
	statuses, err := a.index.ThreadStatuses(ctx, given.Destination, ids)
	if err != nil {
		return nil, err
	}
	var changed []string
	for _, row := range rows {
		status := statuses[row.ID]
		if !worthALook(row, status, given, a.config.Now()) {
			continue
		}
		facts, err := a.syncFacts(ctx, row.ID)
		if err != nil {
			return nil, err
		}
		if facts.signature() == status.Seen {
			continue
		}
		// A chat that only edited this repository belongs to another, which has its own consent.
		if home, err := a.index.Links.RepoOfChat(ctx, row.ID); err != nil {
			return nil, err
		} else if home == repoID {
			changed = append(changed, row.ID)
		}
	}
	return changed, nil
}

func worthALook(row index.Row, status index.ThreadStatus, given consent, now time.Time) bool {
	switch {
	case row.Removed:
		return false
	case status.Seen != "":
		return now.Sub(row.UpdatedAt) < followLinksFor || row.UpdatedAt.IsZero()
	default:
		return status.State != "" || !row.UpdatedAt.Before(given.Since) || row.UpdatedAt.IsZero()
	}
}
