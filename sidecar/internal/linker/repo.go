package linker

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"backstory/gitlink"
	"backstory/sidecar/internal/index/linkdb"
	"backstory/sidecar/internal/link"
	"backstory/sidecar/internal/lists"
)

// repoPass is one round of work on a repository, under its lock.
type repoPass struct {
	*Linker
	id        int64
	checkouts linkdb.Checkouts
	clones    []int64
	progress  linkdb.Progress
	history   *link.History // nil until it is needed
	git       *gitlink.Repo // nil until it is needed
}

// inRepo runs work while no other goroutine or process works on the repository.
func (l *Linker) inRepo(ctx context.Context, id int64, work func(*repoPass) error) error {
	return l.inRepoDespite(ctx, id, func(err error) error { return err }, work)
}

// inRepoDespite goes on with the checkouts as they are stored, if excuse drops the failure to bring them up to date.
func (l *Linker) inRepoDespite(ctx context.Context, id int64, excuse func(error) error, work func(*repoPass) error) error {
	unlock, err := l.index.Lock(ctx, fmt.Sprint("link-repo-", id))
	if err == nil {
		defer unlock()
	} else if excuse(err) != nil {
		return err
	}
	p := &repoPass{Linker: l, id: id}
	defer func() {
		if p.git != nil {
			_ = p.git.Close()
		}
	}()
	if p.checkouts, err = l.refresh(ctx, id); err != nil && excuse(err) == nil {
		p.checkouts, err = l.links.CheckoutsOf(ctx, id)
	}
	if err != nil {
		return err
	}
	if p.progress, err = l.links.Progress(ctx, id); err != nil {
		return err
	}
	return work(p)
}

// objects opens any checkout of the repository, or returns nil where there is none on this machine.
func (p *repoPass) objects(ctx context.Context) *gitlink.Repo {
	for _, c := range p.checkouts.Present() {
		if p.git == nil && !c.Root.IsRemote() {
			p.git, _ = p.open(ctx, placeOf(c))
		}
	}
	return p.git
}

func (p *repoPass) saveProgress(ctx context.Context) error {
	return p.links.SaveProgress(ctx, p.id, p.progress)
}

// updateRepo learns what changed in git, which queues the chats that it concerns, and then works off the queue.
func (l *Linker) updateRepo(ctx context.Context, id int64, clones []int64) error {
	// The queue is read before git is, so that git is known up to the last turn of every chat in it.
	queued, err := l.links.StaleChats(ctx, id)
	if err != nil {
		return err
	}
	if err := l.followClones(ctx, clones); err != nil {
		return err
	}
	return l.inRepo(ctx, id, func(p *repoPass) error {
		if p.clones = clones; id != 0 {
			if err := p.followBranches(ctx, nil); err != nil {
				return err
			}
			if err := p.followCommits(ctx); err != nil {
				return err
			}
			if err := p.traceCommits(ctx); err != nil {
				return err
			}
			if err := p.followFiles(ctx, queued); err != nil {
				return err
			}
		}
		return p.workOffQueue(ctx, queued)
	})
}

// decideBatch is how many chats go into one transaction.
const decideBatch = 512

func (p *repoPass) workOffQueue(ctx context.Context, queuedBefore []linkdb.StaleChat) error {
	queue, err := p.links.StaleChats(ctx, p.id)
	if err != nil {
		return err
	}
	// A placement that changed since git was read gets its links now, and stays queued for the next pass.
	changes := map[string]int64{}
	for _, stale := range queuedBefore {
		changes[stale.ChatID] = stale.Changes
	}
	for i := range queue {
		queue[i].Changes = changes[queue[i].ChatID]
	}
	landed := &landedEdits{byEdit: map[int64][]link.Landing{}}
	for batch := range slices.Chunk(queue, decideBatch) {
		if err := p.decide(ctx, batch, landed); err != nil {
			return err
		}
	}
	return nil
}

// landedEdits are the landings of the edits to some files, which are read once for the whole queue.
type landedEdits struct {
	sources []string
	byEdit  map[int64][]link.Landing
}

func (p *repoPass) decide(ctx context.Context, batch []linkdb.StaleChat, landed *landedEdits) error {
	ids := lists.Map(batch, func(stale linkdb.StaleChat) string { return stale.ChatID })
	placements, err := p.links.Placements(ctx, p.id, ids)
	if err != nil {
		return err
	}
	facts, err := p.factsFor(ctx, placements, landed)
	if err != nil {
		return err
	}
	commitLinks, unreadable, err := p.links.CommitLinks(ctx, p.id, ids)
	if err != nil {
		return err
	}
	var results []linkdb.ChatResult
	latest := map[int64]link.Moment{}
	for _, stale := range batch {
		if placement := placements[stale.ChatID]; placement != nil {
			facts.Earlier, facts.Unreadable = commitLinks[stale.ChatID], unreadable
			results = append(results, linkdb.ChatResult{StaleChat: stale, Result: link.Decide(placement, facts), Earlier: facts.Earlier})
			latest[placement.Checkout] = max(latest[placement.Checkout], placement.Last)
		}
	}
	if p.id != 0 {
		if err := p.confirmHeads(ctx, facts.History, latest); err != nil {
			return err
		}
	}
	return p.links.SaveResults(ctx, p.id, results)
}

func (p *repoPass) factsFor(ctx context.Context, placements map[string]*link.Placement, landed *landedEdits) (facts link.Facts, err error) {
	if p.id == 0 {
		return facts, nil
	}
	var names, sources []string
	for _, placement := range placements {
		names, sources = append(names, placement.BranchNames()...), slices.AppendSeq(sources, maps.Keys(placement.Files()))
	}
	if err := p.followBranches(ctx, names); err != nil {
		return facts, err
	}
	if facts.History, err = p.loadHistory(ctx); err != nil {
		return facts, err
	}
	sources = lists.Without(lists.Distinct(sources), landed.sources)
	landings, err := p.links.Landings(ctx, p.id, sources)
	if err != nil {
		return facts, err
	}
	for edit, more := range landings {
		landed.byEdit[edit] = append(landed.byEdit[edit], more...)
	}
	landed.sources, facts.Landings = append(landed.sources, sources...), landed.byEdit
	facts.Uncommitted, err = p.links.Uncommitted(ctx, p.id)
	return facts, err
}
