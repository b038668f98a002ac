package protocol

// Methods about the links between chats and git.
const (
	// Link puts chats on a branch, for good.
	Link Request[LinkParams, None] = "links/add"
	// Unlink takes chats off a branch, for good.
	Unlink Request[LinkParams, None] = "links/remove"
	// Why gives the turns that wrote a line, the latest writer first.
	Why Request[WhyParams, WhyResult] = "links/why"
)

// LinkParams names chats and a branch: by default, the one checked out in Folder.
type LinkParams struct {
	Folder string   `json:"folder"`
	Branch string   `json:"branch,omitempty"`
	IDs    []string `json:"ids"`
}

// WhyParams names a line of the working tree.
type WhyParams struct {
	// File is an absolute path or a URI.
	File string `json:"file"`
	// Line counts from 1.
	Line int `json:"line"`
	// Text is the file as the editor holds it, when that differs from the saved one.
	Text *string `json:"text,omitempty"`
}

// WhyResult is empty for a line that no chat wrote.
type WhyResult struct {
	Writers []Writer `json:"writers"`
}

// Writer is a turn that wrote a line.
type Writer struct {
	ChatID string `json:"chatId"`
	TurnID string `json:"turnId"`
	// Turn counts from 0.
	Turn   int    `json:"turn"`
	Prompt string `json:"prompt"`
	Title  string `json:"title"`
}
