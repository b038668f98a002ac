package index

import (
	"context"
	"database/sql"
	"sync"
)

// pool is a file's connections. It prepares each query once: for most, parsing takes longer than answering.
type pool struct {
	*sql.DB
	prepared sync.Map // closed with the connections
}

func (p *pool) prepare(ctx context.Context, query string) (*sql.Stmt, error) {
	statement, ok := p.prepared.Load(query)
	if !ok {
		fresh, err := p.PrepareContext(ctx, query)
		if err != nil {
			return nil, err
		}
		if statement, ok = p.prepared.LoadOrStore(query, fresh); ok {
			_ = fresh.Close()
		}
	}
	return statement.(*sql.Stmt), nil
}

func (p *pool) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	statement, err := p.prepare(ctx, query)
	if err != nil {
		return nil, err
	}
	return statement.QueryContext(ctx, args...)
}

func (p *pool) QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row {
	statement, err := p.prepare(ctx, query)
	if err != nil {
		return p.DB.QueryRowContext(ctx, query, args...) // fails in the same way, and only it can make a failed Row
	}
	return statement.QueryRowContext(ctx, args...)
}
