package index

import (
	"context"
	"database/sql"
	"time"

	"backstory/sidecar/internal/index/internal/db"
	"backstory/sidecar/internal/source"
)

// StoreProgress is how far an agent's store has been followed.
type StoreProgress struct {
	Kind string `json:"-"`
	// Version is the state of the store's files at the last survey, and Since is when it was first seen.
	Version string    `json:"version"`
	Since   time.Time `json:"since"`
	// Settled means that this version has nothing more to show.
	Settled bool `json:"settled,omitempty"`
	// Mark is the reader's place among the store's rows.
	Mark          string `json:"mark,omitempty"`
	ReaderVersion int    `json:"readerVersion"`
}

// Stores maps the id of every store that was ever surveyed to its progress.
func (x *Index) Stores(ctx context.Context) (map[string]StoreProgress, error) {
	stores := map[string]StoreProgress{}
	var id string
	var progress StoreProgress
	return stores, db.EachRow(ctx, x.archive, []any{&id, &progress.Kind, db.FromJSON(&progress)},
		func() { stores[id], progress = progress, StoreProgress{} }, `SELECT id, kind, progress FROM stores`)
}

// Survey is what one look at a store found.
type Survey struct {
	Store    string
	At       time.Time
	Progress StoreProgress
	// Changed entries become pending. An empty Stamp or Fingerprint, or a zero ActiveAt, leaves the stored one.
	Changed []Entry
	// Gone chats are missing from a complete listing.
	Gone  []string
	Notes map[string]source.Note
}

// SaveSurvey records a survey in one transaction, so that no change is passed over without being pending.
func (x *Index) SaveSurvey(ctx context.Context, survey Survey) error {
	return x.archive.Write(ctx, func(tx *sql.Tx) error {
		if _, err := tx.ExecContext(ctx, `INSERT OR REPLACE INTO stores VALUES (?, ?, ?)`,
			survey.Store, survey.Progress.Kind, db.JSON(survey.Progress)); err != nil {
			return err
		}
		if err := markChanged(ctx, tx, survey); err != nil {
			return err
		}
		if err := markGone(ctx, tx, survey.Store, survey.Gone, survey.At); err != nil {
			return err
		}
		return x.saveNotes(ctx, tx, survey)
	})
}

// DropStore forgets a store that its agent has deleted, and marks its chats as removed.
func (x *Index) DropStore(ctx context.Context, store string) error {
	return x.archive.Write(ctx, func(tx *sql.Tx) error {
		ids, err := db.Column[string](ctx, tx, `SELECT chat_id FROM entries WHERE store = ?`, store)
		if err != nil {
			return err
		}
		if _, err := tx.ExecContext(ctx, `DELETE FROM stores WHERE id = ?`, store); err != nil {
			return err
		}
		return markGone(ctx, tx, store, ids, time.Now())
	})
}

func markChanged(ctx context.Context, tx *sql.Tx, survey Survey) error {
	writes := db.NewWrites()
	for _, entry := range survey.Changed {
		writes.Add(`
			INSERT INTO entries (store, chat_id, stamp, fingerprint, active_at) VALUES (?1, ?2, ?3, ?4, coalesce(?5, 0))
			ON CONFLICT DO UPDATE SET changes = changes + 1, place = NULL, active_at = max(active_at, coalesce(?5, 0)),
				stamp = coalesce(nullif(?3, ''), stamp), fingerprint = coalesce(nullif(?4, ''), fingerprint)`,
			survey.Store, entry.ChatID, entry.Stamp, entry.Fingerprint, db.Millis(entry.ActiveAt))
	}
	return writes.Run(ctx, tx)
}

// markGone leaves alone a chat that another process has read from the store since the listing.
func markGone(ctx context.Context, tx *sql.Tx, store string, ids []string, at time.Time) error {
	if len(ids) == 0 {
		return nil
	}
	ids, err := db.Column[string](ctx, tx, `SELECT value FROM json_each(?) WHERE NOT EXISTS (
		SELECT 1 FROM chats WHERE chats.id = value AND store = ? AND read_at > ? AND read_at <= ?)`,
		db.JSON(ids), store, at.UnixNano(), time.Now().UnixNano())
	if err != nil {
		return err
	}
	if _, err := tx.ExecContext(ctx, `DELETE FROM entries WHERE store = ? AND chat_id IN (SELECT value FROM json_each(?))`,
		store, db.JSON(ids)); err != nil {
		return err
	}
	if err := markRemoved(ctx, tx, store, ids, at); err != nil {
		return err
	}
	// Another store may hold as good a copy, which then becomes the chat's own.
	_, err = tx.ExecContext(ctx, `UPDATE entries SET changes = changes + 1 WHERE chat_id IN (SELECT value FROM json_each(?))`, db.JSON(ids))
	return err
}
