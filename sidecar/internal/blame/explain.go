package blame

import (
	"cmp"
	"math/big"
	"slices"
)

// Candidate is an edit that may have made part of a change.
type Candidate struct {
	*Patch
	ID         int64
	Chat, Turn string
	// Late means that it was made after the commit was first written, so that only an amend can have taken it in.
	Late bool
	// Stale means that it was made long before the change.
	Stale bool
	// Foreign means that it was made to another file.
	Foreign bool
	// Earlier are its landings so far.
	Earlier []EarlierLanding
}

// EarlierLanding is a landing in another commit, and what that commit is to the change at hand.
type EarlierLanding struct {
	Landing
	Kinship Kinship
	// Standing is the file as that commit's branch last had it, or nil if the branch has not changed it since.
	Standing Text
}

// Kinship is what is known of two commits, apart from their lines.
type Kinship int

const (
	// Unrelated commits have little in common.
	Unrelated Kinship = iota
	// Alike commits touch the same files, as a squash and its parts do.
	Alike
	// Original is a commit of which the change is known to be a rewritten copy.
	Original
	// Ancestor is a commit that the change builds on.
	Ancestor
)

// Landing is the part of an edit that one change holds. It is stored as it is.
type Landing struct {
	Edit int64 `json:"edit"`
	// Runs are the lines that it wrote. An edit that only deleted has none.
	Runs []Run `json:"runs,omitempty"`
	// Lines are the patch's lines that landed, and Stood those that were in the file already, as bits.
	Lines []byte `json:"lines,omitempty"`
	Stood []byte `json:"stood,omitempty"`
	// Complete means that nothing of the edit is left to land later.
	Complete bool `json:"complete,omitempty"`
}

// Overlaps reports whether two landings of one edit are copies, and not different parts of it.
func (l Landing) Overlaps(other Landing) bool {
	shared := new(big.Int).SetBytes(l.Lines)
	return len(l.Lines) == 0 || shared.And(shared, new(big.Int).SetBytes(other.Lines)).Sign() != 0
}

// Run is some lines of a file, counted from 0, with the end left out.
type Run struct {
	Start   int  `json:"start"`
	End     int  `json:"end"`
	Changed bool `json:"changed,omitempty"`
}

// extended adds a run that begins no sooner than the others.
func extended(runs []Run, run Run) []Run {
	if last := len(runs) - 1; last >= 0 && runs[last].End >= run.Start && runs[last].Changed == run.Changed {
		runs[last].End = run.End
		return runs
	}
	return append(runs, run)
}

// Explain gives the lines that are nobody's to the candidates that wrote them, and returns what landed of each.
// The candidates come oldest first.
func (c *Change) Explain(candidates []Candidate) []Landing {
	landings := c.replay(candidates)
	if landings == nil {
		landings = c.search(candidates)
	}
	c.credit(landings)
	return landings
}

func (c *Change) search(candidates []Candidate) (landings []Landing) {
	trials := c.trialsOf(candidates)
	for _, t := range trials {
		compete(c.after, c.isKnown, t.added)
		compete(c.before, skipNone, t.removed)
	}
	trials = c.upheld(trials, trials)
	c.barWhatStood(trials)

	// A hunk that a better one leaves too little is dropped, and what it took is handed out again.
	var added, removed *board
	for all, count := trials, -1; count != len(trials); trials = c.upheld(trials, all) {
		count = len(trials)
		added = compete(c.after, c.isKnown, fitsOf(trials, func(t *trial) *fit { return t.added })...)
		removed = compete(c.before, skipNone, fitsOf(trials, func(t *trial) *fit { return t.removed })...)
	}
	trials = slices.DeleteFunc(trials, func(t *trial) bool { return t.isSwallowed(removed) })
	for _, t := range trials {
		t.reclaimTwins(added, c.Origins)
	}

	for i := range candidates {
		own := slices.DeleteFunc(slices.Clone(trials), func(t *trial) bool { return t.Candidate != &candidates[i] })
		if len(own) > 0 {
			landings = append(landings, landingOf(own, added))
		}
	}
	if last := c.deleter(candidates); last != nil && (c.deleted || len(landings) == 0) {
		landings = append(landings, Landing{Edit: last.ID, Complete: true})
	}
	return landings
}

