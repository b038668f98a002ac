package blame

import "slices"

// telling is the weight of neighbours that fixes a place.
const telling = 8

// isPlaced reports whether a hunk was found among its neighbours, over the lines that it removed, or at its very line.
func (c *Change) isPlaced(t *trial) bool {
	f := t.evidence()
	weight, matched := 0, 0
	for _, laid := range f.laid {
		for _, p := range laid.pairs {
			if p.own.size() > 0 && !f.sought[p.own.start] && p.match > changed {
				weight, matched = weight+f.lines[p.own.start].wording().weight, matched+p.own.size()
			}
		}
	}
	known := len(f.lines) - len(f.soughtLines())
	if known == 0 && len(f.laid) > 0 && f.drift(f.laid[0]) == 0 && !t.isFragment() {
		return true
	}
	return weight >= telling || known > 0 && matched == known || c.replacesInPlace(t)
}

// isNearItsPlace reports whether new lines, which the file has only once, stand a few lines from a neighbour of theirs
// and in its block, as imports do after they are sorted.
func (t *trial) isNearItsPlace() bool {
	const reach = 8
	f := t.added
	if len(f.taken) == 0 || slices.Contains(t.removed.sought, true) || !f.hasWords() {
		return false
	}
	if slices.ContainsFunc(f.soughtLines(), func(own int) bool { return f.lines[own].wording().hasWords() && f.target.repeats(f.lines[own].key) }) {
		return false
	}
	for _, near := range f.target.lines.blockAround(f.taken[0].found.start, reach) {
		for own := range f.lines {
			if f.numbers[own] == none && f.lines[own].key == near.key && f.lines[own].wording().hasWords() && !f.target.repeats(near.key) {
				return true
			}
		}
	}
	return false
}

func (c *Change) replacesInPlace(t *trial) bool {
	if len(t.added.taken) == 0 || !t.weigh(t.removed).isMostly() {
		return false
	}
	gap := c.gapOf(min(t.added.taken[0].found.start, len(c.Origins)-1))
	return slices.ContainsFunc(t.removed.taken, func(p pair) bool { return p.found.start >= gap.start && p.found.start < gap.end })
}

// missesItsPlace reports whether a hunk was found away from some of its neighbours, while the place that has them all
// stands in the file as it was before the hunk.
func (c *Change) missesItsPlace(t *trial) bool {
	f := t.evidence()
	beside := make([]bool, len(f.lines))
	for _, laid := range f.laid {
		for _, p := range laid.pairs {
			for own := p.own.start; own < p.own.end; own++ {
				beside[own] = beside[own] || p.match > changed
			}
		}
	}
	for own, number := range f.numbers {
		if number == none && !beside[own] && f.lines[own].wording().hasWords() {
			old := search{passage: t.removed.passage, target: c.after, quoted: t.removed.quoted}
			return old.standsWhole() && !t.isNearItsPlace()
		}
	}
	return false
}

// standsWhole reports whether all of a passage is in the file, line for line.
func (s *search) standsWhole() bool {
	anchor := len(s.lines) / 2
	for start := 0; len(s.lines) > 0 && start+len(s.lines) <= len(s.target.lines); start++ {
		if !s.mayBePartial(anchor) && s.lines[anchor].key != s.target.lines[start+anchor].key {
			continue
		}
		own := 0
		for own < len(s.lines) && s.pairAt(own, start+own, 1).isLineForLine() {
			own++
		}
		if own == len(s.lines) {
			return true
		}
	}
	return false
}
