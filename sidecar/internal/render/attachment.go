// Package render writes chats as Markdown and HTML: plainly for local views, and as comments for a pull request,
// where chat text must stay text. It also reads such comments back, for a reviewer.
package render

import (
	"cmp"
	"fmt"

	"github.com/dustin/go-humanize/english"

	"backstory/protocol"
	"backstory/sidecar/internal/blame"
	"backstory/sidecar/internal/check"
	"backstory/sidecar/internal/outbound"
)

// DefaultMaxBytes is a size that every forge accepts for a comment.
const DefaultMaxBytes = 65000

// minBytes leaves room for a comment's own structure and some text.
const minBytes = 4000

// Attachment is all that a pull request's comments are made of.
type Attachment struct {
	// Mode is brief by default.
	Mode protocol.AttachMode
	// Chats are shown in the order given. Oldest first reads best.
	Chats []AttachedChat
	// Commit is the one described, and "" if the branch has none or git could not say. Authored is as in blame.Record.
	Commit   string
	Authored []int64
	// Files are all that the pull request changes, whoever wrote them. Without any, the chats' own edits are listed.
	Files []ChangedFile
	// Checks numbers files by their place in Files, and others from there on.
	Checks check.Report
	// Uncommitted means that the checks ran on edits which the commit lacks.
	Uncommitted bool
	// MaxBytes limits each comment. It is DefaultMaxBytes by default.
	MaxBytes int
}

// AttachedChat is a chat with only the chosen turns, and those of its subagents that belong to them.
// Every diff left in it is posted in full mode. Turns without a Number are numbered in order.
type AttachedChat struct {
	Chat outbound.Chat
	// OpikURL is the chat's thread, or empty for no link.
	OpikURL string
}

// ChangedFile is a file of the pull request's diff.
type ChangedFile struct {
	Path outbound.Text
	// URL is its place in the diff, or empty.
	URL            string
	Added, Removed int
	// Written counts the added lines by their writers. It and Removals may name turns that are not attached, which are never
	// shown. Recorded may not.
	Written  map[Writer]int
	Removals []Removal
	Recorded blame.RecordedFile
}

// Removal is some lines of code that a turn took out of a file.
type Removal struct {
	Writer Writer
	Kind   blame.RemovalKind
	Lines  int
	// Guards is as in blame.Removal.
	Guards bool
	// Text is set for deleted code, and URL leads to it.
	Text outbound.Text
	URL  string
}

// Writer is a turn that wrote in a file, itself or through a subagent.
type Writer struct{ ChatID, TurnID string }

// Comment is a body that is safe to post. Only Comments makes one.
type Comment struct{ body string }

func (c Comment) String() string { return c.body }

// Redactions counts the places where the comment shows that a secret was taken out.
func (c Comment) Redactions() int {
	return outbound.Redactions(c.body)
}

// Comments renders an attachment, the same way every time. Only full mode gives more than one comment.
func Comments(a Attachment) ([]Comment, error) {
	a.Mode, a.MaxBytes = cmp.Or(a.Mode, protocol.ModeBrief), cmp.Or(a.MaxBytes, DefaultMaxBytes)
	if len(a.Chats) == 0 {
		return nil, protocol.NewProblem(protocol.ProblemNoChats, "There is no chat to attach. Choose at least one.")
	}
	s := newStory(a)
	if a.MaxBytes-len(s.marker(1)) < minBytes {
		return nil, protocol.NewProblem(protocol.ProblemInvalid,
			"%s cannot be listed in a comment of %d bytes. Attach fewer chats.", english.Plural(len(a.Chats), "chat", ""), a.MaxBytes)
	}
	var bodies []string
	switch a.Mode {
	case protocol.ModeBrief:
		bodies = []string{s.brief()}
	case protocol.ModeFull:
		bodies = s.full()
	case protocol.ModeLink:
		bodies = []string{s.links()}
	default:
		return nil, protocol.NewProblem(protocol.ProblemInvalid, "%q is not a mode. Use brief, full or link.", a.Mode)
	}
	comments := make([]Comment, len(bodies))
	for i, body := range bodies {
		if len(body) > a.MaxBytes {
			return nil, fmt.Errorf("comment %d came to %d bytes, over the limit of %d; please report this", i+1, len(body), a.MaxBytes)
		}
		comments[i] = Comment{body}
	}
	return comments, nil
}
