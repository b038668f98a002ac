// Package link decides which repository, branches and commits a chat belongs to.
// Its rules are functions of what a chat recorded and of what git knows: it reads and stores nothing itself.
package link

import (
	"slices"
	"sync"
	"time"

	"backstory/sidecar/internal/blame"
	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/lists"
)

// mostReads bounds the files kept of a turn that only read: enough for a vote.
const mostReads = 32

// Moment is a time in Unix milliseconds, or 0 where it is unknown.
type Moment int64

// MomentOf converts a time, and keeps the zero time unknown.
func MomentOf(t time.Time) Moment {
	if t.IsZero() {
		return 0
	}
	return Moment(t.UnixMilli())
}

// Time converts back.
func (m Moment) Time() time.Time {
	if m == 0 {
		return time.Time{}
	}
	return time.UnixMilli(int64(m))
}

// Minute is as much as the time of a transcript's prompt may be too early.
const Minute Moment = 60_000

// WholeSecond drops what git's clock cannot tell apart.
func (m Moment) WholeSecond() Moment { return m - m%1000 }

// Turn is what linking needs of a turn. It holds no text of the conversation.
type Turn struct {
	ID    string `json:"id"`
	Start Moment `json:"start,omitempty"`
	// Folder is that of the chat.Turn. In a Placement, it is set only where it lies in another repository.
	Folder         string             `json:"folder,omitempty"`
	RecordedBranch string             `json:"branch,omitempty"`
	Edits          []blame.Edit       `json:"edits,omitempty"`
	Committings    []blame.Committing `json:"committings,omitempty"`
	// Reads are the files that a turn without edits looked at.
	Reads []string `json:"reads,omitempty"`
	// Spawns are those of the chat.Turn.
	Spawns []string `json:"spawns,omitempty"`
}

// TurnOf reduces a turn to its facts. A rejected or failed edit only names its file.
func TurnOf(turn *chat.Turn) Turn {
	facts := Turn{
		ID: turn.ID, Start: MomentOf(turn.StartedAt), Folder: turn.Folder, RecordedBranch: turn.RecordedBranch,
		Edits: blame.EditsOf(turn), Committings: blame.CommittingsOf(turn), Spawns: turn.Spawns(),
	}
	reads := turn.FilesRead()
	for _, attachment := range turn.Attachments {
		if attachment.Kind == chat.AttachedFile || attachment.Kind == chat.AttachedSelection {
			reads = append(reads, attachment.Path)
		}
	}
	if len(facts.Edits) == 0 {
		reads = lists.Distinct(reads)
		facts.Reads = reads[:min(len(reads), mostReads)]
	}
	return facts
}

// Chat is what linking needs of a chat.
type Chat struct {
	ID               string
	Agent            chat.Agent
	Source           chat.Source
	Created, Updated Moment
	// Read is when the last of the turns was first found.
	Read  Moment
	Place chat.Place
	// CallID names the parent's call that started a subagent.
	CallID string
	// Unchosen marks an attempt of a best-of-N run that the user did not pick.
	Unchosen bool
	Turns    []Turn
}

// Span returns the first and the last moment known of the chat.
func (c *Chat) Span() (first, last Moment) {
	known := lists.Distinct(append(lists.Map(c.Turns, func(turn Turn) Moment { return turn.Start }), c.Created, c.Updated))
	if len(known) == 0 {
		return 0, 0
	}
	return known[0], known[len(known)-1]
}

// isBounded reports whether both ends of Span are those of the chat, and not only of its dated part.
func (c *Chat) isBounded() (start, end bool) {
	last := len(c.Turns) - 1
	return c.Created != 0 || (last >= 0 && c.Turns[0].Start != 0), c.Updated != 0 || (last >= 0 && c.Turns[last].Start != 0)
}

// Adopt counts subagents' edits for the turns that they belong to.
func (c *Chat) Adopt(subagents []*Chat) {
	if len(subagents) == 0 {
		return
	}
	for i, turn := range c.Turns { // so that appending leaves the lists of other copies alone
		c.Turns[i].Edits, c.Turns[i].Reads, c.Turns[i].Committings = slices.Clip(turn.Edits), slices.Clip(turn.Reads), slices.Clip(turn.Committings)
	}
	ownersOf := c.Owners()
	for _, subagent := range subagents {
		for i, owner := range ownersOf(subagent) {
			turn, own := &c.Turns[owner], subagent.Turns[i]
			turn.Edits, turn.Reads, turn.Committings = append(turn.Edits, own.Edits...), append(turn.Reads, own.Reads...), append(turn.Committings, own.Committings...)
		}
	}
}

// Owners returns a function that gives the position of the turn that each turn of a subagent belongs to.
func (c *Chat) Owners() func(subagent *Chat) []int {
	parent := sync.OnceValue(c.outline)
	return func(subagent *Chat) []int {
		owners, _ := parent().Owners(subagent.outline())
		return owners
	}
}

// CalledFirst is that of chat.Outline.
func (c *Chat) CalledFirst(subagents []string) []string {
	if len(subagents) < 2 {
		return subagents
	}
	return c.outline().CalledFirst(subagents)
}

func (c *Chat) outline() chat.Outline {
	return chat.Outline{
		ID: c.ID, CallID: c.CallID, Source: c.Source, CreatedAt: c.Created.Time(), UpdatedAt: c.Updated.Time(),
		Turns: lists.Map(c.Turns, func(turn Turn) chat.TurnOutline {
			return chat.TurnOutline{StartedAt: turn.Start.Time(), Spawns: turn.Spawns}
		}),
	}
}
