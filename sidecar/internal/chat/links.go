package chat

// Evidence is a reason for a chat to be on a branch.
type Evidence string

// The kinds of evidence, in the order in which they are listed.
const (
	EvidenceCheckout Evidence = "checkout"
	EvidenceCursor   Evidence = "cursor"
	EvidenceAgent    Evidence = "agent"
	EvidenceEdits    Evidence = "edits"
	EvidenceManual   Evidence = "manual"
)

// Links ties a chat to git.
type Links struct {
	// Repo is the root of the chat's checkout: a path, or a URI on another machine.
	Repo     string
	Branches []BranchLink
}

// BranchLink puts a chat on a branch.
type BranchLink struct {
	// BranchID outlives a rename, and differs when a name is used again.
	BranchID int64
	Name     string
	Repo     string
	Evidence []Evidence
	// Explanation is the evidence in words.
	Explanation string
}

// TurnLinks ties a turn to git.
type TurnLinks struct {
	// Branch is the one that the turn ran on.
	Branch   string
	BranchID int64
	// Commits hold edits of the turn, or of a subagent that it started, or were made by it.
	Commits []string
	// WroteIn lists the ids of the branches that hold such lines, committed or not.
	WroteIn []int64
	// OtherBranches are their names in order, less Branch. Hashes that are stored depend on its absence when empty.
	OtherBranches []string `json:"otherBranches,omitempty"`
	// Landings has, for each part of its edits that is committed, the commits that hold a copy of it. Uncommitted means
	// that another part is not.
	Landings    [][]string `json:"-"`
	Uncommitted bool       `json:"-"`
}
