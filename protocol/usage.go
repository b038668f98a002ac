package protocol

import "time"

// UsageGrouping says what the rows of a usage report are.
type UsageGrouping string

// The groupings.
const (
	ByBranch UsageGrouping = "branch"
	ByModel  UsageGrouping = "model"
	ByDay    UsageGrouping = "day"
	ByChat   UsageGrouping = "chat"
	ByLanded UsageGrouping = "landed"
	ByAgent  UsageGrouping = "agent"
)

// UsageGroupings lists them all, the default first.
func UsageGroupings() []UsageGrouping {
	return []UsageGrouping{ByBranch, ByModel, ByDay, ByChat, ByLanded, ByAgent}
}

// Fate is what became of a turn's edits. It names a row of usage by landed.
type Fate string

// The fates, in the order of their rows. A turn takes the first that holds.
const (
	FateDefaultBranch Fate = "defaultBranch"
	FateOtherBranch   Fate = "otherBranch"
	FateUncommitted   Fate = "uncommitted"
	FateGone          Fate = "gone"
	FateNoEdits       Fate = "noEdits"
)

// UsageParams names the chats of a branch, or else of Folder's repository, or else of the whole machine.
type UsageParams struct {
	Folder string        `json:"folder,omitempty"`
	Branch string        `json:"branch,omitempty"`
	By     UsageGrouping `json:"by"`
	// Since leaves out earlier turns. It is a local date such as 2026-12-01, or an RFC 3339 time.
	Since string `json:"since,omitempty"`
}

// ParseSince reads UsageParams.Since. A date stands for its first moment in a zone.
func ParseSince(text string, zone *time.Location) (time.Time, error) {
	for _, layout := range []string{time.DateOnly, time.RFC3339} {
		if since, err := time.ParseInLocation(layout, text, zone); err == nil {
			return since, nil
		}
	}
	return time.Time{}, NewProblem(ProblemInvalid, "since is %q, and must be a date such as 2026-12-01, or a time such as 2026-12-01T09:00:00Z", text)
}

// UsageResult is what the agents recorded, which is often less than what was used.
type UsageResult struct {
	By UsageGrouping `json:"by"`
	// Repo is null when every chat on the machine was counted.
	Repo  *string    `json:"repo"`
	Rows  []UsageRow `json:"rows"`
	Total Usage      `json:"total"`
	// UnsplitCents is the part of the total cost that is in no row: Cursor prices a chat, which may span several.
	UnsplitCents *float64 `json:"unsplitCents"`
	// Since is null when turns of any time were counted.
	Since *time.Time `json:"since"`
	// UndatedTurns may lie on either side of Since, and StraddlingCents was charged for turns that do or may lie on both.
	// Neither is in a row or in the total.
	UndatedTurns    int      `json:"undatedTurns"`
	StraddlingCents *float64 `json:"straddlingCents"`
}

// UsageRow is the usage of one branch, model, day, chat, fate or agent.
type UsageRow struct {
	// Name is a branch, a model, a local date, a chat's id, a Fate or an agent's id. It is null for the turns of which none is known.
	Name *string `json:"name"`
	// Repo is set for a branch.
	Repo *string `json:"repo"`
	// Title and Context are set for a chat.
	Title   *string       `json:"title"`
	Context *ContextUsage `json:"context"`
	Usage
}

// Usage is a total, and how many turns it covers. One that covers fewer than Turns is a lower bound.
type Usage struct {
	Chats           int      `json:"chats"`
	Turns           int      `json:"turns"`
	Tokens          *Tokens  `json:"tokens"`
	TurnsWithTokens int      `json:"turnsWithTokens"`
	CostCents       *float64 `json:"costCents"`
	TurnsWithCost   int      `json:"turnsWithCost"`
}
