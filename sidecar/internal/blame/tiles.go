package blame

import (
	"math/bits"
	"slices"
	"sort"
)

// mostSeeds bounds the places at which one line is tried. The nearest to where it stood are taken.
const mostSeeds = 12

// target is one side of a change, in which passages are looked for.
type target struct {
	lines Text
	// changed marks the lines that the change added, or on the other side removed.
	changed []bool
	// byWord and byHash list the changed lines.
	byWord map[token][]int
	byHash map[uint64][]int
	// keys has those of both.
	keys *sieve
	// copies counts the lines that repeat, by key.
	copies map[uint64]int
}

func (t *target) repeats(key uint64) bool {
	if t.copies == nil {
		t.copies = countRepeated(t.lines)
	}
	return t.copies[key] > 1
}

// countRepeated leaves out most lines that stand once, since they are most of a file and a map of all is slow to make.
func countRepeated(lines Text) map[uint64]int {
	seen := make([]uint8, 1<<bits.Len(uint(8*len(lines))))
	slot := func(l line) *uint8 { return &seen[l.key&uint64(len(seen)-1)] }
	for _, l := range lines {
		*slot(l) = min(*slot(l)+1, 2)
	}
	copies := map[uint64]int{}
	for _, l := range lines {
		if *slot(l) > 1 {
			copies[l.key]++
		}
	}
	return copies
}

func (t *target) index() {
	if t.byHash != nil {
		return
	}
	t.byWord, t.byHash, t.keys = nil, map[uint64][]int{}, &sieve{}
	for at, changed := range t.changed {
		if !changed {
			continue
		}
		w := t.lines[at].wording()
		t.byHash[w.hash] = append(t.byHash[w.hash], at)
		t.keys.add(w.hash)
		for _, word := range w.tokens {
			t.keys.add(uint64(word))
		}
	}
}

func (t *target) indexWords() {
	t.byWord = map[token][]int{}
	for at, changed := range t.changed {
		if !changed {
			continue
		}
		for _, word := range t.lines[at].wording().tokens {
			if word.isMark() {
				continue
			}
			if lines := t.byWord[word]; len(lines) == 0 || lines[len(lines)-1] != at {
				t.byWord[word] = append(lines, at)
			}
		}
	}
}

// holding lists the changed lines that have a word.
func (t *target) holding(word token) []int {
	if !t.keys.mayHold(uint64(word)) {
		return nil
	}
	if t.byWord == nil {
		t.indexWords()
	}
	return t.byWord[word]
}

// alike lists the changed lines that differ from one only in style.
func (t *target) alike(w *wording) []int {
	if !t.keys.mayHold(w.hash) {
		return nil
	}
	return t.byHash[w.hash]
}

// search looks for one passage in one target.
type search struct {
	passage
	target *target
	// sought marks the changed lines that are still to be found. All others serve as neighbours.
	sought []bool
	// quoted means that the passage may begin and end inside a line.
	quoted bool
	tiles  []tile
	counts map[token]int
}

// tile is as much of a passage as stands in the file in one piece.
type tile struct {
	pairs []pair
	score int
}

func (t *tile) first() pair { return t.pairs[0] }
func (t *tile) last() pair  { return t.pairs[len(t.pairs)-1] }

// findTiles tries each line where its words stand, unless it has its place in a long tile already.
func (s *search) findTiles() {
	s.target.index()
	const settledPairs = 12
	tried, settled := map[[2]int]bool{}, make([]bool, len(s.lines))
	onlyMarks := !slices.ContainsFunc(s.soughtLines(), func(own int) bool { return s.lines[own].wording().hasWords() })
	for own, sought := range s.sought {
		if !sought || settled[own] || !onlyMarks && !s.lines[own].wording().hasWords() {
			continue
		}
		for _, found := range s.seeds(own) {
			if tried[[2]int{own, found}] {
				continue
			}
			t, exactPairs := s.tileAt(own, found), 0
			for _, p := range t.pairs {
				tried[[2]int{p.own.start, p.found.start}] = true
				if p.match == exact {
					exactPairs++
				}
			}
			for _, p := range t.pairs {
				if p.own.size() > 0 && p.match == exact && exactPairs >= settledPairs {
					settled[p.own.start] = true
				}
			}
			if len(t.pairs) > 0 {
				s.tiles = append(s.tiles, t)
			}
		}
	}
}

