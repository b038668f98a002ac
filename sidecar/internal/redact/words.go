package redact

import (
	"strings"
	"unicode/utf8"
)

// word is a piece of a sentence, a command or a list of arguments, less its quotes.
type word struct {
	span
	quoted bool
	// next is where reading goes on.
	next int
}

// least asks less of a value in quotes, which cannot be the next word of a sentence.
func (w word) least(unquoted look) look {
	if w.quoted {
		return unquoted - 1
	}
	return unquoted
}

const maxQuotedLength = 300

// quotedAt reads the string that opens at start.
func quotedAt(text string, start int) (word, bool) {
	if !quotes.at(text, start) {
		return word{}, false
	}
	end, closed := closingQuote(text[:min(len(text), start+maxQuotedLength)], start)
	return word{span{start + 1, end}, true, end + 1}, closed
}

var wordEnds = classOf(blankChars + quoteChars + "\r\n\\|")

// wordAt reads a string, or else a word less the punctuation of its sentence. Scripts without spaces end a word.
func wordAt(text string, start int) word {
	if quoted, ok := quotedAt(text, start); ok && !alnums.at(text, start-1) && !alnums.at(text, quoted.next) {
		return quoted
	}
	end := start
	for end < min(len(text), start+maxQuotedLength) && !wordEnds[text[end]] {
		char, size := utf8.DecodeRuneInString(text[end:])
		if isWide(char) {
			break
		}
		end += size
	}
	core := strings.TrimLeft(text[start:end], "(*")
	start = end - len(core)
	return word{span{start, start + len(strings.TrimRight(core, ".,;:)*?"))}, false, end}
}

// isWide is true for typographic punctuation, and for the scripts whose words a password may touch.
func isWide(char rune) bool {
	return char >= 0x800 && (char < 0x1e00 || char >= 0x2000) || char >= 0x80 && char < 0xc0
}

func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(char rune) bool { return char >= utf8.RuneSelf })
}

// lineAfter returns the line after the one that holds at, if both are of a readable length.
func lineAfter(text string, at int) (span, bool) {
	end := lineAround(text, span{at, at}, phraseReach).end
	if end == len(text) || text[end] != '\n' {
		return span{}, false
	}
	return lineAround(text, span{end + 1, end + 1}, phraseReach), true
}

// trimmed drops the members of a class from both ends of a span.
func (s span) trimmed(text string, class *byteClass) span {
	s.start = class.skip(text[:s.end], s.start)
	return span{s.start, max(s.start, class.skipBack(text, s.end))}
}

// isPair is true for name=value, which has a rule of its own.
func isPair(value string) bool {
	name := nameBytes.skip(value, 0)
	return name > 0 && strings.HasPrefix(value[name:], "=") && (!padding.all(value[name:]) || !isRandom(value))
}

// endsClause is true at the end of a line, and before or just after punctuation.
func endsClause(text string, at int) bool {
	return endsLine(text, at) || strings.ContainsAny(text[at-1:at+1], ".,;)") || hasAnyPrefix(text[at:], " (", " -", " #", " —", " and ", " but ", " if ")
}

var lineOpeners = classOf(blankChars + "+-")

func startsLine(text string, at int) bool {
	at = lineOpeners.skipBack(text, at)
	return at == 0 || text[at-1] == '\n'
}
