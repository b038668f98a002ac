package index

import (
	"context"
	"database/sql"
	"slices"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/index/internal/db"
)

// chatsPerRebuild bounds the search text that is held back.
const chatsPerRebuild = 32

// salvageArchive copies the chats that still read, and works out all the rest again.
func (x *Index) salvageArchive(ctx context.Context, tx *sql.Tx, old *database, repair *Repair) error {
	var stateID string
	if err := x.state.QueryRowContext(ctx, `SELECT id FROM identity`).Scan(&stateID); err != nil {
		return err
	}
	if _, err := tx.ExecContext(ctx, `UPDATE meta SET state_id = ?`, stateID); err != nil || old == nil {
		return err
	}
	hurt, err := salvageTables(ctx, tx, old, "chats", "turns", "turn_bodies", "subagents", "notes", "fetched_pulls", "fetched_chats")
	if err != nil {
		return err
	}
	if dropped, err := x.mendFetched(ctx, tx); err != nil {
		return err
	} else if dropped {
		hurt = append(hurt, "fetched_pulls")
	}
	const countTurns = `SELECT count(*) FROM turns`
	copied, err := db.Value[int](ctx, tx, countTurns)
	if err == nil {
		err = rebuildChats(ctx, tx)
	}
	if err != nil {
		return err
	}
	kept, err := db.Value[int](ctx, tx, countTurns)
	if kept < copied {
		hurt = append(hurt, "turns")
	}
	repair.lose(hurt...)
	return err
}

func rebuildChats(ctx context.Context, tx *sql.Tx) error {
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
	if err == nil { // a draft enforces no foreign keys
		_, err = tx.ExecContext(ctx, `DELETE FROM link_unplaced WHERE chat_id NOT IN (SELECT id FROM chats)`)
	}
	return err
}

// rebuildChat drops the turns that do not decode, and derives all that hangs on the others.
func rebuildChat(ctx context.Context, tx *batch, id string) error {
	stored, err := loadStoredChat(ctx, tx, id)
	if IsDamaged(err) || (err == nil && stored.head == nil) {
		// With its record lost, the turns are still worth keeping. Any later read outranks this one, and until there is
		// one the agent may no longer have the chat.
		stored = storedChat{head: &chat.Chat{ID: id, Source: chat.SourceTranscript}, removed: true}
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
