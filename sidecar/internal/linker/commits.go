package linker

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"backstory/gitlink"
	"backstory/sidecar/internal/blame"
	"backstory/sidecar/internal/index/linkdb"
	"backstory/sidecar/internal/link"
	"backstory/sidecar/internal/lists"
)

// followCommits finds the branches' commits and diffs each one once. Those older than every edit are left alone.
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
	hashes, err := p.links.Undiffed(ctx, p.id, since)
	if err != nil {
		return err
	}
	for batch := range slices.Chunk(hashes, linkBatch) {
		diffs := lists.Map(batch, func(hash string) linkdb.CommitDiff { return diffCommit(ctx, p.git, hash) })
		if err := p.links.SaveDiffs(ctx, p.id, diffs); err != nil {
			return err
		}
	}
	p.progress.Commits = version
	return p.saveProgress(ctx)
}

// diffCommit keeps the files that can be read, where others cannot.
func diffCommit(ctx context.Context, git *gitlink.Repo, hash string) linkdb.CommitDiff {
	diff := linkdb.CommitDiff{Hash: hash, Files: map[string]blame.Lines{}, Renames: map[string]string{}}
	commit, err := git.Commit(ctx, hash)
	var changes []gitlink.FileChange
	if err == nil {
		changes, err = git.Changes(ctx, hash)
	}
	diff.At, diff.Failed = link.MomentOf(commit.CommitTime), err != nil
	for _, change := range changes {
		if lines := blame.Written(change.Added, change.Removed); len(lines) > 0 {
			diff.Files[change.Path] = lines
		}
		if change.OldPath != "" {
			diff.Renames[change.Path] = change.OldPath
		}
	}
	return diff
}

// walkBranches lists what each branch that has moved holds beyond the default branch.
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
	if walks.Tips == nil || p.lostCommits(ctx, walks.Bases, bases) {
		walks.Tips = map[int64]string{}
	}
	var held []linkdb.BranchCommit
	for _, name := range slices.Sorted(maps.Keys(tips)) {
		branch := history.Named(name)
		if branch == 0 || branch == history.Default || walks.Tips[branch] == tips[name] {
			continue
		}
		if tip, err := p.git.Commit(ctx, tips[name]); err == nil && link.MomentOf(tip.CommitTime) < since {
			continue
		}
		ahead, err := p.git.Ahead(ctx, tips[name], bases...)
		if err != nil {
			p.progress.Problem = fmt.Sprintf("a branch's commits cannot be listed, so only those in the reflog link chats: %v", err)
			continue
		}
		for _, commit := range ahead {
			held = append(held, linkdb.BranchCommit{Claim: link.Claim{Branch: branch}, Hash: commit.Hash, At: link.MomentOf(commit.CommitTime)})
		}
		walks.Tips[branch] = tips[name]
	}
	if err := p.links.AddBranchCommits(ctx, p.id, held); err != nil {
		return err
	}
	walks.Bases = bases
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
