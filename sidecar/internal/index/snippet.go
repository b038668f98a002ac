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
	wanted, parts := ParseQuery(query).words, strings.Split(text, partSeparator)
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

// SnippetIn is a hit's snippet, cut from another copy of its chat, such as a redacted one.
// It is not ok if that copy lacks a word of the query.
func SnippetIn(c *chat.Chat, hit Hit, query string) (snippet string, ok bool) {
	whole := []string{c.DisplayTitle()}
	for i := range c.Turns {
		text := searchableText(&c.Turns[i])
		if whole = append(whole, text); c.Turns[i].ID == hit.TurnID {
			snippet = Snippet(text, query)
		}
	}
	folded := fold(strings.Join(whole, "\n"))
	for _, word := range ParseQuery(query).words {
		if !strings.Contains(folded, word) {
			return snippet, false
		}
	}
	return snippet, true
}

// BestHitIn names the turn of a chat that is at hand which holds the most words of a query, if any holds one.
func BestHitIn(c *chat.Chat, query string) Hit {
	var matches []match
	for i := range c.Turns {
		text := fold(searchableText(&c.Turns[i]))
		for _, word := range ParseQuery(query).words {
			if strings.Contains(text, word) {
				matches = append(matches, match{chatID: c.ID, turnID: c.Turns[i].ID})
			}
		}
	}
	return bestHit(c.ID, matches)
}
