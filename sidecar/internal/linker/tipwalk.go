package linker

import (
	"context"
	"time"

	"backstory/gitlink"
	"backstory/sidecar/internal/lists"
)

// tipWalk finds which of some commits any number of tips hold. It reads each commit once, and none much older than those.
type tipWalk struct {
	git     *gitlink.Repo
	oldest  time.Time
	reached map[string]bool
}

func newTipWalk(ctx context.Context, git *gitlink.Repo, sought []string) *tipWalk {
	w := &tipWalk{git: git, reached: map[string]bool{}}
	for _, hash := range lists.Distinct(sought) {
		// No tip holds a commit that git has lost.
		if commit, err := git.Commit(ctx, hash); err == nil && (w.oldest.IsZero() || commit.CommitTime.Before(w.oldest)) {
			w.oldest = commit.CommitTime
		}
	}
	return w
}

// from returns the commits that it has reached from these tips and from earlier ones.
func (w *tipWalk) from(ctx context.Context, tips []string) map[string]bool {
	for queue := lists.Distinct(tips); len(queue) > 0 && !w.oldest.IsZero() && ctx.Err() == nil; queue = queue[1:] {
		if hash := queue[0]; !w.reached[hash] {
			w.reached[hash] = true
			if commit, err := w.git.Commit(ctx, hash); err == nil && w.oldest.Sub(commit.CommitTime) <= gitlink.DateSlack {
				queue = append(queue, commit.Parents...)
			}
		}
	}
	return w.reached
}