// findEveryTile is findTiles for a short passage that may stand in any number of places.
func (s *search) findEveryTile() {
	const mostPlaces = 200
	own := slices.Index(s.sought, true)
	s.tiles = nil
	for found := 0; found < len(s.target.lines) && own >= 0 && len(s.tiles) < mostPlaces; found++ {
		if s.target.changed[found] && s.pairAt(own, found, 1).match > changed {
			if t := s.tileAt(own, found); len(t.pairs) > 0 {
				s.tiles = append(s.tiles, t)
			}
		}
	}
}

func (s *search) soughtLines() (lines []int) {
	for own, sought := range s.sought {
		if sought {
			lines = append(lines, own)
		}
	}
	return lines
}

// seeds are the equal lines. Without any they are those with the line's first word, where a wrapped statement would
// begin, and those with its rarest.
func (s *search) seeds(own int) []int {
	w := s.lines[own].wording()
	if equal := s.target.alike(w); len(equal) > 0 {
		return nearest(equal, s.start+own)
	}
	var first, rarest []int
	for _, word := range w.tokens {
		if word.isMark() {
			continue
		}
		lines := s.target.holding(word)
		if first == nil {
			first = lines
		}
		if len(lines) > 0 && (rarest == nil || len(lines) < len(rarest)) {
			rarest = lines
		}
	}
	return slices.Concat(nearest(first, s.start+own), nearest(rarest, s.start+own))
}

func nearest(lines []int, to int) []int {
	from := min(max(sort.SearchInts(lines, to)-mostSeeds/2, 0), max(len(lines)-mostSeeds, 0))
	return lines[from:min(from+mostSeeds, len(lines))]
}

func (s *search) tileAt(own, found int) (t tile) {
	forwards := s.pairsFrom(own, found, 1)
	if len(forwards) == 0 {
		return t
	}
	backwards := s.pairsFrom(own-1, found-1, -1)
	slices.Reverse(backwards)
	t.pairs = slices.Insert(forwards, 0, backwards...)
	for _, p := range t.pairs {
		for own := p.own.start; own < p.own.end; own++ {
			t.score += (s.lines[own].wording().weight + 1) * int(p.match)
		}
	}
	return t
}

// pairsFrom goes on for as long as lines match. Blank lines of the file count only inside a tile.
func (s *search) pairsFrom(own, found, direction int) (pairs []pair) {
	const mostLoose = 3
	for end, loose := 0, 0; ; {
		p := s.pairAt(own, found, direction)
		if p.match == noMatch && len(pairs) > 0 && pairs[len(pairs)-1].found.size() > 1 && s.target.isClosing(found) {
			p = pair{spanFrom(own, 0, direction), spanFrom(found, 1, direction), exact}
		}
		if p.match == noMatch || loose > mostLoose {
			return pairs[:end]
		}
		pairs, loose = append(pairs, p), loose+1
		if p.found.size() > 0 && (p.own.size() > 0 || end == len(pairs)-1 && s.target.isClosing(found)) {
			end, loose = len(pairs), 0
		}
		own, found = own+direction*p.own.size(), found+direction*p.found.size()
	}
}

// isClosing reports whether a line is one like ");", with which a formatter ends a statement that it wrapped.
func (t *target) isClosing(at int) bool {
	return at >= 0 && at < len(t.lines) && t.lines[at].key != blankKey && len(t.lines[at].wording().tokens) == 0
}
