package app_test

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"backstory/protocol"
	"backstory/sidecar/internal/app"
	"backstory/sidecar/internal/dev/apptest"
	"backstory/sidecar/internal/dev/cursortest"
)

// mishaps does to a store what Cursor and its crashes do, between the catch-ups of two commands and a window.
type mishaps struct {
	t     *testing.T
	world *apptest.World
	apps  []*app.App
	// round is a window's look at the store. Whatever happens between two, it has slept through or had no event for.
	round     func()
	chats     []*cursortest.Chat
	serial    int
	locksLeft *int
	// backup is a copy of the store's file.
	backup []byte
	// seen holds the ids of each chat's turns at the last catch-up that could read it.
	seen map[string][]string
}

func (m *mishaps) text() string {
	m.serial++
	return fmt.Sprintf("text %04d", m.serial)
}

func (m *mishaps) someChat(t *rapid.T) *cursortest.Chat {
	if len(m.chats) == 0 {
		t.Skip("no chat yet")
	}
	return m.chats[rapid.IntRange(0, len(m.chats)-1).Draw(t, "chat")]
}

func (m *mishaps) actions() map[string]func(*rapid.T) {
	return map[string]func(*rapid.T){
		"new chat": func(t *rapid.T) {
			layout := rapid.SampledFrom([]cursortest.Layout{cursortest.Headers, cursortest.Chunks}).Draw(t, "layout")
			m.chats = append(m.chats, m.world.Chat(m.text()).In(layout).Turn(m.text(), cursortest.Say(m.text())))
		},
		"new turn": func(t *rapid.T) { m.someChat(t).Turn(m.text(), cursortest.Say(m.text())) },
		"edit prompt": func(t *rapid.T) {
			c := m.someChat(t)
			c.Rewind(len(c.TurnIDs())-1).Turn(m.text(), cursortest.Say(m.text()))
		},
		"stream": func(t *rapid.T) {
			c := m.someChat(t)
			c.Bubbles[len(c.Bubbles)-1]["text"] = m.text()
			c.SaveBubble(len(c.Bubbles) - 1)
		},
		"header before its bubble": func(t *rapid.T) {
			c := m.someChat(t).Turn(m.text(), cursortest.Say(m.text()))
			late := len(c.Bubbles) - rapid.IntRange(1, 2).Draw(t, "from the end")
			m.world.Cursor.Delete(c.BubbleKey(late))
			m.world.List(m.apps[0])
			c.SaveBubble(late)
		},
		"delete chat": func(t *rapid.T) {
			c := m.someChat(t)
			m.catchUp(t)
			c.Delete()
			m.chats = slices.DeleteFunc(m.chats, func(other *cursortest.Chat) bool { return other == c })
		},
		"vacuum":   func(*rapid.T) { m.world.Cursor.Exec("VACUUM") },
		"restart":  func(*rapid.T) { m.world.Cursor.Quit() },
		"round":    func(*rapid.T) { m.round() },
		"lock":     m.lock,
		"back up":  m.backUp,
		"rollback": m.rollBack,
		"catch up": m.catchUp,
	}
}

// lock has a process meet a locked store. That takes it a while, so all runs share a few.
func (m *mishaps) lock(t *rapid.T) {
	c := m.someChat(t)
	if *m.locksLeft == 0 {
		t.Skip("enough locks")
	}
	*m.locksLeft--
	m.world.Cursor.Quit()
	m.world.Cursor.Exec("PRAGMA locking_mode = EXCLUSIVE")
	c.Turn(m.text(), cursortest.Say(m.text()))
	m.world.List(m.apps[0])
	m.world.Cursor.Quit()
}

func (m *mishaps) backUp(*rapid.T) {
	m.world.Cursor.Exec("SELECT 1")
	m.world.Cursor.Quit()
	var err error
	m.backup, err = os.ReadFile(m.world.Cursor.Path())
	apptest.Must(m.t, err)
}

// rollBack restores the backup, or loses all that is still in the write-ahead log, which comes to the same.
// The chats are not continued afterwards.
func (m *mishaps) rollBack(t *rapid.T) {
	if m.backup == nil {
		t.Skip("no backup yet")
	}
	m.catchUp(t)
	m.world.Cursor.Quit()
	path := m.world.Cursor.Path()
	if rapid.Bool().Draw(t, "as a new file") {
		apptest.Must(m.t, os.Remove(path))
	}
	apptest.Must(m.t, os.WriteFile(path, m.backup, 0o600))
	m.chats, m.backup = nil, nil
}

func (m *mishaps) catchUp(t *rapid.T) {
	m.world.List(m.apps[rapid.IntRange(0, 1).Draw(t, "process")])
	for _, c := range m.chats {
		m.seen[c.ID] = c.TurnIDs()
	}
}

// archived reads a chat without going back to Cursor's copy.
func archived(t *testing.T, a *app.App, id string) []protocol.Turn {
	outline, err := a.GetOutline(t.Context(), protocol.OutlineParams{ID: id})
	apptest.Must(t, err)
	params := protocol.TurnsParams{ID: id}
	for _, turn := range outline.Turns {
		params.TurnIDs = append(params.TurnIDs, turn.ID)
	}
	result, err := a.GetTurns(t.Context(), params)
	apptest.Must(t, err)
	return result.Turns
}

// check compares the index with one that is new, and with what it held of the chats that Cursor lost.
func (m *mishaps) check(t *rapid.T) {
	m.catchUp(t)
	config := m.world.Config()
	config.DataDir = m.t.TempDir()
	fresh := m.world.OpenWith(config)
	inCursor := map[string]bool{}
	for _, summary := range m.world.List(fresh) {
		inCursor[summary.ID] = true
		want, got := archived(m.t, fresh, summary.ID), archived(m.t, m.apps[0], summary.ID)
		if diff := cmp.Diff(want, got[:min(len(want), len(got))]); diff != "" {
			t.Fatalf("%s differs from a fresh read (-fresh +indexed):\n%s", summary.Title, diff)
		}
	}
	listed := m.world.List(m.apps[0])
	for _, summary := range listed {
		if summary.Removed == inCursor[summary.ID] {
			t.Fatalf("%s has removed = %v", summary.Title, summary.Removed)
		}
	}
	for id, turnIDs := range m.seen {
		if got := archived(m.t, m.apps[0], id); len(got) < len(turnIDs) && !inCursor[id] {
			t.Fatalf("%s had %d turns when Cursor lost it, and now has %d", id, len(turnIDs), len(got))
		}
	}
	if len(listed) < len(m.seen) {
		t.Fatalf("%d chats were seen, and %d are listed", len(m.seen), len(listed))
	}
}

func TestTheIndexConvergesOnAFreshReadAndKeepsWhatCursorLost(t *testing.T) {
	for name, value := range map[string]string{"rapid.seed": "7", "rapid.checks": "12", "rapid.nofailfile": "true"} {
		before := flag.Lookup(name).Value.String()
		apptest.Must(t, flag.Set(name, value))
		t.Cleanup(func() { _ = flag.Set(name, before) })
	}
	locksLeft := 3
	rapid.Check(t, func(rt *rapid.T) {
		w := apptest.New(t)
		m := &mishaps{t: t, world: w, apps: []*app.App{w.Open(), w.Open()}, seen: map[string][]string{}, locksLeft: &locksLeft}
		m.round = app.WatchByHand(t, w.Open(), w.Repo.Root)
		rt.Repeat(m.actions())
		m.check(rt)
	})
}
