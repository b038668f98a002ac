package index

import (
	"context"
	"database/sql"
	"slices"
	"time"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/index/internal/db"
)

// Entry is a chat as one store lists it.
type Entry struct {
	Store, ChatID      string
	Stamp, Fingerprint string
	// Changes counts the changes seen. Hand it back in a Read.
	Changes  int64
	Pending  bool
	ActiveAt time.Time
	// Place is set on a pending entry that has been peeked at.
	Place *chat.Place
}

func (x *Index) entries(ctx context.Context, clause string, args ...any) ([]Entry, error) {
	return db.Collect(ctx, x.archive, func(e *Entry) []any {
		return []any{&e.Store, &e.ChatID, &e.Stamp, &e.Fingerprint, &e.Changes, &e.Pending, db.FromMillis(&e.ActiveAt), db.FromJSON(&e.Place)}
	}, `SELECT store, chat_id, stamp, fingerprint, changes, changes > changes_read, active_at, place FROM entries `+clause, args...)
}

// PendingEntries returns those that have changed since they were read, most recently active first.
func (x *Index) PendingEntries(ctx context.Context) ([]Entry, error) {
	return x.entries(ctx, `WHERE changes > changes_read ORDER BY active_at DESC`)
}

// RecentEntries returns a store's most recently active entries, latest first.
func (x *Index) RecentEntries(ctx context.Context, store string, limit int) ([]Entry, error) {
	return x.entries(ctx, `WHERE store = ? AND active_at > 0 ORDER BY active_at DESC LIMIT ?`, store, limit)
}

// EntriesOf returns the entries of some chats, in every store.
func (x *Index) EntriesOf(ctx context.Context, chatIDs []string) ([]Entry, error) {
	return x.entries(ctx, `WHERE chat_id IN (SELECT value FROM json_each(?)) ORDER BY active_at DESC`, db.JSON(chatIDs))
}

// UnauditedEntries returns those of some stores that have had no full read since a time, longest waiting first.
// A negative limit is none.
func (x *Index) UnauditedEntries(ctx context.Context, stores []string, since time.Time, limit int) ([]Entry, error) {
	return x.entries(ctx, `INDEXED BY entries_by_audit WHERE audited_at < ? AND store IN (SELECT value FROM json_each(?))
		ORDER BY audited_at LIMIT ?`, since.UnixMilli(), db.JSON(stores), limit)
}

// Stamps maps the chats of a store to their stamps.
func (x *Index) Stamps(ctx context.Context, store string) (map[string]string, error) {
	stamps := map[string]string{}
	var id, stamp string
	return stamps, db.EachRow(ctx, x.archive, []any{&id, &stamp}, func() { stamps[id] = stamp },
		`SELECT chat_id, stamp FROM entries WHERE store = ?`, store)
}

// SavePeeks keeps the Place and ActiveAt of pending entries, with notes merged into each Place.
func (x *Index) SavePeeks(ctx context.Context, entries []Entry) error {
	return x.archive.Write(ctx, func(tx *sql.Tx) error {
		forgotten, err := x.forgotten(ctx)
		if err != nil {
			return err
		}
		for _, entry := range entries {
			if forgotten[entry.ChatID] {
				continue
			}
			if *entry.Place, err = withNotes(ctx, tx, entry.ChatID, *entry.Place); err != nil {
				return err
			}
			if _, err := tx.ExecContext(ctx, `UPDATE entries SET place = ?, active_at = max(active_at, coalesce(?, 0))
				WHERE store = ? AND chat_id = ? AND changes = ? AND changes > changes_read`,
				db.JSON(entry.Place), db.Millis(entry.ActiveAt), entry.Store, entry.ChatID, entry.Changes); err != nil {
				return err
			}
		}
		return nil
	})
}

// settleEntry records that an entry was read. Only a full read knows all of a chat's findings, and audits it.
func settleEntry(ctx context.Context, tx *batch, read Read) error {
	var activeAt time.Time
	whole := true
	if read.Chat != nil {
		activeAt = read.Chat.LastActivity()
		whole = !slices.ContainsFunc(read.Chat.Turns, func(turn chat.Turn) bool { return turn.Skipped })
	}
	_, err := tx.ExecContext(ctx, `
		UPDATE entries SET changes_read = max(changes_read, ?1), active_at = max(active_at, coalesce(?2, 0)), place = NULL,
			unreadable = ?3,
			audited_at = CASE WHEN ?4 THEN ?5 ELSE 0 END,
			findings = CASE WHEN ?4 THEN nullif(?6, '{}') ELSE coalesce(findings, nullif(?6, '{}')) END
		WHERE store = ?7 AND chat_id = ?8`,
		read.Changes, db.Millis(activeAt), read.Unreadable, whole, read.At.UnixMilli(), db.JSON(read.Findings),
		read.Store, read.ChatID)
	return err
}

// PendingRelatives returns the pending chats that a stored chat names as its parent or its subagent.
func (x *Index) PendingRelatives(ctx context.Context) ([]string, error) {
	return db.Column[string](ctx, x.archive, `SELECT DISTINCT chat_id FROM entries WHERE changes > changes_read
		AND EXISTS (SELECT 1 FROM subagents WHERE parent_id = chat_id OR child_id = chat_id)`)
}
