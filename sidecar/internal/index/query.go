package index

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"backstory/sidecar/internal/lists"
	"backstory/sidecar/internal/location"
)

// Query is what was typed to search for. It finds in any text what the search index finds in a stored one.
type Query struct {
	// Deep takes in thinking, tool output and diffs, which the search index lacks.
	Deep bool
	// words are folded. Those that the index can answer come first, since they narrow down what is unpacked for the others.
	words []string
	// quoted means that the words are best found in the order of phrase.
	quoted bool
	phrase string
}

const quotationMarks = "\"'`«»‹›「」『』"

// ParseQuery splits a query at its spaces, and drops the quotation marks around words. Other punctuation is text.
func ParseQuery(typed string) (q Query) {
	fields := strings.Fields(fold(typed))
	words := lists.Map(fields, func(field string) string { return cmp.Or(strings.Trim(field, quotationMarks), field) })
	isLoneMark := func(word string) bool {
		return utf8.RuneCountInString(word) == 1 && strings.Contains(quotationMarks, word)
	}
	if others := slices.DeleteFunc(slices.Clone(words), isLoneMark); len(others) > 0 {
		words = others
	}
	q.quoted, q.phrase = len(words) > 1 && !slices.Equal(words, fields), strings.Join(words, " ")
	q.words = lists.Union(slices.DeleteFunc(slices.Clone(words), needsText), words)
	return q
}

// IsEmpty reports whether there is nothing to search for.
func (q Query) IsEmpty() bool { return len(q.words) == 0 }

// Mark is where a text holds one of a query's words, in bytes. Word tells the words apart.
type Mark struct{ Start, End, Word int }

// Marks lists every place at which a text holds a word, in order. Those of different words may overlap.
func (q Query) Marks(text string) (marks []Mark) {
	q.eachMark(text, func(mark Mark) bool {
		marks = append(marks, mark)
		return true
	})
	slices.SortStableFunc(marks, func(a, b Mark) int { return cmp.Or(a.Start-b.Start, b.End-a.End) })
	return marks
}

// wordsIn lists the words that a text holds, as Mark numbers them.
func (q Query) wordsIn(text string) (held []int) {
	q.eachMark(text, func(mark Mark) bool {
		if !slices.Contains(held, mark.Word) {
			held = append(held, mark.Word)
		}
		return len(held) < len(q.words)
	})
	return held
}

// eachMark goes on for as long as use says so.
func (q Query) eachMark(text string, use func(Mark) bool) {
	lineStart := 0
	for raw := range strings.Lines(text) {
		line := foldLine(raw)
		for number, word := range q.words {
			for at := line.find(word, 0); at >= 0; at = line.find(word, at+len(word)) {
				start, end := line.span(at, at+len(word))
				if !use(Mark{lineStart + start, lineStart + end, number}) {
					return
				}
			}
		}
		lineStart += len(raw)
	}
}

// foldedLine is a line as it was written, and as words are compared with it.
type foldedLine struct {
	raw, folded string
	// slashed is folded with the backslashes of Windows paths as slashes.
	slashed string
	// origins has, for each byte of folded, where its letter starts in raw. It is nil where no letter moves.
	origins []int32
}

func foldLine(raw string) foldedLine {
	if isASCII(raw) {
		return newFoldedLine(raw, fold(raw), nil)
	}
	var folded strings.Builder
	origins := make([]int32, 0, len(raw))
	for at := 0; at < len(raw); {
		size := max(norm.NFKC.NextBoundaryInString(raw[at:], true), 1)
		folded.WriteString(foldLetter(raw[at : at+size]))
		for len(origins) < folded.Len() {
			origins = append(origins, int32(at)) //nolint:gosec // no stored value is that long
		}
		at += size
	}
	return newFoldedLine(raw, folded.String(), origins)
}

func newFoldedLine(raw, folded string, origins []int32) foldedLine {
	return foldedLine{raw, folded, location.Slashed(folded), origins}
}

// foldLetter spares the everyday letters of Chinese and Japanese the slow way.
func foldLetter(letter string) string {
	if r, size := utf8.DecodeRuneInString(letter); size == len(letter) && r >= '一' && r <= '鿿' {
		return letter
	}
	return fold(letter)
}

// span is the stretch of raw that a stretch of folded came from.
func (l foldedLine) span(start, end int) (int, int) {
	if l.origins == nil {
		return start, end
	}
	for end < len(l.origins) && l.origins[end] == l.origins[end-1] {
		end++
	}
	if end == len(l.origins) {
		return int(l.origins[start]), len(l.raw)
	}
	return int(l.origins[start]), int(l.origins[end])
}

// find gives the next place at which word starts a word or a part of a name, or -1. A single letter must end there too.
func (l foldedLine) find(word string, from int) int {
	text := l.slashed
	if strings.Contains(word, `\`) {
		text = l.folded
	}
	for {
		found := strings.Index(text[from:], word)
		if found < 0 {
			return -1
		}
		at := from + found
		start, _ := l.span(at, at+len(word))
		if (breaksAt(l.folded, at) || startsNamePart(l.raw, start)) && (takesPrefix(word) || breaksAt(l.folded, at+len(word))) {
			return at
		}
		from = at + 1
	}
}

// breaksAt reports whether the search index sees no word that runs across a place in folded text.
func breaksAt(folded string, at int) bool {
	before, _ := utf8.DecodeLastRuneInString(folded[:at])
	after, _ := utf8.DecodeRuneInString(folded[at:])
	return !isWordRune(before) || !isWordRune(after) || isUnspaced(before) || isUnspaced(after)
}

// takesPrefix reports whether a word also matches the start of a longer one.
func takesPrefix(word string) bool {
	last, _ := utf8.DecodeLastRuneInString(word)
	return isWordRune(last) && utf8.RuneCountInString(word) > 1
}
