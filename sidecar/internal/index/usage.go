package index

import (
	"context"
	"database/sql"
	"time"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/index/internal/db"
)

// TurnUsage is what one turn used.
type TurnUsage struct {
	ID        string
	StartedAt time.Time
	Model     string
	Tokens    *chat.Tokens
	// CopiedFrom is set on a turn that a fork took over: it is the latest of the older chats that have the turn.
	CopiedFrom string
}

// TurnUsages lists those of a chat's live turns, without decoding their steps.
func (x *Index) TurnUsages(ctx context.Context, chatID string) ([]TurnUsage, error) {
	return db.Collect(ctx, x.archive, func(rows *sql.Rows) (usage TurnUsage, err error) {
		var hash string
		var body []byte
		if err := rows.Scan(&usage.ID, db.FromMillis(&usage.StartedAt), &hash, &body, &usage.CopiedFrom); err != nil {
			return usage, err
		}
		encoded, err := unpackTurn(body, hash)
		var some struct {
			Model  string       `json:"model"`
			Tokens *chat.Tokens `json:"tokens"`
		}
		if err == nil {
			err = db.Damaged(db.Decoding.Unmarshal(encoded, &some))
		}
		usage.Model, usage.Tokens = some.Model, some.Tokens
		return usage, err
	}, `SELECT t.id, t.started_at, t.hash, b.body,
			coalesce((SELECT older.id FROM `+olderCopies+` ORDER BY older.created_at DESC LIMIT 1), '')
		FROM turns t JOIN turn_bodies b USING (number) JOIN chats c ON c.id = t.chat_id
		WHERE t.position IS NOT NULL AND t.chat_id = ? ORDER BY t.position`, chatID)
}
