package index

import (
	"cmp"
	"context"
	"database/sql"
	"errors"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/index/internal/db"
	"backstory/sidecar/internal/index/linkdb"
)

// chatsPerRenewal keeps a transaction short.
const chatsPerRenewal = 16

// RenewOutdated works out again what search and linking need of the chats that a migration left outdated, and queues them
// to be placed. It can be cut short at any moment. Damage is passed over, and reported at the end, once.
func (x *Index) RenewOutdated(ctx context.Context) error {
	var r renewal
	for {
		ids, err := db.Column[string](ctx, x.archive, `SELECT chat_id FROM link_outdated LIMIT ?`, chatsPerRenewal)
		if err != nil || len(ids) == 0 {
			return cmp.Or(err, r.damage)
		}
		if err := x.archive.Write(ctx, func(tx *sql.Tx) error { return inBatch(ctx, tx, ids, r.renewChat) }); err != nil {
			return err
		}
	}
}

type renewal struct{ damage error }

func (r *renewal) renewChat(ctx context.Context, tx *batch, chatID string) error {
	outdated, err := db.Value[bool](ctx, tx, `DELETE FROM link_outdated WHERE chat_id = ? RETURNING true`, chatID)
	if err != nil || !outdated {
		return err
	}
	rows, err := loadTurnRows(ctx, tx, chatID)
	for _, row := range rows {
		turn, err := loadTurn(ctx, tx, row)
		if errors.Is(err, db.ErrDamaged) {
			r.damage = err
			continue
		}
		if err == nil {
			tx.setSearchRow(row.number, searchRowOf(searchableText(turn, false)), true)
			err = linkdb.SaveTurn(ctx, &tx.Prepared, row.number, linkdb.FactsOf(turn), true)
		}
		if err != nil {
			return err
		}
	}
	if err == nil {
		err = r.renewTitle(ctx, tx, chatID)
	}
	if err == nil {
		_, err = tx.ExecContext(ctx, linkdb.QueueChat, chatID)
	}
	return err
}

func (r *renewal) renewTitle(ctx context.Context, tx *batch, chatID string) error {
	var number int64
	var head chat.Chat
	err := tx.QueryRowContext(ctx, `SELECT number, head FROM chats WHERE id = ?`, chatID).Scan(&number, db.FromJSON(&head))
	if errors.Is(err, db.ErrDamaged) {
		r.damage = err
		return nil
	}
	tx.setSearchRow(-number, searchRowOf(head.Title), true)
	return err
}
