package db

import (
	"context"
	"database/sql"
	"slices"

	"backstory/sidecar/internal/sqlfile"
)

// Writes gathers statements, to run each over all of its arguments, in order of first use.
type Writes struct {
	order     []string
	arguments map[string][][]any
}

// NewWrites fixes the order of the statements that depend on it.
func NewWrites(first ...string) *Writes {
	return &Writes{order: first, arguments: map[string][][]any{}}
}

func (w *Writes) Add(statement string, args ...any) {
	if w.arguments[statement] == nil && !slices.Contains(w.order, statement) {
		w.order = append(w.order, statement)
	}
	w.arguments[statement] = append(w.arguments[statement], args)
}

func (w *Writes) Run(ctx context.Context, tx *sql.Tx) error {
	// The driver starts a goroutine for each statement that can be cancelled.
	prepared, steady := sqlfile.Prepared{On: tx}, context.WithoutCancel(ctx)
	for _, statement := range w.order {
		for _, args := range w.arguments[statement] {
			if _, err := prepared.ExecContext(steady, statement, args...); err != nil {
				return err
			}
		}
	}
	return ctx.Err()
}

// Commit runs the statements in a transaction of their own, if there are any.
func (w *Writes) Commit(ctx context.Context, d File) error {
	if len(w.arguments) == 0 {
		return nil
	}
	return d.Write(ctx, func(tx *sql.Tx) error { return w.Run(ctx, tx) })
}
