package index

import (
	"slices"
	"strings"

	"backstory/sidecar/internal/chat"
)

const (
	snippetLength   = 160
	wordsBefore     = 5
	runesBefore     = 30
	maxSnippetSkips = 200
)

// Snippet is one line of text around the first word of query in it.
// For text that leaves the machine, redact first: a cut secret is no longer recognised.
func Snippet(text, query string) string {
	wanted, parts := queryWords(query), strings.Split(text, partSeparator)
	holds := func(text string) bool {
		folded := fold(text)
		return slices.ContainsFunc(wanted, func(word string) bool { return strings.Contains(folded, word) })
	}
	words := strings.Fields(parts[max(slices.IndexFunc(parts, holds), 0)])
	at := max(slices.IndexFunc(words, holds), 0)
	start := max(at-wordsBefore, 0)
	// Unspaced text is one long word, so it is entered by characters.
	rest := []rune(strings.Join(words[start:min(at+snippetLength, len(words))], " "))
	skipped := 0
	for len(rest) > snippetLength && !holds(string(rest[:snippetLength*2/3])) && skipped < maxSnippetSkips {
		rest, skipped = rest[runesBefore:], skipped+1
	}
	snippet := chat.Excerpt(string(rest), snippetLength)
	if start > 0 || skipped > 0 {
		return "…" + snippet
	}
	return snippet
}
