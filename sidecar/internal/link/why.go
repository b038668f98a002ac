package link

import (
	"slices"

	"backstory/sidecar/internal/chat"
)

// reach is how far from a line like "}" a meaningful one may lie and still vouch for it.
const reach = 6

// Passage is a line of a file, with the neighbours that are needed to tell who wrote it.
type Passage struct {
	lines []string
	// anchor is the meaningful line among them.
	anchor string
}

// PassagesAt returns the ways to recognise a line, counted from 0. A meaningful line stands for itself. Any other
// is known only as part of an unbroken run that leads to the nearest meaningful line above or below.
func PassagesAt(file []string, line int) []Passage {
	if meaningful(file[line]) {
		return []Passage{{lines: file[line : line+1], anchor: file[line]}}
	}
	var passages []Passage
	for _, step := range []int{-1, 1} {
		for distance := 1; distance <= reach; distance++ {
			at := line + step*distance
			if at >= 0 && at < len(file) && meaningful(file[at]) {
				passages = append(passages, Passage{lines: file[min(at, line) : max(at, line)+1], anchor: file[at]})
				break
			}
		}
	}
	return passages
}

// Anchor is what the Edit of a turn that wrote the passage holds.
func (p Passage) Anchor() Lines { return Written([]string{p.anchor}, nil) }

// IsAlone reports whether the anchor is the whole passage, so that no diff needs to be read.
func (p Passage) IsAlone() bool { return len(p.lines) == 1 }

// AddedBy reports whether one of the turn's edits added all of the passage's lines in a row.
func (p Passage) AddedBy(turn *chat.Turn) bool {
	same := func(a, b string) bool { return hashLine(a) == hashLine(b) }
	for _, edit := range turn.Edits() {
		added, _ := edit.ChangedLines()
		for at := 0; at+len(p.lines) <= len(added); at++ {
			if slices.EqualFunc(added[at:at+len(p.lines)], p.lines, same) {
				return true
			}
		}
	}
	return false
}
