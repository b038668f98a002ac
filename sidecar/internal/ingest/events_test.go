package ingest

import (
	"os"
	"path/filepath"
	"runtime"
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

func TestOnlyAWriteInGitsFolderStirsGit(t *testing.T) {
	store, git, events := t.TempDir(), t.TempDir(), NewEvents()
	defer events.Close()
	events.Watch([]string{store}, []string{git, filepath.Join(git, "missing")})
	if len(watchable(runtime.GOOS, []string{store}, nil)) > 0 {
		writeAndWait(t, events, store)
		if events.GitStirred() {
			t.Error("a write to the store stirred git")
		}
	}
	// A wake may be left over from the store.
	for deadline := time.Now().Add(time.Minute); !events.GitStirred(); writeAndWait(t, events, git) {
		if time.Now().After(deadline) {
			t.Fatal("a write in git's folder did not stir it")
		}
	}
}

func writeAndWait(t *testing.T, events *Events, dir string) {
	if err := os.WriteFile(filepath.Join(dir, "HEAD"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	select {
	case <-events.wake:
	case <-time.After(time.Minute):
		t.Fatal("no event came")
	}
}
