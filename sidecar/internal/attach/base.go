package attach

import (
	"context"
	"slices"

	"backstory/sidecar/internal/chat"
)

// mostBaseCommits bounds how far back the base is searched.
const mostBaseCommits = 5000

// markMergedTurns finds the turns whose work the pull request's base already holds, as it is or in a copy.
func (d *draft) markMergedTurns(ctx context.Context) {
	// With no commit of its own the branch is the base, and nothing tells earlier work from this.
	if len(d.changes.commits) == 0 {
		return
	}
	ancestry := d.git.NewAncestry(mostBaseCommits)
	inBase := func(hash string) bool {
		commit, err := d.git.Commit(ctx, hash)
		if err != nil {
			return false
		}
		held, _ := ancestry.Holds(ctx, d.changes.base, hash, commit.CommitTime)
		return held
	}
	for _, c := range d.candidates {
		c.merged = map[string]bool{}
		for _, turn := range c.Turns {
			if isMerged(turn.Links, inBase) {
				c.merged[turn.ID] = true
			}
		}
	}
}

func isMerged(links chat.TurnLinks, inBase func(hash string) bool) bool {
	parts := links.Landings
	if len(parts) == 0 { // it may have made commits without editing
		parts = slices.Collect(slices.Chunk(links.Commits, 1))
	}
	return len(parts) > 0 && !links.Uncommitted &&
		!slices.ContainsFunc(parts, func(copies []string) bool { return !slices.ContainsFunc(copies, inBase) })
}

// isMerged reports whether only work that the base already holds puts the chat on a branch.
func (c *candidate) isMerged(branchID int64) bool {
	return len(c.merged) > 0 && c.link != nil && slices.Equal(c.link.Evidence, []chat.Evidence{chat.EvidenceEdits}) &&
		!slices.ContainsFunc(c.Turns, func(turn chat.Turn) bool { return !c.merged[turn.ID] && slices.Contains(turn.Links.WroteIn, branchID) })
}
