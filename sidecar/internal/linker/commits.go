package linker

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"backstory/gitlink"
	"backstory/sidecar/internal/bug"
	"backstory/sidecar/internal/index/linkdb"
	"backstory/sidecar/internal/link"
	"backstory/sidecar/internal/lists"
)

// followCommits finds the branches' commits and lists the files of each one once. Those older than every edit are left alone.
func (p *repoPass) followCommits(ctx context.Context) error {
	since, edits, err := p.links.FirstEdit(ctx, p.id)
	version := fmt.Sprint(versionOf(p.checkouts), ":", since)
	if err != nil || !edits || p.progress.Commits == version || p.objects(ctx) == nil {
		return err
	}
	p.progress.Problem = ""
	if err := p.walkBranches(ctx, since); err != nil {
		return err
	}
	if err := p.diffCommits(ctx, since); err != nil {
		return err
	}
	p.progress.Commits = version
	return p.saveProgress(ctx)
}

func (p *repoPass) diffCommits(ctx context.Context, since link.Moment) error {
	hashes, err := p.links.Undiffed(ctx, p.id, since)
	for batch := range slices.Chunk(hashes, linkBatch) {
		diffs, err := bug.MapTogether(batch, func(hash string) linkdb.CommitDiff { return diffCommit(ctx, p.git, hash) })
		if err != nil {
			return err
		}
		if err := p.links.SaveDiffs(ctx, p.id, diffs); err != nil {
			return err
		}
	}
	return err
}

func diffCommit(ctx context.Context, git *gitlink.Repo, hash string) linkdb.CommitDiff {
	commit, err := git.Commit(ctx, hash)
	var pairs []gitlink.FilePair
	if err == nil {
		pairs, err = filesOf(ctx, git, commit)
	}
	diff := linkdb.CommitDiff{Renames: map[string]string{}, Failed: err != nil, Commit: link.Commit{
		Hash: hash, At: link.MomentOf(commit.CommitTime), Paths: lists.Map(pairs, gitlink.FilePair.Path),
		Author: digest(commit.Author()), Identity: digest([]any{commit.Author(), commit.AuthorTime.Unix(), commit.Subject}),
	}}
	for _, pair := range pairs {
		if from := pair.Before.Path(); from != "" && from != pair.Path() {
			diff.Renames[pair.Path()] = from
		}
	}
	return diff
}

// filesOf gives none for a merge, which adds no lines.
func filesOf(ctx context.Context, git *gitlink.Repo, commit gitlink.Commit) ([]gitlink.FilePair, error) {
	switch len(commit.Parents) {
	case 0:
		return git.FilesBetween(ctx, "", commit.Hash)
	case 1:
		return git.FilesBetween(ctx, commit.Parents[0], commit.Hash)
	default:
		return nil, nil
	}
}

// claimsOf takes commits newest first, as git lists them, and gives them oldest first.
func claimsOf(commits []gitlink.Commit, branch int64) (claims []linkdb.BranchCommit) {
	for _, commit := range slices.Backward(commits) {
		claims = append(claims, linkdb.BranchCommit{Claim: link.Claim{Branch: branch}, Hash: commit.Hash, At: link.MomentOf(commit.CommitTime)})
	}
	return claims
}

// mostAncestors bounds the commits that are read below a tip.
const mostAncestors = 5000

// walkMainline lists the default branch's commits since a moment: all of them, or those that the last walk did not see.
func (p *repoPass) walkMainline(ctx context.Context, bases, seen []string, since link.Moment) ([]linkdb.BranchCommit, error) {
	var mainline []linkdb.BranchCommit
	shallowEnds := p.git.ShallowEnds()
	for _, base := range lists.Without(lists.Distinct(bases), seen) {
		var commits []gitlink.Commit
		if len(seen) > 0 {
			commits, _ = p.git.Ahead(ctx, base, seen...)
		} else {
			commits = p.git.NewAncestry(mostAncestors).Since(ctx, base, since.Time())
		}
		mainline = append(mainline, claimsOf(lists.Filter(commits[:min(len(commits), mostAncestors)], func(c gitlink.Commit) bool {
			return len(c.Parents) < 2 && link.MomentOf(c.CommitTime) >= since && !slices.Contains(shallowEnds, c.Hash)
		}), 0)...)
	}
	return mainline, cmp.Or(ctx.Err(), p.links.AddMainline(ctx, p.id, mainline, len(seen) == 0))
}

// walkBranches lists the default branch's commits, and what each branch that has moved holds beyond them.
func (p *repoPass) walkBranches(ctx context.Context, since link.Moment) error {
	history, err := p.loadHistory(ctx)
	if err != nil {
		return err
	}
	walks, err := p.links.Walks(ctx, p.id)
	if err != nil {
		return err
	}
	tips, err := p.git.Branches(ctx)
	if err != nil {
		p.progress.Problem = fmt.Sprintf("the branches cannot be listed, so only commits in the reflog link chats: %v", err)
	}
	bases := p.bases(ctx)
	if len(bases) == 0 {
		return nil
	}
	ends := p.git.ShallowEnds()
	deepened := lists.Without(walks.ShallowEnds, ends)
	if len(deepened) > 0 {
		if err := p.links.RetryCommits(ctx, p.id, deepened); err != nil {
			return err
		}
	}
	if walks.Tips == nil || len(deepened) > 0 || p.lostCommits(ctx, walks.Bases, bases) {
		walks = linkdb.Walks{Tips: map[int64]string{}}
	}
	if since < walks.Since {
		walks.Bases = nil
	}
	mainline, err := p.walkMainline(ctx, bases, walks.Bases, since)
	if err != nil {
		return err
	}
	var held []linkdb.BranchCommit
	base := p.git.NewBase(bases...)
	for _, name := range slices.Sorted(maps.Keys(tips)) {
		branch := history.Named(name)
		if branch == 0 || branch == history.Default || walks.Tips[branch] == tips[name] {
			continue
		}
		if tip, err := p.git.Commit(ctx, tips[name]); err == nil && link.MomentOf(tip.CommitTime) < since {
			continue
		}
		ahead, err := base.Ahead(ctx, tips[name])
		if err != nil {
			p.progress.Problem = fmt.Sprintf("a branch's commits cannot be listed, so only those in the reflog link chats: %v", err)
			continue
		}
		held = append(held, claimsOf(ahead, branch)...)
		walks.Tips[branch] = tips[name]
	}
	made, err := p.madeInClones(ctx, slices.Concat(mainline, held))
	if err != nil {
		return err
	}
	if err := p.links.AddBranchCommits(ctx, p.id, slices.Concat(held, made)); err != nil {
		return err
	}
	walks.Bases, walks.Since, walks.ShallowEnds = bases, since, ends
	return p.links.SaveWalks(ctx, p.id, walks)
}

// bases returns the tips of the default branch, here and on origin: either may be ahead of the other.
func (p *repoPass) bases(ctx context.Context) []string {
	name := p.checkouts.Present()[0].DefaultBranch
	var bases []string
	for _, ref := range []string{"refs/heads/", "refs/remotes/origin/"} {
		if hash, err := p.git.Resolve(ctx, ref+name); err == nil && name != "" {
			bases = append(bases, hash)
		}
	}
	return bases
}

// lostCommits reports whether the default branch was reset, which leaves other branches further ahead of it.
func (p *repoPass) lostCommits(ctx context.Context, before, now []string) bool {
	return slices.ContainsFunc(before, func(base string) bool {
		if slices.Contains(now, base) {
			return false
		}
		lost, err := p.git.Ahead(ctx, base, now...)
		return err != nil || len(lost) > 0
	})
}
