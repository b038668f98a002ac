package blame

import "slices"

const (
	// strongLines distinctive lines are no chance, if they are half of a hunk. Overwhelming ones in one piece never are.
	strongLines       = 3
	overwhelmingLines = 10
)

// weighing is how much of a passage was found.
type weighing struct {
	// found is the weight of the lines that were taken, and exact that of those which are unchanged.
	found, exact, expected int
	// distinctive counts the exact lines that are.
	distinctive int
}

func (w *weighing) add(other weighing) {
	w.found, w.exact, w.expected = w.found+other.found, w.exact+other.exact, w.expected+other.expected
	w.distinctive += other.distinctive
}

func (w weighing) isMostly() bool  { return w.found > 0 && 2*w.found >= w.expected }
func (w weighing) isLargely() bool { return w.exact > 0 && 4*w.exact >= 3*w.expected }
func (w weighing) isEntire() bool  { return w.exact > 0 && 10*w.exact >= 9*w.expected }
func (w weighing) isStrong() bool  { return w.isMostly() && w.distinctive >= strongLines }

// weigh does not let lines that the file has in other places too, such as a test's set-up, speak for a hunk whose own
// lines are all missing.
func (t *trial) weigh(f *fit) (w weighing) {
	repeated, hasOwn := 0, false
	for own, m := range f.matches {
		if !f.sought[own] || f.stood[own] || m <= changed && f == t.added && t.optional[own] {
			continue
		}
		words := f.lines[own].wording()
		weight := words.weight + 1
		w.expected += weight
		if m != noMatch {
			w.found += weight
		}
		isRepeated := words.distinctive && f.target.repeats(f.lines[own].key)
		if hasOwn = hasOwn || words.distinctive && !isRepeated; m > changed {
			w.exact += weight
			w.distinctive, repeated = w.distinctive+oneIf(words.distinctive), repeated+oneIf(isRepeated)
		}
	}
	if hasOwn && w.distinctive == repeated {
		w.distinctive = 0
	}
	return w
}

// evidence is the side that speaks for a hunk: what it added, or if that is nothing, what it removed.
func (t *trial) evidence() *fit {
	if t.expectsLines() || t.weigh(t.added).distinctive > 0 || !slices.Contains(t.removed.sought, true) {
		return t.added
	}
	return t.removed
}

// upheld returns the hunks that the change holds. All the others count against the turns that made them.
func (c *Change) upheld(trials, all []*trial) []*trial {
	// Of a turn's work, only that which has landed elsewhere must be there entirely for a copy.
	turns, copies, sure := map[turnID]weighing{}, map[turnID]weighing{}, map[string]bool{}
	inPlay, weights := map[*trial]bool{}, map[*trial]weighing{}
	for _, t := range trials {
		inPlay[t] = true
	}
	for _, t := range all {
		w, id := t.weigh(t.evidence()), turnID{t.Chat, t.Turn}
		if !inPlay[t] || w.exact == 0 && t.fitsOldLinesAsWell() {
			w = weighing{expected: w.expected}
		}
		weights[t] = w
		sum := turns[id]
		sum.add(w)
		turns[id] = sum
		if t.needsCopy {
			sum = copies[id]
			sum.add(w)
			copies[id] = sum
		}
	}
	inTime := func(t *trial) bool {
		copied := copies[turnID{t.Chat, t.Turn}]
		return (!t.needsCopy || copied.isEntire() && (t.copyOf == Alike || copied.isStrong())) &&
			(!t.Late || weights[t].isEntire() || !t.whole && weights[t].isLargely())
	}
	standsAlone := map[*trial]bool{}
	for _, t := range trials {
		standsAlone[t] = inTime(t) && c.standsAlone(t, weights[t], turns[turnID{t.Chat, t.Turn}])
		sure[t.Chat] = sure[t.Chat] || standsAlone[t]
	}
	return slices.DeleteFunc(slices.Clone(trials), func(t *trial) bool {
		w := weights[t]
		// Where a chat is at work, its small edits need no proof of their own.
		supported := sure[t.Chat] && inTime(t) && !t.Foreign && w.found > 0 &&
			(w.isMostly() && (w.distinctive > 0 || w.isEntire() && t.evidence().hasWords()) || c.isPlaced(t) && (w.isMostly() || w.distinctive > 0))
		return !standsAlone[t] && !supported
	})
}

