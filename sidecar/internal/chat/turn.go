package chat

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strings"
	"time"
)

// Turn is one prompt and all that answers it.
type Turn struct {
	// ID is unique in its chat and never changes: the user bubble's id, or else PromptID.
	ID          string       `json:"id"`
	Prompt      string       `json:"prompt,omitempty"`
	Attachments []Attachment `json:"attachments,omitempty"`
	// Simulated marks a prompt that no person typed.
	Simulated bool      `json:"simulated,omitempty"`
	StartedAt time.Time `json:"startedAt,omitzero"`
	EndedAt   time.Time `json:"endedAt,omitzero"`
	// Finished means that the agent marked the turn's end. Many finished turns carry no such mark.
	Finished bool   `json:"finished,omitempty"`
	Mode     string `json:"mode,omitempty"`
	Model    string `json:"model,omitempty"`
	// RequestID survives a fork, so it tells a copied turn from a new one.
	RequestID string `json:"requestId,omitempty"`
	// Folder is where the prompt was sent from, if that is not the chat's own.
	Folder string `json:"folder,omitempty"`
	// RecordedBranch is the branch that the agent noted for this prompt.
	RecordedBranch string  `json:"recordedBranch,omitempty"`
	Plan           string  `json:"plan,omitempty"`
	Tokens         *Tokens `json:"tokens,omitempty"`
	Steps          []Step  `json:"steps,omitempty"`

	// Asides are what the model was shown without asking, such as a selection or the output of the user's own command.
	// They are neither shown nor sent. They tell what is secret, and which repositories the chat has seen.
	Asides []Tool `json:"asides,omitempty"`

	// Number is its place in the whole chat, from 1. It is set where only some turns are at hand, as in a comment.
	Number int `json:"number,omitempty"`

	// Shape stands for the turn's list of messages, and lets a reader skip a settled turn.
	// It is empty when the store has no such list, or when a listed message could not be read.
	Shape string `json:"-"`
	// Skipped marks a turn that a reader left unread because the caller holds it. Only ID and Shape are set.
	Skipped bool `json:"-"`
	// Copied marks a turn that a fork took over from an older chat, where its usage counts.
	Copied bool `json:"-"`
	// Removed means that the agent no longer has the turn, as after a rewind, and that no other has taken its place.
	Removed bool `json:"-"`
	// Links are worked out from git, not read from the agent.
	Links TurnLinks `json:"-"`
}

// ModelUnnamed is a turn's Model when the agent chose one and did not say which.
const ModelUnnamed = "default"

// AttachmentKind says what the user attached to a prompt.
type AttachmentKind string

// The kinds of attachment.
const (
	AttachedFile      AttachmentKind = "file"
	AttachedFolder    AttachmentKind = "folder"
	AttachedSelection AttachmentKind = "selection"
	AttachedRule      AttachmentKind = "rule"
	AttachedImage     AttachmentKind = "image"
	AttachedOther     AttachmentKind = "other"
)

// Attachment names something that was sent along with a prompt. Its content is not kept.
type Attachment struct {
	Kind      AttachmentKind `json:"kind"`
	Path      string         `json:"path,omitempty"`
	Name      string         `json:"name,omitempty"`
	StartLine int            `json:"startLine,omitempty"`
	EndLine   int            `json:"endLine,omitempty"`
}

// PromptID is the id of a turn whose store gives it none. Occurrence counts earlier equal prompts in the chat.
// White space at the ends is left out, since only some stores keep it.
func PromptID(prompt string, occurrence int) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%d\x00%s", occurrence, strings.TrimSpace(prompt)))
	return hex.EncodeToString(sum[:12])
}

// NumberedID is the id of a fetched turn, of which only the number is known.
func NumberedID(number int) string { return fmt.Sprint("prompt-", number) }

// ClosingReply is the last thing that the AI said in the turn.
func (t *Turn) ClosingReply() string {
	for i := len(t.Steps) - 1; i >= 0; i-- {
		if step := t.Steps[i]; step.Kind == StepText && step.Text != "" {
			return step.Text
		}
	}
	return ""
}

// Edits returns the calls that changed a file and were not turned down.
func (t *Turn) Edits() []*Tool {
	var edits []*Tool
	for _, step := range t.Steps {
		if step.Tool != nil && step.Tool.Applied() {
			edits = append(edits, step.Tool)
		}
	}
	return edits
}

// FilesRead returns the paths that the agent read.
func (t *Turn) FilesRead() (paths []string) {
	for _, step := range t.Steps {
		if step.Tool != nil && step.Tool.Kind == ToolRead {
			paths = append(paths, step.Tool.Path)
		}
	}
	return paths
}
