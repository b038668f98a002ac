package blame

import (
	"math/big"
	"slices"

	"backstory/sidecar/internal/lists"
)

// trial is one hunk of a candidate, tried against a change.
type trial struct {
	*Candidate
	added, removed *fit
	// optional marks the added lines whose absence says nothing: later work took them out again.
	optional []bool
	// copyOf is the closest that the change is to a commit in which these lines have landed. See needsCopy.
	copyOf    Kinship
	needsCopy bool
	// stood marks the lines of a whole file that it had before the change.
	stood []bool
	// unmoored means that later edits changed the hunk's neighbours.
	unmoored bool
}

// trialsOf looks for each hunk that has not landed in an ancestor.
func (c *Change) trialsOf(candidates []Candidate) (trials []*trial) {
	removedLater, worthTrying := map[uint64]bool{}, c.worthTrying(candidates)
	for i := len(candidates) - 1; i >= 0; i-- {
		candidate := &candidates[i]
		past := pastOf(candidate)
		for _, h := range slices.Backward(candidate.hunks) {
			if !worthTrying[turnID{candidate.Chat, candidate.Turn}] {
				break
			}
			t := &trial{Candidate: candidate, added: past.fitOf(h.new, c.after), removed: past.fitOf(h.old, c.before)}
			if t.whole && !t.Foreign {
				t.leaveWhatStood(c.before)
			}
			if !slices.Contains(t.added.sought, true) && !slices.Contains(t.removed.sought, true) {
				continue
			}
			t.readPast(past, removedLater)
			if t.isStillToCome() {
				continue
			}
			// Of equal edits, one that has not landed yet wins, and then the latest that was made in time.
			rank := len(candidates) - i + len(candidates)*(2*oneIf(t.needsCopy)+oneIf(t.Late))
			t.added.rank, t.removed.rank = rank, rank
			t.added.quoted = !t.whole && h.new.start == 0
			t.removed.quoted = t.added.quoted
			if t.added.findTiles(); !t.Foreign && (len(t.added.tiles) > 0 || !t.expectsLines()) {
				t.removed.findTiles()
			}
			trials = append(append(trials, t), t.furtherPlaces()...)
		}
		for _, h := range candidate.hunks {
			for own, number := range h.old.numbers {
				if number != none && !candidate.Foreign {
					removedLater[h.old.lines[own].key] = true
				}
			}
		}
	}
	slices.Reverse(trials)
	return trials
}

func oneIf(holds bool) int {
	if holds {
		return 1
	}
	return 0
}

// past says what has become of an edit's lines.
type past struct {
	// spent lines explain nothing more. Those that landed elsewhere do so only in a copy.
	spent, elsewhere big.Int
	kinship          Kinship
	// standing are the lines that the other branch still has, or nil if it has them all.
	standing map[uint64]bool
}

func pastOf(candidate *Candidate) *past {
	p := &past{}
	for _, earlier := range candidate.Earlier {
		p.spent.Or(&p.spent, new(big.Int).SetBytes(earlier.Stood))
		if lines := new(big.Int).SetBytes(earlier.Lines); earlier.Kinship == Ancestor {
			p.spent.Or(&p.spent, lines)
		} else {
			p.elsewhere.Or(&p.elsewhere, lines)
			p.kinship = max(p.kinship, earlier.Kinship)
		}
		if earlier.Standing != nil {
			p.standing = map[uint64]bool{}
			for _, l := range earlier.Standing {
				p.standing[l.key] = true
			}
		}
	}
	return p
}

func (p *past) fitOf(lines passage, t *target) *fit {
	f := &fit{search: search{passage: lines, target: t, sought: make([]bool, len(lines.lines))}}
	for own, number := range lines.numbers {
		f.sought[own] = number != none && p.spent.Bit(number) == 0
	}
	return f
}

func (t *trial) readPast(p *past, removedLater map[uint64]bool) {
	for _, f := range []*fit{t.added, t.removed} {
		for own, number := range f.numbers {
			t.needsCopy = t.needsCopy || f.sought[own] && p.elsewhere.Bit(number) == 1 && p.kinship != Original
		}
	}
	t.copyOf, t.optional = p.kinship, make([]bool, len(t.added.lines))
	for own, number := range t.added.numbers {
		l := &t.added.lines[own]
		if number == none {
			t.unmoored = t.unmoored || removedLater[l.key] && l.wording().hasWords()
			continue
		}
		neverLanded := t.needsCopy && p.elsewhere.Bit(number) == 0
		t.optional[own] = removedLater[l.key] || neverLanded || p.standing != nil && p.elsewhere.Bit(number) == 1 && !p.standing[l.key]
	}
}

// expectsLines reports whether the hunk should have left any line behind.
func (t *trial) expectsLines() bool {
	for own, sought := range t.added.sought {
		if sought && !t.optional[own] && t.added.lines[own].key != blankKey {
			return true
		}
	}
	return false
}

// isStillToCome reports whether the change brings in the very lines that the hunk removes, and lacks some that it adds:
// it is the work that the edit went on to change.
func (t *trial) isStillToCome() bool {
	after := t.added.target
	brought := func(l *line) bool {
		after.index()
		return slices.ContainsFunc(after.alike(l.wording()), func(at int) bool { return after.lines[at].key == l.key })
	}
	removed := lists.Filter(t.removed.soughtLines(), func(own int) bool { return t.removed.lines[own].wording().distinctive })
	return len(removed) > 0 && !slices.ContainsFunc(removed, func(own int) bool { return !brought(&t.removed.lines[own]) }) &&
		slices.ContainsFunc(t.added.soughtLines(), func(own int) bool {
			return !t.optional[own] && t.added.lines[own].wording().distinctive && !brought(&t.added.lines[own])
		})
}

// leaveWhatStood makes neighbours of the lines that a file had before it was written again whole. A text that lacks
// most of what the change keeps was only put before or after it.
func (t *trial) leaveWhatStood(before *target) {
	stood, shared := make([]bool, len(t.added.lines)), 0
	for own, was := range keptLines(before.lines, t.added.lines, skipNone) {
		stood[own], shared = was != none, shared+oneIf(was != none && !before.changed[was])
	}
	if kept := len(lists.Filter(before.changed, func(changed bool) bool { return !changed })); 3*shared < 2*kept {
		return
	}
	for own := range stood {
		t.added.sought[own] = t.added.sought[own] && !stood[own]
	}
	t.stood = stood
}

// furtherPlaces repeats a search and replace for each other line of the change at which its text stands.
func (t *trial) furtherPlaces() (trials []*trial) {
	if !t.everywhere || !t.added.quoted {
		return nil
	}
	for _, f := range []*fit{t.added, t.removed} {
		f.findEveryTile()
	}
	for range min(len(t.added.tiles), len(t.removed.tiles)) - 1 {
		again := *t
		again.added, again.removed = new(*t.added), new(*t.removed)
		trials = append(trials, &again)
	}
	return trials
}
