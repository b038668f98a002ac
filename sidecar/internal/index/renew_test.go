package index

import (
	"archive/zip"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"backstory/sidecar/internal/index/internal/db"
)

func unpackFormat1(t *testing.T) (dir string) {
	files, err := zip.OpenReader(filepath.Join("..", "..", "..", "testdata", "index", "format-1.zip"))
	must(t, err)
	dir = t.TempDir()
	must(t, os.CopyFS(dir, files))
	must(t, files.Close())
	return dir
}

// lastingRows gives every row of the state file, and those of the archive that are not derived, by table.
// It leaves out the columns that format 1 lacks.
func lastingRows(t *testing.T, dir string) map[string][]string {
	rows := map[string][]string{}
	for kind, condition := range map[*fileKind]string{&stateFile: "true", &archiveFile: "name IN ('chats', 'turns', 'turn_bodies', 'subagents', 'notes')"} {
		d, err := connect(kind.current(dir), *kind, readWrite)
		must(t, err)
		tables, err := db.Column[string](t.Context(), d, `SELECT name FROM sqlite_schema WHERE type = 'table' AND `+condition)
		must(t, err)
		for _, table := range tables {
			columns, err := db.Value[string](t.Context(), d, `SELECT group_concat('quote("' || name || '")', ' || ') FROM pragma_table_info(?1)
				WHERE (?1, name) NOT IN (VALUES ('turns', 'removed'), ('chats', 'agent'), ('forgotten', 'named'))`, table)
			must(t, err)
			rows[table], err = db.Column[string](t.Context(), d, fmt.Sprintf(`SELECT %s FROM %s ORDER BY 1`, columns, table))
			must(t, err)
		}
		must(t, d.close())
	}
	return rows
}

func TestFormat1KeepsEveryRowThatCannotBeWorkedOutAgain(t *testing.T) {
	dir := unpackFormat1(t)
	before := lastingRows(t, dir)
	for _, table := range []string{"chats", "manual_links", "checkout_logs", "proofs", "opik_threads"} {
		if len(before[table]) == 0 {
			t.Fatalf("the sample has no %s", table)
		}
	}
	must(t, openForTest(t, dir, Options{}).RenewOutdated(t.Context()))
	equal(t, lastingRows(t, dir), before)
}

func TestADamagedTurnIsReportedOnceAndCostsNoOtherItsRenewal(t *testing.T) {
	x := openForTest(t, unpackFormat1(t), Options{})
	must(t, x.archive.Exec(t.Context(), `UPDATE turn_bodies SET body = x'00' WHERE number IN (SELECT number FROM turns WHERE excerpt = 'Remember me')`))
	if err := x.RenewOutdated(t.Context()); !IsDamaged(err) {
		t.Fatalf("got %v; want the damage, so that it is repaired", err)
	}
	must(t, x.RenewOutdated(t.Context()))
	patches, err := db.Value[int](t.Context(), x.archive, `SELECT count(*) FROM link_patches`)
	must(t, err)
	equal(t, patches, 1)
}
