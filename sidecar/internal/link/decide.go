package link

import (
	"cmp"
	"math"
	"slices"

	"backstory/sidecar/internal/lists"
)

// Facts is what a repository knows that bears on one chat.
type Facts struct {
	History *History
	// Landings are by edit, the oldest first. Uncommitted has, by edit, the branches on which it waits to be committed.
	Landings    map[int64][]Landing
	Uncommitted map[int64][]int64
	// Earlier were found before, and Unreadable are those of their commits that cannot be checked now.
	Earlier    []CommitLink
	Unreadable map[string]bool
}

// Result is a chat's links in one repository.
type Result struct {
	// Turns leaves out the turns of which nothing is known.
	Turns       map[string]TurnResult
	Branches    map[int64]BranchEvidence
	CommitLinks []CommitLink
}

// TurnResult is a turn's links in one repository.
type TurnResult struct {
	Branch int64 `json:"branch,omitempty"`
	// Name stands in for Branch in a chat that has no repository.
	Name    string   `json:"name,omitempty"`
	Commits []string `json:"commits,omitempty"`
	WroteIn []int64  `json:"wroteIn,omitempty"`
	// Landings has, for each part of the turn's edits that is committed, the commits that hold a copy of it.
	Landings [][]string `json:"landings,omitempty"`
	// Edited means that the turn changed files here, and Uncommitted that some of that is not committed yet.
	Edited      bool `json:"edited,omitempty"`
	Uncommitted bool `json:"uncommitted,omitempty"`
}

// Decide applies the rules to a chat in one repository.
func Decide(placement *Placement, facts Facts) Result {
	r := Result{Turns: map[string]TurnResult{}, Branches: map[int64]BranchEvidence{}}
	if placement.Repo == 0 {
		r.nameBranches(placement)
		return r
	}
	r.findBranches(placement, facts.History)
	r.findEdits(placement, facts)
	return r
}

func (r *Result) note(branch int64, change func(*BranchEvidence)) {
	if branch != 0 {
		evidence := r.Branches[branch]
		change(&evidence)
		r.Branches[branch] = evidence
	}
}

func (r *Result) nameBranches(placement *Placement) {
	only := ""
	if names := (&Placement{Recorded: placement.Recorded}).BranchNames(); len(names) == 1 {
		only = names[0]
	}
	for _, turn := range placement.Turns {
		if name := cmp.Or(turn.RecordedBranch, only); name != "" {
			r.Turns[turn.ID] = TurnResult{Name: name}
		}
	}
}

func (r *Result) findBranches(placement *Placement, history *History) {
	var unknown []string
	starts := placement.Starts()
	for i, turn := range placement.Turns {
		var branch int64
		known := true
		if turn.RecordedBranch != "" {
			branch = history.Resolve(NameAt{turn.RecordedBranch, starts[i]})
			r.note(branch, func(evidence *BranchEvidence) { evidence.RecordedTurns++ })
		} else if branch, known = placement.checkedOut(turn, history); known {
			r.note(branch, func(evidence *BranchEvidence) { evidence.CheckedOutTurns++ })
		}
		if !known {
			unknown = append(unknown, turn.ID)
		} else if branch != 0 {
			r.Turns[turn.ID] = TurnResult{Branch: branch}
		}
	}
	recorded := r.recordedBranches(placement, history)
	for _, branch := range recorded {
		r.note(branch, func(evidence *BranchEvidence) { evidence.Recorded = true })
	}
	if len(recorded) == 1 && placement.Checkout != 0 {
		for _, id := range unknown {
			r.Turns[id] = TurnResult{Branch: recorded[0]}
		}
	}
}

func (p *Placement) checkedOut(turn Turn, history *History) (branch int64, known bool) {
	switch {
	case p.InLostWorktree || turn.Folder != "":
		return 0, false
	case turn.Start == 0 && p.OpenEnded:
		// Whenever it ended, it lies in one interval if nothing else was checked out before it was read.
		return history.during(p.Checkout, p.First, cmp.Or(p.Read, math.MaxInt64))
	case turn.Start == 0:
		return history.during(p.Checkout, p.First, p.Last)
	case p.Rough && turn.Start%Minute == 0:
		return history.during(p.Checkout, turn.Start, turn.Start+Minute-1)
	default:
		return history.during(p.Checkout, turn.Start, turn.Start)
	}
}

// recordedBranches reads a name without a time as the branch of that name that a turn ran on, or else as it stood
// when the chat began.
func (r *Result) recordedBranches(placement *Placement, history *History) []int64 {
	var branches []int64
	for _, named := range placement.Recorded {
		spans := history.Names[named.Name]
		ranOn := slices.IndexFunc(spans, func(span NameSpan) bool { return r.Branches[span.Branch] != BranchEvidence{} })
		if named.At == 0 && ranOn >= 0 {
			branches = append(branches, spans[ranOn].Branch)
		} else {
			branches = append(branches, history.Resolve(NameAt{named.Name, cmp.Or(named.At, placement.First, placement.Last)}))
		}
	}
	return lists.Distinct(branches)
}
