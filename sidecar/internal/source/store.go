package source

import (
	"context"

	"backstory/sidecar/internal/chat"
)

// Kind is what a reader's stores of one sort share.
type Kind struct {
	// Name is stored, so it never changes, and no other reader uses it.
	Name string
	// ReaderVersion is raised when a better reader should read old chats again.
	ReaderVersion int
	// Live stores are looked at on every event. Others only now and then, or while they keep changing.
	Live bool
	// Side stores change often, hold no running chat, and can only be listed whole.
	Side bool
	// AppendOnly stores never change a message once it is written.
	AppendOnly bool
}

// Store is one database, or one folder of files.
type Store interface {
	// ID is the store's path.
	ID() string
	Kind() Kind
	// Description is where the store is, in a form that tells nothing of the user or their projects.
	Description() string
	// Version changes when the store may have. It comes from the sizes, times and identity of the store's files,
	// without opening them.
	Version() string
	// Open starts a pass. Its errors, and those of the pass, name the file and the cause.
	Open(ctx context.Context) (Pass, error)
}

// Pass is one visit to a store. It is safe for concurrent use, and must be closed promptly:
// even an idle connection is in the agent's way.
type Pass interface {
	// List gives every entry, roughly newest first, or an error. It reads no message.
	List(ctx context.Context) ([]Entry, error)
	// Touched gives the chats that gained a row since mark, at a cost that does not grow with the store.
	// It cannot see a row that was rewritten or deleted. When mark is empty or no longer holds, or the store has no
	// such notion, ok is false. Next is the mark for the next call either way.
	Touched(ctx context.Context, mark string) (entries []Entry, next string, ok bool, err error)
	// Fingerprint is a cheap hash of what changes while a chat runs or is edited. It is empty if the chat is gone.
	Fingerprint(ctx context.Context, id string) (string, error)
	// Peek gives a chat without its turns, or nil if the entry is not a chat.
	Peek(ctx context.Context, id string) (*chat.Chat, error)
	// Read gives a whole chat. Held maps the ids of turns that the caller has to their Shape: such a turn may come back
	// Skipped. A Shape is the reader's own, so it can also say where in a growing file to go on.
	// An error is a failure of the store, never of one row.
	Read(ctx context.Context, id string, held map[string]string) (Result, error)
	Close() error
}

// Entry is something in a store that may be a chat.
type Entry struct {
	ID string
	// Stamp is cheap: a new one proves a change, and an equal one proves nothing.
	Stamp string
	// Note is set when the store only knows of the chat.
	Note *Note
	// Damaged marks an entry that stands for a part of the store that cannot be read, so the listing may lack chats.
	Damaged bool
}

// Result is the outcome of reading one entry.
type Result struct {
	// Chat is nil for a draft, a tombstone or an unreadable record.
	Chat *chat.Chat
	// Inline are subagents whose messages lie among the chat's own, and so have no entry.
	Inline []*chat.Chat
	// Bare is the head of a record with no messages. It is no chat, but may say which best-of-N attempt was chosen.
	Bare *chat.Chat
	// Unreadable means that the entry seems to be a chat, in a shape that cannot be read.
	Unreadable bool
	// Emptied means that the record is there, and plainly lists no message. A Chat is then rebuilt from rows left behind.
	Emptied bool
	// NotRewound means that the store records rewinds, and that the read met none. So a turn that it lacks was lost.
	NotRewound bool
	// Gone means that there is no record, or only a tombstone.
	Gone bool
	Findings
}

// Note is what a store that holds none of a chat's messages knows of it. The JSON names are a storage format.
type Note struct {
	chat.Place
	Title    string `json:"title,omitempty"`
	Model    string `json:"model,omitempty"`
	Archived bool   `json:"archived,omitempty"`
}
