package catalog

import (
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"backstory/gitlink"
	"backstory/sidecar/internal/forge"
	"backstory/sidecar/internal/linker"
	"backstory/sidecar/internal/lists"
)

var pullRef = regexp.MustCompile(`^refs/(?:pull|merge-requests)/(\d+)/head$`)

// PullQuery describes the checked-out branch to a forge.
func PullQuery(ctx context.Context, git *gitlink.Repo, w *linker.Workspace) (query forge.Query, err error) {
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
