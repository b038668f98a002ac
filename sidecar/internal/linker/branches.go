package linker

import (
	"context"
	"iter"
	"maps"
	"slices"

	"backstory/gitlink"
	"backstory/sidecar/internal/index/linkdb"
	"backstory/sidecar/internal/link"
	"backstory/sidecar/internal/lists"
)

// History returns a repository's branch history as of the last survey. It waits for other work only if that is newer.
// Where the index cannot be written it is the last that was stored, and the workspace is Outdated.
func (l *Linker) History(ctx context.Context, w *Workspace) (*link.History, error) {
	if w.Outdated == nil {
		if err := w.Excuse(l.followHistory(ctx, w.RepoID)); err != nil {
			return nil, err
		}
	}
	return l.links.History(ctx, w.RepoID)
}

func (l *Linker) followHistory(ctx context.Context, repo int64) error {
	known, err := l.links.CheckoutsOf(ctx, repo)
	if err != nil {
		return err
	}
	progress, err := l.links.Progress(ctx, repo)
	if err != nil || progress.Branches == versionOf(known) {
		return err
	}
	return l.inRepo(ctx, repo, func(p *repoPass) error { return p.followBranches(ctx, nil) })
}

func (p *repoPass) loadHistory(ctx context.Context) (_ *link.History, err error) {
	if p.history == nil {
		p.history, err = p.links.History(ctx, p.id)
	}
	return p.history, err
}

// followBranches makes the history anew if git has changed, or if it lacks one of the names that an agent mentioned.
func (p *repoPass) followBranches(ctx context.Context, mentioned []string) error {
	if current, err := p.knowsBranches(ctx, mentioned); current || err != nil {
		return err
	}
	facts := link.BranchFacts{Mentioned: mentioned, HeadSpans: map[int64][]link.HeadSpan{}}
	if err := p.readBranchFacts(ctx, &facts); err != nil {
		return err
	}
	var defaultName string
	for _, c := range p.checkouts.Present() {
		defaultName, facts.Present = c.DefaultBranch, append(facts.Present, c.Head.Branch)
	}
	facts.Mentioned = append(facts.Mentioned, defaultName)
	older, err := p.loadHistory(ctx)
	if err != nil {
		return err
	}
	if p.history, err = p.links.IdentifyBranches(ctx, p.id, facts); err != nil {
		return err
	}
	if p.history.Default = p.history.Resolve(link.NameAt{Name: defaultName, At: stillThere}); defaultName == "" {
		p.history.Default = older.Default
	}
	var made []linkdb.BranchCommit
	for _, commit := range facts.Journal.Commits {
		// A commit that was moved back in time must not pass for older than the edits in it.
		at := max(commit.At, commit.At-commit.Shift)
		if claim := p.history.ClaimOf(commit); claim.Branch != 0 {
			made = append(made, linkdb.BranchCommit{Claim: claim, Hash: commit.Hash, At: at})
		}
	}
	if err := p.links.SaveHistory(ctx, p.id, p.history); err != nil {
		return err
	}
	if err := p.links.AddBranchCommits(ctx, p.id, made); err != nil {
		return err
	}
	if p.progress.LastBranch, err = p.links.LastBranch(ctx); err != nil {
		return err
	}
	p.progress.Branches = versionOf(p.checkouts)
	return p.saveProgress(ctx)
}

func (p *repoPass) knowsBranches(ctx context.Context, names []string) (bool, error) {
	if current := p.progress.Branches == versionOf(p.checkouts); !current || len(names) == 0 {
		return current, nil
	}
	history, err := p.loadHistory(ctx)
	return err == nil && !slices.ContainsFunc(names, func(name string) bool { return len(history.Names[name]) == 0 }), err
}

// readBranchFacts joins the saved journal with what the reflogs of the branches and of the checkouts say.
func (p *repoPass) readBranchFacts(ctx context.Context, facts *link.BranchFacts) (err error) {
	logs := make([][]gitlink.LogEntry, len(p.checkouts))
	for i, c := range p.checkouts {
		if logs[i], err = p.links.CheckoutLog(ctx, c.ID); err != nil {
			return err
		}
	}
	var news link.Journal
	var lineages []gitlink.Lineage
	clock := gitlink.NewClock(logs...)
	for name, log := range p.branchLogs(ctx) {
		lineage := clock.Lineage(name, log)
		facts.Present, lineages = append(facts.Present, name), append(lineages, lineage)
		news.AddBranch(lineage)
	}
	branches := gitlink.NewLineages(lineages...)
	for i, c := range p.checkouts {
		timeline := c.Head.Timeline(logs[i], branches)
		news.AddTimeline(timeline)
		facts.HeadSpans[c.ID] = c.Head.HeadSpans(timeline, logs[i], c.Gone)
	}
	if facts.Journal, err = p.links.Journal(ctx, p.id); err != nil {
		return err
	}
	if added, git := facts.Journal.Merge(news), p.objects(ctx); git != nil {
		facts.Journal.TraceRebases(added, func(made []gitlink.Made) map[string]gitlink.Made {
			origins, _ := git.Origins(ctx, made)
			return origins
		})
	}
	return ctx.Err()
}

// branchLogs yields the reflog of each branch. Of a repository on another machine only the current branch is known.
func (p *repoPass) branchLogs(ctx context.Context) iter.Seq2[string, link.Log] {
	var names []string
	git := p.objects(ctx)
	if git != nil {
		tips, _ := git.Branches(ctx) // followCommits reports a failure
		names = slices.Sorted(maps.Keys(tips))
	} else if c := lists.Find(p.checkouts, func(c *linkdb.Checkout) bool { return !c.Gone && c.Root.IsRemote() }); c != nil && p.isReachable(c.Root) && c.Head.Branch != "" {
		git, names = p.openRemote(c.Root), []string{c.Head.Branch}
	}
	return func(yield func(string, link.Log) bool) {
		for _, name := range names {
			if log, _, _ := git.BranchLog(ctx, name); !yield(name, log) {
				return
			}
		}
	}
}
