package blame

import "slices"

// longestStatement bounds the lines over which one statement is wrapped.
const longestStatement = 200

// match says how well some lines of a passage stand for some of a file.
type match uint8

const (
	noMatch match = iota
	// changed lines are much alike.
	changed
	// partOfLine is an edit's first or last line, where the edit replaced only that part.
	partOfLine
	// exact lines differ in nothing but style.
	exact
)

// span is a run of lines, with its end left out.
type span struct{ start, end int }

func (s span) size() int { return s.end - s.start }

// spanFrom gives count lines from one, in a direction.
func spanFrom(first, count, direction int) span {
	if direction > 0 {
		return span{first, first + count}
	}
	return span{first - count + 1, first + 1}
}

// pair puts lines of a passage beside lines of a file. It has several where a formatter wrapped them, and none on one
// side for a line that is only style.
type pair struct {
	own, found span
	match      match
}

func (p pair) isLineForLine() bool {
	return p.match > changed && p.own.size() == 1 && p.found.size() == 1
}

// pairAt compares a passage from one of its lines with the file from one of its own, forwards or backwards.
func (s *search) pairAt(own, found, direction int) pair {
	if own < 0 || found < 0 || own >= len(s.lines) || found >= len(s.target.lines) {
		return pair{}
	}
	of := func(ownCount, foundCount int, m match) pair {
		return pair{spanFrom(own, ownCount, direction), spanFrom(found, foundCount, direction), m}
	}
	mine, theirs := s.lines[own].wording(), s.target.lines[found].wording()
	switch {
	case mine.hash == theirs.hash:
		return of(1, 1, exact)
	case len(mine.tokens) == 0:
		return of(1, 0, exact)
	case len(theirs.tokens) == 0:
		return of(0, 1, exact)
	}
	a, b := cursor{text: s.lines, line: own, direction: direction}, cursor{text: s.target.lines, line: found, direction: direction}
	switch {
	case rewrapped(&a, &b):
		return of(a.breaks+1, b.breaks+1, exact)
	case s.mayBePartial(own) && mine.hasWords() && theirs.holds(mine):
		return of(1, 1, partOfLine)
	case mine.isLike(theirs) || s.renamed(mine, theirs):
		return of(1, 1, changed)
	default:
		return pair{}
	}
}

func (s *search) mayBePartial(own int) bool {
	return s.quoted && (own == 0 || own == len(s.lines)-1)
}

// renamed reports whether two lines differ only in a name that the passage uses often, and the change not at all.
func (s *search) renamed(mine, theirs *wording) bool {
	if len(mine.tokens) != len(theirs.tokens) || len(mine.tokens) < 2 {
		return false
	}
	var from, to token
	for i, t := range mine.tokens {
		switch other := theirs.tokens[i]; {
		case t == other || t == from && other == to:
		case from != 0 || t.isMark() || other.isMark() || len(s.target.holding(t)) > 0 || len(s.target.holding(other)) < 2:
			return false
		default:
			from, to = t, other
		}
	}
	return s.uses(from) >= 2 && s.uses(to) == 0
}

func (s *search) uses(word token) int {
	if s.counts == nil {
		s.counts = map[token]int{}
		for i := range s.lines {
			for _, t := range s.lines[i].wording().tokens {
				s.counts[t]++
			}
		}
	}
	return s.counts[word]
}

// cursor reads a text's tokens across the ends of its lines.
type cursor struct {
	text            Text
	line, direction int
	// read counts the tokens taken from this line, and breaks the lines before it.
	read, breaks int
}

func (c *cursor) unread() []token {
	tokens := c.text[c.line].wording().tokens
	if c.direction > 0 {
		return tokens[c.read:]
	}
	return tokens[:len(tokens)-c.read]
}

func (c *cursor) peek() token {
	if c.direction > 0 {
		return c.unread()[0]
	}
	return c.unread()[len(c.unread())-1]
}

func (c *cursor) nextLine() bool {
	c.line, c.read, c.breaks = c.line+c.direction, 0, c.breaks+1
	return c.line >= 0 && c.line < len(c.text) && c.breaks < longestStatement
}

// skipWrappingMark passes a mark that stands at a break of the line.
func (c *cursor) skipWrappingMark() bool {
	const longestPrefix = 3
	other := func(t token) bool { return !slices.Contains(wrappingMarks, t) }
	if other(c.peek()) || (c.breaks == 0 || c.read >= longestPrefix) && slices.ContainsFunc(c.unread(), other) {
		return false
	}
	c.read++
	return true
}

// rewrapped reports whether two texts go on with the same tokens, broken into lines differently, until both end a line.
func rewrapped(a, b *cursor) bool {
	for words := false; ; {
		switch aEnded, bEnded := len(a.unread()) == 0, len(b.unread()) == 0; {
		case aEnded && bEnded:
			return words && a.breaks+b.breaks > 0
		case aEnded && !a.nextLine(), bEnded && !b.nextLine():
			return false
		case aEnded || bEnded:
		case a.peek() == b.peek():
			words = words || !a.peek().isMark()
			a.read, b.read = a.read+1, b.read+1
		case !a.skipWrappingMark() && !b.skipWrappingMark():
			return false
		}
	}
}
