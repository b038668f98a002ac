package opiksync

import (
	"cmp"
	"context"
	"time"

	"backstory/protocol"
	"backstory/sidecar/internal/index"
	"backstory/sidecar/internal/opik"
)

const (
	// AutoInterval is how often to call Tick.
	AutoInterval = 2 * time.Second
	// firstRetry is also how often a running turn, or a change of settings, is looked at when the index is still.
	firstRetry = 30 * time.Second
	lastRetry  = 15 * time.Minute
	// followLinksFor is how long after a chat's last turn a new commit or pull request still updates its traces.
	followLinksFor = 30 * 24 * time.Hour
)

// Auto is what one window remembers between ticks. All that matters after a restart is in the ledger.
type Auto struct {
	// Report, if set, is told in a sentence of each change that a window would show.
	Report   func(string)
	reported []string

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

// Tick is nearly free unless the index has changed or something waits. Only one window at a time does more.
func (a *Auto) Tick(ctx context.Context, s *Syncer) error {
	version, err := s.Store.Version(ctx)
	now := s.Now()
	if err != nil || version == a.version && now.Sub(a.lookedAt).Abs() < firstRetry {
		return err
	}
	defer a.report(ctx, s)
	consents, err := s.consents(ctx)
	if err != nil {
		return err
	}
	if len(consents) == 0 || version == a.version && !a.unsettled {
		// With no consent we stay unsettled: other settings may lead to another window's without a change to the index.
		a.version, a.lookedAt, a.unsettled = version, now, len(consents) == 0
		return nil
	}
	unlock, ok, err := s.Store.TryLock("opik automatic sync")
	if !ok {
		return err
	}
	defer unlock()
	a.version, a.lookedAt, a.unsettled = version, now, true
	return a.pass(ctx, s, consents)
}

func (a *Auto) pass(ctx context.Context, s *Syncer, consents map[int64]consent) error {
	var run *syncRun
	unsettled := false
	for repoID, given := range consents {
		ids, err := s.changedChats(ctx, repoID, given)
		if err != nil {
			return err
		}
		for _, id := range ids {
			if run == nil {
				if run, err = a.start(ctx, s); err != nil {
					return err
				}
			}
			// The user may have changed the destination, or turned it off, while we were sending.
			if now, err := s.consents(ctx); err != nil || fingerprint(now[repoID]) != fingerprint(given) || run.ledger.config.Destination() != given.Destination {
				return err
			}
			unsettled = true
			if err := a.send(ctx, run, id, given); err != nil {
				return err
			}
		}
	}
	a.unsettled = unsettled
	return nil
}

func (a *Auto) start(ctx context.Context, s *Syncer) (*syncRun, error) {
	run, err := s.newRun(ctx, "")
	if err != nil {
		s.Warn(*protocol.AsProblem(err))
		return nil, err
	}
	if config := run.ledger.config; config != a.config {
		a.config, a.outage, a.stuck = config, backoff{}, map[string]*backoff{}
	}
	if a.outage.holds(s.Now()) {
		run.halted = a.outage.cause
	}
	return run, nil
}

// send fails only when the pass cannot go on. Any other failure is shown on the chat's row, and tried again later.
func (a *Auto) send(ctx context.Context, run *syncRun, id string, given consent) error {
	now := run.Now
	if a.stuck[id].holds(now()) {
		return nil
	}
	result, _, err := run.send(ctx, id, given.holdBack(now()))
	switch {
	case ctx.Err() != nil || index.MustReopen(err):
		return err
	case run.halted != nil:
	case err != nil && protocol.AsProblem(err).Host != "":
		a.outage.fail(err, now())
		run.halted = err
	case err != nil || len(result.Refused) > 0:
		a.stuck[id] = cmp.Or(a.stuck[id], &backoff{})
		a.stuck[id].fail(err, now())
	case result.Sent+result.Updated > 0:
		a.outage = backoff{}
		delete(a.stuck, id)
	}
	// Being offline is no news.
	if err != nil && !protocol.IsProblem(err, protocol.ProblemNetwork) {
		run.Warn(*protocol.AsProblem(err))
	}
	return nil
}

// changedChats lists the repository's own chats that may have something to send, without unpacking any.
func (s *Syncer) changedChats(ctx context.Context, repoID int64, given consent) ([]string, error) {
	ids, err := s.Links.ChatsInRepo(ctx, repoID)
	if err != nil {
		return nil, err
	}
	rows, err := s.Store.Rows(ctx, ids)
	if err != nil {
		return nil, err
	}
	statuses, err := s.Store.ThreadStatuses(ctx, given.Destination, ids)
	if err != nil {
		return nil, err
	}
	var changed []string
	for _, row := range rows {
		status := statuses[row.ID]
		if !worthALook(row, status, given, s.Now()) {
			continue
		}
		facts, err := s.syncFacts(ctx, row.ID)
		if err != nil {
			return nil, err
		}
		if facts.signature() == status.Seen {
			continue
		}
		// A chat that only edited this repository belongs to another, which has its own consent.
		if home, err := s.Links.RepoOfChat(ctx, row.ID); err != nil {
			return nil, err
		} else if home == repoID {
			changed = append(changed, row.ID)
		}
	}
	return changed, nil
}

func worthALook(row index.Row, status index.ThreadStatus, given consent, now time.Time) bool {
	since, agreed := given.startFor(row.Agent)
	switch {
	case row.Removed || !agreed:
		return false
	case status.Seen != "":
		return now.Sub(row.UpdatedAt) < followLinksFor || row.UpdatedAt.IsZero()
	default:
		return status.State != "" || !row.UpdatedAt.Before(since) || row.UpdatedAt.IsZero()
	}
}