// standsAlone reports whether a hunk proves itself: by its size, or else by its place and the rest of its turn.
func (c *Change) standsAlone(t *trial, w, turn weighing) bool {
	f := t.evidence()
	switch {
	case w.isStrong() || w.distinctive >= overwhelmingLines && f.longestPiece() >= overwhelmingLines,
		w.distinctive >= strongLines && f.fillsARun():
		return true
	case t.Foreign:
		return w.isEntire() && w.distinctive >= movedLines
	case !w.isMostly() || w.distinctive == 0 && !w.isEntire() && !f.differsInOneName():
		return false
	case c.missesItsPlace(t):
		return false
	case c.replacesInPlace(t) && w.isEntire():
		return true
	case 3*turn.found < turn.expected:
		return false
	case c.isPlaced(t) || w.isEntire() && t.isNearItsPlace():
		return true
	default:
		// Neighbours that are known and are not there speak against it.
		return (t.unmoored || !slices.Contains(f.numbers, none)) && w.distinctive > 0 && !t.isFragment()
	}
}

// isFragment reports whether all that was found of a hunk is a part of a line.
func (t *trial) isFragment() bool {
	return !slices.ContainsFunc(t.evidence().taken, func(p pair) bool { return p.match != partOfLine })
}

// longestPiece counts the distinctive lines of the largest tile that was laid.
func (f *fit) longestPiece() (most int) {
	for _, laid := range f.laid {
		most = max(most, f.distinctiveIn(laid))
	}
	return most
}

// fillsARun reports whether some run of changed lines holds several distinctive lines of a passage and nothing else,
// as when only a part of an edit is kept or committed.
func (f *fit) fillsARun() bool {
	own := map[int]bool{}
	for _, p := range f.taken {
		for line := p.found.start; line < p.found.end && p.match == exact; line++ {
			own[line] = true
		}
	}
	distinctive, pure := 0, true
	filled := func() bool { return pure && distinctive >= strongLines }
	for line, changed := range f.target.changed {
		switch l := &f.target.lines[line]; {
		case !changed && filled():
			return true
		case !changed:
			distinctive, pure = 0, true
		case own[line]:
			distinctive += oneIf(l.wording().distinctive && !f.target.repeats(l.key))
		case l.wording().hasWords():
			pure = false
		}
	}
	return filled()
}

// fitsOldLinesAsWell reports whether the lines that a hunk took are no nearer to its own than to those it replaced.
// They are then somebody else's change to the same lines.
func (t *trial) fitsOldLinesAsWell() bool {
	f, old := t.added, t.removed.soughtLines()
	return len(old) > 0 && len(f.taken) > 0 && !slices.ContainsFunc(f.taken, func(p pair) bool {
		if p.own.size() != 1 || p.found.size() != 1 {
			return false
		}
		found := f.target.lines[p.found.start].wording()
		own := found.sharedEnds(f.lines[p.own.start].wording())
		return !slices.ContainsFunc(old, func(line int) bool { return found.sharedEnds(t.removed.lines[line].wording()) >= own })
	})
}

func (f *fit) hasWords() bool {
	return slices.ContainsFunc(f.soughtLines(), func(own int) bool { return f.lines[own].wording().hasWords() })
}

// differsInOneName reports whether the lines that were found lack at most one of their words, as after a rename.
func (f *fit) differsInOneName() bool {
	var lost token
	for _, p := range f.taken {
		if p.match != changed {
			continue
		}
		for _, word := range f.lines[p.own.start].wording().tokens {
			if word.isMark() || word == lost || slices.Contains(f.target.lines[p.found.start].wording().tokens, word) {
				continue
			}
			if lost != 0 {
				return false
			}
			lost = word
		}
	}
	return true
}

// isSwallowed reports whether all that a hunk did was to delete lines that went with a larger deletion anyway.
func (t *trial) isSwallowed(b *board) bool {
	f := t.removed
	if t.evidence() != f || len(f.taken) == 0 {
		return false
	}
	goesOn := func(line, direction int) bool {
		for line >= 0 && line < len(b.lines) && b.changed[line] && !b.lines[line].wording().hasWords() {
			line += direction
		}
		return line >= 0 && line < len(b.lines) && b.isFree(line)
	}
	return goesOn(f.taken[0].found.start-1, -1) && goesOn(f.taken[len(f.taken)-1].found.end, 1)
}
