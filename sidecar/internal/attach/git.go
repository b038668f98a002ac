package attach

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"backstory/gitlink"
	"backstory/sidecar/internal/forge"
	"backstory/sidecar/internal/linker"
	"backstory/sidecar/internal/lists"
	"backstory/sidecar/internal/render"
)

var pullRef = regexp.MustCompile(`^refs/(?:pull|merge-requests)/(\d+)/head$`)

// pullQuery describes the checked-out branch to a forge.
func pullQuery(ctx context.Context, git *gitlink.Repo, w *linker.Workspace) (query forge.Query, err error) {
	remotes, err := git.Remotes(ctx)
	if err != nil {
		return query, err
	}
	push, err := git.PushTarget(ctx, w.Branch)
	if err != nil {
		return query, err
	}
	if query.PushRemote = push.Remote; push.Remote != "" {
		query.Remotes = []forge.Remote{{Name: push.Remote, URL: push.URL}}
	}
	for _, remote := range remotes {
		if listed := (forge.Remote{Name: remote.Name, URL: remote.URL}); !slices.Contains(query.Remotes, listed) {
			query.Remotes = append(query.Remotes, listed)
		}
	}
	if w.Branch != "" {
		query.Branches = pushedNames(ctx, git, w, push)
	}
	if match := pullRef.FindStringSubmatch(push.UpstreamRef); match != nil {
		query.Number, _ = strconv.Atoi(match[1]) // one that is too large is no number
	}
	return query, nil
}

// pushedNames are the names that a branch may have on the forge, likeliest first. The branch that it tracks is either
// itself under another name, or the base that it was started from, whose pull request is another one.
func pushedNames(ctx context.Context, git *gitlink.Repo, w *linker.Workspace, push gitlink.PushTarget) []string {
	tracked, isBranch := strings.CutPrefix(push.UpstreamRef, "refs/heads/")
	if !isBranch || tracked == push.Branch || tracked == w.DefaultBranch || push.UpstreamRemote != push.Remote {
		return []string{push.Branch}
	}
	ref := "refs/remotes/" + push.Remote + "/" + tracked
	// What git cannot tell, as of a checkout on another machine, counts as no evidence.
	log, _, _ := git.BranchLog(ctx, w.Branch)
	held, _ := git.Ahead(ctx, ref, "refs/heads/"+w.DefaultBranch, "refs/remotes/"+push.Remote+"/"+w.DefaultBranch)
	own := ownCommits(w.Branch, log)
	if slices.ContainsFunc(held, func(c gitlink.Commit) bool { return slices.Contains(own, c.Hash) }) {
		return []string{tracked, push.Branch}
	}
	startedFromIt := len(log) > 0 && strings.HasSuffix(log[0].Message, "/"+tracked)
	trackedTip, _ := git.Resolve(ctx, ref)
	tip, _ := git.Resolve(ctx, "HEAD")
	if !startedFromIt && (trackedTip == "" || trackedTip == tip) {
		return []string{push.Branch, tracked}
	}
	return []string{push.Branch}
}

// ownCommits are those that were made on a branch, and the tips that rebasing them gave.
func ownCommits(branch string, log []gitlink.LogEntry) []string {
	own := lists.Map(gitlink.NewLineage(branch, log).Commits, func(made gitlink.Made) string { return made.Hash })
	for _, entry := range log {
		if strings.Contains(entry.Message, "(finish)") && slices.Contains(own, entry.Old) {
			own = append(own, entry.New)
		}
	}
	return own
}

// branchChanges is what a pull request changes, as far as local git can tell.
type branchChanges struct {
	// base is the revision that they are against.
	base    string
	files   []gitlink.FileChange
	commits []gitlink.Commit
}

func (c branchChanges) paths() []string {
	return lists.Map(c.files, func(file gitlink.FileChange) string { return file.Path })
}

func (c branchChanges) hashes() []string {
	return lists.Map(c.commits, func(commit gitlink.Commit) string { return commit.Hash })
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
	commits = slices.DeleteFunc(commits, func(c gitlink.Commit) bool { return len(c.Parents) > 1 })
	return branchChanges{base, files, commits}, err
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

// aiShare weighs Cursor's figure for each commit by the commit's lines. It is nil where Cursor recorded none.
func (a *Attacher) aiShare(ctx context.Context, git *gitlink.Repo, commits []gitlink.Commit) *render.AIShare {
	shares := a.AIShares(ctx, lists.Map(commits, func(c gitlink.Commit) string { return c.Hash }))
	if len(shares) == 0 {
		return nil
	}
	share, allLines := &render.AIShare{TotalCommits: len(commits)}, 0
	for _, commit := range commits {
		percent, scored := shares[commit.Hash]
		if !scored {
			continue
		}
		files, _ := git.Changes(ctx, commit.Hash) // a commit that cannot be read weighs little
		lines := 0
		for _, file := range files {
			lines += len(file.Added) + len(file.Removed)
		}
		lines = max(lines, 1)
		share.Percent, share.Commits, allLines = share.Percent+percent*float64(lines), share.Commits+1, allLines+lines
	}
	share.Percent /= float64(max(allLines, 1))
	return share
}
