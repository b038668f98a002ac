package blame

import (
	"slices"

	"backstory/sidecar/internal/lists"
)

// Change is what a commit, or the working tree, did to one file. It is not safe for concurrent use.
type Change struct {
	// Origins has an entry for each line after the change.
	Origins []Origin
	// from has the file's name before the change, and then those of the files that lines were moved from.
	from          []string
	before, after *target
	deleted       bool
}

// Origin says where a line came from. For a line that is nobody's, Edit is 0 and Line is negative.
type Origin struct {
	// Edit is the id of the edit that wrote the line in this change.
	Edit int64
	// Line and file say where it stood before the change. Lines count from 0, and files as in Change.from.
	Line int
	file int32
	// Changed means that it is not quite as it was written, or as it stood.
	Changed bool
}

func (o Origin) known() bool { return o.Edit != 0 || o.Line != none }

// Compare finds the lines that a change kept. From is the file's name before it. After is nil for a file that it
// deleted. Landings are those that were found in the change earlier, if any.
func Compare(from string, before, after Text, landings ...Landing) *Change {
	c := &Change{
		Origins: slices.Repeat([]Origin{{Line: none}}, len(after)), from: []string{from}, deleted: after == nil,
		before: &target{lines: before, changed: slices.Repeat([]bool{true}, len(before))},
		after:  &target{lines: after, changed: make([]bool, len(after))},
	}
	c.credit(landings)
	for line, was := range keptLines(before, after, func(line int) bool { return c.Origins[line].Edit != 0 }) {
		if c.after.changed[line] = was == none; was != none {
			c.Origins[line], c.before.changed[was] = Origin{Line: was}, false
		}
	}
	return c
}

func (c *Change) credit(landings []Landing) {
	for _, landing := range landings {
		for _, run := range landing.Runs {
			for line := run.Start; line < min(run.End, len(c.Origins)); line++ {
				c.Origins[line] = Origin{Edit: landing.Edit, Line: none, Changed: run.Changed}
			}
		}
	}
}

// CreditAll gives every line that is still nobody's to one edit.
func (c *Change) CreditAll(edit int64) {
	for line := range c.Origins {
		if !c.isKnown(line) {
			c.Origins[line].Edit = edit
		}
	}
}

func (c *Change) isKnown(line int) bool { return c.Origins[line].known() }

// HasStrangers reports whether enough lines are still nobody's to be worth looking for in other files.
func (c *Change) HasStrangers() bool { return len(c.strangers()) >= movedLines }

// Loss sums up the lines that a change removed, so that it need not be read to rule out a move.
type Loss []uint32

// Loss leaves out the lines that are too short to show one.
func (c *Change) Loss() (loss Loss) {
	for at, l := range c.before.lines {
		if c.before.changed[at] && len(l.text) > distinctiveWeight {
			loss = append(loss, uint32(l.key))
		}
	}
	return lists.Distinct(loss)
}

// MayHaveGained reports whether some of these lines, which are still nobody's, can have moved here from another change.
func (c *Change) MayHaveGained(lines []int, loss Loss) bool {
	return slices.ContainsFunc(lines, func(at int) bool {
		l := &c.after.lines[at]
		_, lost := slices.BinarySearch(loss, uint32(l.key))
		return lost && c.IsStranger(at) && l.wording().distinctive
	})
}

// IsStranger reports whether a line is still nobody's.
func (c *Change) IsStranger(line int) bool { return !c.isKnown(line) }

// strangers are the hashes of the distinctive lines that are nobody's.
func (c *Change) strangers() map[uint64]bool {
	hashes := map[uint64]bool{}
	for line := range c.Origins {
		if !c.isKnown(line) && c.after.lines[line].wording().distinctive {
			hashes[c.after.lines[line].wording().hash] = true
		}
	}
	return hashes
}

// Resembles returns a quick test of whether an edit to another file can have written lines that are nobody's.
func (c *Change) Resembles() func(*Patch) bool {
	strangers, hashes := c.strangers(), sieve{}
	for hash := range strangers {
		hashes.add(hash)
	}
	isStranger := func(w *wording) bool { return hashes.mayHold(w.hash) && strangers[w.hash] }
	return func(p *Patch) bool {
		shared := 0
		for _, h := range p.hunks {
			for own, number := range h.new.numbers {
				if shared += oneIf(number != none && isStranger(h.new.lines[own].wording())); shared == movedLines {
					return true
				}
			}
		}
		return false
	}
}

// gapOf gives the removed lines that stood where a line was added.
func (c *Change) gapOf(line int) span {
	gap := span{0, len(c.before.lines)}
	for above := line; above >= 0; above-- {
		if !c.after.changed[above] && c.Origins[above].Edit == 0 {
			gap.start = c.Origins[above].Line + 1
			break
		}
	}
	for below := line; below < len(c.Origins); below++ {
		if !c.after.changed[below] && c.Origins[below].Edit == 0 {
			gap.end = c.Origins[below].Line
			break
		}
	}
	return gap
}
