package link

import (
	"slices"
	"time"

	"backstory/sidecar/internal/blame"
	"backstory/sidecar/internal/chat"
)

// BranchScope tells which turns of a chat are about one branch.
type BranchScope struct {
	ID int64
	// Default names the default branch.
	Default string
	// Merged has the ids of the turns whose work the branch's base already holds.
	Merged map[string]bool
	// Arrivals are the moments at which work may have come to the branch, as it does with a checkout.
	Arrivals []time.Time
	// Managed means that a tool keeps every turn off its branch, so having no known branch says nothing for this one.
	Managed bool
}

// Turns takes those that ran on the branch, wrote in it or have no known branch, and the edit-free ones next to a turn that
// wrote in it: the planning before, and the checks after.
func (s BranchScope) Turns(works []chat.Work) []bool {
	taken, wrote, editFree := make([]bool, len(works)), make([]bool, len(works)), make([]bool, len(works))
	for i, work := range works {
		if links := work.Turn().Links; !s.Merged[work.Turn().ID] {
			editFree[i] = !blame.HasEdits(work)
			wrote[i] = slices.Contains(links.WroteIn, s.ID) || links.BranchID == s.ID && !editFree[i]
			taken[i] = wrote[i] || links.BranchID == s.ID || links.Branch == "" && !s.Managed
		}
	}
	for i, work := range works {
		if !wrote[i] {
			continue
		}
		writer := work.Turn()
		for before := i - 1; before >= 0 && editFree[before] && !wrote[before]; before-- {
			if branch := works[before].Turn().Links.Branch; !taken[before] && branch != s.Default && branch != writer.Links.Branch {
				break
			}
			taken[before] = true
		}
		for after := i + 1; after < len(works) && editFree[after] && !wrote[after] && s.follows(works[after].Turn(), writer); after++ {
			taken[after] = true
		}
	}
	return taken
}

// follows is false for a turn that came back to the writer's branch when the work had left it.
func (s BranchScope) follows(turn, writer *chat.Turn) bool {
	return turn.Links.Branch == writer.Links.Branch &&
		!slices.ContainsFunc(s.Arrivals, func(at time.Time) bool { return at.After(writer.StartedAt) && at.Before(turn.StartedAt) })
}
