package blame

import (
	"math/big"
	"slices"
)

// replayed is a line of a file while edits are applied to it.
type replayed struct {
	key uint64
	// edit is its writer's place among the candidates, and number its own in that patch. For a line that stood there,
	// edit is none and number its place before the change.
	edit, number int32
}

// replay handles the everyday change, which is exactly what the latest edits make of the file. That leaves nothing to
// search for or to weigh.
func (c *Change) replay(candidates []Candidate) []Landing {
	const mostTries = 4
	length, tries := len(c.before.lines), 0
	for first, candidate := range slices.Backward(candidates) {
		if candidate.Late || candidate.Foreign || len(candidate.Earlier) > 0 || tries == mostTries {
			break
		}
		for _, h := range candidate.hunks {
			length += len(h.new.lines) - len(h.old.lines)
		}
		// A file that was written whole may hold the lines of the edits before it.
		if length != len(c.after.lines) || candidate.whole && first > 0 {
			continue
		}
		if file, removed := apply(c.before.lines, candidates[first:]); c.isMadeOf(file) {
			return c.adopt(file, removed, candidates[first:])
		}
		tries++
	}
	return nil
}

// apply gives nil unless every hunk fits at its own line. Removed has, for each edit, the old lines that it took out.
func apply(before Text, candidates []Candidate) (file []replayed, removed []big.Int) {
	file, removed = make([]replayed, len(before)), make([]big.Int, len(candidates))
	for at := range before {
		file[at] = replayed{before[at].key, none, int32(at)}
	}
	for edit, candidate := range candidates {
		for _, h := range candidate.hunks {
			start, end := h.new.start, h.new.start+len(h.old.lines)
			if candidate.whole { // text that is written over nothing, or appended
				start, end = len(file), len(file)
			}
			if end > len(file) {
				return nil, nil
			}
			var neighbours []replayed
			for own, l := range file[start:end] {
				switch number := h.old.numbers[own]; {
				case l.key != h.old.lines[own].key:
					return nil, nil
				case number == none:
					neighbours = append(neighbours, l)
				case l.edit == none:
					removed[edit].SetBit(&removed[edit], number, 1)
				}
			}
			lines := make([]replayed, len(h.new.lines))
			for own, number := range h.new.numbers {
				if lines[own] = (replayed{h.new.lines[own].key, int32(edit), int32(number)}); number == none {
					lines[own], neighbours = neighbours[0], neighbours[1:]
				}
			}
			file = slices.Replace(file, start, end, lines...)
		}
	}
	return file, removed
}

// isMadeOf also requires that the edits wrote no more than git shows as new, as they do by putting a line back.
func (c *Change) isMadeOf(file []replayed) bool {
	surplus := 0
	for at := 0; at < len(file) && len(file) == len(c.after.lines); at++ {
		if file[at].key != c.after.lines[at].key || c.Origins[at].Edit != 0 {
			return false
		}
		surplus += oneIf(file[at].edit != none) - oneIf(c.after.changed[at])
	}
	return len(file) > 0 && len(file) == len(c.after.lines) && surplus <= 0
}

func (c *Change) adopt(file []replayed, landed []big.Int, candidates []Candidate) (landings []Landing) {
	runs := make([][]Run, len(candidates))
	c.after.byHash = nil // other lines count as changed from here on
	for at, l := range file {
		if c.after.changed[at] = l.edit != none; l.edit == none {
			c.Origins[at] = Origin{Line: int(l.number)}
			continue
		}
		landed[l.edit].SetBit(&landed[l.edit], int(l.number), 1)
		runs[l.edit] = extended(runs[l.edit], Run{Start: at, End: at + 1})
	}
	for edit, candidate := range candidates {
		if landed[edit].Sign() != 0 {
			landings = append(landings, Landing{Edit: candidate.ID, Runs: runs[edit], Lines: landed[edit].Bytes(), Complete: true})
		}
	}
	return landings
}
