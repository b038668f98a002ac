package blame

import "slices"

const (
	// movedLines is how many distinctive lines in one piece show that code has moved.
	movedLines = 2
	neighbours = 2
)

// Follow traces the lines that are nobody's to those that some changes of the same commit removed: lines that were
// formatted or changed a little in place, or moved. The change itself may be among the sources.
func (c *Change) Follow(sources ...*Change) {
	if !slices.ContainsFunc(c.Origins, func(o Origin) bool { return !o.known() }) {
		return
	}
	for line, origin := range c.followed(sources) {
		c.Origins[line] = origin
	}
}

func (c *Change) followed(sources []*Change) map[int]Origin {
	var fits []*fit
	files := map[*fit]int32{}
	for _, source := range sources {
		if !slices.Contains(c.from, source.from[0]) {
			c.from = append(c.from, source.from[0])
		}
		file := int32(slices.Index(c.from, source.from[0]))
		for _, block := range source.removedBlocks() {
			f := &fit{search: search{passage: block, target: c.after, sought: changedIn(block)}}
			f.admits = func(t *tile) bool { return f.distinctiveIn(t) >= movedLines || source == c && c.stayedInPlace(f, t) }
			f.findTiles()
			fits, files[f] = append(fits, f), file
		}
	}
	origins := map[int]Origin{}
	b := compete(c.after, c.isKnown, fits...)
	for _, f := range fits {
		for _, p := range f.taken {
			for line := p.found.start; line < p.found.end; line++ {
				if b.takenBy[line] == f {
					own := p.own.start + (line-p.found.start)*p.own.size()/p.found.size()
					if p.own.size() == 0 {
						own = max(own-1, 0)
					}
					origins[line] = Origin{file: files[f], Line: f.start + own, Changed: p.match != exact}
				}
			}
		}
	}
	return origins
}

// removedBlocks are the runs of removed lines, with their neighbours.
func (c *Change) removedBlocks() (blocks []passage) {
	removed := c.before.changed
	for start := 0; start < len(removed); start++ {
		if !removed[start] {
			continue
		}
		// A brace or blank line that the diff took for unchanged does not end a block.
		end := start
		for next := end; next < len(removed) && next <= end+neighbours; next++ {
			if removed[next] {
				end = next + 1
			}
		}
		block := passage{start: max(start-neighbours, 0)}
		block.lines = c.before.lines[block.start:min(end+neighbours, len(removed))]
		for line := range block.lines {
			if block.numbers = append(block.numbers, none); removed[block.start+line] {
				block.numbers[line] = line
			}
		}
		blocks, start = append(blocks, block), end
	}
	return blocks
}

func changedIn(p passage) []bool {
	changed := make([]bool, len(p.lines))
	for own, number := range p.numbers {
		changed[own] = number != none
	}
	return changed
}

// distinctiveIn counts the sought lines that a tile has exactly.
func (f *fit) distinctiveIn(t *tile) (count int) {
	for _, p := range t.pairs {
		for own := p.own.start; own < p.own.end; own++ {
			count += oneIf(p.match == exact && f.sought[own] && f.lines[own].wording().distinctive)
		}
	}
	return count
}

// stayedInPlace reports whether a tile lies where its lines were removed, and is more than a chance likeness there.
func (c *Change) stayedInPlace(f *fit, t *tile) bool {
	inPlace, evidence := false, 0
	for _, p := range t.pairs {
		if p.own.size() == 0 || p.found.size() == 0 {
			continue
		}
		was := f.start + p.own.start
		switch w := f.lines[p.own.start].wording(); {
		case !f.sought[p.own.start]:
			if c.Origins[p.found.start].Line == was {
				return true
			}
		case p.match == exact && w.distinctive:
			evidence += 2
		case w.hasWords():
			evidence++
		}
		if !inPlace && f.sought[p.own.start] {
			gap := c.gapOf(p.found.start)
			inPlace = gap.start <= was && was < gap.end
		}
	}
	return inPlace && (evidence >= 2 || len(f.lines) == 1)
}
