package blame

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/cespare/xxhash/v2"
)

// Text is one version of a file. It is not safe for concurrent use.
type Text []line

type line struct {
	text string
	// key is equal for lines that differ only in white space.
	key uint64
	// known is filled in when first needed: most lines of a file are only ever compared by key.
	known *wording
}

// wording is a line with its style taken out.
type wording struct {
	tokens []token
	hash   uint64
	// wordWeight is the weight less that of the marks.
	weight, wordWeight int
	// distinctive means that finding the line again is unlikely to be chance.
	distinctive bool
	// bits has one set for each token, which rules most lines out at a glance.
	bits   uint64
	sorted []token
	// room holds the tokens of a usual line.
	room [12]token
}

// NewText splits a file into lines, whatever their endings.
func NewText(content string) Text {
	text := make(Text, 0, strings.Count(content, "\n")+1)
	for each := range strings.Lines(content) {
		text = append(text, newLine(each))
	}
	return text
}

// Equals ignores white space.
func (t Text) Equals(other Text) bool {
	return slices.EqualFunc(t, other, func(a, b line) bool { return a.key == b.key })
}

// blockAround gives the lines within reach of one, up to the first on each side that is indented less.
func (t Text) blockAround(at, reach int) Text {
	depth := func(l line) int { return len(l.text) - len(strings.TrimLeft(l.text, " \t")) }
	inBlock := func(other int) bool {
		return other >= max(at-reach, 0) && other < min(at+reach, len(t)) && (t[other].key == blankKey || depth(t[other]) >= depth(t[at]))
	}
	start, end := at, at
	for inBlock(start - 1) {
		start--
	}
	for inBlock(end) {
		end++
	}
	return t[start:end]
}

func newLine(text string) line {
	// Every version of a file passes through here, so the usual line takes no branch for each character.
	var short [256]byte
	if len(text) < len(short) {
		var count, bits uint8
		for i := range len(text) {
			short[count], bits = text[i], bits|text[i]
			count += uint8((' ' - int(text[i])) >> 8 & 1)
		}
		if bits < utf8.RuneSelf {
			return line{text: text, key: xxhash.Sum64(short[:count])}
		}
	}
	unspaced := short[:0]
	for _, char := range text {
		if char > ' ' && classOf(char) != spaceChar {
			unspaced = utf8.AppendRune(unspaced, char)
		}
	}
	return line{text: text, key: xxhash.Sum64(unspaced)}
}

var blankKey = newLine("").key

// A distinctive line has two names that weigh this much together.
const distinctiveWeight = 9

func (l *line) wording() *wording {
	if l.known != nil {
		return l.known
	}
	w := &wording{}
	w.tokens = appendTokens(w.room[:0], l.text)
	names, nameWeight := 0, 0
	for _, t := range w.tokens {
		w.hash, w.weight, w.bits = (w.hash+uint64(t))*0x9e3779b97f4a7c15, w.weight+t.weight(), w.bits|t.bit()
		if w.wordWeight += t.weight() * oneIf(!t.isMark()); t.isName() {
			names, nameWeight = names+1, nameWeight+t.weight()
		}
	}
	w.distinctive = names >= 2 && nameWeight >= distinctiveWeight
	l.known = w
	return w
}

func (w *wording) hasWords() bool { return w.weight > len(w.tokens) }

// leastLikeness is what a line that was changed a little keeps.
const leastLikeness = 0.66

// isLike reports whether the other line is this one, changed a little: most of it, or all but one of several names.
func (w *wording) isLike(other *wording) bool {
	if len(w.tokens) == len(other.tokens) && w.distinctive {
		differing, nameWeight := 0, 0
		for i, t := range w.tokens {
			differing, nameWeight = differing+oneIf(t != other.tokens[i]), nameWeight+t.weight()*oneIf(t == other.tokens[i] && t.isName())
		}
		if differing == 1 && nameWeight >= distinctiveWeight {
			return true
		}
	}
	return w.hasWords() && w.mostLikeness(other) >= leastLikeness && w.likeness(other) >= leastLikeness
}

// mostLikeness is a quick bound on likeness.
func (w *wording) mostLikeness(other *wording) float64 {
	common := 0
	for _, t := range w.tokens {
		common += t.weight() * oneIf(other.bits&t.bit() != 0)
	}
	return 2 * float64(min(common, other.weight)) / float64(max(w.weight+other.weight, 1))
}

// likeness is the share of two lines' weight that they have in common.
func (w *wording) likeness(other *wording) float64 {
	common := 0
	for mine, theirs := w.inOrder(), other.inOrder(); len(mine) > 0 && len(theirs) > 0; {
		switch {
		case mine[0] == theirs[0]:
			common, mine, theirs = common+mine[0].weight(), mine[1:], theirs[1:]
		case mine[0] < theirs[0]:
			mine = mine[1:]
		default:
			theirs = theirs[1:]
		}
	}
	return 2 * float64(common) / float64(max(w.weight+other.weight, 1))
}

// sharedEnds counts the tokens with which two lines begin alike, and end alike.
func (w *wording) sharedEnds(other *wording) (shared int) {
	mine, theirs := w.tokens, other.tokens
	for ; min(len(mine), len(theirs)) > 0 && mine[0] == theirs[0]; shared++ {
		mine, theirs = mine[1:], theirs[1:]
	}
	for ; min(len(mine), len(theirs)) > 0 && mine[len(mine)-1] == theirs[len(theirs)-1]; shared++ {
		mine, theirs = mine[:len(mine)-1], theirs[:len(theirs)-1]
	}
	return shared
}

func (w *wording) inOrder() []token {
	if w.sorted == nil {
		w.sorted = slices.Clone(w.tokens)
		slices.Sort(w.sorted)
	}
	return w.sorted
}

// holds reports whether the tokens of part stand in the line, one after the other.
func (w *wording) holds(part *wording) bool {
	for at := 0; at+len(part.tokens) <= len(w.tokens); at++ {
		if slices.Equal(w.tokens[at:at+len(part.tokens)], part.tokens) {
			return len(part.tokens) > 0
		}
	}
	return false
}
