package protocol

import "time"

// Methods that read a chat. Local views are not redacted.
const (
	// GetOutline gives a chat without its steps.
	GetOutline Request[OutlineParams, Outline] = "chats/outline"
	// GetTurns gives turns in full. It may answer with only the first few, to fit in one message.
	GetTurns Request[TurnsParams, TurnsResult] = "chats/turns"
)

// ChatFacts is what is known of a chat as a whole.
type ChatFacts struct {
	Summary
	Subagents []string      `json:"subagents"`
	CostCents *float64      `json:"costCents"`
	Context   *ContextUsage `json:"context"`
}

// Chat is a whole chat.
type Chat struct {
	ChatFacts
	Turns []Turn `json:"turns"`
}

// Turn is one prompt and all that answers it.
type Turn struct {
	ID          string       `json:"id"`
	Prompt      string       `json:"prompt"`
	StartedAt   *time.Time   `json:"startedAt"`
	Branch      *string      `json:"branch"`
	Mode        *string      `json:"mode"`
	Model       *string      `json:"model"`
	Tokens      *Tokens      `json:"tokens"`
	Commits     []string     `json:"commits"`
	Steps       []Step       `json:"steps"`
	Attachments []Attachment `json:"attachments"`
	Plan        *string      `json:"plan"`
	// PromptHTML is Prompt with links, if it names lines of files. Only chats/turns sets it.
	PromptHTML string `json:"promptHtml,omitempty"`
	// PlanHTML is Plan rendered, as a step's HTML is. Only chats/turns sets it.
	PlanHTML string `json:"planHtml,omitempty"`
	// Removed means that the agent no longer has the turn, as after a rewind. It leaves the machine only by name.
	Removed bool `json:"removed,omitempty"`
}

// Tokens is what a turn used.
type Tokens struct {
	// Input includes the two figures of the cache.
	Input      int  `json:"input"`
	Output     int  `json:"output"`
	CacheRead  *int `json:"cacheRead"`
	CacheWrite *int `json:"cacheWrite"`
}

// Attachment is something that was sent along with a prompt.
type Attachment struct {
	// Kind is file, folder, selection, rule, image or other.
	Kind      string  `json:"kind"`
	Path      *string `json:"path"`
	Name      *string `json:"name"`
	StartLine *int    `json:"startLine"`
	EndLine   *int    `json:"endLine"`
}

// Step is one piece of an answer.
type Step struct {
	// Kind is text, thinking, tool or error.
	Kind string  `json:"kind"`
	Text *string `json:"text"`
	Tool *Tool   `json:"tool"`
	// HTML is Text rendered from Markdown, with nothing that runs or loads. Only chats/turns sets it.
	HTML string `json:"html,omitempty"`
}

// Tool is one tool call and its outcome.
type Tool struct {
	Name string `json:"name"`
	// Kind is read, edit, delete, shell, search, web, task, mcp or other.
	Kind    string  `json:"kind"`
	Status  *string `json:"status"`
	Path    *string `json:"path"`
	Command *string `json:"command"`
	Output  *string `json:"output"`
	// Diff is a unified diff.
	Diff *string `json:"diff"`
	// Arguments is a JSON object, as text.
	Arguments  *string `json:"arguments"`
	Error      *string `json:"error"`
	ExitCode   *int    `json:"exitCode"`
	Decision   *string `json:"decision"`
	SubagentID *string `json:"subagentId"`
}

// ContextUsage is the latest picture of a chat's context window.
type ContextUsage struct {
	Model      *string           `json:"model"`
	Used       int               `json:"used"`
	Window     int               `json:"window"`
	Percent    int               `json:"percent"`
	Categories []ContextCategory `json:"categories"`
}

// ContextCategory is one share of the context.
type ContextCategory struct {
	ID     string  `json:"id"`
	Label  *string `json:"label"`
	Tokens int     `json:"tokens"`
}

// OutlineParams names a chat.
type OutlineParams struct {
	ID string `json:"id"`
	// Reread asks for a full read of the agent's copy first.
	Reread bool `json:"reread,omitempty"`
}

// Outline is a chat's facts, its prompts and the files that it changed.
type Outline struct {
	ChatFacts
	Turns []TurnOutline `json:"turns"`
	Files []ChangedFile `json:"files"`
}

// TurnOutline stands for a turn that is not loaded.
type TurnOutline struct {
	ID string `json:"id"`
	// Prompt is an excerpt on one line.
	Prompt    string     `json:"prompt"`
	StartedAt *time.Time `json:"startedAt"`
	StepCount int        `json:"stepCount"`
	// Revision changes whenever the turn or its links do.
	Revision string `json:"revision"`
}

// ChangedFile is a file that a chat edited.
type ChangedFile struct {
	// Path is absolute, or relative to the chat's repo.
	Path         string `json:"path"`
	LinesAdded   int    `json:"linesAdded"`
	LinesRemoved int    `json:"linesRemoved"`
	// TurnID is the last turn that edited it.
	TurnID string `json:"turnId"`
}

// TurnsParams names turns of a chat.
type TurnsParams struct {
	ID      string   `json:"id"`
	TurnIDs []string `json:"turnIds"`
}

// TurnsResult holds turns in the order asked for, less those that are gone.
type TurnsResult struct {
	Turns []Turn `json:"turns"`
}
