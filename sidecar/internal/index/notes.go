package index

import (
	"cmp"
	"context"
	"database/sql"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/index/internal/db"
	"backstory/sidecar/internal/source"
)

// fill gives a chat what its own store left out. The place is merged on loading, so that the chat's own keeps its rank.
func fill(head *chat.Chat, n source.Note) {
	head.Title, head.Model = cmp.Or(head.Title, n.Title), cmp.Or(head.Model, n.Model)
	head.Archived = head.Archived || n.Archived
}

func loadNotes(ctx context.Context, q db.Querier, chatID string) ([]source.Note, error) {
	return db.Collect(ctx, q, func(note *source.Note) []any { return []any{db.FromJSON(note)} }, `SELECT place FROM notes WHERE chat_id = ? ORDER BY store`, chatID)
}

func withNotes(ctx context.Context, q db.Querier, chatID string, place chat.Place) (chat.Place, error) {
	notes, err := loadNotes(ctx, q, chatID)
	for _, note := range notes {
		place = place.Merge(note.Place)
	}
	return place, err
}

func (x *Index) saveNotes(ctx context.Context, tx *sql.Tx, survey Survey) error {
	if len(survey.Notes) == 0 {
		return nil
	}
	forgotten, err := x.forgotten(ctx)
	for id, note := range survey.Notes {
		if err == nil && !forgotten[id] {
			err = saveNote(ctx, tx, id, survey.Store, note)
		}
	}
	return err
}

// saveNote only adds, since Cursor drops a workspace's list of chats when it upgrades.
func saveNote(ctx context.Context, tx *sql.Tx, chatID, store string, note source.Note) error {
	old, err := db.JSONValue[source.Note](ctx, tx, `SELECT place FROM notes WHERE chat_id = ? AND store = ?`, chatID, store)
	if err != nil {
		return err
	}
	note.Place = note.Merge(old.Place)
	note.Title, note.Model = cmp.Or(note.Title, old.Title), cmp.Or(note.Model, old.Model)
	if db.JSON(note) == db.JSON(old) {
		return nil
	}
	revision, err := nextRevision(ctx, tx)
	if err != nil {
		return err
	}
	readAgain := note.Title != old.Title || note.Model != old.Model || note.Archived != old.Archived
	_, err = tx.ExecContext(ctx, `
		INSERT OR REPLACE INTO notes VALUES (?1, ?2, ?3);
		UPDATE chats SET revision = ?4 WHERE id = ?1;
		UPDATE entries SET place = NULL, changes = changes + ?5 WHERE chat_id = ?1`, chatID, store, db.JSON(note), revision, readAgain)
	return err
}
