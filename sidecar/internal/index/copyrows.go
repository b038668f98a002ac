package index

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"backstory/sidecar/internal/index/internal/db"
	"backstory/sidecar/internal/lists"
)

// salvageTables copies the rows that still read, and returns the tables that may have lost some.
func salvageTables(ctx context.Context, tx *sql.Tx, old *database, tables ...string) (hurt []string, err error) {
	source, schemaReads := old, readsSchema(ctx, old)
	if !schemaReads {
		if source, err = mendedCopy(ctx, old, tx, tables); err != nil {
			return nil, err
		}
		defer source.discard()
	}
	var broken []*tableCopier
	for _, table := range tables {
		copier, err := newTableCopier(ctx, source, tx, table)
		if err != nil {
			return nil, err
		}
		if len(copier.columns) == 0 && schemaReads {
			continue // it came with a later format
		}
		_, whole, err := copier.copyRows(ctx, "0", "")
		if err == nil && !whole {
			broken, err = append(broken, copier), copier.copyAroundDamage(ctx)
		}
		if err != nil {
			return nil, err
		}
		if !whole || copier.refused || verifyPages(ctx, source, table) != nil {
			hurt = append(hurt, table)
		}
	}
	// With several, there is no telling whose a stray page is.
	if len(broken) == 1 && broken[0].hasRowid && schemaReads {
		err = broken[0].copyStrayLeaves(ctx)
	}
	return hurt, err
}

func readsSchema(ctx context.Context, d *database) bool {
	names, err := db.Column[string](ctx, d, `SELECT name FROM sqlite_schema`)
	return err == nil && len(names) > 0
}

// tableCopier copies the rows of one table around its damaged pages.
type tableCopier struct {
	from     *database
	to       *sql.Tx
	table    string
	hasRowid bool
	// columns are those that both files have.
	columns []column
	// refused is set once a row has been left behind for its values.
	refused bool
}

type column struct {
	name, kind string
	notNull    bool
}

func newTableCopier(ctx context.Context, from *database, to *sql.Tx, table string) (*tableCopier, error) {
	c := &tableCopier{from: from, to: to, table: table}
	had, _ := db.Column[string](ctx, from, `SELECT name FROM pragma_table_info(?)`, table)
	columns, err := db.Collect(ctx, to, func(c *column) []any { return []any{&c.name, &c.kind, &c.notNull} },
		`SELECT name, type, "notnull" OR pk FROM pragma_table_info(?)`, table)
	if c.columns = lists.Filter(columns, func(c column) bool { return slices.Contains(had, c.name) }); err == nil {
		c.hasRowid, err = db.Value[bool](ctx, to, `SELECT NOT wr FROM pragma_table_list(?)`, table)
	}
	return c, err
}

// Past a damaged page, rows are sought one by one for as many as a page may hold, and then in doubling strides.
const singleProbes, doublingProbes = 600, 40

func (c *tableCopier) copyAroundDamage(ctx context.Context) error {
	if !c.hasRowid {
		keys, err := db.Column[string](ctx, c.to, `SELECT '"' || name || '" DESC' FROM pragma_table_info(?) WHERE pk ORDER BY pk`, c.table)
		if err == nil {
			_, _, err = c.copyRows(ctx, "0", "ORDER BY "+strings.Join(keys, ", "))
		}
		return err
	}
	// A scan stops at a damaged page, but a seek past it goes by the tree and reaches the next one.
	for after, misses := int64(-1), 0; misses < singleProbes+doublingProbes; {
		last, whole, err := c.copyRows(ctx, "rowid", "WHERE rowid > ? ORDER BY rowid", after)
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
func (c *tableCopier) copyRows(ctx context.Context, key, clause string, args ...any) (last int64, whole bool, err error) {
	names := strings.Join(lists.Map(c.columns, func(c column) string { return `"` + c.name + `"` }), ", ")
	rows, err := c.from.QueryContext(ctx, fmt.Sprintf(`SELECT %s, %s FROM "%s" NOT INDEXED %s`, key, names, c.table, clause), args...)
	if err != nil {
		return -1, false, ctx.Err()
	}
	defer func() { _ = rows.Close() }()
	insert := fmt.Sprintf(`INSERT OR IGNORE INTO "%s" (%s) VALUES (?%s)`, c.table, names, strings.Repeat(", ?", len(c.columns)-1))
	last = -1
	var at int64
	values, targets := make([]any, len(c.columns)), []any{&at}
	for i := range values {
		targets = append(targets, &values[i])
	}
	for rows.Next() {
		if rows.Scan(targets...) != nil || !c.fits(values) {
			c.refused = true
			continue
		}
		if _, err := c.to.ExecContext(ctx, insert, values...); isBadRow(err) {
			c.refused = true
		} else if err != nil {
			return last, false, err
		}
		last = at
	}
	return last, rows.Err() == nil, ctx.Err()
}

// fits tells a row from what SQLite makes of zeros or noise.
func (c *tableCopier) fits(values []any) bool {
	for i, column := range c.columns {
		var fits bool
		switch value := values[i].(type) {
		case nil:
			fits = !column.notNull
		case int64:
			fits = column.kind == "INTEGER"
		case []byte:
			fits = column.kind == "BLOB"
		case string:
			fits = column.kind == "TEXT" && (!slices.Contains(jsonColumns[c.table], column.name) || json.Valid([]byte(value)))
		}
		if !fits {
			return false
		}
	}
	return true
}
