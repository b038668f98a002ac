package index

import (
	"strings"

	"backstory/sidecar/internal/chat"
)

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
	for _, word := range queryWords(query) {
		if !strings.Contains(folded, word) {
			return snippet, false
		}
	}
	return snippet, true
}
