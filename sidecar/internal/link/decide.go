package link

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"backstory/sidecar/internal/blame"
	"backstory/sidecar/internal/lists"
)

// Change is the lines that a commit adds to one file, or that are uncommitted in it.
type Change struct {
	// Commit is "" for uncommitted lines.
	Commit string
	At     Moment
	// Branches are those whose commit it is, or the one that the checkout has out.
	Branches []int64
	Lines    blame.Lines
}

// CommitLink says that a commit holds lines that a turn wrote. It is kept, since git may lose the commit.
type CommitLink struct {
	Turn     string  `json:"turn"`
	Commit   string  `json:"commit"`
	At       Moment  `json:"at"`
	Branches []int64 `json:"branches"`
}

// Facts is what a repository knows that bears on one chat.
type Facts struct {
	History *History
	// Changes are keyed by the path that the chat used, whatever the file was called in the commit.
	Changes map[string][]Change
	// Earlier were found before, and Unreadable are those of their commits that cannot be checked any more.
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
	case p.InLostWorktree:
		return 0, false
	case turn.Start == 0 && p.OpenEnded:
		// Whenever it ended, it lies in one interval if nothing else was checked out before it was read.
		return history.during(p.Checkout, p.First, cmp.Or(p.Read, math.MaxInt64))
	case turn.Start == 0:
		return history.during(p.Checkout, p.First, p.Last)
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

func (r *Result) findEdits(placement *Placement, facts Facts) {
	earlier := map[string][]CommitLink{}
	for _, commitLink := range facts.Earlier {
		earlier[commitLink.Turn] = append(earlier[commitLink.Turn], commitLink)
	}
	commits := map[int64][]string{}
	starts := placement.Starts()
	for i, turn := range placement.Turns {
		if len(turn.Edits) == 0 {
			continue
		}
		commitLinks, uncommitted := match(turn, starts[i], facts.Changes)
		commitLinks = withEarlier(commitLinks, earlier[turn.ID], facts.Unreadable)
		result := r.Turns[turn.ID]
		for _, branch := range uncommitted {
			r.note(branch, func(evidence *BranchEvidence) { evidence.Uncommitted = true })
		}
		for _, commitLink := range commitLinks {
			result.Commits = append(result.Commits, commitLink.Commit)
			result.WroteIn = append(result.WroteIn, commitLink.Branches...)
			for _, branch := range commitLink.Branches {
				commits[branch] = append(commits[branch], commitLink.Commit)
			}
		}
		if result.WroteIn = lists.Distinct(append(result.WroteIn, uncommitted...)); len(result.WroteIn) > 0 {
			r.Turns[turn.ID] = result
		}
		r.CommitLinks = append(r.CommitLinks, commitLinks...)
	}
	for branch, hashes := range commits {
		r.note(branch, func(evidence *BranchEvidence) { evidence.Commits = len(lists.Distinct(hashes)) })
	}
}

// match finds the commits that add a turn's lines, and the branches on which they are uncommitted.
func match(turn Turn, start Moment, changes map[string][]Change) (commitLinks []CommitLink, uncommitted []int64) {
	for _, edit := range turn.Edits {
		for _, change := range changes[edit.Path] {
			switch {
			case len(change.Branches) == 0 || !change.Lines.Meets(edit.Lines):
			case change.Commit == "":
				uncommitted = append(uncommitted, change.Branches...)
			case change.At >= start && indexOf(commitLinks, change.Commit) < 0:
				commitLinks = append(commitLinks, CommitLink{turn.ID, change.Commit, change.At, change.Branches})
			}
		}
	}
	return commitLinks, uncommitted
}

// withEarlier keeps what was found before, unless the commit was read again and no longer holds the turn's lines.
// The oldest commit comes first.
func withEarlier(commitLinks, earlier []CommitLink, unreadable map[string]bool) []CommitLink {
	for _, commitLink := range earlier {
		if at := indexOf(commitLinks, commitLink.Commit); at >= 0 {
			commitLinks[at].Branches = lists.Distinct(slices.Concat(commitLinks[at].Branches, commitLink.Branches))
		} else if unreadable[commitLink.Commit] {
			commitLinks = append(commitLinks, commitLink)
		}
	}
	slices.SortFunc(commitLinks, func(a, b CommitLink) int {
		return cmp.Or(cmp.Compare(a.At, b.At), strings.Compare(a.Commit, b.Commit))
	})
	return commitLinks
}

func indexOf(commitLinks []CommitLink, commit string) int {
	return slices.IndexFunc(commitLinks, func(commitLink CommitLink) bool { return commitLink.Commit == commit })
}
