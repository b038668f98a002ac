// Package guestdb reads another program's SQLite file without getting in its way.
//
// It opens read-only, and keeps each statement short. Under a rollback journal, where a reader blocks the owner's
// commits, it also runs one statement at a time in the whole process, with gaps between them.
package guestdb

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"time"

	"backstory/sidecar/internal/lists"
	"backstory/sidecar/internal/sqlfile"

	"modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"
)

const (
	// statementTime is how long a statement may go on yielding rows.
	statementTime = 25 * time.Millisecond
	// lockWait is how long the owner's write may keep a read waiting.
	lockWait = 1500 * time.Millisecond
	// connections is the most that one pass opens.
	connections = 4
	// cachedPages are few, because nearly every page is read once.
	cachedPages = 64
)

// DB is an open database. It is safe for concurrent use.
type DB struct {
	path     string
	pool     *sql.DB
	prepared sqlfile.Prepared
	tables   map[string]bool
	// gate is nil under a WAL, where readers block nobody.
	gate *gate
}

// Open connects to a database, and learns its tables.
func Open(ctx context.Context, path string) (*DB, error) {
	pool, err := sqlfile.Open(path, url.Values{"mode": {"ro"}, "_pragma": {
		fmt.Sprintf("busy_timeout(%d)", lockWait.Milliseconds()), fmt.Sprintf("cache_size(%d)", cachedPages),
	}})
	db := &DB{path: path, pool: pool, prepared: sqlfile.Prepared{On: pool}, gate: gateFor(path)}
	if err != nil {
		return nil, db.explain(err)
	}
	pool.SetMaxOpenConns(1)
	if err := db.inspect(ctx); err != nil {
		return nil, errors.Join(err, pool.Close())
	}
	return db, nil
}

func (db *DB) inspect(ctx context.Context) (err error) {
	if db.tables, err = db.set(ctx, "SELECT name FROM sqlite_schema WHERE type = 'table'"); err != nil {
		return err
	}
	mode, err := db.Texts(ctx, "PRAGMA journal_mode")
	if len(mode) == 1 && mode[0] == "wal" {
		db.gate = nil
		db.pool.SetMaxOpenConns(connections)
		db.pool.SetMaxIdleConns(connections)
	}
	return err
}

// Close ends every connection.
func (db *DB) Close() error { return db.pool.Close() }

// HasTable reports whether the table was there when the database was opened.
func (db *DB) HasTable(name string) bool { return db.tables[name] }

// Columns gives the set of a table's columns, which is empty if there is no such table.
func (db *DB) Columns(ctx context.Context, table string) (map[string]bool, error) {
	if !db.HasTable(table) {
		return nil, nil
	}
	return db.set(ctx, "SELECT name FROM pragma_table_info(?)", table)
}

func (db *DB) set(ctx context.Context, query string, args ...any) (map[string]bool, error) {
	names, err := db.Texts(ctx, query, args...)
	return lists.Set(names), err
}

// Texts runs a query whose answer is known to be short, and gives its one column. NULL is the empty string.
func (db *DB) Texts(ctx context.Context, query string, args ...any) ([]string, error) {
	var texts []string
	_, err := db.run(ctx, query, args, func(rows *sql.Rows, _ time.Time) (bool, error) {
		var text sql.NullString
		err := rows.Scan(&text)
		texts = append(texts, text.String)
		return true, err
	})
	return texts, err
}

// Pages runs a query for as many short statements as it takes to see all its rows. Each starts from the arguments
// that resume gives, which must lead past the rows already seen. Scan should only copy the row.
func (db *DB) Pages(ctx context.Context, query string, resume func() []any, scan func(*sql.Rows) error) error {
	for {
		done, err := db.run(ctx, query, resume(), func(rows *sql.Rows, deadline time.Time) (bool, error) {
			return time.Now().Before(deadline), scan(rows)
		})
		if done || err != nil {
			return err
		}
	}
}

// run is the one place that runs a statement. It is done unless each asked for no more rows.
func (db *DB) run(
	ctx context.Context, query string, args []any, each func(rows *sql.Rows, deadline time.Time) (more bool, err error),
) (done bool, err error) {
	if db.gate != nil {
		if err := db.gate.enter(ctx); err != nil {
			return false, err
		}
		defer db.gate.leave()
	}
	deadline := time.Now().Add(statementTime)
	rows, err := db.prepared.QueryContext(ctx, query, args...)
	if err != nil {
		return false, db.explain(err)
	}
	defer func() { _ = rows.Close() }()
	for rows.Next() {
		if more, err := each(rows, deadline); !more || err != nil {
			return false, db.explain(err)
		}
	}
	return true, db.explain(rows.Err())
}

func (db *DB) explain(err error) error {
	if err == nil {
		return nil
	}
	cause := ""
	if failure, ok := errors.AsType[*sqlite.Error](err); ok {
		cause = causes[failure.Code()&0xff]
	}
	return fmt.Errorf("cannot read %s: %s%w", db.path, cause, err)
}

var causes = map[int]string{
	codes.SQLITE_BUSY:     "another program has it locked: ",
	codes.SQLITE_CORRUPT:  "it is damaged: ",
	codes.SQLITE_CANTOPEN: "it is gone, or its permissions or its folder's forbid it: ",
	codes.SQLITE_READONLY: "it cannot be read without a write, which only Cursor may do: ",
}
