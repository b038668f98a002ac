package linker

import (
	"cmp"
	"context"
	"os"
	"slices"
	"strings"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/link"
	"backstory/sidecar/internal/lists"
	"backstory/sidecar/internal/location"
)

// ReposReached returns every repository that a chat or one of its subagents ran in, had open, read, edited or named in a
// call of a tool. Placed is false if it may have run in any.
func (l *Linker) ReposReached(ctx context.Context, family chat.Family) (repos []int64, placed bool, err error) {
	reach, err := l.reach(ctx, family, func(tool *chat.Tool) []string { return append(link.PathsNamedBy(tool, homeFolder()), tool.Path) })
	for _, c := range family {
		seats, failure := l.links.ReposOfChat(ctx, c.ID)
		reach.Repos, err = append(reach.Repos, seats...), cmp.Or(err, failure)
	}
	byHand := slices.ContainsFunc(family[0].Links.Branches, func(branch chat.BranchLink) bool {
		return slices.Contains(branch.Evidence, chat.EvidenceManual)
	})
	return lists.Distinct(reach.Repos), reach.Placed || byHand, err
}

// CheckoutsReached returns those whose files a family may show, with some others and with all their worktrees.
func (l *Linker) CheckoutsReached(ctx context.Context, family chat.Family, others []location.Location) ([]location.Location, error) {
	reach, err := l.reach(ctx, family, func(tool *chat.Tool) []string {
		paths := []string{tool.Path}
		if strings.Contains(tool.Command, ".env") {
			paths = append(paths, lists.Filter(link.PathsNamedBy(tool, homeFolder()), func(path string) bool { return strings.Contains(path, ".env") })...)
		}
		return paths
	})
	if err != nil {
		return nil, err
	}
	return l.links.WithWorktrees(ctx, lists.Distinct(slices.Concat(reach.Roots, others)))
}

// Heirs gives, for each repository that was saved twice, those that stand for it now.
func (l *Linker) Heirs(ctx context.Context) (map[int64][]int64, error) { return l.links.Heirs(ctx) }

func (l *Linker) reach(ctx context.Context, family chat.Family, namedBy func(*chat.Tool) []string) (all link.Reach, err error) {
	finder := l.newCheckoutFinder(ctx)
	defer finder.close()
	for i, c := range family {
		var named []string
		for _, turn := range c.Turns {
			named = append(named, lists.Map(turn.Attachments, func(attachment chat.Attachment) string { return attachment.Path })...)
			if turn.Folder != "" {
				named = append(named, turn.Folder)
			}
			for i := range turn.Asides {
				named = append(named, namedBy(&turn.Asides[i])...)
			}
			for _, step := range turn.Steps {
				if step.Tool != nil {
					named = append(named, namedBy(step.Tool)...)
				}
			}
		}
		root := location.Parse(cmp.Or(c.Links.Repo, family[0].Links.Repo))
		var before int64
		if checkout := finder.known.At(root); checkout != nil {
			before = checkout.ID
		}
		around := finder.forChat(&link.Chat{Created: link.MomentOf(c.CreatedAt), Updated: link.MomentOf(c.UpdatedAt)}, before)
		reach := link.ReachOf(c.Place.Under(family[0].Place), root, named, around)
		all.Repos, all.Roots = append(all.Repos, reach.Repos...), append(all.Roots, reach.Roots...)
		all.Placed = all.Placed || i == 0 && reach.Placed
	}
	return all, cmp.Or(finder.err, ctx.Err())
}

func homeFolder() string {
	home, _ := os.UserHomeDir() // without one, ~ leads nowhere
	return home
}

// Within leaves out a home folder and those above it: a terminal starts there, and shows no repository by that.
func (f *chatCheckouts) Within(folder location.Location) (repos []int64) {
	folder = withoutSymlinks(&f.finder, folder)
	if home := homeFolder(); home != "" && folder.Contains(location.Parse(f.finder.Canonical(home))) {
		return nil
	}
	for root, uses := range f.byRoot {
		for _, use := range uses {
			if folder != root && folder.Contains(root) && use.until > f.began {
				repos = append(repos, use.Repo)
			}
		}
	}
	return repos
}
