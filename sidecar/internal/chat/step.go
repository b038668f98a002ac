package chat

import (
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// StepKind says what a step holds.
type StepKind string

// The kinds of step.
const (
	StepText     StepKind = "text"
	StepThinking StepKind = "thinking"
	StepTool     StepKind = "tool"
	StepError    StepKind = "error"
)

// Step is one piece of an answer.
type Step struct {
	// ID is unique in its turn, and the same on every read.
	ID        string    `json:"id"`
	Kind      StepKind  `json:"kind"`
	Text      string    `json:"text,omitempty"`
	Tool      *Tool     `json:"tool,omitempty"`
	StartedAt time.Time `json:"startedAt,omitzero"`
	EndedAt   time.Time `json:"endedAt,omitzero"`
	// Placeholder marks an error step of ours that stands for a message that could not be read.
	Placeholder bool `json:"placeholder,omitempty"`
}

// Placeholder is the step that stands for a message that could not be read.
func Placeholder(id string, why error) Step {
	return Step{ID: id, Kind: StepError, Placeholder: true, Text: "This message could not be read: " + why.Error() + "."}
}

// ToolKind groups tools, whose names drift between versions of Cursor.
type ToolKind string

// The kinds of tool.
const (
	ToolRead   ToolKind = "read"
	ToolEdit   ToolKind = "edit"
	ToolDelete ToolKind = "delete"
	ToolShell  ToolKind = "shell"
	ToolSearch ToolKind = "search"
	ToolWeb    ToolKind = "web"
	ToolTask   ToolKind = "task"
	ToolMCP    ToolKind = "mcp"
	ToolOther  ToolKind = "other"
)

// The statuses of a tool call, in Cursor's words.
const (
	StatusCompleted = "completed"
	StatusError     = "error"
	StatusCancelled = "cancelled"
	StatusLoading   = "loading"
)

// The user's decisions on a tool call, in Cursor's words.
const (
	DecisionAccepted = "accepted"
	DecisionRejected = "rejected"
)

// Tool is one tool call and its outcome.
type Tool struct {
	Name        string   `json:"name"`
	Kind        ToolKind `json:"kind"`
	Number      int      `json:"number,omitempty"`
	CallID      string   `json:"callId,omitempty"`
	ModelCallID string   `json:"modelCallId,omitempty"`
	Status      string   `json:"status,omitempty"`
	Decision    string   `json:"decision,omitempty"`
	// Path is as the agent recorded it: absolute, or relative to the chat's folder.
	Path    string `json:"path,omitempty"`
	Command string `json:"command,omitempty"`
	// Arguments is a JSON object, less the file content that Diff holds.
	Arguments string `json:"arguments,omitempty"`
	// Output may be cut to its head and tail, at line ends. OutputLength is then about its size in bytes before the cut.
	Output       string `json:"output,omitempty"`
	OutputLength int    `json:"outputLength,omitempty"`
	Error        string `json:"error,omitempty"`
	ExitCode     *int   `json:"exitCode,omitempty"`
	// Diff is a unified diff of the one file at Path.
	Diff       string `json:"diff,omitempty"`
	SubagentID string `json:"subagentId,omitempty"`
}

// Applied reports whether the call changed a file, as far as the agent's record shows.
func (t *Tool) Applied() bool {
	return (t.Kind == ToolEdit || t.Kind == ToolDelete) &&
		t.Decision != DecisionRejected && t.Status != StatusError && t.Status != StatusCancelled
}

// Ran reports whether the call is a shell command that was let run.
func (t *Tool) Ran() bool {
	return t.Kind == ToolShell && t.Decision != DecisionRejected && t.Status != StatusCancelled
}

// WorkingFolder is where a command started, if the call says. It may be relative to the chat's folder.
func (t *Tool) WorkingFolder() string {
	for _, given := range gjson.GetMany(t.Arguments, "cwd", "working_directory", "workdir") {
		if given.Type == gjson.String && given.Str != "" {
			return given.Str
		}
	}
	return ""
}

// LineCounts counts the lines that Diff adds and removes.
func (t *Tool) LineCounts() (added, removed int) {
	inHunk := false
	for line := range strings.SplitSeq(t.Diff, "\n") {
		switch {
		case strings.HasPrefix(line, "@@"):
			inHunk = true
		case inHunk && strings.HasPrefix(line, "+"):
			added++
		case inHunk && strings.HasPrefix(line, "-"):
			removed++
		}
	}
	return added, removed
}

// DropContent leaves only what the call did, and to which file.
func (t *Tool) DropContent() { t.Arguments, t.Output, t.Diff = "", "", "" }

// WithSteps copies the chat with the steps that keep allows. Keep is given a copy of each, which it may change.
func (c Chat) WithSteps(keep func(*Step) bool) *Chat {
	c.Turns = slices.Clone(c.Turns)
	for i, turn := range c.Turns {
		c.Turns[i].Steps = nil
		for _, step := range turn.Steps {
			if step.Tool != nil {
				step.Tool = new(*step.Tool)
			}
			if keep(&step) {
				c.Turns[i].Steps = append(c.Turns[i].Steps, step)
			}
		}
	}
	return &c
}
