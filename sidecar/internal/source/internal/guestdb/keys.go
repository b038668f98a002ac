package guestdb

import (
	"context"
	"database/sql"
	"fmt"
	"strconv"

	"backstory/sidecar/internal/lists"
)

// Sizes lists the rows whose keys start with prefix, without their text.
func (t Table) Sizes(ctx context.Context, prefix string) ([]Row, error) {
	return t.scanRange(ctx, prefix, "octet_length("+t.value+")", 0)
}

// Keys lists the keys that start with prefix, from a rowid on. It reads only the index.
func (t Table) Keys(ctx context.Context, prefix string, fromID int64) ([]string, error) {
	rows, err := t.scanRange(ctx, prefix, "0", fromID)
	return lists.Map(rows, func(row Row) string { return row.Key }), err
}

// Count counts the keys that start with prefix. It is one statement, so the prefix should be a narrow one.
func (t Table) Count(ctx context.Context, prefix string) (int, error) {
	if t.isAbsent() {
		return 0, nil
	}
	query := fmt.Sprintf("SELECT count(*) FROM %[1]s WHERE %[2]s > ? AND %[2]s < ?", t.name, t.key)
	count, err := t.db.Texts(ctx, query, prefix, after(prefix))
	if err != nil {
		return 0, err
	}
	return strconv.Atoi(count[0])
}

// Last gives the newest row without its text, or one with no ID in an empty table.
func (t Table) Last(ctx context.Context) (Row, error) {
	// A slow statement is run again for its remaining rows, and the condition leaves none.
	query := fmt.Sprintf("SELECT rowid, %s, 0 FROM %s WHERE ? ORDER BY rowid DESC LIMIT 1", t.key, t.name)
	rows, err := t.scan(ctx, query, func(seen Row) []any { return []any{seen.ID == 0} })
	if len(rows) == 0 {
		return Row{}, err
	}
	return rows[0], err
}

// Between lists the rows from one rowid to another, both included, without their text.
func (t Table) Between(ctx context.Context, fromID, toID int64) ([]Row, error) {
	query := fmt.Sprintf("SELECT rowid, %s, 0 FROM %s WHERE rowid BETWEEN ? AND ? ORDER BY rowid", t.key, t.name)
	return t.scan(ctx, query, func(last Row) []any { return []any{max(fromID, last.ID+1), toID} })
}

func (t Table) scanRange(ctx context.Context, prefix, size string, fromID int64) ([]Row, error) {
	// The + keeps the planner on the key's index.
	query := fmt.Sprintf("SELECT rowid, %[2]s, %[3]s FROM %[1]s WHERE %[2]s > ? AND %[2]s < ? AND +rowid >= ? ORDER BY %[2]s",
		t.name, t.key, size)
	return t.scan(ctx, query, func(last Row) []any { return []any{max(prefix, last.Key), after(prefix), fromID} })
}

func (t Table) scan(ctx context.Context, query string, resume func(last Row) []any) ([]Row, error) {
	if t.isAbsent() {
		return nil, nil
	}
	var all []Row
	var last Row
	var key sql.NullString
	var size sql.NullInt64
	err := t.db.Pages(ctx, query, func() []any { return resume(last) }, func(rows *sql.Rows) error {
		err := rows.Scan(&last.ID, &key, &size)
		last.Key, last.Size = key.String, int(size.Int64)
		all = append(all, last)
		return err
	})
	return all, err
}

// after is the first text past all that start with prefix, which ends in ASCII punctuation.
func after(prefix string) string {
	return prefix[:len(prefix)-1] + string(rune(prefix[len(prefix)-1]+1))
}
