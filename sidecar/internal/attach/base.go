package attach

import (
	"context"
	"slices"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/lists"
)

// mostBaseCommits bounds how far back the base is searched.
const mostBaseCommits = 5000

// markMergedTurns finds the turns whose work the pull request's base already holds, as it is or in a copy.
func (d *draft) markMergedTurns(ctx context.Context) {
	// With no commit of its own the branch is the base, and nothing tells earlier work from this.
	if len(d.changes.Commits) == 0 {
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
	own := lists.Set(d.changes.hashes())
	inPull := func(hash string) bool { return own[hash] }
	for _, c := range d.candidates {
		c.merged = map[string]bool{}
		for _, turn := range c.Turns {
			if isMerged(turn.Links, inBase, inPull) {
				c.merged[turn.ID] = true
			}
		}
	}
}

// isMerged reports whether the base holds some of a turn's work, and the pull request adds none. A part that is in neither,
// such as one that was amended away, does not count.
func isMerged(links chat.TurnLinks, inBase, inPull func(hash string) bool) (merged bool) {
	parts := links.Landings
	if len(parts) == 0 { // it may have made commits without editing
		parts = slices.Collect(slices.Chunk(links.Commits, 1))
	}
	for _, copies := range parts {
		if slices.ContainsFunc(copies, inBase) {
			merged = true
		} else if slices.ContainsFunc(copies, inPull) {
			return false
		}
	}
	return merged && !links.Uncommitted
}

// isMerged reports whether the base already holds the work of all the turns that put the chat on a branch.
func (c *candidate) isMerged(branchID int64) bool {
	tied := lists.Filter(c.Turns, func(turn chat.Turn) bool {
		return turn.Links.BranchID == branchID || slices.Contains(turn.Links.WroteIn, branchID)
	})
	return c.link != nil && len(tied) > 0 && !slices.ContainsFunc(tied, func(turn chat.Turn) bool { return !c.merged[turn.ID] })
}

func (c *candidate) isLinkedByHand() bool {
	return c.link != nil && slices.Contains(c.link.Evidence, chat.EvidenceManual)
}
