package index

import (
	"cmp"
	"context"
	"database/sql"
	"slices"
)

// batch is a transaction that saves many chats. It prepares each statement once, and keeps search text back until
// the end, because the search index writes out a new segment whenever another table's statement comes in between.
type batch struct {
	tx       *sql.Tx
	prepared map[string]*sql.Stmt // closed with the transaction
	search   *statements
}

const (
	deleteSearchText = `DELETE FROM search WHERE rowid = ?`
	insertSearchText = `INSERT INTO search (rowid, text) VALUES (?, ?)`
)

// inBatch runs work, which must save each chat at most once.
func inBatch(ctx context.Context, tx *sql.Tx, work func(*batch) error) error {
	b := &batch{tx: tx, prepared: map[string]*sql.Stmt{}, search: newStatements(deleteSearchText, insertSearchText)}
	if err := work(b); err != nil {
		return err
	}
	// The search index also starts a segment whenever rowids go down.
	slices.SortFunc(b.search.arguments[insertSearchText], func(a, b []any) int { return cmp.Compare(a[0].(int64), b[0].(int64)) })
	return b.search.run(ctx, tx)
}

func (b *batch) setSearchText(rowid int64, text string, replace bool) {
	if replace {
		b.search.add(deleteSearchText, rowid)
	}
	b.search.add(insertSearchText, rowid, text)
}

func (b *batch) prepare(ctx context.Context, statement string) (prepared *sql.Stmt, err error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if prepared = b.prepared[statement]; prepared == nil {
		prepared, err = b.tx.PrepareContext(ctx, statement)
		b.prepared[statement] = prepared
	}
	return prepared, err
}

// The statements below are short, and the driver starts a goroutine for each one that can be cancelled.

func (b *batch) ExecContext(ctx context.Context, statement string, args ...any) (sql.Result, error) {
	prepared, err := b.prepare(ctx, statement)
	if err != nil {
		return nil, err
	}
	return prepared.ExecContext(context.WithoutCancel(ctx), args...)
}

func (b *batch) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	prepared, err := b.prepare(ctx, query)
	if err != nil {
		return nil, err
	}
	return prepared.QueryContext(context.WithoutCancel(ctx), args...)
}

func (b *batch) QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row {
	prepared, err := b.prepare(ctx, query)
	if err != nil {
		return b.tx.QueryRowContext(ctx, query, args...) // fails in the same way, and only it can make a failed Row
	}
	return prepared.QueryRowContext(context.WithoutCancel(ctx), args...)
}
