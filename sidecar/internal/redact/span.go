package redact

import (
	"iter"
	"slices"
	"strings"
)

// span is a range of bytes.
type span struct{ start, end int }

func (s span) of(text string) string { return text[s.start:s.end] }

func (s span) length() int { return s.end - s.start }

func (s span) shift(by int) span { return span{s.start + by, s.end + by} }

// merge sorts spans, and joins those that overlap or touch.
func merge(spans []span) []span {
	slices.SortFunc(spans, func(a, b span) int { return a.start - b.start })
	merged := spans[:0]
	for _, next := range spans {
		if last := len(merged) - 1; last >= 0 && next.start <= merged[last].end {
			merged[last].end = max(merged[last].end, next.end)
		} else if next.length() > 0 {
			merged = append(merged, next)
		}
	}
	return merged
}

// hide replaces merged spans.
func hide(text string, secrets []span) string {
	edit := editor{source: text}
	for _, secret := range secrets {
		edit.replace(secret, Placeholder)
	}
	return edit.view().text
}

// occurrences yields each place where part is in text.
func occurrences(text, part string) iter.Seq[span] {
	return func(yield func(span) bool) {
		for from := 0; part != ""; {
			at := strings.Index(text[from:], part)
			if at < 0 || !yield(span{from + at, from + at + len(part)}) {
				return
			}
			from += at + len(part)
		}
	}
}

// runs yields each longest stretch of at least minimum bytes of a class.
func runs(text string, class *byteClass, minimum int) iter.Seq[span] {
	return func(yield func(span) bool) {
		// Looking at a run's last byte first passes over most text unread.
		for start := 0; start+minimum <= len(text); {
			last := start + minimum
			if first := start + class.skipBack(text[start:last], minimum); first > start {
				start = first
				continue
			}
			end := class.skip(text, last)
			if !yield(span{start, end}) {
				return
			}
			start = end + 1
		}
	}
}

// byteClass is a set of ASCII characters.
type byteClass [256]bool

const (
	digitChars  = "0123456789"
	lowerChars  = "abcdefghijklmnopqrstuvwxyz"
	upperChars  = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	alnumChars  = digitChars + lowerChars + upperChars
	quoteChars  = "\"'`"
	blankChars  = " \t"
	symbolChars = "!#$%&*+=?@^~"
)

var (
	digits      = classOf(digitChars)
	lowers      = classOf(lowerChars)
	uppers      = classOf(upperChars)
	letters     = classOf(lowerChars + upperChars)
	alnums      = classOf(alnumChars)
	hexDigits   = classOf(digitChars + "abcdefABCDEF")
	wordBytes   = classOf(alnumChars + "_-")
	nameBytes   = classOf(alnumChars + "_-.")
	base64Bytes = classOf(alnumChars + "+/")
	tokenBytes  = classOf(alnumChars + "_-+/=.~")
	quotes      = classOf(quoteChars)
	blanks      = classOf(blankChars)
	symbols     = classOf(symbolChars)
)

func classOf(members string) *byteClass {
	var class byteClass
	for i := range len(members) {
		class[members[i]] = true
	}
	return &class
}

// at reports whether text has a member at index i, which may be out of range.
func (c *byteClass) at(text string, i int) bool { return i >= 0 && i < len(text) && c[text[i]] }

// skip returns the end of the members that start at from.
func (c *byteClass) skip(text string, from int) int {
	for from < len(text) && c[text[from]] {
		from++
	}
	return from
}

// skipBack returns the start of the members that end at to.
func (c *byteClass) skipBack(text string, to int) int {
	for to > 0 && c[text[to-1]] {
		to--
	}
	return to
}

func (c *byteClass) all(text string) bool { return c.skip(text, 0) == len(text) }

func (c *byteClass) any(text string) bool {
	for i := range len(text) {
		if c[text[i]] {
			return true
		}
	}
	return false
}

// lowerASCII keeps every byte at its offset, which strings.ToLower does not.
func lowerASCII(text string) string {
	if !uppers.any(text) {
		return text
	}
	lower := []byte(text)
	for i, c := range lower {
		if uppers[c] {
			lower[i] += 'a' - 'A'
		}
	}
	return string(lower)
}

// lineAround widens a span to its line, by at most reach bytes each way.
func lineAround(text string, s span, reach int) span {
	from, to := max(0, s.start-reach), min(len(text), s.end+reach)
	from += strings.LastIndexByte(text[from:s.start], '\n') + 1
	if end := strings.IndexByte(text[s.end:to], '\n'); end >= 0 {
		to = s.end + end
	}
	return span{from, to}
}

// vocabulary is a set of words.
type vocabulary map[string]bool

func vocabularyOf(words string) vocabulary {
	set := vocabulary{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

func (v vocabulary) any(words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return v[word] })
}
