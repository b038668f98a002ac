package protocol

// Methods that decide what may leave the machine. Every window and command obeys the same choices.
const (
	// GetPrivacy gives the choices that hold for a folder.
	GetPrivacy Request[PrivacyParams, Privacy] = "privacy/get"
	// SetPrivacy changes the choices that it is given, and answers with all of them.
	SetPrivacy Request[SetPrivacyParams, Privacy] = "privacy/set"
)

// PrivacyParams may name a folder, to ask about its repository too.
type PrivacyParams struct {
	Folder string `json:"folder,omitempty"`
}

// SetPrivacyParams holds the choices to change.
type SetPrivacyParams struct {
	Folder              string `json:"folder,omitempty"`
	MachineLocalOnly    *bool  `json:"machineLocalOnly,omitempty"`
	RepositoryLocalOnly *bool  `json:"repositoryLocalOnly,omitempty"`
	// AgentsOn and AgentsOff hold cursor, claude-code or codex.
	AgentsOn  []string `json:"agentsOn,omitempty"`
	AgentsOff []string `json:"agentsOff,omitempty"`
	// AddPatterns and RemovePatterns hold regular expressions in Go's syntax.
	AddPatterns    []string `json:"addPatterns,omitempty"`
	RemovePatterns []string `json:"removePatterns,omitempty"`
	// AddTexts are plain text, as a view showed it. Each becomes a pattern.
	AddTexts []string `json:"addTexts,omitempty"`
	// ChatIDs are searched for what is added, besides the folder's chats.
	ChatIDs []string `json:"chatIds,omitempty"`
}

// Privacy is the user's choices.
type Privacy struct {
	MachineLocalOnly    bool     `json:"machineLocalOnly"`
	RepositoryLocalOnly bool     `json:"repositoryLocalOnly"`
	Patterns            []string `json:"patterns"`
	// AgentsOff are not read, and what was read of them before is hidden.
	AgentsOff []string `json:"agentsOff"`
	// ChoicesLost means that damage may have dropped some. It ends when MachineLocalOnly is turned off.
	ChoicesLost bool `json:"choicesLost,omitempty"`
	// Added has an entry for each pattern or text that this request added, unless the chats could not be searched.
	Added []AddedPattern `json:"added,omitempty"`
}

// AddedPattern says how much a new pattern hides.
type AddedPattern struct {
	Pattern string `json:"pattern"`
	// Places counts its matches, and Chats the chats that have one.
	Places int `json:"places"`
	Chats  int `json:"chats"`
	// Searched counts the chats that were looked at: those named, the branch's and the repository's newest.
	Searched int `json:"searched"`
}
