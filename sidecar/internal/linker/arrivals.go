package linker

import (
	"context"
	"time"

	"backstory/gitlink"
)

// Arrivals are as in link.BranchScope: when a branch was made, moved or checked out, as far as the reflogs still say.
func Arrivals(ctx context.Context, git *gitlink.Repo, branch string) (times []time.Time) {
	own, _, _ := git.BranchLog(ctx, branch)
	for _, entry := range own {
		times = append(times, entry.Time)
	}
	log, _, _ := git.HeadLog(ctx)
	head, _ := git.Head(ctx)
	for _, interval := range gitlink.NewTimeline(log, head, nil).Intervals() {
		if interval.Branch == branch {
			times = append(times, interval.From)
		}
	}
	return times
}
