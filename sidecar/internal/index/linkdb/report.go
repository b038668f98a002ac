package linkdb

import (
	"context"
	"fmt"

	"backstory/sidecar/internal/advice"
	"backstory/sidecar/internal/index/internal/db"
	"backstory/sidecar/internal/location"
)

// Report is the state of linking, for doctor.
type Report struct {
	Repos int
	// InRepo and OnBranch count the chats that have a repository, and a branch.
	InRepo, OnBranch int
	Problems         []Problem
}

// Problem is evidence that a checkout could not give.
type Problem struct {
	Root    location.Location
	Message string
}

// Report counts those of some chats that are placed, and lists what git could not tell.
func (s *Store) Report(ctx context.Context, ids []string) (report Report, err error) {
	if err := s.archive.QueryRowContext(ctx, `SELECT
			count(*) FILTER (WHERE EXISTS (SELECT 1 FROM link_seats WHERE chat_id = chats.id AND checkout_id)),
			count(*) FILTER (WHERE EXISTS (SELECT 1 FROM link_ties WHERE chat_id = chats.id))
		FROM chats WHERE id IN (SELECT value FROM json_each(?))`, db.JSON(ids)).Scan(&report.InRepo, &report.OnBranch); err != nil {
		return report, err
	}
	checkouts, err := s.Checkouts(ctx)
	if err != nil {
		return report, err
	}
	for _, c := range checkouts {
		if c.Problem != "" && !c.Gone {
			report.Problems = append(report.Problems, Problem{c.Root, c.Problem})
		}
		if shownCheckout(checkouts, c.Repo, nil) != c {
			continue
		}
		messages, err := s.repoProblems(ctx, c)
		if err != nil {
			return report, err
		}
		report.Repos++
		for _, message := range messages {
			report.Problems = append(report.Problems, Problem{c.Root, message})
		}
	}
	return report, nil
}

func (s *Store) repoProblems(ctx context.Context, c *Checkout) (messages []string, err error) {
	if c.Gone {
		return []string{"the repository is missing; its chats keep their links. If it has moved, " + advice.ListInNewHome}, nil
	}
	var unread int
	if err := s.archive.QueryRowContext(ctx, `SELECT count(*) FROM link_commits WHERE repo_id = ? AND paths IS NULL AND failures`, c.Repo).Scan(&unread); err != nil {
		return nil, err
	}
	if unread > 0 {
		messages = append(messages, fmt.Sprintf("commits with a missing or unreadable object: %d; their lines link no chat. `git fsck` names the objects", unread))
	}
	progress, err := s.Progress(ctx, c.Repo)
	if progress.Problem != "" {
		messages = append(messages, progress.Problem)
	}
	return messages, err
}
