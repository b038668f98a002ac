package index

import (
	"archive/zip"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"backstory/sidecar/internal/index/internal/db"
)

func columnsOf(t *testing.T, x *Index) (columns []string) {
	for _, d := range []*database{x.archive, x.state} {
		some, err := db.Column[string](t.Context(), d, `
			SELECT type || ' ' || name FROM sqlite_schema
			UNION SELECT t.name || '.' || c.name FROM sqlite_schema t, pragma_table_info(t.name) c`)
		must(t, err)
		columns = append(columns, some...)
	}
	return columns
}

// A failure here means that a released script was edited. Add the next format instead.
func TestEveryFormatMigratesToTheSchemaOfANewIndex(t *testing.T) {
	for format := 1; format <= Format; format++ {
		files, err := zip.OpenReader(filepath.Join("..", "..", "..", "testdata", "index", fmt.Sprintf("format-%d.zip", format)))
		must(t, err)
		dir := t.TempDir()
		must(t, os.CopyFS(dir, files))
		must(t, files.Close())
		x := openForTest(t, dir, Options{Verify: true, Repaired: func(Repair) { t.Errorf("format %d was taken for damaged", format) }})
		equal(t, columnsOf(t, x), columnsOf(t, newIndex(t)))
	}
}
