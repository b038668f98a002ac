// Package chat is the model that every layer shares: a Chat is made of Turns, and a Turn of Steps.
//
// A zero time, an empty string and a nil pointer all mean that the agent recorded nothing. The JSON names are the
// archive's storage format: add fields freely, but never rename one.
package chat

import (
	"strings"
	"time"
	"unicode"
)

// Source is the kind of store that a chat was read from.
type Source string

// The sources, richest first.
const (
	SourceIDE        Source = "ide"
	SourceCLI        Source = "cli"
	SourceTranscript Source = "transcript"
)

// Chat is one conversation with an agent.
type Chat struct {
	ID        string    `json:"id"`
	Title     string    `json:"title,omitempty"`
	Agent     Agent     `json:"agent,omitempty"`
	Source    Source    `json:"source"`
	CreatedAt time.Time `json:"createdAt,omitzero"`
	UpdatedAt time.Time `json:"updatedAt,omitzero"`
	// Model and Mode are the chat's latest choice. Each turn has its own.
	Model    string `json:"model,omitempty"`
	Mode     string `json:"mode,omitempty"`
	Archived bool   `json:"archived,omitempty"`
	// Degraded means that the chat's own record was lost, and it was rebuilt from what was left elsewhere.
	Degraded bool `json:"degraded,omitempty"`

	// ReaderVersion is that of the reader that last read the chat.
	ReaderVersion int `json:"readerVersion,omitempty"`

	// Parent is set on a subagent's chat.
	Parent    *Parent  `json:"parent,omitempty"`
	Subagents []string `json:"subagents,omitempty"`
	// Attempts are the chats of a best-of-N run that this chat started.
	Attempts      []string `json:"attempts,omitempty"`
	ChosenAttempt string   `json:"chosenAttempt,omitempty"`
	// IsAttempt marks one of the chats of such a run.
	IsAttempt bool `json:"isAttempt,omitempty"`

	Place   Place         `json:"place,omitzero"`
	Costs   []Cost        `json:"costs,omitempty"`
	Context *ContextUsage `json:"context,omitempty"`

	Turns []Turn `json:"-"`
	// Author is the forge login of whoever attached a fetched chat, and "" for the user's own.
	Author string `json:"-"`
	// Removed means that its agent no longer has the chat and the archive still does.
	Removed bool `json:"-"`
	// Links are worked out from git, not read from the agent.
	Links Links `json:"-"`
}

// Parent names what started a subagent. Early versions of Cursor recorded neither field.
type Parent struct {
	ChatID string `json:"chatId,omitempty"`
	CallID string `json:"callId,omitempty"`
}

// Richness ranks reads of one chat. A poorer read never replaces a richer one.
func (c *Chat) Richness() int {
	switch {
	case c.Source == SourceTranscript || c.Source == SourceCLI && c.Degraded:
		return 1
	case c.Source == SourceCLI:
		return 2
	case c.Degraded:
		return 3
	default:
		return 4
	}
}

// ShortID is a prefix that commands accept. Only a UUID is sure to differ early, and one of version 7 starts with the
// time, whose first eight digits stay the same for a minute.
func ShortID(id string) string {
	const uuidLength, firstDash, secondDash = 36, 8, 13
	switch {
	case len(id) != uuidLength || id[firstDash] != '-':
		return id
	case id[secondDash+1] == '7':
		return id[:secondDash]
	default:
		return id[:firstDash]
	}
}

const titleLength = 80

// DisplayTitle is the agent's title, or else the start of the first prompt.
// Call it after redaction for text that leaves the machine, since a cut secret is no longer recognised.
func (c *Chat) DisplayTitle() string {
	if c.Title != "" {
		return c.Title
	}
	for _, turn := range c.Turns {
		if title := PromptExcerpt(turn.Prompt, titleLength); title != "" {
			return title
		}
	}
	return "Untitled chat"
}

// Excerpt puts text on one line of at most limit characters.
func Excerpt(text string, limit int) string {
	line := make([]rune, 0, min(len(text), limit+1))
	spaced := false
	for _, char := range text {
		if unicode.IsSpace(char) {
			spaced = len(line) > 0
			continue
		}
		if spaced {
			line, spaced = append(line, ' '), false
		}
		if line = append(line, char); len(line) > limit {
			return strings.TrimSpace(string(line[:limit-1])) + "…"
		}
	}
	return string(line)
}

// LastActivity is when the chat was last updated, or else created.
func (c *Chat) LastActivity() time.Time {
	if c.UpdatedAt.IsZero() {
		return c.CreatedAt
	}
	return c.UpdatedAt
}
