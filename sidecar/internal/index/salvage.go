package index

import (
	"context"
	"database/sql"
	"fmt"
	"strings"

	"backstory/sidecar/internal/chat"
)

// salvageState copies every row that still reads. The new file keeps its own identity, so the archive's
// references to rows that may be lost are worked out again.
func salvageState(ctx context.Context, tx *sql.Tx, old *database) error {
	if old == nil {
		return nil
	}
	tables, err := column[string](ctx, tx,
		`SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT IN ('identity', 'sqlite_sequence')`)
	if err != nil {
		return err
	}
	return salvageTables(ctx, tx, old, tables...)
}

// salvageArchive copies the chats that still read, and works out all the rest again.
func (x *Index) salvageArchive(ctx context.Context, tx *sql.Tx, old *database) error {
	var stateID string
	if err := x.state.queryRow(ctx, `SELECT id FROM identity`).Scan(&stateID); err != nil {
		return err
	}
	if _, err := tx.ExecContext(ctx, `UPDATE meta SET state_id = ?`, stateID); err != nil || old == nil {
		return err
	}
	if err := salvageTables(ctx, tx, old, "chats", "turns", "turn_bodies", "subagents", "notes"); err != nil {
		return err
	}
	if _, err := tx.ExecContext(ctx, `
		DELETE FROM turns WHERE number NOT IN (SELECT number FROM turn_bodies);
		DELETE FROM turn_bodies WHERE number NOT IN (SELECT number FROM turns);
		DELETE FROM chats WHERE id NOT IN (SELECT chat_id FROM turns);
		UPDATE meta SET revision = coalesce((SELECT max(revision) FROM chats), 0)`); err != nil {
		return err
	}
	ids, err := column[string](ctx, tx, `SELECT DISTINCT chat_id FROM turns`)
	for _, id := range ids {
		if err := rebuildChat(ctx, tx, id); err != nil {
			return err
		}
	}
	return err
}

// rebuildChat drops the turns that do not decode, and derives all that hangs on the others.
func rebuildChat(ctx context.Context, tx *sql.Tx, id string) error {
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
			update.turns = append(update.turns, newTurnUpdate(row, turn, row.richness))
		}
		if err != nil {
			return err
		}
	}
	stored.title = ""
	return update.apply(ctx, tx, stored)
}

func salvageTables(ctx context.Context, tx *sql.Tx, old *database, tables ...string) error {
	for _, table := range tables {
		columns, err := column[string](ctx, tx, `SELECT '"' || name || '"' FROM pragma_table_info(?)`, table)
		if err != nil {
			return err
		}
		copier := tableCopier{from: old, to: tx, table: table, columns: columns}
		if err := copier.run(ctx); err != nil {
			return err
		}
	}
	return nil
}

// tableCopier copies the rows of one table around its damaged pages.
type tableCopier struct {
	from    *database
	to      *sql.Tx
	table   string
	columns []string
}

// maxBlindProbes ends the search for further rows where a table's end cannot be found.
const maxBlindProbes = 20_000

func (c tableCopier) run(ctx context.Context) error {
	if _, whole, err := c.copyRows(ctx, "0", ""); whole || err != nil {
		return err
	}
	var hasRowid bool
	if err := c.to.QueryRowContext(ctx, `SELECT NOT wr FROM pragma_table_list(?)`, c.table).Scan(&hasRowid); err != nil {
		return err
	}
	if !hasRowid {
		keys, err := column[string](ctx, c.to, `SELECT '"' || name || '" DESC' FROM pragma_table_info(?) WHERE pk ORDER BY pk`, c.table)
		if err == nil {
			_, _, err = c.copyRows(ctx, "0", "ORDER BY "+strings.Join(keys, ", "))
		}
		return err
	}
	// A scan stops at a damaged page, but a seek past it goes by the tree and reaches the next one.
	for after, misses := int64(-1), 0; misses < maxBlindProbes; {
		last, whole, err := c.copyRows(ctx, "rowid", fmt.Sprintf("WHERE rowid > %d ORDER BY rowid", after))
		if whole || err != nil {
			return err
		}
		if last > after {
			after, misses = last, 0
		} else {
			after, misses = after+1, misses+1
		}
	}
	return nil
}

// copyRows reports the last key that it copied, and whether the scan reached its end.
// Its error is one of writing: a failed read only ends the scan.
func (c tableCopier) copyRows(ctx context.Context, key, clause string) (last int64, whole bool, err error) {
	names := strings.Join(c.columns, ", ")
	rows, err := c.from.query(ctx, fmt.Sprintf(`SELECT %s, %s FROM "%s" NOT INDEXED %s`, key, names, c.table, clause))
	if err != nil {
		return -1, false, ctx.Err()
	}
	defer func() { _ = rows.Close() }()
	insert := fmt.Sprintf(`INSERT OR IGNORE INTO "%s" (%s) VALUES (?%s)`, c.table, names, strings.Repeat(", ?", len(c.columns)-1)) //nolint:gosec // the names are our schema's
	last = -1
	values, targets := make([]any, len(c.columns)), []any{&last}
	for i := range values {
		targets = append(targets, &values[i])
	}
	for rows.Next() && rows.Scan(targets...) == nil {
		if _, err := c.to.ExecContext(ctx, insert, values...); err != nil && !isBadRow(err) {
			return last, false, err
		}
	}
	return last, rows.Err() == nil, ctx.Err()
}

// verifyChats finds damage inside values, which SQLite's own check does not look at.
func verifyChats(ctx context.Context, q querier) error {
	_, err := collect(ctx, q, func(rows *sql.Rows) (none struct{}, err error) {
		var hash string
		var body []byte
		if err = rows.Scan(&hash, &body, fromJSON{new([]EditedFile)}); err == nil {
			_, err = unpackTurn(body, hash)
		}
		return none, err
	}, `SELECT hash, body, files FROM turns LEFT JOIN turn_bodies USING (number)`)
	if err != nil {
		return err
	}
	_, err = collect(ctx, q, func(rows *sql.Rows) (none struct{}, err error) {
		return none, rows.Scan(fromJSON{new(any)})
	}, `SELECT head FROM chats UNION ALL SELECT place FROM notes UNION ALL SELECT progress FROM stores
		UNION ALL SELECT place FROM entries UNION ALL SELECT findings FROM entries`)
	return err
}
