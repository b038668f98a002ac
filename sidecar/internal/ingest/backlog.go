package ingest

import (
	"context"
	"time"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/clock"
	"backstory/sidecar/internal/lists"
)

// Backlog orders a window's background reading: first what has just changed, then the newest chats of its own
// repositories, then everyone else's, and last a slow audit. It is not safe for concurrent use.
type Backlog struct {
	ingester *Ingester
	progress func(done, total int)

	wanted, others []string
	planned        bool
	replan         clock.Pacer
	done           int // of the present plan
	// unlock is set while this process is the one that reads the others.
	unlock func()
	audits clock.Pacer
}

// Step is the outcome of one slice of work.
type Step struct {
	// Wanted means that chats of the window's own repositories are still to be read.
	Wanted bool
	// More means that there is more to do, after Rest.
	More bool
	Rest time.Duration
	// Drained means that this step read the last of the other repositories' chats.
	Drained bool
}

const (
	// The first slice is small, so that the first chats show early.
	firstSlice, laterSlice = 8, 24
	// fewChanges are read at once, wherever they belong.
	fewChanges = 24
	// replanRest paces the look for work that another process left behind.
	replanRest = 2 * time.Second
	// One chat is audited in each interval, if its last full read is older than auditAge or was followed by partial ones.
	auditInterval, auditAge = 30 * time.Second, 6 * time.Hour
)

// NewBacklog reports the progress of long work to progress.
func (g *Ingester) NewBacklog(progress func(done, total int)) *Backlog {
	b := &Backlog{ingester: g, progress: progress}
	b.audits.Rest(auditInterval)
	return b
}

// Rescope says that the window's repositories have changed.
func (b *Backlog) Rescope() { b.planned = false }

// Release lets another process take over the background work.
func (b *Backlog) Release() {
	if b.unlock != nil {
		b.unlock()
		b.unlock = nil
	}
}

// Step looks for changes, and does one short slice of work. Concerns picks the window's own chats.
func (b *Backlog) Step(ctx context.Context, concerns func(chat.Place) bool) (Step, error) {
	changed, err := b.ingester.Glance(ctx)
	if err != nil {
		return Step{}, err
	}
	if len(changed) > fewChanges {
		b.planned = false
	} else if err := b.ingester.Read(ctx, changed, Changes, nil); err != nil {
		return Step{}, err
	}
	if !b.planned || (len(b.wanted) == 0 && b.unlock == nil && b.replan.Due()) {
		if err := b.plan(ctx, concerns); err != nil {
			return Step{}, err
		}
	}
	switch {
	case len(b.wanted) > 0:
		err = b.readSlice(ctx, &b.wanted)
		// The rest lets another window have its turn.
		return Step{Wanted: len(b.wanted) > 0, More: true, Rest: 20 * time.Millisecond}, err
	case b.unlock != nil:
		return b.readOthers(ctx)
	default:
		return Step{}, b.audit(ctx)
	}
}

func (b *Backlog) plan(ctx context.Context, concerns func(chat.Place) bool) (err error) {
	defer b.replan.Ran(time.Now(), replanRest, 2*replanRest) // a slow plan was waiting for others, not working
	if b.unlock == nil {
		if b.unlock, _, err = b.ingester.index.TryLock("background"); err != nil {
			return err
		}
	}
	if b.wanted, err = b.ingester.Pending(ctx, concerns); err != nil {
		return err
	}
	if b.unlock != nil {
		if b.others, err = b.ingester.Pending(ctx, nil); err != nil {
			return err
		}
		b.others = lists.Without(b.others, b.wanted)
	}
	if len(b.others) == 0 {
		b.Release()
	}
	b.planned, b.done = true, 0
	return nil
}

func (b *Backlog) readSlice(ctx context.Context, queue *[]string) error {
	size := laterSlice
	if b.done == 0 {
		size = firstSlice
	}
	size = min(size, len(*queue))
	if err := b.ingester.Read(ctx, (*queue)[:size], Changes, nil); err != nil {
		return err
	}
	*queue, b.done = (*queue)[size:], b.done+size
	if total := b.done + len(b.wanted) + len(b.others); total > fewChanges {
		b.progress(b.done, total)
	}
	return nil
}

// readOthers rests as long as it worked, since nobody is waiting for it.
func (b *Backlog) readOthers(ctx context.Context) (Step, error) {
	start := time.Now()
	if err := b.readSlice(ctx, &b.others); err != nil {
		return Step{}, err
	}
	if len(b.others) == 0 {
		b.Release()
		return Step{Drained: true}, nil
	}
	return Step{More: true, Rest: min(time.Since(start), pollInterval)}, nil
}

// audit catches the changes that moved no rowid, length or recent hash.
func (b *Backlog) audit(ctx context.Context) error {
	if !b.audits.Every(auditInterval) {
		return nil
	}
	unlock, ours, err := b.ingester.index.TryLock("background")
	if !ours {
		return err
	}
	defer unlock()
	ids, err := b.ingester.Unaudited(ctx, time.Now().Add(-auditAge), 1)
	if err != nil {
		return err
	}
	return b.ingester.Read(ctx, ids, Whole, nil)
}
