package index

import (
	"context"
	"database/sql"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"backstory/sidecar/internal/index/internal/db"
)

// salvageState copies every row that still reads. The new file keeps its own identity, so the archive's
// references to rows that may be lost are worked out again.
func (x *Index) salvageState(ctx context.Context, tx *sql.Tx, old *database, repair *Repair) error {
	hurt, err := db.Column[string](ctx, tx,
		`SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT IN ('identity', 'sqlite_sequence')`)
	if err != nil {
		return err
	}
	if old != nil {
		if hurt, err = salvageTables(ctx, tx, old, hurt...); err != nil {
			return err
		}
		// A checkout outlives its repository's journal.
		if _, err := tx.ExecContext(ctx, `INSERT OR IGNORE INTO repos (id) SELECT repo_id FROM checkouts`); err != nil {
			return err
		}
		orphaned, err := dropOrphans(ctx, tx)
		if err != nil {
			return err
		}
		hurt = append(hurt, orphaned...)
		repair.lose(hurt...)
	}
	marked, err := os.ReadFile(filepath.Join(x.dir, choicesMarker))
	if os.IsNotExist(err) || !slices.ContainsFunc(hurt, func(table string) bool { return slices.Contains(choiceTables, table) }) {
		return nil
	}
	repair.LocalOnly, repair.Missing = true, old == nil
	repair.lose(hurt...)
	if err := x.recallChoices(ctx, tx, strings.Fields(string(marked))); err != nil {
		return err
	}
	return noteLostChoices(ctx, tx)
}

// noteOlderState is for a file that is sound, but lacks its latest changes. An unlink or an untick may be among them.
func (x *Index) noteOlderState(ctx context.Context, options Options) error {
	repair := Repair{Lost: []Loss{LostManualLinks, LostTimelines, LostTicks, LostLedger}, LocalOnly: exists(filepath.Join(x.dir, choicesMarker))}
	if repair.LocalOnly {
		if err := x.state.Write(ctx, func(tx *sql.Tx) error { return noteLostChoices(ctx, tx) }); err != nil {
			return err
		}
	}
	options.report(repair)
	return nil
}

// orphans are the rows that name a lost one. Each condition comes after those of the tables that it reads.
var orphans = [][2]string{
	{"repos", `id NOT IN (SELECT repo_id FROM checkouts)`},
	{"branches", `repo_id NOT IN (SELECT repo_id FROM checkouts)`},
	{"checkout_logs", `checkout_id NOT IN (SELECT id FROM checkouts)`},
	{"chat_checkouts", `checkout_id NOT IN (SELECT id FROM checkouts)`},
	{"manual_links", `branch_id NOT IN (SELECT id FROM branches)`},
	{"attach_choices", `branch_id NOT IN (SELECT id FROM branches)`},
	{"attachments", `attachment ->> 'branchId' NOT IN (SELECT id FROM branches UNION SELECT 0)`},
	{"proofs", `repo_id NOT IN (SELECT repo_id FROM checkouts) OR EXISTS (
		SELECT 1 FROM json_tree(proofs) WHERE path LIKE '%.branches' AND value NOT IN (SELECT id FROM branches UNION SELECT 0))`},
}

// dropOrphans returns the tables that had any.
func dropOrphans(ctx context.Context, tx *sql.Tx) (tables []string, err error) {
	for _, orphan := range orphans {
		dropped, err := db.Column[bool](ctx, tx, `DELETE FROM `+orphan[0]+` WHERE `+orphan[1]+` RETURNING true`)
		if err != nil {
			return nil, err
		}
		if len(dropped) > 0 {
			tables = append(tables, orphan[0])
		}
	}
	return tables, nil
}

// recallChoices finds the forgotten and excluded chats again: the marker has their hashes, and the archive their ids.
func (x *Index) recallChoices(ctx context.Context, tx *sql.Tx, marked []string) error {
	if x.archive == nil {
		return nil
	}
	ids, _ := db.Column[string](ctx, x.archive, `SELECT chat_id FROM entries UNION SELECT id FROM chats`) // it may be damaged too
	writes := db.NewWrites()
	for _, id := range ids {
		if slices.Contains(marked, choiceHash("forgotten"+id)) {
			writes.Add(`INSERT OR IGNORE INTO forgotten (chat_id, named) VALUES (?, true)`, id)
		}
		if slices.Contains(marked, choiceHash("excluded"+id)) {
			writes.Add(`INSERT OR IGNORE INTO opik_excluded VALUES (?)`, id)
		}
	}
	return writes.Run(ctx, tx)
}
