package ingest

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"
)

func TestCursorsFoldersAreNotWatchedWhereThatDropsLocks(t *testing.T) {
	for system, want := range map[string][]string{"linux": {"store", "git"}, "windows": {"store", "git"}, "darwin": {"git"}} {
		if got := watchable(system, []string{"store"}, []string{"git"}); !slices.Equal(got, want) {
			t.Errorf("on %s: got %v, want %v", system, got, want)
		}
	}
}

func TestAWriteInAWatchedFolderWakesTheWatcher(t *testing.T) {
	dir, events := t.TempDir(), NewEvents()
	defer events.Close()
	events.Watch(nil, []string{dir, filepath.Join(dir, "missing")})
	if err := os.WriteFile(filepath.Join(dir, "HEAD"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	select {
	case <-events.wake:
	case <-time.After(time.Minute):
		t.Fatal("no event came")
	}
}
