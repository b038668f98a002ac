package protocol

// UsageGrouping says what the rows of a usage report are.
type UsageGrouping string

// The groupings.
const (
	ByBranch UsageGrouping = "branch"
	ByModel  UsageGrouping = "model"
	ByDay    UsageGrouping = "day"
	ByChat   UsageGrouping = "chat"
)

// UsageParams names the chats of a branch, or else of Folder's repository, or else of the whole machine.
type UsageParams struct {
	Folder string        `json:"folder,omitempty"`
	Branch string        `json:"branch,omitempty"`
	By     UsageGrouping `json:"by"`
}

// UsageResult is what Cursor recorded, which is often less than what was used.
type UsageResult struct {
	By UsageGrouping `json:"by"`
	// Repo is null when every chat on the machine was counted.
	Repo  *string    `json:"repo"`
	Rows  []UsageRow `json:"rows"`
	Total Usage      `json:"total"`
	// UnsplitCents is the part of the total cost that is in no row: Cursor prices a chat, which may span several.
	UnsplitCents *float64 `json:"unsplitCents"`
}

// UsageRow is the usage of one branch, model, day or chat.
type UsageRow struct {
	// Name is a branch, a model, a local date or a chat's id. It is null for the turns that have none.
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
