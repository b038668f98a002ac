package index

import (
	"slices"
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

// snippet is one line of the part of a searchable text that has the most of the words.
func (q Query) snippet(text string) string {
	best, most := "", -1
	for part := range strings.SplitSeq(text, partSeparator) {
		if held := len(q.matchesIn(part, linkdb.TurnRef{})); held > most {
			best, most = part, held
		}
	}
	at := densest(q.Marks(best))
	start := leadIn(best[:at])
	snippet := chat.Excerpt(strings.Join(strings.Fields(best[start:min(len(best), at+snippetBytes)]), " "), snippetLength)
	if strings.TrimSpace(best[:start]) != "" {
		return "…" + snippet
	}
	return snippet
}

// densest gives the start of the first stretch, short enough to be shown, that has the most different words.
func densest(marks []Mark) (at int) {
	most := 0
	for i, first := range marks {
		var words []int
		for _, next := range marks[i:] {
			if next.Start-first.Start > snippetLength-runesBefore {
				break
			} else if !slices.Contains(words, next.Word) {
				words = append(words, next.Word)
			}
		}
		if len(words) > most {
			at, most = first.Start, len(words)
		}
	}
	return at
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
