package attach

import (
	"cmp"
	"context"
	"errors"

	"backstory/gitlink"
	"backstory/sidecar/internal/forge"
	"backstory/sidecar/internal/linker"
	"backstory/sidecar/internal/lists"
)

// branchChanges is what a pull request changes, as far as local git can tell.
type branchChanges struct {
	// base is the revision that they are against.
	base string
	linker.Proposal
}

func (c branchChanges) paths() []string {
	return lists.Map(c.Files, func(file gitlink.FileChange) string { return file.Path })
}

func (c branchChanges) hashes() []string {
	return lists.Map(c.Commits, func(commit gitlink.Commit) string { return commit.Hash })
}

// changesAgainstBase uses the default branch while there is no pull request.
func changesAgainstBase(ctx context.Context, git *gitlink.Repo, w *linker.Workspace, pull *forge.PullRequest, tip string) (branchChanges, error) {
	branch, onForge := w.DefaultBranch, []string(nil)
	if pull != nil {
		branch, onForge = cmp.Or(pull.BaseBranch, branch), []string{pull.BaseCommit, "refs/remotes/" + pull.BaseRemote + "/" + pull.BaseBranch}
	}
	base, commits := nearestBase(ctx, git, tip, onForge)
	if base == "" {
		base, commits = nearestBase(ctx, git, tip, []string{"refs/remotes/origin/" + branch, "refs/heads/" + branch})
	}
	if base == "" {
		return branchChanges{}, gitlink.ErrNoRevision
	}
	files, err := git.Diff(ctx, base, tip)
	if errors.Is(err, gitlink.ErrMissingObject) && len(files) > 0 {
		err = nil
	}
	return branchChanges{base, linker.Proposal{Commits: commits, Files: files}}, err
}

// nearestBase picks the revision that tip is least ahead of: any copy of the base may be out of date, or absent.
func nearestBase(ctx context.Context, git *gitlink.Repo, tip string, revisions []string) (base string, ahead []gitlink.Commit) {
	for _, revision := range revisions {
		if _, err := git.Commit(ctx, revision); err != nil {
			continue
		}
		if commits, err := git.Ahead(ctx, tip, revision); err == nil && (base == "" || len(commits) < len(ahead)) {
			base, ahead = revision, commits
		}
	}
	return base, ahead
}
