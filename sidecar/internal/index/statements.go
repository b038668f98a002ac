package index

import (
	"context"
	"database/sql"
	"slices"
)

// execEach runs one statement with each list of arguments.
func execEach(ctx context.Context, tx *sql.Tx, statement string, arguments [][]any) error {
	if len(arguments) == 0 {
		return nil
	}
	prepared, err := tx.PrepareContext(ctx, statement)
	if err != nil {
		return err
	}
	defer func() { _ = prepared.Close() }()
	// The driver starts a goroutine for each statement that can be cancelled.
	steady := context.WithoutCancel(ctx)
	for _, args := range arguments {
		if _, err := prepared.ExecContext(steady, args...); err != nil {
			return err
		}
	}
	return ctx.Err()
}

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
	for _, statement := range s.order {
		if err := execEach(ctx, tx, statement, s.arguments[statement]); err != nil {
			return err
		}
	}
	return nil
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
