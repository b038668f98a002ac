package blame

import (
	"cmp"
	"slices"
)

// fit is a passage, and the lines of a file that it has taken.
type fit struct {
	search
	// rank decides between tiles that are equally good: the lower wins.
	rank int
	// barred are lines of the file that stood there before the passage was written.
	barred map[int]bool
	// admits may turn a tile down.
	admits func(*tile) bool

	laid []*tile
	// matches has, for each sought line, how it was found, and stood marks those found where nothing had changed.
	matches []match
	stood   []bool
	taken   []pair
}

// board hands out the changed lines of a target. Each goes to one passage.
type board struct {
	*target
	// takenBy is nil for a free line.
	takenBy map[int]*fit
	// closed are lines that were given out before.
	closed func(line int) bool
}

// compete lets passages take lines, the longest tiles first, and exact lines before changed ones.
func compete(t *target, closed func(int) bool, fits ...*fit) *board {
	type entry struct {
		*fit
		tile *tile
	}
	var entries []entry
	mostTaken := 0
	for _, f := range fits {
		f.laid, f.taken, f.matches, f.stood = nil, nil, make([]match, len(f.lines)), make([]bool, len(f.lines))
		for i := range f.tiles {
			entries, mostTaken = append(entries, entry{f, &f.tiles[i]}), mostTaken+len(f.tiles[i].pairs)
		}
	}
	b := &board{target: t, takenBy: make(map[int]*fit, min(mostTaken, len(t.lines))), closed: closed}
	slices.SortStableFunc(entries, func(a, b entry) int {
		return cmp.Or(b.tile.score-a.tile.score, a.rank-b.rank, a.drift(a.tile)-b.drift(b.tile))
	})
	for _, e := range entries {
		if b.offers(e.fit, e.tile) {
			e.laid, e.taken = append(e.laid, e.tile), slices.Grow(e.taken, len(e.tile.pairs))
			b.take(e.fit, e.tile.pairs, partOfLine)
		}
	}
	for _, e := range entries {
		if slices.Contains(e.laid, e.tile) {
			b.take(e.fit, e.tile.pairs, changed)
		}
	}
	for _, f := range fits {
		for _, t := range f.laid {
			b.grow(f, t.last().own.end, t.last().found.end, 1)
			b.grow(f, t.first().own.start-1, t.first().found.start-1, -1)
		}
	}
	return b
}

// drift is how far a tile lies from where the passage stood.
func (f *fit) drift(t *tile) int {
	drift := t.first().found.start - f.start - t.first().own.start
	return max(drift, -drift)
}

func (b *board) isFree(line int) bool {
	return b.changed[line] && b.takenBy[line] == nil && !b.closed(line)
}

// isOpen reports whether a pair has a line that is still sought.
func (f *fit) isOpen(p pair) bool {
	for own := p.own.start; own < p.own.end; own++ {
		if f.sought[own] && f.matches[own] == noMatch {
			return true
		}
	}
	return false
}

// offers reports whether a tile is worth laying. Beyond a passage's first, it must stand on its own feet or near another.
func (b *board) offers(f *fit, t *tile) bool {
	free, distinctive := 0, 0
	for _, p := range t.pairs {
		if p.found.size() > 0 && f.isOpen(p) && b.isFree(p.found.start) && !f.barred[p.found.start] {
			free++
			if p.match == exact && f.lines[p.own.start].wording().distinctive {
				distinctive++
			}
		}
	}
	switch {
	case free == 0 || f.admits != nil && !f.admits(t):
		return false
	case len(f.laid) == 0 || distinctive >= 2:
		return true
	default:
		return slices.ContainsFunc(f.laid, func(other *tile) bool { return b.leadsTo(other, t) || b.leadsTo(t, other) })
	}
}

// leadsTo reports whether one tile comes before another, in the passage and in the file, within one run of changes.
func (b *board) leadsTo(first, second *tile) bool {
	const mostUnchanged = 6
	from, to := first.last(), second.first()
	if from.own.start > to.own.end || from.found.start >= to.found.end {
		return false
	}
	unchanged := -max(to.own.start-from.own.end, 0)
	for line := from.found.end; line < to.found.start && unchanged <= mostUnchanged; line++ {
		if !b.changed[line] {
			unchanged++
		}
	}
	return unchanged <= mostUnchanged
}

// take gives a passage the free lines among some pairs that match well enough.
func (b *board) take(f *fit, pairs []pair, least match) {
	open := false
	for _, p := range pairs {
		// A line that is only style goes with the one before it.
		if open = f.isOpen(p) || open && p.own.size() == 0; !open || p.match < least {
			continue
		}
		free, stood := p.found.size() == 0, true
		for line := p.found.start; line < p.found.end; line++ {
			if b.isFree(line) && !f.barred[line] {
				b.takenBy[line], free = f, true
			}
			stood = stood && (!b.changed[line] || f.barred[line])
		}
		if !free && (!stood || p.match != exact) {
			continue
		}
		for own := p.own.start; own < p.own.end; own++ {
			f.matches[own], f.stood[own] = p.match, !free
		}
		if free {
			f.taken = append(f.taken, p)
		}
	}
}

// grow goes on from the end of a tile, past the lines that later edits put in or took out.
func (b *board) grow(f *fit, own, line, direction int) {
	const mostStrangers, lookahead = 2, 40
	for strangers := 0; line >= 0 && line < len(b.lines) && b.changed[line] && strangers <= mostStrangers; line += direction {
		if b.takenBy[line] == f {
			return
		}
		if !b.isFree(line) {
			continue
		}
		strangers++
		if strangers > 1 && !b.lines[line].wording().hasWords() {
			continue // it may as well close the stranger's block
		}
		for next := own; next >= 0 && next < len(f.lines) && f.matches[next] == noMatch && (next-own)*direction < lookahead; next += direction {
			if p := f.pairAt(next, line, direction); p.own.size() == 1 && p.found.size() == 1 && f.sought[next] {
				b.take(f, []pair{p}, changed)
				own, strangers = next+direction, 0
				break
			}
		}
	}
}
