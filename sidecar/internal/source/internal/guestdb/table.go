package guestdb

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
)

// MaxValueBytes is the size of the largest value that is read.
const MaxValueBytes = 64 << 20

const (
	batchKeys  = 48
	batchBytes = 512 << 10
)

// The reasons for a row to have no text.
var (
	ErrMissing  = errors.New("missing")
	ErrEmpty    = errors.New("empty value")
	ErrTooLarge = errors.New("larger than 64 MiB")
)

// Table is a table of keys and values. One that the database lacks is empty, and so is the zero Table.
type Table struct {
	db               *DB
	name, key, value string
	maxBytes         int
}

// Table names a table and its two columns.
func (db *DB) Table(name, key, value string) Table {
	return Table{db: db, name: name, key: key, value: value, maxBytes: MaxValueBytes}
}

func (t Table) isAbsent() bool { return t.db == nil || !t.db.HasTable(t.name) }

// UpTo returns the table with a lower limit on the values that are fetched.
func (t Table) UpTo(maxBytes int) Table {
	t.maxBytes = maxBytes
	return t
}

// Row is one row, or the lack of one.
type Row struct {
	ID   int64
	Key  string
	Size int
	// Text holds the value's bytes, unless Err says why not.
	Text string
	Err  error
}

// Get fetches one row.
func (t Table) Get(ctx context.Context, key string) (found Row, err error) {
	err = t.Each(ctx, []string{key}, func(_ int, row Row) { found = row })
	return found, err
}

// Each visits the row of every key, in order. No statement is open during a visit.
func (t Table) Each(ctx context.Context, keys []string, visit func(i int, row Row)) error {
	return t.visitIn(ctx, nil, keys, visit)
}

// Borrow is Each for many large rows. A row's text, and every part of it, is valid only during its visit.
func (t Table) Borrow(ctx context.Context, keys []string, visit func(i int, row Row)) error {
	space, _ := spareSpace.Get().(*[2 * batchBytes]byte)
	defer spareSpace.Put(space)
	return t.visitIn(ctx, space[:], keys, visit)
}

func (t Table) visitIn(ctx context.Context, space []byte, keys []string, visit func(i int, row Row)) error {
	fetched := openBuffer(space)
	defer fetched.close()
	for next := 0; next < len(keys); {
		if err := t.fetchSome(ctx, keys[next:min(next+batchKeys, len(keys))], fetched); err != nil {
			return err
		}
		for _, row := range fetched.rows {
			row.Key = keys[next]
			visit(next, row)
			next++
		}
	}
	return nil
}

// fetchSome fills a buffer with the rows of the first few keys: at least one.
func (t Table) fetchSome(ctx context.Context, keys []string, fetched *buffer) error {
	fetched.reuse(len(keys))
	if t.isAbsent() {
		fetched.rows = append(fetched.rows, Row{Err: ErrMissing})
		return nil
	}
	list, err := json.Marshal(keys)
	if err != nil {
		return err
	}
	// octet_length reads only the row's header, so an oversized value is never loaded.
	query := fmt.Sprintf(`SELECT 1 FROM json_each(?1) AS wanted LEFT JOIN %[1]s AS t ON t.%[2]s = wanted.value
		WHERE %[4]s(?3, t.rowid, octet_length(t.%[3]s), CASE WHEN octet_length(t.%[3]s) <= ?2 THEN CAST(t.%[3]s AS TEXT) END)
		LIMIT 1`, t.name, t.key, t.value, keepFunction)
	_, err = t.db.Texts(ctx, query, string(list), t.maxBytes, fetched.id)
	return err
}
