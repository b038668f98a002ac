package chat

import (
	"regexp"
	"strings"
	"sync"
)

// document is a text that opens with a heading, perhaps after a line that leads in to it.
var document = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\s*(?:([^\n]{0,80}):\s*\n)?# +(?:(?:Implementation )?Plan: +)?(\S[^\n]*)\n\s*\n`)
})

// longestOpening spares the matcher a cost that grows with the text.
const longestOpening = 512

// DocumentTitle is the title of a text that is a document, and the words that lead in to it. Both are "" for any other.
func DocumentTitle(text string) (title, lead string) {
	if match := document().FindStringSubmatch(text[:min(len(text), longestOpening)]); match != nil {
		return match[2], match[1]
	}
	return "", ""
}

// PromptExcerpt is the Excerpt of a prompt. Those that hand over a plan all start alike, so they go by its title.
func PromptExcerpt(prompt string, limit int) string {
	if title, lead := DocumentTitle(prompt); strings.HasSuffix(lead, " plan") {
		prompt = title
	}
	return Excerpt(prompt, limit)
}

// PlanApart is the turn's plan, unless its prompt already spells it out.
func (t *Turn) PlanApart() string {
	if strings.Contains(t.Prompt, strings.TrimSpace(t.Plan)) {
		return ""
	}
	return t.Plan
}
