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
	// AddPatterns and RemovePatterns hold regular expressions in Go's syntax.
	AddPatterns    []string `json:"addPatterns,omitempty"`
	RemovePatterns []string `json:"removePatterns,omitempty"`
}

// Privacy is the user's choices.
type Privacy struct {
	MachineLocalOnly    bool     `json:"machineLocalOnly"`
	RepositoryLocalOnly bool     `json:"repositoryLocalOnly"`
	Patterns            []string `json:"patterns"`
}
