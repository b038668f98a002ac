package index

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/index/linkdb"
)

const (
	snippetLength = 160
	wordsBefore   = 5
	// runesBefore holds where words are long, or text is unspaced.
	runesBefore = 70
)

// snippet is one line around the first match, in the part of a searchable text that has the most of the words.
func (q Query) snippet(text string) string {
	best, most := "", -1
	for part := range strings.SplitSeq(text, partSeparator) {
		if held := len(q.matchesIn(part, linkdb.TurnRef{})); held > most {
			best, most = part, held
		}
	}
	at := len(best)
	q.eachMark(best, func(mark Mark) bool {
		// Within a line, marks come word by word.
		at = min(at, mark.Start)
		return !strings.Contains(best[at:mark.Start], "\n")
	})
	if most == 0 {
		at = 0
	}
	start := leadIn(best[:at])
	snippet := chat.Excerpt(strings.Join(strings.Fields(best[start:min(len(best), at+snippetBytes)]), " "), snippetLength)
	if strings.TrimSpace(best[:start]) != "" {
		return "…" + snippet
	}
	return snippet
}

// snippetBytes is enough for a snippet of any script, and of indented code.
const snippetBytes = 64 * snippetLength

// leadIn gives the place from which the text before a match is shown.
func leadIn(before string) int {
	start, runes, gaps, inGap := len(before), 0, 0, false
	for start > 0 {
		r, size := utf8.DecodeLastRuneInString(before[:start])
		isSpace := unicode.IsSpace(r)
		if isSpace && !inGap {
			gaps++
		}
		if !isSpace || !inGap {
			runes++
		}
		if gaps > wordsBefore || runes > runesBefore {
			break
		}
		start, inGap = start-size, isSpace
	}
	return start
}
