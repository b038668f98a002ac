// Package db runs the queries of the index and of its link tables, and converts their values.
package db

import (
	"context"
	"database/sql"
	"errors"
)

// Querier is a pool, a connection or a transaction.
type Querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
	QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
}

// File is one of the index's two files.
type File interface {
	Querier
	// Read runs several queries on one snapshot.
	Read(ctx context.Context, look func(*sql.Tx) error) error
	// Write runs change in one transaction. Do not call another Write on the same file from inside it.
	Write(ctx context.Context, change func(*sql.Tx) error) error
	// Exec is a Write of one statement.
	Exec(ctx context.Context, statement string, args ...any) error
}

// Collect runs a query and gathers what scan makes of each row.
func Collect[T any](ctx context.Context, q Querier, scan func(*sql.Rows) (T, error), query string, args ...any) ([]T, error) {
	rows, err := q.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer func() { _ = rows.Close() }()
	var items []T
	for rows.Next() {
		item, err := scan(rows)
		if err != nil {
			return items, err
		}
		items = append(items, item)
	}
	return items, rows.Err()
}

// Column gathers the values of a query with one column.
func Column[T any](ctx context.Context, q Querier, query string, args ...any) ([]T, error) {
	return Collect(ctx, q, func(rows *sql.Rows) (value T, err error) {
		err = rows.Scan(&value)
		return value, err
	}, query, args...)
}

// Found turns the error of a one-row query into whether there was a row.
func Found(err error) (bool, error) {
	if errors.Is(err, sql.ErrNoRows) {
		return false, nil
	}
	return err == nil, err
}

// EachRow scans every row of a query into targets, and calls use after each.
func EachRow(ctx context.Context, q Querier, targets []any, use func(), query string, args ...any) error {
	_, err := Collect(ctx, q, func(rows *sql.Rows) (none struct{}, err error) {
		if err = rows.Scan(targets...); err == nil {
			use()
		}
		return none, err
	}, query, args...)
	return err
}
