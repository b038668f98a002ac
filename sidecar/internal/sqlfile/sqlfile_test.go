package sqlfile

import (
	"context"
	"database/sql"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

type counting struct {
	*sql.DB
	prepared int
}

func (c *counting) PrepareContext(ctx context.Context, query string) (*sql.Stmt, error) {
	c.prepared++
	return c.DB.PrepareContext(ctx, query)
}

func TestAStatementIsPreparedOnce(t *testing.T) {
	path := filepath.Join(t.TempDir(), "50% of #1.db")
	db, err := Open(path, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	pool := &counting{DB: db}
	statements := Prepared{On: pool}
	for want := range 3 {
		var got int
		if err := statements.QueryRowContext(t.Context(), "SELECT ?", want).Scan(&got); err != nil || got != want {
			t.Errorf("got %d, %v, want %d", got, err, want)
		}
	}
	if pool.prepared != 1 {
		t.Errorf("it was prepared %d times", pool.prepared)
	}
	if err := statements.QueryRowContext(t.Context(), "SELECT * FROM missing").Scan(); err == nil || !strings.Contains(err.Error(), "no such table") {
		t.Errorf("a bad statement gave %v", err)
	}
	if _, err := os.Stat(path); err != nil {
		t.Errorf("the file has another name: %v", err)
	}
}
