package index

// What SQLite cannot reach in a damaged file, it can in a copy that is given a new first page.
// The bytes follow https://sqlite.org/fileformat.html.

import (
	"context"
	"database/sql"
	"encoding/binary"
	"errors"
	"io"
	"io/fs"
	"os"

	"backstory/sidecar/internal/index/internal/db"
)

// The first byte of a page gives its kind.
const indexInnerPage, tableInnerPage, indexLeafPage, tableLeafPage = 2, 5, 10, 13

// mendedCopy opens a copy of a file, with the schema that some tables have in another. A new file will do for that,
// since the same scripts put each table's root on the same page.
func mendedCopy(ctx context.Context, old *database, model db.Querier, tables []string) (_ *database, err error) {
	path := old.path + mendedSuffix
	defer func() {
		if err != nil {
			_ = removeDatabase(path)
		}
	}()
	if err := errors.Join(removeDatabase(path), copyFile(old.path, path), copyFile(old.path+"-wal", path+"-wal")); err != nil {
		return nil, err
	}
	// The first opening moves the log into the copy, and may bring back the old first page.
	mended, err := openBlank(ctx, path, old.kind)
	if err == nil {
		_ = mended.close()
		mended, err = openBlank(ctx, path, old.kind)
	}
	if err != nil {
		return nil, err
	}
	entries, err := db.Collect(ctx, model, func(e *[5]any) []any { return []any{&e[0], &e[1], &e[2], &e[3], &e[4]} },
		`SELECT * FROM sqlite_schema WHERE type IN ('table', 'index') AND tbl_name IN (SELECT value FROM json_each(?))`, db.JSON(tables))
	if err == nil {
		err = mended.changeSchema(ctx, func(tx *sql.Tx) (err error) {
			for _, entry := range entries {
				if err == nil {
					_, err = tx.ExecContext(ctx, `INSERT INTO sqlite_schema VALUES (?, ?, ?, ?, ?)`, entry[:]...)
				}
			}
			return err
		})
	}
	if err != nil {
		return nil, errors.Join(err, mended.close())
	}
	return mended, nil
}

// leastPages is more than the tables of a new file take, so that no root lies past the end of a file that was cut.
const leastPages = 128

func openBlank(ctx context.Context, path string, kind fileKind) (*database, error) {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return nil, err
	}
	size, err := file.Seek(0, io.SeekEnd)
	_, writeErr := file.WriteAt(blankFirstPage(), 0)
	if err := errors.Join(err, writeErr, file.Truncate(max(size, leastPages*pageSize)), file.Close()); err != nil {
		return nil, err
	}
	d, err := connect(path, kind, readWrite)
	if err == nil {
		d.pool.SetMaxOpenConns(1)
		_, _ = d.format(ctx, d) // only to have the file and its log opened
	}
	return d, err
}

// blankFirstPage has no tables and no page count, so SQLite goes by the file's size.
func blankFirstPage() []byte {
	page := make([]byte, pageSize)
	copy(page, "SQLite format 3\x00")
	binary.BigEndian.PutUint16(page[16:], pageSize)
	copy(page[18:], []byte{1, 1, 0, 64, 32, 32}) // a rollback journal, no reserved bytes, the fixed payload fractions
	binary.BigEndian.PutUint32(page[44:], 4)     // the schema format
	binary.BigEndian.PutUint32(page[56:], 1)     // UTF-8
	page[100] = tableLeafPage
	binary.BigEndian.PutUint16(page[105:], pageSize) // where its cells begin
	return page
}

// changeSchema is for a copy, with its one connection.
func (d *database) changeSchema(ctx context.Context, change func(*sql.Tx) error) error {
	_, err := d.pool.ExecContext(ctx, `PRAGMA synchronous = 0; PRAGMA journal_mode = MEMORY; PRAGMA writable_schema = ON`)
	if err == nil {
		err = d.transact(ctx, nil, change)
	}
	if err == nil {
		_, err = d.pool.ExecContext(ctx, `PRAGMA writable_schema = RESET`)
	}
	return err
}

func (d *database) discard() { _, _ = d.close(), removeDatabase(d.path) }

// copyFile does nothing for a file that is not there.
func copyFile(from, to string) error {
	source, err := os.Open(from)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer func() { _ = source.Close() }()
	target, err := os.OpenFile(to, os.O_CREATE|os.O_TRUNC|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Close())
}

// copyStrayLeaves reaches the rows below a damaged inner page, by making each of their pages the table's root in turn.
func (c tableCopier) copyStrayLeaves(ctx context.Context) (err error) {
	strays := strayLeaves(ctx, c.from)
	if len(strays) == 0 {
		return ctx.Err()
	}
	if c.from, err = mendedCopy(ctx, c.from, c.from, []string{c.table}); err != nil {
		return err
	}
	defer c.from.discard()
	for _, page := range strays {
		err := c.from.changeSchema(ctx, func(tx *sql.Tx) error {
			_, err := tx.ExecContext(ctx, `UPDATE sqlite_schema SET rootpage = ? WHERE name = ?`, page, c.table)
			return err
		})
		if err == nil {
			_, _, err = c.copyRows(ctx, "0", "")
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// strayLeaves are the pages of rows that no table leads to. Deleted rows are not among them, since those are zeroed.
func strayLeaves(ctx context.Context, d *database) []int64 {
	// Whatever cannot be read here only leaves more pages stray, or fewer found.
	tables, _ := db.Column[string](ctx, d, `SELECT name FROM sqlite_schema WHERE type = 'table' AND rootpage UNION SELECT 'sqlite_schema'`)
	var reached []int64
	for _, table := range tables {
		pages, _ := db.Column[int64](ctx, d, `SELECT pageno FROM dbstat WHERE name = ?`, table)
		reached = append(reached, pages...)
	}
	strays, _ := db.Column[int64](ctx, d, `SELECT pgno FROM sqlite_dbpage
		WHERE pgno NOT IN (SELECT value FROM json_each(?)) AND substr(data, 1, 1) = ?`, db.JSON(reached), []byte{tableLeafPage})
	return strays
}
