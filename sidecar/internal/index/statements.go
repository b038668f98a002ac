package index

import (
	"context"
	"database/sql"
	"slices"

	"backstory/sidecar/internal/sqlfile"
)

// statements gathers writes, to run each statement once over all of its arguments, in order of first use.
type statements struct {
	order     []string
	arguments map[string][][]any
}

// newStatements fixes the order of the statements that depend on it.
func newStatements(first ...string) *statements {
	return &statements{order: first, arguments: map[string][][]any{}}
}

func (s *statements) add(statement string, args ...any) {
	if s.arguments[statement] == nil && !slices.Contains(s.order, statement) {
		s.order = append(s.order, statement)
	}
	s.arguments[statement] = append(s.arguments[statement], args)
}

func (s *statements) run(ctx context.Context, tx *sql.Tx) error {
	// The driver starts a goroutine for each statement that can be cancelled.
	prepared, steady := sqlfile.Prepared{On: tx}, context.WithoutCancel(ctx)
	for _, statement := range s.order {
		for _, args := range s.arguments[statement] {
			if _, err := prepared.ExecContext(steady, statement, args...); err != nil {
				return err
			}
		}
	}
	return ctx.Err()
}

// commit runs the statements in a transaction of their own, if there are any.
func (s *statements) commit(ctx context.Context, d *database) error {
	if len(s.arguments) == 0 {
		return nil
	}
	return d.write(ctx, func(tx *sql.Tx) error { return s.run(ctx, tx) })
}

// eachRow scans every row of a query into targets, and calls use after each.
func eachRow(ctx context.Context, q querier, targets []any, use func(), query string, args ...any) error {
	_, err := collect(ctx, q, func(rows *sql.Rows) (none struct{}, err error) {
		if err = rows.Scan(targets...); err == nil {
			use()
		}
		return none, err
	}, query, args...)
	return err
}
