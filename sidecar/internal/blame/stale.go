package blame

import (
	"maps"
	"slices"
)

// turnID names a turn among the candidates.
type turnID struct{ chat, turn string }

// worthTrying leaves out the stale turns of which a change shows no trace. Many edits never land, and each would
// otherwise be searched for in every later change to its file.
func (c *Change) worthTrying(candidates []Candidate) map[turnID]bool {
	turns := map[turnID]bool{}
	for _, candidate := range candidates {
		id := turnID{candidate.Chat, candidate.Turn}
		turns[id] = turns[id] || !candidate.Stale || candidate.everywhere || candidate.deletesFile || slices.ContainsFunc(candidate.hunks, func(h hunk) bool {
			// One that claims no place may start inside a line. A file that is written whole may only lose lines.
			return c.mayHold(h) || h.new.start == 0 && (!candidate.whole || !slices.Contains(c.after.changed, true))
		})
	}
	return turns
}

// MayHold reports whether any of the candidates is worth a search.
func (c *Change) MayHold(candidates []Candidate) bool {
	return slices.Contains(slices.Collect(maps.Values(c.worthTrying(candidates))), true)
}

func (c *Change) mayHold(h hunk) bool {
	added, addsWords := c.after.hasTraceOf(h.new)
	if added {
		return true
	}
	removed, removesWords := c.before.hasTraceOf(h.old)
	return removed || !addsWords && !removesWords
}

// hasTraceOf reports whether the changed lines hold a distinctive line of a passage, or half of its names and words.
func (t *target) hasTraceOf(p passage) (found, hasWords bool) {
	t.index()
	total := 0
	for own, number := range p.numbers {
		if number == none {
			continue
		}
		w := p.lines[own].wording()
		if total += w.wordWeight; w.distinctive && len(t.alike(w)) > 0 {
			return true, true
		}
	}
	missing := 0
	for own, number := range p.numbers {
		if number == none {
			continue
		}
		for _, word := range p.lines[own].wording().tokens {
			if !word.isMark() && !t.keys.mayHold(uint64(word)) {
				if missing += word.weight(); 2*missing > total {
					return false, true
				}
			}
		}
	}
	return total > 0, total > 0
}
