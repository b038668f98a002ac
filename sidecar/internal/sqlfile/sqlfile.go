// Package sqlfile is what the index and the readers share of using SQLite.
package sqlfile

import (
	"context"
	"database/sql"
	"net/url"
	"path/filepath"
	"strings"
	"sync"

	_ "modernc.org/sqlite" // the driver
)

// Open connects to the file at an absolute path, with the driver's options.
func Open(path string, options url.Values) (*sql.DB, error) {
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: options.Encode()}
	return sql.Open("sqlite", address.String())
}

// Preparer is a pool of connections or a transaction.
type Preparer interface {
	PrepareContext(ctx context.Context, query string) (*sql.Stmt, error)
	QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
}

// Prepared prepares each statement once: for most, parsing takes longer than answering. The statements end with
// what they were prepared on. It is safe for concurrent use.
type Prepared struct {
	On         Preparer
	statements sync.Map
}

func (p *Prepared) prepare(ctx context.Context, query string) (*sql.Stmt, error) {
	statement, ok := p.statements.Load(query)
	if !ok {
		fresh, err := p.On.PrepareContext(ctx, query)
		if err != nil {
			return nil, err
		}
		if statement, ok = p.statements.LoadOrStore(query, fresh); ok {
			_ = fresh.Close()
		}
	}
	return statement.(*sql.Stmt), nil
}

func (p *Prepared) ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error) {
	statement, err := p.prepare(ctx, query)
	if err != nil {
		return nil, err
	}
	return statement.ExecContext(ctx, args...)
}

func (p *Prepared) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	statement, err := p.prepare(ctx, query)
	if err != nil {
		return nil, err
	}
	return statement.QueryContext(ctx, args...)
}

func (p *Prepared) QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row {
	statement, err := p.prepare(ctx, query)
	if err != nil {
		return p.On.QueryRowContext(ctx, query, args...) // fails in the same way, and only it can make a failed Row
	}
	return statement.QueryRowContext(ctx, args...)
}
