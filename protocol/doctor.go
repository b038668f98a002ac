package protocol

// Doctor reports what was found and what could not be read, with no chat text, secret or home path.
const Doctor Request[None, DoctorResult] = "doctor"

// DoctorResult is the state of reading and linking, after a full read.
type DoctorResult struct {
	// Text is all the rest in words, ready for a bug report.
	Text    string `json:"text"`
	Version string `json:"version"`
	// System is the operating system and the processor, as in linux/amd64.
	System        string        `json:"system"`
	ReaderVersion int           `json:"readerVersion"`
	Stores        []StoreReport `json:"stores"`
	// Searched lists the folders that were tried for each agent whose main store was not found. The home folder is ~.
	Searched []SearchedFolder `json:"searched"`
	// AgentsOff are not looked at, and their chats are not counted.
	AgentsOff []string `json:"agentsOff"`
	// Chats counts those in the index, less subagents. InRepository and OnBranch count the placed ones among them.
	Chats        int `json:"chats"`
	InRepository int `json:"inRepository"`
	OnBranch     int `json:"onBranch"`
	// Unreadable counts the chats that are stored in a shape that cannot be read.
	Unreadable   int      `json:"unreadable"`
	Repositories int      `json:"repositories"`
	GitProblems  []string `json:"gitProblems"`
}

// SearchedFolder is a place where an agent's chats were looked for.
type SearchedFolder struct {
	Agent  string `json:"agent"`
	Folder string `json:"folder"`
	Exists bool   `json:"exists"`
}

// StoreReport is one of an agent's stores.
type StoreReport struct {
	Agent string `json:"agent"`
	// Kind is global, workspace, cli, transcripts or tracking for Cursor. Each other agent has one kind.
	Kind string `json:"kind"`
	// Location has * in place of a name that tells of the user's folders.
	Location string `json:"location"`
	// Chats counts those that were read, subagents included.
	Chats      int `json:"chats"`
	Unreadable int `json:"unreadable"`
	// Failure says why the store could not be opened or read.
	Failure *string       `json:"failure"`
	Skipped []SkippedRows `json:"skipped"`
	// Unknown lists the shapes and tool names that were not recognised.
	Unknown []string `json:"unknown"`
}

// SkippedRows counts the rows that were left out for one reason.
type SkippedRows struct {
	Reason string `json:"reason"`
	Count  int    `json:"count"`
}
