package cursor

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/location"
	"backstory/sidecar/internal/source"
	"backstory/sidecar/internal/source/internal/guestdb"
)

func (r *Reader) trackingPaths() []string {
	return existing(r.env.agentRoots(), filepath.Join("ai-tracking", "ai-code-tracking.db"))
}

// trackingStore is where Cursor counts the lines that AI wrote. Its tables and columns vary with its age.
type trackingStore struct{ storeAt }

func (s trackingStore) Open(ctx context.Context) (source.Pass, error) {
	db, err := guestdb.Open(ctx, s.path)
	if err != nil {
		return nil, err
	}
	return trackingPass{store: s, db: db}, nil
}

// tracking is what the rows seen so far say. There is one for each line, so a pass reads only the new ones.
type tracking struct {
	mu   sync.Mutex
	path string
	// last is the newest row that was read.
	last  guestdb.Row
	chats map[string]*trackedChat
}

type trackedChat struct {
	files map[string]bool
	model string
}

type trackingPass struct {
	unmarked
	store trackingStore
	db    *guestdb.DB
}

func (p trackingPass) Close() error { return p.db.Close() }

// It holds no messages, so its entries are all notes.

func (trackingPass) Fingerprint(context.Context, string) (string, error) { return "", nil }
func (trackingPass) Peek(context.Context, string) (*chat.Chat, error)    { return nil, nil }
func (trackingPass) Read(context.Context, string, map[string]string) (source.Result, error) {
	return source.Result{}, nil
}

func (p trackingPass) List(ctx context.Context) ([]source.Entry, error) {
	known := &p.store.reader.tracking
	known.mu.Lock()
	defer known.mu.Unlock()
	if err := p.catchUp(ctx, known); err != nil {
		return nil, err
	}
	var entries []source.Entry
	for _, id := range slices.Sorted(maps.Keys(known.chats)) {
		files, model := slices.Sorted(maps.Keys(known.chats[id].files)), known.chats[id].model
		entries = append(entries, source.Entry{ID: id, Stamp: hashOf(model, strings.Join(files, "\n")), Note: &source.Note{Place: chat.Place{Files: files}, Model: model}})
	}
	return entries, nil
}

func (p trackingPass) catchUp(ctx context.Context, known *tracking) error {
	const table = "ai_code_hashes"
	columns, err := p.db.Columns(ctx, table)
	if err != nil {
		return err
	}
	var same []guestdb.Row
	if columns["conversationId"] {
		if same, err = p.db.Table(table, orNull(columns, "hash"), "").Between(ctx, known.last.ID, known.last.ID); err != nil {
			return err
		}
	}
	if known.path != p.store.path || len(same) == 0 || same[0].Key != known.last.Key {
		known.path, known.last, known.chats = p.store.path, guestdb.Row{}, map[string]*trackedChat{}
	}
	if !columns["conversationId"] {
		return nil
	}
	query := fmt.Sprintf("SELECT rowid, %s, conversationId, %s, %s FROM %s WHERE rowid > ? ORDER BY rowid",
		orNull(columns, "hash"), orNull(columns, "fileName"), orNull(columns, "model"), table)
	return p.db.Pages(ctx, query, func() []any { return []any{known.last.ID} }, known.addRow)
}

func (t *tracking) addRow(rows *sql.Rows) error {
	var hash, id, file, model sql.NullString
	if err := rows.Scan(&t.last.ID, &hash, &id, &file, &model); err != nil {
		return err
	}
	if t.last.Key = hash.String; id.String == "" {
		return nil
	}
	if t.chats[id.String] == nil {
		t.chats[id.String] = &trackedChat{files: map[string]bool{}}
	}
	tracked := t.chats[id.String]
	tracked.model = cmp.Or(model.String, tracked.model)
	if path := absolute(location.Split(file.String)); path != "" { // a relative one says nothing of where the chat was
		tracked.files[path] = true
	}
	return nil
}

func orNull(columns map[string]bool, name string) string {
	if columns[name] {
		return name
	}
	return "NULL"
}
