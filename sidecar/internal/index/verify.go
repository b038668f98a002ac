package index

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"

	"backstory/sidecar/internal/index/internal/db"
)

// jsonColumns and cborColumns hold encoded values, in which SQLite's own check sees no damage.
var (
	jsonColumns = map[string][]string{
		"settings": {"value"}, "repos": {"journal"}, "checkouts": {"facts"}, "checkout_logs": {"log"}, "proofs": {"proofs"},
		"attach_choices": {"choices"}, "attachments": {"attachment"}, "opik_threads": {"status", "record"},

		"chats": {"head"}, "notes": {"place"}, "stores": {"progress"}, "entries": {"place", "findings"},
		"link_ties": {"tie"}, "link_verdicts": {"turns"}, "link_progress": {"progress"}, "link_walks": {"walks"},
		"link_histories": {"history"}, "link_commits": {"paths"}, "link_stale": {"paths"},
	}
	cborColumns = map[string]string{
		"link_turns": "facts", "link_seats": "seat", "link_files": "edits", "link_landings": "landing", "link_losses": "losses",
		"link_blames": "blame",
	}
)

// verify checks a file of any format.
func (d *database) verify(ctx context.Context) error {
	err := d.Read(ctx, func(tx *sql.Tx) error {
		format, err := d.format(ctx, tx)
		if err != nil {
			return err
		}
		if format == 0 { // a file gets its name only when it is complete
			return db.Damaged(errors.New("the file was emptied"))
		}
		if err := verifyPages(ctx, tx, "1"); err != nil {
			return err
		}
		tables, err := db.Column[string](ctx, tx, `SELECT name FROM sqlite_schema WHERE type = 'table'`)
		for _, table := range tables {
			if err == nil {
				err = verifyJSON(ctx, tx, table)
			}
			if err == nil && format == Format {
				err = verifyCBOR(ctx, tx, table)
			}
		}
		if err == nil && d.kind == archiveFile {
			err = verifyTurns(ctx, tx)
		}
		if err == nil && d.kind == archiveFile && format == Format {
			err = verifyFetched(ctx, tx)
		}
		return err
	})
	if MayBeDamaged(err) && !IsDamaged(err) {
		return db.Damaged(err) // these queries suit any sound file
	}
	return err
}

// verifyPages takes a table, or how many faults to look for in the whole file.
func verifyPages(ctx context.Context, q db.Querier, scope string) error {
	verdict, err := db.Value[string](ctx, q, `PRAGMA integrity_check(`+scope+`)`)
	if err == nil && verdict != "ok" {
		return db.Damaged(errors.New(verdict))
	}
	return err
}

func verifyJSON(ctx context.Context, q db.Querier, table string) error {
	for _, column := range jsonColumns[table] {
		bad, err := db.Value[bool](ctx, q, `SELECT EXISTS (SELECT 1 FROM `+table+` WHERE NOT json_valid(`+column+`))`)
		if bad {
			err = db.Damaged(fmt.Errorf("%s holds bad JSON", table))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func verifyCBOR(ctx context.Context, q db.Querier, table string) error {
	if cborColumns[table] == "" {
		return nil
	}
	var value sql.RawBytes
	var damage error
	err := db.EachRow(ctx, q, []any{&value}, func() { damage = cmp.Or(damage, db.Decoding.Wellformed(value)) },
		`SELECT `+cborColumns[table]+` FROM `+table)
	return cmp.Or(db.Damaged(damage), err)
}

func verifyTurns(ctx context.Context, q db.Querier) error {
	var turn packedTurn
	var damage error
	err := db.EachRow(ctx, q, []any{&turn.hash, &turn.body, db.FromJSON(new([]EditedFile))}, func() {
		_, err := turn.unpack()
		damage = cmp.Or(damage, err)
	}, `SELECT hash, body, files FROM turns LEFT JOIN turn_bodies USING (number)`)
	return cmp.Or(damage, err)
}

func verifyFetched(ctx context.Context, q db.Querier) error {
	_, damaged, err := sortFetched(ctx, q)
	if len(damaged) > 0 {
		return db.Damaged(errors.New("a fetched chat does not read"))
	}
	return err
}
