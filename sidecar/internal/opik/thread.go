package opik

import (
	"context"
	"time"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/outbound"
)

// Thread is the outline of a chat. It holds no text, so that turns that need no sending need no redacting.
type Thread struct {
	ID    string
	Agent chat.Agent
	Turns []Turn
	// NoToolSpans leaves tool spans out of the turns that are due, now and when they are updated.
	NoToolSpans bool
	// Load gives the content of the turn at a position.
	Load func(ctx context.Context, position int) (Content, error)
}

func (t Thread) names() names { return names{t.Agent} }

// Turn is the outline of one turn.
type Turn struct {
	ID string
	// FormerID is the id that the turn had if its chat was first read from a store that gives turns no ids.
	FormerID  string
	RequestID string
	// Start is the turn's time, or for an undated turn the last known time in its chat.
	Start time.Time
	// Fingerprint changes whenever the turn's Content would, apart from what it says of the whole chat.
	Fingerprint string
	// Body changes only with what was said and done in the turn, and not with its links.
	Body string
	// Hold keeps the turn back this time.
	Hold bool

	// sentAsCopy means that the server has the turn as a fork's copy.
	sentAsCopy bool
}

// Content is all that one turn's trace is made of.
type Content struct {
	Chat outbound.Chat
	// Turn is a position in Chat.
	Turn int
	// Repo is the name of the checkout's folder, and Remote its URL.
	Repo, Remote outbound.Text
	// PullRequestNumber and PullRequestURL are those of the turn's branch, if known.
	PullRequestNumber int
	PullRequestURL    outbound.Text
	Totals            Totals
}

// Totals describe the whole chat at the time of sending.
type Totals struct {
	Messages, FilesChanged, LinesAdded, LinesRemoved int
}