func fitsOf(trials []*trial, side func(*trial) *fit) (fits []*fit) {
	for _, t := range trials {
		fits = append(fits, side(t))
	}
	return fits
}

// deleter is the last edit that deleted the file, or wrote it again with lines left out, as the change does.
func (c *Change) deleter(candidates []Candidate) *Candidate {
	for i, candidate := range slices.Backward(candidates) {
		spent := slices.ContainsFunc(candidate.Earlier, func(e EarlierLanding) bool { return e.Kinship == Ancestor || e.Kinship == Unrelated })
		shortened := candidate.whole && len(c.after.lines) < len(c.before.lines) && candidate.hunks[0].new.lines.Equals(c.after.lines)
		if (c.deleted && candidate.deletesFile || shortened) && !candidate.Foreign && !spent {
			return &candidates[i]
		}
	}
	return nil
}

// barWhatStood keeps an edit that wrote a file whole from the lines that were there before it: those that the change
// only formats or moves, and those of an earlier edit that is plainly there.
func (c *Change) barWhatStood(trials []*trial) {
	var followed map[int]Origin
	for i, t := range trials {
		if !t.whole {
			continue
		}
		if followed == nil {
			followed = c.followed([]*Change{c})
		}
		t.added.barred = make(map[int]bool, len(followed))
		for line, origin := range followed {
			t.added.barred[line] = !origin.Changed
		}
		for _, earlier := range trials[:i] {
			w := earlier.weigh(earlier.added)
			// Another chat's like lines in a new file may be an attempt that was thrown away.
			plain := earlier.Chat == t.Chat || w.distinctive >= movedLines && (w.isEntire() || len(c.before.lines) > 0 && w.isLargely())
			// Nobody writes a file again with nothing changed in it, unless it was gone.
			if !plain || w == t.weigh(t.added) && len(t.added.lines)-len(t.added.soughtLines()) >= len(c.before.lines) {
				continue
			}
			for _, p := range earlier.added.taken {
				for line := p.found.start; line < p.found.end && p.match == exact; line++ {
					t.added.barred[line] = true
				}
			}
		}
	}
}

// reclaimTwins corrects the diff, which cannot tell which of two equal lines is the new one. The edit can.
func (t *trial) reclaimTwins(b *board, origins []Origin) {
	f := t.added
	if t.whole || !slices.Contains(f.stood, true) {
		return
	}
	for _, laid := range f.laid {
		reach := laid.last().found.end - laid.first().found.start
		for _, p := range laid.pairs {
			if p.own.size() != 1 || p.found.size() != 1 || !f.stood[p.own.start] {
				continue
			}
			for _, twin := range nearest(b.byHash[b.lines[p.found.start].wording().hash], p.found.start) {
				if b.isFree(twin) && twin >= laid.first().found.start-reach && twin < laid.last().found.end+reach {
					b.takenBy[twin], b.takenBy[p.found.start] = &fit{}, f
					origins[twin] = origins[p.found.start]
					f.stood[p.own.start], f.taken = false, append(f.taken, p)
					break
				}
			}
		}
	}
}

// landingOf sums up the hunks of one edit.
func landingOf(trials []*trial, b *board) Landing {
	landing := Landing{Edit: trials[0].ID, Complete: len(trials) >= len(trials[0].hunks)}
	var landed, stood big.Int
	var runs []Run
	for _, t := range trials {
		for _, f := range []*fit{t.added, t.removed} {
			for own, number := range f.numbers {
				switch {
				case f.stood[own] || t.stood != nil && t.stood[own]:
					stood.SetBit(&stood, number, 1)
				case !f.sought[own]:
				case f.matches[own] != noMatch:
					landed.SetBit(&landed, number, 1)
				case f == t.added && f.lines[own].wording().distinctive:
					landing.Complete = false
				}
			}
		}
		for _, p := range t.added.taken {
			for line := p.found.start; line < p.found.end; line++ {
				if b.takenBy[line] == t.added {
					runs = append(runs, Run{line, line + 1, p.match == changed})
				}
			}
		}
	}
	slices.SortFunc(runs, func(a, b Run) int { return cmp.Compare(a.Start, b.Start) })
	for _, run := range runs {
		landing.Runs = extended(landing.Runs, run)
	}
	landing.Lines, landing.Stood = landed.Bytes(), stood.Bytes()
	return landing
}
