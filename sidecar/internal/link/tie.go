package link

import (
	"strings"

	"github.com/dustin/go-humanize/english"

	"backstory/sidecar/internal/chat"
)

// Tie is the evidence that puts one chat on one branch.
type Tie struct {
	// CheckedOutTurns were sent while the branch was checked out. For RecordedTurns, Cursor noted the branch.
	CheckedOutTurns int `json:"checkedOutTurns,omitempty"`
	RecordedTurns   int `json:"recordedTurns,omitempty"`
	// Recorded means that Cursor noted the branch for the chat as a whole.
	Recorded bool `json:"recorded,omitempty"`
	// Commits counts the branch's commits that add lines which the chat wrote.
	Commits     int  `json:"commits,omitempty"`
	Uncommitted bool `json:"uncommitted,omitempty"`
	Manual      bool `json:"-"`
}

// Evidence lists the kinds of evidence.
func (t Tie) Evidence() []chat.Evidence {
	var kinds []chat.Evidence
	kinds = appendIf(kinds, t.CheckedOutTurns > 0, chat.EvidenceCheckout)
	kinds = appendIf(kinds, t.RecordedTurns > 0 || t.Recorded, chat.EvidenceCursor)
	kinds = appendIf(kinds, t.Commits > 0 || t.Uncommitted, chat.EvidenceEdits)
	return appendIf(kinds, t.Manual, chat.EvidenceManual)
}

// Explanation is the evidence in words.
func (t Tie) Explanation() string {
	var parts []string
	parts = appendIf(parts, t.CheckedOutTurns > 0, english.Plural(t.CheckedOutTurns, "turn", "")+" while this branch was checked out")
	parts = appendIf(parts, t.RecordedTurns > 0, "Cursor recorded this branch for "+english.Plural(t.RecordedTurns, "prompt", ""))
	parts = appendIf(parts, t.Recorded && t.RecordedTurns == 0, "Cursor recorded this branch for the chat")
	parts = appendIf(parts, t.Commits > 0, "wrote lines in "+english.Plural(t.Commits, "commit", ""))
	parts = appendIf(parts, t.Uncommitted, "wrote lines that are not committed yet")
	parts = appendIf(parts, t.Manual, "linked by hand")
	return strings.Join(parts, "; ")
}

func appendIf[T any](items []T, holds bool, item T) []T {
	if holds {
		return append(items, item)
	}
	return items
}
