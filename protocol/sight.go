package protocol

// Methods with which the viewer brings one place of a chat into view.
const (
	// FindEdit says which step of a turn, or of its subagents, fits a line of a file best.
	FindEdit Request[FindEditParams, FindEditResult] = "chats/findEdit"
	// MarkWords says where some texts hold the words of a query, by the rules of chats/search.
	MarkWords Request[MarkWordsParams, MarkWordsResult] = "chats/markWords"
)

// FindEditParams names a turn, and a line that it wrote as that reads now.
type FindEditParams struct {
	ID     string `json:"id"`
	TurnID string `json:"turnId"`
	// Path is from the checkout's root, with slashes.
	Path string `json:"path"`
	Line string `json:"line"`
	// Above and Below are the line's neighbours, in the file's order. They tell it from others that read the same.
	Above []string `json:"above,omitempty"`
	Below []string `json:"below,omitempty"`
}

// FindEditResult has no edit if the turn is gone, or recorded no written lines.
type FindEditResult struct {
	Edit *EditPlace `json:"edit"`
}

// EditPlace is where a transcript shows a written line.
type EditPlace struct {
	// Route ends with the edit. Before it come the calls of the subagents that it lies within.
	Route []StepPlace `json:"route"`
	// InCommand means that a shell command spells the line out. Otherwise it is in the diff.
	InCommand bool `json:"inCommand"`
	// Line counts from 0, in a diff from its first hunk's header. It is null if no line of the edit is much like it.
	Line *int `json:"line"`
}

// StepPlace names a step.
type StepPlace struct {
	ChatID string `json:"chatId"`
	TurnID string `json:"turnId"`
	// Step counts from 0. It is null for a subagent that no call names.
	Step *int `json:"step"`
}

// MarkWordsParams has a query as the user typed it, and texts as they are shown.
type MarkWordsParams struct {
	Query string   `json:"query"`
	Texts []string `json:"texts"`
}

// MarkWordsResult has a list for each text, in order and without overlaps.
type MarkWordsResult struct {
	Marks [][]WordMark `json:"marks"`
}

// WordMark is a stretch of a text, in UTF-16 code units and with its end left out.
type WordMark struct {
	Start int `json:"start"`
	End   int `json:"end"`
	// Word is the same for all the marks of one word of the query.
	Word int `json:"word"`
}
