package index

import (
	"cmp"
	"context"
	"database/sql"
	"path/filepath"
	"slices"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/index/internal/db"
)

// salvageState copies every row that still reads. The new file keeps its own identity, so the archive's
// references to rows that may be lost are worked out again.
func (x *Index) salvageState(ctx context.Context, tx *sql.Tx, old *database) error {
	whole := false
	if old != nil {
		tables, err := db.Column[string](ctx, tx,
			`SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT IN ('identity', 'sqlite_sequence')`)
		if err == nil {
			whole, err = salvageTables(ctx, tx, old, tables...)
		}
		if err := cmp.Or(err, dropUnreadableChoices(ctx, tx)); err != nil {
			return err
		}
		whole = whole && verifyChoices(ctx, old) == nil
	}
	if whole || !exists(filepath.Join(x.dir, choicesMarker)) {
		return nil
	}
	return noteLostChoices(ctx, tx)
}

// chatsPerRebuild bounds the search text that is held back.
const chatsPerRebuild = 32

// salvageArchive copies the chats that still read, and works out all the rest again.
func (x *Index) salvageArchive(ctx context.Context, tx *sql.Tx, old *database) error {
	var stateID string
	if err := x.state.QueryRowContext(ctx, `SELECT id FROM identity`).Scan(&stateID); err != nil {
		return err
	}
	if _, err := tx.ExecContext(ctx, `UPDATE meta SET state_id = ?`, stateID); err != nil || old == nil {
		return err
	}
	if _, err := salvageTables(ctx, tx, old, "chats", "turns", "turn_bodies", "subagents", "notes"); err != nil {
		return err
	}
	if _, err := tx.ExecContext(ctx, `
		DELETE FROM turns WHERE number NOT IN (SELECT number FROM turn_bodies);
		DELETE FROM turn_bodies WHERE number NOT IN (SELECT number FROM turns);
		DELETE FROM chats WHERE id NOT IN (SELECT chat_id FROM turns);
		UPDATE meta SET revision = coalesce((SELECT max(revision) FROM chats), 0)`); err != nil {
		return err
	}
	ids, err := db.Column[string](ctx, tx, `SELECT DISTINCT chat_id FROM turns`)
	for some := range slices.Chunk(ids, chatsPerRebuild) {
		if err := inBatch(ctx, tx, some, rebuildChat); err != nil {
			return err
		}
	}
	return err
}

// rebuildChat drops the turns that do not decode, and derives all that hangs on the others.
func rebuildChat(ctx context.Context, tx *batch, id string) error {
	stored, err := loadStoredChat(ctx, tx, id)
	if IsDamaged(err) || (err == nil && stored.head == nil) {
		// With its record lost, the turns are still worth keeping. Any later read outranks this one.
		stored = storedChat{head: &chat.Chat{ID: id, Source: chat.SourceTranscript}}
	} else if err != nil {
		return err
	}
	if stored.turns, err = loadTurnRows(ctx, tx, id); err != nil {
		return err
	}
	update := chatUpdate{head: stored.head, store: stored.store, removed: stored.removed}
	for _, row := range stored.turns {
		turn, err := loadTurn(ctx, tx, row)
		switch {
		case IsDamaged(err):
			_, err = tx.ExecContext(ctx, `DELETE FROM turn_bodies WHERE number = ?1; DELETE FROM turns WHERE number = ?1`, row.number)
		case err == nil && row.live():
			update.turns = append(update.turns, newTurnUpdate(row, contentOf(turn, false), row.richness))
		}
		if err != nil {
			return err
		}
	}
	if len(update.turns) == 0 {
		_, err := tx.ExecContext(ctx, `DELETE FROM turn_bodies WHERE number IN (SELECT number FROM turns WHERE chat_id = ?1);
			DELETE FROM turns WHERE chat_id = ?1; DELETE FROM chats WHERE id = ?1`, id)
		return err
	}
	stored.title = ""
	return update.apply(ctx, tx, stored)
}

// verifyChats finds damage inside values, which SQLite's own check does not look at.
func verifyChats(ctx context.Context, q db.Querier) error {
	var turn packedTurn
	var damage error
	err := db.EachRow(ctx, q, []any{&turn.hash, &turn.body, db.FromJSON(new([]EditedFile))}, func() {
		_, err := turn.unpack()
		damage = cmp.Or(damage, err)
	}, `SELECT hash, body, files FROM turns LEFT JOIN turn_bodies USING (number)`)
	if err := cmp.Or(damage, err); err != nil {
		return err
	}
	return db.EachRow(ctx, q, []any{db.FromJSON(new(any))}, func() {}, `SELECT head FROM chats UNION ALL SELECT place FROM notes
		UNION ALL SELECT progress FROM stores UNION ALL SELECT place FROM entries UNION ALL SELECT findings FROM entries`)
}
