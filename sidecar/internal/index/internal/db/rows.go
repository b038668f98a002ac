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
	// WriteThrough is Write for what the user chose. It leaves nothing in the log, where damage would drop it unseen.
	WriteThrough(ctx context.Context, change func(*sql.Tx) error) error
	// Exec is a Write of one statement.
	Exec(ctx context.Context, statement string, args ...any) error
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
	rows, err := q.QueryContext(ctx, query, args...)
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }()
	for rows.Next() {
		if err := rows.Scan(targets...); err != nil {
			return err
		}
		use()
	}
	return rows.Err()
}

// Collect gathers an item from each row of a query. Fields says where in an item the columns go.
func Collect[T any](ctx context.Context, q Querier, fields func(*T) []any, query string, args ...any) (items []T, err error) {
	var item, zero T
	err = EachRow(ctx, q, fields(&item), func() { items, item = append(items, item), zero }, query, args...)
	return items, err
}

// Column gathers the values of a query with one column.
func Column[T any](ctx context.Context, q Querier, query string, args ...any) ([]T, error) {
	return Collect(ctx, q, func(value *T) []any { return []any{value} }, query, args...)
}

// Value returns the one value of a query, or the zero value if it has no row.
func Value[T any](ctx context.Context, q Querier, query string, args ...any) (value T, err error) {
	_, err = Found(q.QueryRowContext(ctx, query, args...).Scan(&value))
	return value, err
}

// JSONValue is Value for a column of JSON.
func JSONValue[T any](ctx context.Context, q Querier, query string, args ...any) (value T, err error) {
	_, err = Found(q.QueryRowContext(ctx, query, args...).Scan(FromJSON(&value)))
	return value, err
}
