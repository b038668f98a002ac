package index

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"

	"backstory/protocol"
	"backstory/sidecar/internal/index/internal/db"
)

// Format is the version of both files that this release writes.
const Format = 2

// The scripts in schema/<file>/<n>/ take that file from format n-1 to n. A released script never changes.
//
//go:embed schema
var schema embed.FS

var errOlderFormat = errors.New("the index needs a migration")

// openCurrent opens the file in use, provided that it has today's format.
func openCurrent(ctx context.Context, dir string, kind fileKind, how access) (*database, error) {
	d, err := connect(kind.current(dir), kind, how)
	if err != nil {
		return nil, err
	}
	format, err := d.format(ctx, d)
	if err == nil && format < Format {
		err = errOlderFormat
	}
	if err != nil {
		return nil, errors.Join(err, d.close())
	}
	d.inUse = true
	return d, nil
}

// format reads the file's version, and refuses a newer one.
func (d *database) format(ctx context.Context, q db.Querier) (format int, err error) {
	if err := q.QueryRowContext(ctx, `PRAGMA user_version`).Scan(&format); err != nil {
		return 0, err
	}
	if format == removedFormat {
		return format, ErrRemoved
	}
	if format > Format {
		return format, protocol.NewProblem(protocol.ProblemNewerIndex,
			"%s has index format %d, from a newer Backstory, and this one reads up to %d; update Backstory, or reload the window",
			d.path, format, Format)
	}
	return format, nil
}

// migrate brings the file to today's format, in one transaction.
func (d *database) migrate(ctx context.Context) error {
	from, err := d.format(ctx, d)
	if err != nil || from == Format {
		return err
	}
	return d.Write(ctx, func(tx *sql.Tx) error {
		for format := from + 1; format <= Format; format++ {
			if err := runScripts(ctx, tx, fmt.Sprintf("schema/%s/%d/*.sql", d.kind.name, format)); err != nil {
				return err
			}
		}
		_, err := tx.ExecContext(ctx, fmt.Sprintf(`PRAGMA user_version = %d`, Format))
		return err
	})
}

func runScripts(ctx context.Context, tx *sql.Tx, pattern string) error {
	names, err := fs.Glob(schema, pattern)
	if err != nil {
		return err
	}
	for _, name := range names {
		script, err := schema.ReadFile(name)
		if err != nil {
			return err
		}
		if _, err := tx.ExecContext(ctx, string(script)); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}
