package blame

import (
	"slices"
	"strconv"
	"strings"
)

// Patch is what one edit did to one file. It is not safe for concurrent use.
type Patch struct {
	hunks []hunk
	// size counts the lines that it adds and removes, which a Landing names by their numbers.
	size int
	// whole means that it gives a file's text, and not what stood there before.
	whole bool
	// everywhere means that its one hunk was applied at each place where it fitted.
	everywhere bool
	// deletesFile is all that a patch without hunks does.
	deletesFile bool
	// recursive means that what it deletes may be a folder, whose files it does not name.
	recursive bool
}

// hunk is a change at one place: its neighbours and removed lines, and the same neighbours and its added lines.
type hunk struct{ old, new passage }

// passage is a run of lines to look for in a file.
type passage struct {
	lines Text
	// numbers has, for each changed line, its number in the patch. A neighbour has none.
	numbers []int
	// start is where it stood, counted from 0. Edits known only by their arguments all claim 0.
	start int
}

func (p *passage) add(l line, number int) {
	p.lines, p.numbers = append(p.lines, l), append(p.numbers, number)
}

// everywhereMark begins the diff of a search and replace that is known only by its arguments.
const everywhereMark = "everywhere\n"

// recursiveDeletion stands for the diff of rm -r.
const recursiveDeletion = "recursive\n"

// NewPatch reads a unified diff of one file. An empty one deletes the file.
func NewPatch(diff string) *Patch {
	p := &Patch{deletesFile: diff == "" || diff == recursiveDeletion, recursive: diff == recursiveDeletion}
	var removed Text
	added := make(Text, 0, strings.Count(diff, "\n+"))
	for each := range strings.Lines(diff) {
		switch marker := each[0]; {
		case strings.HasPrefix(each, "@@"):
			p.addChange(&removed, &added)
			p.hunks = append(p.hunks, hunk{passage{start: startOf(each, " -")}, passage{start: startOf(each, " +")}})
		case len(p.hunks) == 0 || marker == '\\':
		case marker == '-':
			removed = append(removed, newLine(each[1:]))
		case marker == '+':
			added = append(added, newLine(each[1:]))
		default:
			p.addChange(&removed, &added)
			p.addNeighbour(newLine(each[1:]))
		}
	}
	p.addChange(&removed, &added)
	p.whole = len(p.hunks) == 1 && len(p.hunks[0].old.lines) == 0 && p.hunks[0].new.start == 0
	p.everywhere = len(p.hunks) == 1 && strings.HasPrefix(diff, everywhereMark)
	return p
}

// IsTraceable reports whether a commit that holds the patch would show it. One that only indents would not.
func (p *Patch) IsTraceable() bool { return p.size > 0 || p.deletesFile && !p.recursive }

func startOf(header, side string) int {
	_, rest, _ := strings.Cut(header, side)
	start, _ := strconv.Atoi(rest[:max(strings.IndexAny(rest, ", "), 0)])
	return max(start-1, 0)
}

func (p *Patch) addNeighbour(l line) {
	h := &p.hunks[len(p.hunks)-1]
	h.old.add(l, none)
	h.new.add(l, none)
}

// addChange takes a line that is removed and added again for a neighbour, as it is when an agent quotes or indents it.
func (p *Patch) addChange(removed, added *Text) {
	if len(*removed)+len(*added) == 0 {
		return
	}
	h, next := &p.hunks[len(p.hunks)-1], 0
	h.new.lines, h.new.numbers = slices.Grow(h.new.lines, len(*added)), slices.Grow(h.new.numbers, len(*added))
	removeUpTo := func(end int) {
		for ; next < end; next, p.size = next+1, p.size+1 {
			h.old.add((*removed)[next], p.size)
		}
	}
	for at, was := range keptLines(*removed, *added, skipNone) {
		if was == none {
			h.new.add((*added)[at], p.size)
			p.size++
			continue
		}
		removeUpTo(was)
		p.addNeighbour((*added)[at])
		next++
	}
	removeUpTo(len(*removed))
	*removed, *added = (*removed)[:0], (*added)[:0]
}
