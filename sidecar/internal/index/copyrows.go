package index

import (
	"context"
	"database/sql"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"backstory/sidecar/internal/index/internal/db"
)

// salvageTables reports whether every table could be read to its end.
func salvageTables(ctx context.Context, tx *sql.Tx, old *database, tables ...string) (whole bool, err error) {
	if _, err := db.Column[string](ctx, old, `SELECT name FROM sqlite_schema`); err != nil {
		mended, err := mendedCopy(old)
		if err != nil {
			return false, err
		}
		defer func() { _, _ = mended.close(), removeDatabase(mended.path) }()
		old = mended
	}
	whole = true
	for _, table := range tables {
		columns, err := db.Column[string](ctx, tx, `SELECT '"' || name || '"' FROM pragma_table_info(?)`, table)
		if err != nil {
			return false, err
		}
		copier := tableCopier{from: old, to: tx, table: table, columns: columns}
		_, copied, err := copier.copyRows(ctx, "0", "")
		if err == nil && !copied {
			whole, err = false, copier.copyAroundDamage(ctx)
		}
		if err != nil {
			return false, err
		}
	}
	return whole, nil
}

// tableCopier copies the rows of one table around its damaged pages.
type tableCopier struct {
	from    *database
	to      *sql.Tx
	table   string
	columns []string
}

// Past a damaged page, rows are sought one by one for as many as a page may hold, and then in doubling strides.
const singleProbes, doublingProbes = 600, 40

func (c tableCopier) copyAroundDamage(ctx context.Context) error {
	var hasRowid bool
	if err := c.to.QueryRowContext(ctx, `SELECT NOT wr FROM pragma_table_list(?)`, c.table).Scan(&hasRowid); err != nil {
		return err
	}
	if !hasRowid {
		keys, err := db.Column[string](ctx, c.to, `SELECT '"' || name || '" DESC' FROM pragma_table_info(?) WHERE pk ORDER BY pk`, c.table)
		if err == nil {
			_, _, err = c.copyRows(ctx, "0", "ORDER BY "+strings.Join(keys, ", "))
		}
		return err
	}
	// A scan stops at a damaged page, but a seek past it goes by the tree and reaches the next one.
	for after, misses := int64(-1), 0; misses < singleProbes+doublingProbes; {
		last, whole, err := c.copyRows(ctx, "rowid", fmt.Sprintf("WHERE rowid > %d ORDER BY rowid", after))
		if whole || err != nil {
			return err
		}
		if last > after {
			after, misses = last, 0
		} else {
			after, misses = after+1<<max(misses-singleProbes, 0), misses+1
		}
	}
	return nil
}

// copyRows reports the last key that it copied, and whether the scan reached its end.
// Its error is one of writing: a failed read only ends the scan.
func (c tableCopier) copyRows(ctx context.Context, key, clause string) (last int64, whole bool, err error) {
	names := strings.Join(c.columns, ", ")
	rows, err := c.from.QueryContext(ctx, fmt.Sprintf(`SELECT %s, %s FROM "%s" NOT INDEXED %s`, key, names, c.table, clause))
	if err != nil {
		return -1, false, ctx.Err()
	}
	defer func() { _ = rows.Close() }()
	insert := fmt.Sprintf(`INSERT OR IGNORE INTO "%s" (%s) VALUES (?%s)`, c.table, names, strings.Repeat(", ?", len(c.columns)-1))
	last = -1
	values, targets := make([]any, len(c.columns)), []any{&last}
	for i := range values {
		targets = append(targets, &values[i])
	}
	for rows.Next() && rows.Scan(targets...) == nil {
		if _, err := c.to.ExecContext(ctx, insert, values...); err != nil && !isBadRow(err) {
			return last, false, err
		}
	}
	return last, rows.Err() == nil, ctx.Err()
}

// mendedCopy opens a copy of a file that SQLite refuses as a whole, because its header is damaged or promises more
// pages than are left.
func mendedCopy(old *database) (*database, error) {
	source, err := os.Open(old.path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = source.Close() }()
	target, err := os.OpenFile(old.path+mendedSuffix, os.O_CREATE|os.O_TRUNC|os.O_WRONLY, 0o600)
	if err != nil {
		return nil, err
	}
	_, copyErr := io.Copy(target, source)
	_, headerErr := target.WriteAt(soundHeader(), 0)
	if err := errors.Join(copyErr, headerErr, target.Close()); err != nil {
		return nil, errors.Join(err, os.Remove(target.Name()))
	}
	return connect(target.Name(), old.kind)
}

// soundHeader follows https://sqlite.org/fileformat.html. With no page count, SQLite goes by the file's size.
func soundHeader() []byte {
	header := make([]byte, 100)
	copy(header, "SQLite format 3\x00")
	binary.BigEndian.PutUint16(header[16:], pageSize)
	copy(header[18:], []byte{1, 1, 0, 64, 32, 32}) // a rollback journal, no reserved bytes, the fixed payload fractions
	binary.BigEndian.PutUint32(header[44:], 4)     // the schema format
	binary.BigEndian.PutUint32(header[56:], 1)     // UTF-8
	return header
}
