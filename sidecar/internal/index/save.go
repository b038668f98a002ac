package index

import (
	"context"
	"database/sql"
	"time"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/index/internal/db"
	"backstory/sidecar/internal/index/linkdb"
	"backstory/sidecar/internal/lists"
	"backstory/sidecar/internal/source"
)

// Read is the outcome of reading one chat from one store.
type Read struct {
	Store, ChatID string
	// At is when the read began. A read that is older than the stored one is dropped.
	At time.Time
	// Changes is the entry's count when the read was decided on. A later change leaves the entry pending.
	Changes int64
	source.Result

	contents map[string]*turnContent
}

func (r Read) parentID() string {
	if r.Chat == nil || r.Chat.Parent == nil {
		return ""
	}
	return r.Chat.Parent.ChatID
}

// SaveReads merges reads of different chats into the archive, in one transaction. Saving a read twice changes nothing.
func (x *Index) SaveReads(ctx context.Context, reads []Read) error {
	return x.archive.Write(ctx, func(tx *sql.Tx) error {
		// Asked while holding the archive, so that a concurrent Forget either is seen here or erases this afterwards.
		forgotten, err := x.forgotten(ctx)
		if err != nil {
			return err
		}
		if err := inBatch(ctx, tx, reads, func(ctx context.Context, tx *batch, read Read) error {
			parent := read.parentID()
			if forgotten[parent] { // noted, so that its own subagents do not pass for orphans
				if err := saveKin(ctx, tx, parent, read.ChatID); err != nil {
					return err
				}
			}
			if forgotten[read.ChatID] || forgotten[parent] {
				read = Read{Store: read.Store, ChatID: read.ChatID, At: read.At, Changes: read.Changes}
			}
			return saveRead(ctx, tx, read)
		}); err != nil {
			return err
		}
		return nameSubagents(ctx, tx, reads)
	})
}

func saveRead(ctx context.Context, tx *batch, read Read) error {
	stored, err := loadStoredChat(ctx, tx, read.ChatID)
	if err != nil {
		return err
	}
	switch {
	case stored.isNewerThan(read):
	case read.Gone:
		err = markRemoved(ctx, tx.tx, read.Store, []string{read.ChatID}, read.At)
	case read.Bare != nil:
		err = linkdb.SaveAttempts(ctx, tx.tx, read.Bare)
	case read.Emptied && stored.store == read.Store && stored.head != nil && (read.Chat == nil || !stored.yieldsTo(read)):
		err = stored.emptied(read).apply(ctx, tx, stored)
	case read.Chat != nil:
		var update *chatUpdate
		if update, err = stored.merge(ctx, tx, read); update != nil && err == nil {
			err = update.apply(ctx, tx, stored)
		}
	}
	if err != nil {
		return err
	}
	return settleEntry(ctx, tx, read)
}

// storedChat is the archive's side of a merge. Its head is nil for a new chat.
type storedChat struct {
	head     *chat.Chat
	headJSON string
	title    string
	store    string
	removed  bool
	readAt   int64
	turns    []turnRow
}

func loadStoredChat(ctx context.Context, q db.Querier, id string) (s storedChat, err error) {
	_, err = db.Found(q.QueryRowContext(ctx, `SELECT head, head, title, store, removed, read_at FROM chats WHERE id = ?`, id).
		Scan(db.FromJSON(&s.head), &s.headJSON, &s.title, &s.store, &s.removed, &s.readAt))
	if err == nil && s.head != nil {
		s.turns, err = loadTurnRows(ctx, q, id)
	}
	return s, err
}

// isNewerThan does not believe a stored time in the future, or a clock set back would stop all updates.
func (s storedChat) isNewerThan(read Read) bool {
	return s.store == read.Store && s.readAt > read.At.UnixNano() && s.readAt <= time.Now().UnixNano()
}

func (s storedChat) liveTurns() []turnRow { return lists.Filter(s.turns, turnRow.live) }

// recentSteps are read again from a store that is not append-only: Cursor rewrites messages after it has listed them.
const recentSteps = 64

// SettledTurns maps the ids of a chat's older turns to their shapes, so that a reader can skip them.
func (x *Index) SettledTurns(ctx context.Context, chatID string, kind source.Kind) (map[string]string, error) {
	rows, err := loadTurnRows(ctx, x.archive, chatID)
	settled := map[string]string{}
	for i, steps := len(rows)-1, 0; i >= 0 && rows[i].live(); i-- {
		if (kind.AppendOnly || steps >= recentSteps) && rows[i].shape != "" && !rows[i].removed {
			settled[rows[i].sourceID] = rows[i].shape
		}
		steps += 1 + rows[i].stepCount
	}
	return settled, err
}

// markRemoved notes that a store no longer has these chats, if it is their own.
func markRemoved(ctx context.Context, tx *sql.Tx, store string, ids []string, at time.Time) error {
	_, err := tx.ExecContext(ctx, `UPDATE chats SET removed = 1, read_at = max(read_at, ?)
		WHERE id IN (SELECT value FROM json_each(?)) AND store = ? AND NOT removed`, at.UnixNano(), db.JSON(ids), store)
	return err
}

func nextRevision(ctx context.Context, tx db.Querier) (int64, error) {
	return db.Value[int64](ctx, tx, `UPDATE meta SET revision = revision + 1 RETURNING revision`)
}
