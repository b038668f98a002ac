package index

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"reflect"
	"time"
)

// querier is a pool, a connection or a transaction.
type querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
	QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
}

// collect runs a query and gathers what scan makes of each row.
func collect[T any](ctx context.Context, q querier, scan func(*sql.Rows) (T, error), query string, args ...any) ([]T, error) {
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

// column gathers the values of a query with one column.
func column[T any](ctx context.Context, q querier, query string, args ...any) ([]T, error) {
	return collect(ctx, q, func(rows *sql.Rows) (value T, err error) {
		err = rows.Scan(&value)
		return value, err
	}, query, args...)
}

// found turns the error of a one-row query into whether there was a row.
func found(err error) (bool, error) {
	if errors.Is(err, sql.ErrNoRows) {
		return false, nil
	}
	return err == nil, err
}

// asJSON encodes a value that cannot fail to encode. A list so passed is read with `IN (SELECT value FROM json_each(?))`.
func asJSON(value any) string {
	if list := reflect.ValueOf(value); list.Kind() == reflect.Slice && list.IsNil() {
		return "[]" // json_each would read null as one item
	}
	encoded, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(encoded)
}

// fromJSON scans a column of JSON into target, which a null leaves alone.
type fromJSON struct{ target any }

func (j fromJSON) Scan(value any) error {
	var err error
	switch text := value.(type) {
	case string:
		err = json.Unmarshal([]byte(text), j.target)
	case []byte:
		err = json.Unmarshal(text, j.target)
	}
	return damaged(err)
}

// asMillis stores a time, with null for unknown.
func asMillis(t time.Time) sql.NullInt64 {
	return sql.NullInt64{Int64: t.UnixMilli(), Valid: !t.IsZero()}
}

// fromMillis scans what asMillis stored.
type fromMillis struct{ target *time.Time }

func (m fromMillis) Scan(value any) error {
	if millis, ok := value.(int64); ok {
		*m.target = time.UnixMilli(millis).UTC()
	}
	return nil
}
