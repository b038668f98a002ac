package blame

import (
	"path"
	"slices"
	"strings"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/lists"
	"backstory/sidecar/internal/location"
)

// reach is how far from a line like "}" a meaningful one may lie and still vouch for it.
const reach = 6

// Line is a line of a file, among its neighbours.
type Line struct {
	file   []string
	hashes []uint64
	at     int
}

// LineOf returns a line of a text, counted from 1, and how many lines the text has. It is nil beyond the last.
func LineOf(text string, number int) (line *Line, count int) {
	file := slices.Collect(strings.Lines(text))
	if number < 1 || number > len(file) {
		return nil, len(file)
	}
	return &Line{file: file, hashes: lists.Map(file, hashLine), at: number - 1}, len(file)
}

// Anchors are the lines of which a writer's Edit must hold one: the line itself, or if it proves nothing alone,
// the meaningful lines near it.
func (l *Line) Anchors() Lines {
	if meaningful(l.file[l.at]) {
		return Written(l.file[l.at:l.at+1], nil)
	}
	return Written(l.file[max(l.at-reach, 0):min(l.at+reach+1, len(l.file))], nil)
}

// StandsIn reports whether an earlier text of the file holds the line and its anchors as often as this one does.
func (l *Line) StandsIn(earlier string) bool {
	gained := map[uint64]int{}
	for _, hash := range l.hashes {
		gained[hash]++
	}
	for line := range strings.Lines(earlier) {
		gained[hashLine(line)]--
	}
	return !slices.ContainsFunc(append(l.Anchors().hashes(), l.hashes[l.at]), func(hash uint64) bool { return gained[hash] > 0 })
}

// AddedBy reports whether one of a turn's edits to a file with one of these names added this very line: in a run that
// holds a meaningful line, and that fits no other place in the file better.
func (l *Line) AddedBy(turn *chat.Turn, names []string) bool {
	for _, edit := range turn.Edits() {
		base := location.Name(edit.Path)
		if !slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(path.Base(name), base) }) {
			continue
		}
		lines, _ := edit.ChangedLines()
		added := lists.Map(lines, hashLine)
		for i := range added {
			if from, to := l.run(l.at, added, i); slices.ContainsFunc(l.file[from:to], meaningful) && !l.fitsBetter(to-from, added, i) {
				return true
			}
		}
	}
	return false
}

// run returns the span of the file around a line that equals the added lines around i, as far as reach.
func (l *Line) run(at int, added []uint64, i int) (from, to int) {
	if l.hashes[at] != added[i] {
		return at, at
	}
	same := func(offset int) bool {
		return at+offset >= 0 && i+offset >= 0 && at+offset < len(l.hashes) && i+offset < len(added) && l.hashes[at+offset] == added[i+offset]
	}
	up, down := 0, 0
	for up < reach && same(-up-1) {
		up++
	}
	for down < reach && same(down+1) {
		down++
	}
	return at - up, at + down + 1
}

func (l *Line) fitsBetter(length int, added []uint64, i int) bool {
	for at := range l.hashes {
		if from, to := l.run(at, added, i); to-from > length {
			return true
		}
	}
	return false
}
