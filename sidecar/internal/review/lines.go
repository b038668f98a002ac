package review

import (
	"cmp"
	"context"
	"fmt"

	"backstory/gitlink"
	"backstory/protocol"
	"backstory/sidecar/internal/blame"
	"backstory/sidecar/internal/forge"
	"backstory/sidecar/internal/linker"
	"backstory/sidecar/internal/lists"
)

// mostCommits bounds the requests that one range of lines leads to.
const mostCommits = 20

// FetchBehind loads the chats of the pull requests that brought some lines. The warnings say why there may be none.
func (r *Reviewer) FetchBehind(ctx context.Context, w *linker.Workspace, git *gitlink.Repo, file linker.FileVersion, lines blame.Run) (warnings []string, err error) {
	q, err := r.newRequest(ctx, w, git)
	if err != nil {
		return nil, err
	}
	commits, err := linker.Origins(ctx, git, file, lines)
	if err != nil {
		return nil, err
	}
	if len(commits) == 0 {
		return []string{"No commit that git has here brought those lines, so there is no pull request to look in."}, nil
	}
	if len(commits) > mostCommits {
		warnings = append(warnings, fmt.Sprintf("Only %d of the %d commits behind those lines were looked up; ask about fewer lines.", mostCommits, len(commits)))
		commits = commits[:mostCommits]
	}
	pulls, err := q.pullsBehind(ctx, lists.Map(commits, func(hash string) []string { return linker.Carriers(ctx, git, hash) }))
	if err != nil {
		return nil, err
	}
	if len(pulls) == 0 {
		return append(warnings, fmt.Sprintf("The forge knows of no pull request that brought the commit %.10s.", commits[0])), nil
	}
	for _, pull := range pulls {
		result, failure := q.load(ctx, pull)
		if len(result.Chats)+len(result.Warnings) == 0 && failure == nil {
			result.Warnings = []string{fmt.Sprintf("%s attached no chats to #%d: %s", pull.Author, pull.Number, pull.URL)}
		}
		// One damaged comment must not hide the others.
		warnings, err = append(warnings, result.Warnings...), cmp.Or(err, failure)
	}
	return warnings, err
}

// pullsBehind adds the branch's own pull request, since not every forge finds an open one by a commit.
func (q *request) pullsBehind(ctx context.Context, commits [][]string) ([]*forge.PullRequest, error) {
	pulls, err := q.forges.FindByCommit(ctx, q.query, commits)
	if err != nil || q.workspace.Branch == q.workspace.DefaultBranch {
		return pulls, err
	}
	switch own, err := q.forges.Find(ctx, q.query); {
	case err == nil && lists.Find(pulls, func(pull *forge.PullRequest) bool { return pull.Is(&own.PullRequest) }) == nil:
		return append(pulls, own), nil
	case len(pulls) == 0 && !protocol.IsProblem(err, protocol.ProblemNoPullRequest):
		return nil, err
	default:
		return pulls, nil
	}
}
