package codex

import (
	"encoding/json"
	"errors"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/source/internal/sessionlog"
)

// state is what a turn's lines need to know of those before. It is copied, so its slices are never changed in place.
type state struct {
	Model   string   `json:"model,omitempty"`
	Mode    string   `json:"mode,omitempty"`
	Folder  string   `json:"folder,omitempty"`
	Folders []string `json:"folders,omitempty"`
	// Origins are the chats whose first prompt is still to come, youngest first.
	Origins []origin `json:"origins,omitempty"`
	// ShowsPrompts means that the file has events for prompts, so that no other message of the user's is one.
	ShowsPrompts bool `json:"showsPrompts,omitempty"`
	// Totals are the last running totals of tokens.
	Totals        [3]int `json:"totals"`
	ContextUsed   int    `json:"used,omitempty"`
	ContextWindow int    `json:"window,omitempty"`
}

// origin is the branch that was checked out when a chat was created.
type origin struct {
	ChatID string `json:"chat"`
	Branch string `json:"branch"`
}

// mark is where a turn starts in the current file. It has no state if a read cannot go on from there.
type mark struct {
	offset int64
	state  *state
}

var errBeforeBookmark = errors.New("a line refers to a turn before the bookmark")

// resume takes over the held turns, and gives the offset after them.
func (s *session) resume(log *sessionlog.Log, held map[string]string) (offset int64) {
	from, skipped := log.Resume(held)
	var before state
	if s.thread.current.isCompressed() || json.Unmarshal([]byte(from.State), &before) != nil {
		return 0
	}
	s.state, s.skipped, s.inheriting = before, skipped, false
	for _, turn := range skipped {
		s.byID[turn.ID] = nil
	}
	return from.Offset
}

// missEarlier notes that a line names something unknown, which may lie before the bookmark.
func (s *session) missEarlier() { s.needsTop = s.needsTop || s.skipped != nil }

// mark is the present place, if it is in the file that grows.
func (s *session) mark() mark {
	if s.file.id != s.thread.current.id {
		return mark{}
	}
	return mark{s.offset, new(s.state)}
}

// setShapes gives each turn but the last the bookmark at which the next one starts. Where there is none, the turn still
// gets a Shape, which lets a read go on from a later bookmark.
func setShapes(log *sessionlog.Log, turns []chat.Turn, skipped int, starts []mark) {
	bookmark := sessionlog.Bookmark{Offset: 1}
	for i, start := range starts {
		if bookmark.Turns, bookmark.State = skipped+i, ""; start.state != nil {
			encoded, _ := json.Marshal(start.state) // it holds only strings and numbers
			bookmark.Offset, bookmark.State = max(start.offset, 1), string(encoded)
		}
		if i > 0 {
			turns[skipped+i-1].Shape = log.Shape(bookmark)
		}
	}
}
