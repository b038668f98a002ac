package chat

// Evidence is a reason for a chat to be on a branch.
type Evidence string

// The kinds of evidence, in the order in which they are listed.
const (
	EvidenceCheckout Evidence = "checkout"
	EvidenceCursor   Evidence = "cursor"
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
	// Commits hold lines that the turn, or a subagent that it started, wrote.
	Commits []string
	// WroteIn lists the ids of the branches that hold such lines, committed or not.
	WroteIn []int64
}
