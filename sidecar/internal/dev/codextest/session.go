// Package codextest writes Codex's session files for tests.
package codextest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// Object is a JSON object.
type Object = map[string]any

// Home is a folder such as ~/.codex.
type Home struct {
	Root string
	// Now gives the time of each line and id. It must never give one twice.
	Now func() time.Time
	t   testing.TB
	ids int
}

// NewHome writes nothing yet.
func NewHome(t testing.TB, root string, now func() time.Time) *Home {
	return &Home{Root: root, Now: now, t: t}
}

// NewID makes a UUID that holds the present time, as Codex's do.
func (h *Home) NewID() string {
	h.ids++
	at := h.Now().UnixMilli()
	return fmt.Sprintf("%08x-%04x-7000-8000-%012x", at>>16, at&0xffff, h.ids)
}

// Write puts a file below the root.
func (h *Home) Write(name, content string) {
	h.t.Helper()
	path := filepath.Join(h.Root, filepath.FromSlash(name))
	h.must(os.MkdirAll(filepath.Dir(path), 0o750))
	h.must(os.WriteFile(path, []byte(content), 0o600))
}

// Rename gives a chat a title.
func (h *Home) Rename(id, title string) {
	before, _ := os.ReadFile(filepath.Join(h.Root, "session_index.jsonl")) // there is none at first
	h.Write("session_index.jsonl", string(before)+JSON(Object{"id": id, "thread_name": title})+"\n")
}

func (h *Home) must(err error) {
	h.t.Helper()
	if err != nil {
		h.t.Fatal(err)
	}
}

// JSON encodes a value on one line.
func JSON(value any) string {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(err)
	}
	return strings.TrimSpace(text.String())
}

// Session is one file. Save writes it.
type Session struct {
	// ID is the chat's, and RolloutID the file's.
	ID, RolloutID, TurnID string
	// Name is the file's path below the root.
	Name  string
	Lines []string

	home         *Home
	folder       string
	paginated    bool
	firstOrdinal int
	total        Object
}

// Legacy starts a session in the older history mode. About adds to its first line.
func (h *Home) Legacy(folder string, about Object) *Session {
	return (&Session{home: h, ID: h.NewID(), folder: folder}).begin(about)
}

// Paginated starts a session in the newer history mode.
func (h *Home) Paginated(folder string, about Object) *Session {
	return (&Session{home: h, ID: h.NewID(), folder: folder, paginated: true}).begin(about)
}

func (s *Session) begin(about Object) *Session {
	at, stem := s.home.Now().UTC(), s.ID
	if s.RolloutID == "" {
		s.RolloutID = s.ID
	} else {
		stem += "_" + s.RolloutID
	}
	s.Name = at.Format("sessions/2006/01/02/rollout-2006-01-02T15-04-05-") + stem + ".jsonl"
	meta := Object{"id": s.ID, "timestamp": at, "cwd": s.folder, "source": "cli", "git": Object{"branch": "main"}}
	maps.Copy(meta, about)
	return s.Add("session_meta", meta)
}

// Fork starts a chat that goes on from this one's present end.
func (s *Session) Fork(about Object) *Session {
	fork := &Session{home: s.home, ID: s.home.NewID(), folder: s.folder, paginated: s.paginated, total: s.total}
	meta := Object{"forked_from_id": s.ID}
	maps.Copy(meta, about)
	if s.paginated {
		return fork.after(s, len(s.Lines), meta)
	}
	fork.begin(meta)
	for _, line := range s.Lines {
		var copied struct {
			Type    string
			Payload Object
		}
		s.home.must(json.Unmarshal([]byte(line), &copied))
		fork.Add(copied.Type, copied.Payload)
	}
	return fork
}

// Rewind starts the file in which a paginated chat goes on after so many of this one's lines.
func (s *Session) Rewind(lines int) *Session {
	return (&Session{home: s.home, ID: s.ID, RolloutID: s.home.NewID(), folder: s.folder, paginated: true}).after(s, lines, Object{})
}

func (s *Session) after(base *Session, lines int, meta Object) *Session {
	s.firstOrdinal = base.firstOrdinal + lines
	meta["history_base"] = Object{"thread_id": base.RolloutID, "end_ordinal_exclusive": s.firstOrdinal, "end_byte_offset": len(strings.Join(base.Lines[:lines], ""))}
	return s.begin(meta)
}

// Add appends a record.
func (s *Session) Add(kind string, payload Object) *Session {
	line := Object{"timestamp": s.home.Now().UTC(), "type": kind, "payload": payload}
	if s.paginated {
		line["ordinal"] = s.firstOrdinal + len(s.Lines)
	}
	return s.Raw(JSON(line))
}

// Raw appends a line as it is.
func (s *Session) Raw(line string) *Session {
	s.Lines = append(s.Lines, line+"\n")
	return s
}

// Text is the file's content.
func (s *Session) Text() string { return strings.Join(s.Lines, "") }

// Path is the file's.
func (s *Session) Path() string { return filepath.Join(s.home.Root, filepath.FromSlash(s.Name)) }

// Save writes the file.
func (s *Session) Save() *Session {
	s.home.Write(s.Name, s.Text())
	return s
}

// Archive moves the file as Codex does.
func (s *Session) Archive() *Session {
	s.home.must(os.Remove(s.Path()))
	s.Name = "archived_sessions/" + filepath.Base(s.Name)
	return s.Save()
}
