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

// Proof says that a commit holds lines that a turn wrote. It is kept, since git may lose the commit.
type Proof struct {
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
	// Earlier are the proofs found before, and Unreadable those of their commits that cannot be checked any more.
	Earlier    []Proof
	Unreadable map[string]bool
}

// Verdict is a chat's links in one repository.
type Verdict struct {
	// Turns leaves out the turns of which nothing is known.
	Turns  map[string]TurnVerdict
	Ties   map[int64]Tie
	Proofs []Proof
}

// TurnVerdict is a turn's links in one repository.
type TurnVerdict struct {
	Branch int64 `json:"branch,omitempty"`
	// Name stands in for Branch in a chat that has no repository.
	Name    string   `json:"name,omitempty"`
	Commits []string `json:"commits,omitempty"`
	WroteIn []int64  `json:"wroteIn,omitempty"`
}

// Decide applies the rules to a chat in one repository.
func Decide(seat *Seat, facts Facts) Verdict {
	v := Verdict{Turns: map[string]TurnVerdict{}, Ties: map[int64]Tie{}}
	if seat.Repo == 0 {
		v.nameBranches(seat)
		return v
	}
	v.findBranches(seat, facts.History)
	v.findEdits(seat, facts)
	return v
}

func (v *Verdict) tie(branch int64, note func(*Tie)) {
	if branch != 0 {
		tie := v.Ties[branch]
		note(&tie)
		v.Ties[branch] = tie
	}
}

func (v *Verdict) nameBranches(seat *Seat) {
	only := ""
	if names := (&Seat{Recorded: seat.Recorded}).BranchNames(); len(names) == 1 {
		only = names[0]
	}
	for _, turn := range seat.Turns {
		if name := cmp.Or(turn.RecordedBranch, only); name != "" {
			v.Turns[turn.ID] = TurnVerdict{Name: name}
		}
	}
}

func (v *Verdict) findBranches(seat *Seat, history *History) {
	var unknown []string
	starts := seat.Starts()
	for i, turn := range seat.Turns {
		var branch int64
		known := true
		if turn.RecordedBranch != "" {
			branch = history.Resolve(Naming{turn.RecordedBranch, starts[i]})
			v.tie(branch, func(tie *Tie) { tie.RecordedTurns++ })
		} else if branch, known = seat.checkedOut(turn, history); known {
			v.tie(branch, func(tie *Tie) { tie.CheckedOutTurns++ })
		}
		if !known {
			unknown = append(unknown, turn.ID)
		} else if branch != 0 {
			v.Turns[turn.ID] = TurnVerdict{Branch: branch}
		}
	}
	recorded := v.recordedBranches(seat, history)
	for _, branch := range recorded {
		v.tie(branch, func(tie *Tie) { tie.Recorded = true })
	}
	if len(recorded) == 1 && seat.Checkout != 0 {
		for _, id := range unknown {
			v.Turns[id] = TurnVerdict{Branch: recorded[0]}
		}
	}
}

func (s *Seat) checkedOut(turn Turn, history *History) (branch int64, known bool) {
	switch {
	case s.Away:
		return 0, false
	case turn.Start == 0 && s.OpenEnded:
		// Whenever it ended, it lies in one interval if nothing else was checked out before it was read.
		return history.during(s.Checkout, s.First, cmp.Or(s.Read, math.MaxInt64))
	case turn.Start == 0:
		return history.during(s.Checkout, s.First, s.Last)
	default:
		return history.during(s.Checkout, turn.Start, turn.Start)
	}
}

// recordedBranches reads a name without a time as the branch of that name that a turn ran on, or else as it stood
// when the chat began.
func (v *Verdict) recordedBranches(seat *Seat, history *History) []int64 {
	var branches []int64
	for _, naming := range seat.Recorded {
		tenures := history.Tenures[naming.Name]
		ranOn := slices.IndexFunc(tenures, func(tenure Tenure) bool { return v.Ties[tenure.Branch] != Tie{} })
		if naming.At == 0 && ranOn >= 0 {
			branches = append(branches, tenures[ranOn].Branch)
		} else {
			branches = append(branches, history.Resolve(Naming{naming.Name, cmp.Or(naming.At, seat.First, seat.Last)}))
		}
	}
	return lists.Distinct(branches)
}

func (v *Verdict) findEdits(seat *Seat, facts Facts) {
	earlier := map[string][]Proof{}
	for _, proof := range facts.Earlier {
		earlier[proof.Turn] = append(earlier[proof.Turn], proof)
	}
	commits := map[int64][]string{}
	starts := seat.Starts()
	for i, turn := range seat.Turns {
		if len(turn.Edits) == 0 {
			continue
		}
		proofs, uncommitted := match(turn, starts[i], facts.Changes)
		proofs = withEarlier(proofs, earlier[turn.ID], facts.Unreadable)
		verdict := v.Turns[turn.ID]
		for _, branch := range uncommitted {
			v.tie(branch, func(tie *Tie) { tie.Uncommitted = true })
		}
		for _, proof := range proofs {
			verdict.Commits = append(verdict.Commits, proof.Commit)
			verdict.WroteIn = append(verdict.WroteIn, proof.Branches...)
			for _, branch := range proof.Branches {
				commits[branch] = append(commits[branch], proof.Commit)
			}
		}
		if verdict.WroteIn = lists.Distinct(append(verdict.WroteIn, uncommitted...)); len(verdict.WroteIn) > 0 {
			v.Turns[turn.ID] = verdict
		}
		v.Proofs = append(v.Proofs, proofs...)
	}
	for branch, hashes := range commits {
		v.tie(branch, func(tie *Tie) { tie.Commits = len(lists.Distinct(hashes)) })
	}
}

// match finds the commits that add a turn's lines, and the branches on which they are uncommitted.
func match(turn Turn, start Moment, changes map[string][]Change) (proofs []Proof, uncommitted []int64) {
	for _, edit := range turn.Edits {
		for _, change := range changes[edit.Path] {
			switch {
			case len(change.Branches) == 0 || !change.Lines.Meets(edit.Lines):
			case change.Commit == "":
				uncommitted = append(uncommitted, change.Branches...)
			case change.At >= start && indexOf(proofs, change.Commit) < 0:
				proofs = append(proofs, Proof{turn.ID, change.Commit, change.At, change.Branches})
			}
		}
	}
	return proofs, uncommitted
}

// withEarlier keeps what was found before, unless the commit was read again and no longer holds the turn's lines.
// The oldest commit comes first.
func withEarlier(proofs, earlier []Proof, unreadable map[string]bool) []Proof {
	for _, proof := range earlier {
		if at := indexOf(proofs, proof.Commit); at >= 0 {
			proofs[at].Branches = lists.Distinct(slices.Concat(proofs[at].Branches, proof.Branches))
		} else if unreadable[proof.Commit] {
			proofs = append(proofs, proof)
		}
	}
	slices.SortFunc(proofs, func(a, b Proof) int {
		return cmp.Or(cmp.Compare(a.At, b.At), strings.Compare(a.Commit, b.Commit))
	})
	return proofs
}

func indexOf(proofs []Proof, commit string) int {
	return slices.IndexFunc(proofs, func(proof Proof) bool { return proof.Commit == commit })
}
