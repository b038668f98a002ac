package index

import (
	"context"
	"database/sql"
	"slices"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/index/internal/db"
	"backstory/sidecar/internal/index/linkdb"
	"backstory/sidecar/internal/lists"
)

// chatUpdate is a chat as it should be stored.
type chatUpdate struct {
	head    *chat.Chat
	store   string
	removed bool
	readAt  int64
	grownAt int64        // 0 if no turn is new
	turns   []turnUpdate // the live turns, in order
}

// turnUpdate is a turn as it should be stored. Its content is nil when that stays as it is.
type turnUpdate struct {
	row     turnRow
	content *turnContent
}

// ExcerptLength is how much of a prompt an outline has, in characters.
const ExcerptLength = 200

func newTurnUpdate(row turnRow, content *turnContent, richness int) turnUpdate {
	row.richness, row.shape, row.hash, row.stepCount = richness, content.turn.Shape, content.hash, len(content.turn.Steps)
	return turnUpdate{row: row, content: content}
}

// changes reports whether anything that a reader of the archive sees would change.
func (u *chatUpdate) changes(stored storedChat) bool {
	return db.JSON(u.head) != stored.headJSON || !slices.EqualFunc(u.turns, stored.liveTurns(),
		func(update turnUpdate, row turnRow) bool {
			return update.content == nil && update.row.number == row.number && update.row.removed == row.removed
		})
}

func (u *chatUpdate) apply(ctx context.Context, tx *batch, stored storedChat) error {
	changed := u.changes(stored)
	if err := u.writeHead(ctx, tx, changed); err != nil {
		return err
	}
	if err := u.writeTurns(ctx, tx, stored); err != nil || !changed {
		return err
	}
	if err := u.writeTotals(ctx, tx, stored); err != nil {
		return err
	}
	if err := u.writeSubagents(ctx, tx); err != nil {
		return err
	}
	return linkdb.SaveAttempts(ctx, tx.tx, u.head)
}

func (u *chatUpdate) writeHead(ctx context.Context, tx *batch, changed bool) error {
	head := u.head
	if !changed {
		_, err := tx.ExecContext(ctx, `UPDATE chats SET store = ?, removed = ?, read_at = ? WHERE id = ?`,
			u.store, u.removed, u.readAt, head.ID)
		return err
	}
	revision, err := nextRevision(ctx, tx)
	if err != nil {
		return err
	}
	_, err = tx.ExecContext(ctx, `
		INSERT INTO chats (id, source, store, created_at, updated_at, archived, subagent, removed, revision, read_at, head, agent,
			title, turn_count, lines_added, lines_removed)
		VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, '', 0, 0, 0)
		ON CONFLICT (id) DO UPDATE SET (source, store, created_at, updated_at, archived, subagent, removed, revision, read_at, head, agent) =
			(?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12)`,
		head.ID, head.Source, u.store, db.Millis(head.CreatedAt), db.Millis(head.UpdatedAt), head.Archived, head.Parent != nil,
		u.removed, revision, u.readAt, db.JSON(head), head.Agent)
	return err
}

// writeTurns stores what differs.
func (u *chatUpdate) writeTurns(ctx context.Context, tx *batch, stored storedChat) (err error) {
	before := make(map[int64]turnRow, len(stored.turns))
	for _, row := range stored.turns {
		before[row.number] = row
	}
	for position, update := range u.turns {
		row := update.row
		row.position = sql.NullInt64{Int64: int64(position), Valid: true}
		switch {
		case update.content != nil:
			err = writeTurn(ctx, tx, u.head.ID, row, update.content)
		case row != before[row.number]:
			_, err = tx.ExecContext(ctx, `UPDATE turns SET source_id = ?, position = ?, richness = ?, shape = ?, removed = ? WHERE number = ?`,
				row.sourceID, row.position, row.richness, row.shape, row.removed, row.number)
		}
		if err != nil {
			return err
		}
		delete(before, row.number)
	}
	for _, row := range before {
		if row.live() {
			if _, err := tx.ExecContext(ctx, `UPDATE turns SET position = NULL WHERE number = ?`, row.number); err != nil {
				return err
			}
		}
	}
	return nil
}

func writeTurn(ctx context.Context, tx *batch, chatID string, row turnRow, content *turnContent) error {
	turn, forms := content.turn, content.derived()
	var added, removed int
	for _, file := range forms.files {
		added, removed = added+file.Added, removed+file.Removed
	}
	known := row.number != 0
	result, err := tx.ExecContext(ctx, `
		INSERT INTO turns (chat_id, id, source_id, position, richness, shape, hash, request_id, started_at, step_count,
			lines_added, lines_removed, excerpt, files, removed)
		VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, nullif(?8, ''), ?9, ?10, ?11, ?12, ?13, ?14, ?15)
		ON CONFLICT (chat_id, id) DO UPDATE SET (source_id, position, richness, shape, hash, request_id, started_at, step_count,
			lines_added, lines_removed, excerpt, files, removed) = (?3, ?4, ?5, ?6, ?7, nullif(?8, ''), ?9, ?10, ?11, ?12, ?13, ?14, ?15)`,
		chatID, row.id, row.sourceID, row.position, row.richness, row.shape, row.hash, turn.RequestID, db.Millis(turn.StartedAt),
		row.stepCount, added, removed, forms.excerpt, db.JSON(forms.files), row.removed)
	if err == nil && !known {
		row.number, err = result.LastInsertId()
	}
	if err != nil {
		return err
	}
	if _, err := tx.ExecContext(ctx, `INSERT OR REPLACE INTO turn_bodies VALUES (?, ?)`, row.number, forms.body); err != nil {
		return err
	}
	tx.setSearchRow(row.number, forms.searchRow, known)
	return linkdb.SaveTurn(ctx, &tx.Prepared, row.number, forms.linkFacts, known)
}

func (u *chatUpdate) writeTotals(ctx context.Context, tx *batch, stored storedChat) error {
	titled := chat.Chat{Title: u.head.Title, Turns: make([]chat.Turn, 1)}
	if titled.Title == "" {
		if _, err := db.Found(tx.QueryRowContext(ctx, `SELECT excerpt FROM turns
			WHERE chat_id = ? AND position IS NOT NULL AND excerpt != '' ORDER BY position LIMIT 1`, u.head.ID).
			Scan(&titled.Turns[0].Prompt)); err != nil {
			return err
		}
	}
	var number int64
	err := tx.QueryRowContext(ctx, `
		UPDATE chats SET title = ?2, grown_at = max(grown_at, ?3), (turn_count, lines_added, lines_removed) = (
			SELECT count(*), coalesce(sum(lines_added), 0), coalesce(sum(lines_removed), 0) FROM turns
			WHERE chat_id = ?1 AND position IS NOT NULL)
		WHERE id = ?1 RETURNING number`, u.head.ID, titled.DisplayTitle(), u.grownAt).Scan(&number)
	if err == nil && titled.DisplayTitle() != stored.title {
		tx.setSearchRow(-number, searchRowOf(u.head.Title), stored.title != "")
	}
	return err
}

func (u *chatUpdate) writeSubagents(ctx context.Context, tx *batch) error {
	pairs := lists.Map(u.head.Subagents, func(child string) [2]string { return [2]string{u.head.ID, child} })
	if parent := u.head.Parent; parent != nil && parent.ChatID != "" {
		pairs = append(pairs, [2]string{parent.ChatID, u.head.ID})
	}
	for _, pair := range pairs {
		if err := saveKin(ctx, tx, pair[0], pair[1]); err != nil {
			return err
		}
	}
	return nil
}
