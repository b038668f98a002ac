package redact

import (
	"html"
	"slices"
	"sort"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// view is another spelling of a text, with the way back to it. Secrets are looked for in views and hidden in the
// source, so that all else keeps its spelling.
type view struct {
	text    string
	changes []change
}

// change is a piece of the source, and the piece of the view that stands for it.
type change struct{ source, view span }

// source maps a span of the view to the source.
func (v view) source(s span) span {
	return span{v.origin(s.start).start, v.origin(s.end - 1).end}
}

// origin is the piece of the source that one byte of the view came from.
func (v view) origin(at int) span {
	i := sort.Search(len(v.changes), func(i int) bool { return v.changes[i].view.start > at }) - 1
	if i >= 0 {
		last := v.changes[i]
		if at < last.view.end {
			return last.source
		}
		at += last.source.end - last.view.end
	}
	return span{at, at + 1}
}

// changeAround returns the replaced piece of the source that an offset would cut in two.
func (v view) changeAround(at int) (span, bool) {
	i := sort.Search(len(v.changes), func(i int) bool { return v.changes[i].source.end > at })
	if i == len(v.changes) || v.changes[i].source.start >= at {
		return span{}, false
	}
	return v.changes[i].source, true
}

// reading is a text seen through several views, one after another.
type reading struct {
	text  string
	views []view
}

func (r reading) then(look func(string) view) reading {
	next := look(r.text)
	return reading{next.text, append(slices.Clip(r.views), next)}
}

// find searches the reading, and gives the spans of the text that it began with.
func (r reading) find(search func(string) []span) []span {
	found := search(r.text)
	for i := range found {
		for _, v := range slices.Backward(r.views) {
			found[i] = v.source(found[i])
		}
	}
	return found
}

// editor builds a view from replacements, given in order.
type editor struct {
	source  string
	copied  int
	out     strings.Builder
	changes []change
}

func (e *editor) replace(old span, with string) {
	if e.changes == nil {
		e.out.Grow(len(e.source))
	}
	e.out.WriteString(e.source[e.copied:old.start])
	e.changes = append(e.changes, change{old, span{0, len(with)}.shift(e.out.Len())})
	e.out.WriteString(with)
	e.copied = old.end
}

func (e *editor) view() view {
	if e.changes == nil {
		return view{text: e.source}
	}
	e.out.WriteString(e.source[e.copied:])
	return view{e.out.String(), e.changes}
}

// invisible characters can sit inside a secret that a reader sees whole.
const invisible = "\u200b\u200c\u200d\u2060\ufeff"

var (
	escapeStarts = classOf("\\%&\x1b\xe2\xef")
	colourBytes  = classOf(digitChars + ";")
)

// unescape takes off one layer of string, URL and HTML escapes, and drops terminal colours and invisible characters.
func unescape(text string) view {
	edit := editor{source: text}
	for i := 0; i < len(text); i++ {
		if !escapeStarts[text[i]] {
			continue
		}
		if plain, size := decodeEscape(text[i:]); size > 0 {
			edit.replace(span{i, i + size}, plain)
			i += size - 1
		}
	}
	return edit.view()
}

// decodeEscape reads the escape that text starts with. Its size is 0 if there is none.
func decodeEscape(text string) (plain string, size int) {
	switch text[0] {
	case '\\':
		return decodeBackslash(text)
	case '%':
		return decodePercent(text)
	case '&':
		if end := strings.IndexByte(text[:min(len(text), 10)], ';') + 1; end > 0 {
			if plain = html.UnescapeString(text[:end]); utf8.RuneCountInString(plain) == 1 {
				return plain, end
			}
		}
	case '\x1b':
		if end := colourBytes.skip(text, 2); strings.HasPrefix(text, "\x1b[") && letters.at(text, end) {
			return "", end + 1
		}
	default:
		if char, size := utf8.DecodeRuneInString(text); strings.ContainsRune(invisible, char) {
			return "", size
		}
	}
	return "", 0
}

// decodePercent reads one whole character, so that %DB_HOST% is no escape.
func decodePercent(text string) (plain string, size int) {
	var char []byte
	for !utf8.FullRune(char) {
		code, ok := hexAt(text, size+1, 2)
		if !ok || text[size] != '%' {
			return "", 0
		}
		char, size = append(char, byte(code&0xff)), size+3
	}
	return string(char), size
}

func decodeBackslash(text string) (plain string, size int) {
	if len(text) < 2 {
		return "", 0
	}
	const escaped, meant = "nrt\\/\"'`$!_*", "\n\r\t\\/\"'`$!_*"
	if i := strings.IndexByte(escaped, text[1]); i >= 0 {
		return meant[i : i+1], 2
	}
	if code, ok := hexAt(text, 2, 2); ok && text[1] == 'x' {
		return string([]byte{byte(code & 0xff)}), 4
	}
	code, ok := hexAt(text, 2, 4)
	if !ok || text[1] != 'u' {
		return "", 0
	}
	if low, ok := hexAt(text, 8, 4); ok && utf16.IsSurrogate(code) && text[6:8] == `\u` {
		return string(utf16.DecodeRune(code, low)), 12
	}
	return string(code), 6
}

func hexAt(text string, from, size int) (rune, bool) {
	if len(text) < from+size || !hexDigits.all(text[from:from+size]) {
		return 0, false
	}
	code, err := strconv.ParseInt(text[from:from+size], 16, 32)
	return rune(code), err == nil
}

// unwrap joins each line to the next, where accept agrees, given the two stretches that would meet.
func unwrap(text string, accept func(tail, head string) bool) view {
	edit := editor{source: text}
	for newline := range occurrences(text, "\n") {
		if newline.start < edit.copied {
			continue
		}
		gap := span{lineEnding(text, newline.start), lineOpening(text, newline.end)}
		if gap.start <= edit.copied {
			continue
		}
		tail := text[tokenBytes.skipBack(text, gap.start):gap.start]
		if accept(tail, text[gap.end:tokenBytes.skip(text, gap.end)]) {
			edit.replace(gap, "")
		}
	}
	return edit.view()
}

var (
	endingBytes  = classOf(blankChars + quoteChars + "\r\\")
	openingBytes = classOf(blankChars + quoteChars + ">")
)

// lineEnding returns where a line's content stops, before a continuation mark or a closing quote and plus.
func lineEnding(text string, newline int) int {
	end := endingBytes.skipBack(text, newline)
	if end > 0 && text[end-1] == '+' && endingBytes.at(text, end-2) {
		end = endingBytes.skipBack(text, end-1)
	}
	return end
}

// lineOpening returns where a line's content starts, after a diff marker, indentation and an opening quote.
func lineOpening(text string, start int) int {
	if start < len(text) && (text[start] == '+' || text[start] == '-') {
		start++
	}
	return openingBytes.skip(text, start)
}
