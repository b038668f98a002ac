package link

import (
	"strings"

	"github.com/dustin/go-humanize/english"

	"backstory/sidecar/internal/chat"
)

// BranchEvidence is the evidence that puts one chat on one branch.
type BranchEvidence struct {
	// CheckedOutTurns were sent while the branch was checked out. For RecordedTurns, the agent noted the branch.
	CheckedOutTurns int `json:"checkedOutTurns,omitempty"`
	RecordedTurns   int `json:"recordedTurns,omitempty"`
	// Recorded means that the agent noted the branch for the chat as a whole.
	Recorded bool `json:"recorded,omitempty"`
	// Commits counts the branch's commits in which the chat's edits landed, and Made the others that it made itself.
	Commits     int  `json:"commits,omitempty"`
	Made        int  `json:"made,omitempty"`
	Uncommitted bool `json:"uncommitted,omitempty"`
	Manual      bool `json:"-"`
}

// Evidence lists the kinds of evidence, for a chat of an agent's.
func (e BranchEvidence) Evidence(agent chat.Agent) []chat.Evidence {
	recorded := chat.EvidenceAgent
	if agent == chat.AgentCursor {
		recorded = chat.EvidenceCursor
	}
	var kinds []chat.Evidence
	kinds = appendIf(kinds, e.CheckedOutTurns > 0, chat.EvidenceCheckout)
	kinds = appendIf(kinds, e.RecordedTurns > 0 || e.Recorded, recorded)
	kinds = appendIf(kinds, e.Commits > 0 || e.Made > 0 || e.Uncommitted, chat.EvidenceEdits)
	return appendIf(kinds, e.Manual, chat.EvidenceManual)
}

// Explanation is the evidence in words.
func (e BranchEvidence) Explanation(agent chat.Agent) string {
	var parts []string
	parts = appendIf(parts, e.CheckedOutTurns > 0, english.Plural(e.CheckedOutTurns, "turn", "")+" while this branch was checked out")
	parts = appendIf(parts, e.RecordedTurns > 0, agent.Name()+" recorded this branch for "+english.Plural(e.RecordedTurns, "prompt", ""))
	parts = appendIf(parts, e.Recorded && e.RecordedTurns == 0, agent.Name()+" recorded this branch for the chat")
	parts = appendIf(parts, e.Commits > 0, "wrote lines in "+english.Plural(e.Commits, "commit", ""))
	parts = appendIf(parts, e.Made > 0, "made "+english.Plural(e.Made, "commit", ""))
	parts = appendIf(parts, e.Uncommitted, "wrote lines that are not committed yet")
	parts = appendIf(parts, e.Manual, "linked by hand")
	return strings.Join(parts, "; ")
}

func appendIf[T any](items []T, holds bool, item T) []T {
	if holds {
		return append(items, item)
	}
	return items
}
