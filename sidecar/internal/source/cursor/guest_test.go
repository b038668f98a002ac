package cursor_test

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	ct "backstory/sidecar/internal/dev/cursortest"
	"backstory/sidecar/internal/source"
	"backstory/sidecar/internal/source/cursor"
)

// The writer is a process of its own, as Cursor is: SQLite treats the connections of one process more fairly.
func TestAWriterNeverWaitsLongUnderARollbackJournal(t *testing.T) {
	const homeVariable = "CURSOR_TEST_WRITER_HOME"
	if home := os.Getenv(homeVariable); home != "" {
		writer := ct.ForTest(t, home)
		writer.Exec("PRAGMA busy_timeout = 250")
		for write := range 20 {
			writer.PutItem("workbench.state", write)
			time.Sleep(10 * time.Millisecond) // lets the readers get ahead again
		}
		return
	}
	w := newWorld(t)
	w.UseRollbackJournal()
	var written *ct.Chat
	w.Transaction(func() {
		long := ct.Say("a").With("unused", strings.Repeat("x", 200_000))
		written = w.Chat("big", w.app).Turn("Read", slices.Repeat([]ct.Step{long}, 100)...)
	})
	w.Quit()

	var readers sync.WaitGroup
	ctx, stop := context.WithCancel(t.Context())
	store := w.store(global)
	for range 8 {
		pass := must(store.Open(ctx))
		readers.Go(func() {
			defer pass.Close()
			for ctx.Err() == nil {
				if _, err := pass.Read(ctx, written.ID, nil); err != nil && ctx.Err() == nil {
					t.Error(err)
				}
			}
		})
	}
	writer := exec.CommandContext(ctx, must(os.Executable()), "-test.run=^"+t.Name()+"$")
	writer.Env = append(os.Environ(), homeVariable+"="+w.Home)
	if output, err := writer.CombinedOutput(); err != nil {
		t.Errorf("%v: %s", err, output)
	}
	stop()
	readers.Wait()
}

func TestReadingLeavesNoTrace(t *testing.T) {
	w := newWorld(t)
	w.UseRollbackJournal()
	written := w.Chat("guest", w.app).Turn("A")
	w.Workspace(w.app, object{"composer.composerData": object{"selectedComposerIds": []string{written.ID}}})
	w.Quit()
	files := func() map[string]string {
		all := map[string]string{}
		check(filepath.WalkDir(w.Home, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				all[path] = string(must(os.ReadFile(path)))
			}
			return err
		}))
		return all
	}
	before := files()
	w.read(written)
	w.list(cursor.KindWorkspace)
	equal(t, files(), before)
}

func TestAClosedPassLetsCursorEmptyItsWAL(t *testing.T) {
	w := newWorld(t)
	w.read(w.Chat("guest", w.app).Turn("A"))
	w.Quit()
	if _, err := os.Stat(w.Path() + "-wal"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the WAL is still there: %v", err)
	}
}

func TestAStoreThatCannotBeReadIsNamed(t *testing.T) {
	for cause, spoil := range map[string]func(*world){
		"not a database": func(w *world) { w.Quit(); w.WriteFile(w.Path(), strings.Repeat("not a database", 500)) },
		"empty":          func(w *world) { w.Quit(); w.WriteFile(w.Path(), "") },
		"locked":         func(w *world) { w.UseRollbackJournal(); w.Exec("BEGIN EXCLUSIVE") },
		"gone":           func(w *world) { w.Quit(); check(os.Remove(w.Path())) },
	} {
		t.Run(cause, func(t *testing.T) {
			w := newWorld(t)
			w.Chat("chat", w.app).Turn("A")
			store := w.store(global)
			spoil(w)
			_, err := store.Open(t.Context())
			if err == nil || !strings.Contains(strings.TrimPrefix(err.Error(), "cannot read "+w.Path()), cause) {
				t.Errorf("got %v", err)
			}
			if _, err := os.Stat(w.Path()); cause == "gone" && err == nil {
				t.Error("the store was created")
			}
		})
	}
}

func TestACancelledReadIsAnErrorAndNotAnEmptyChat(t *testing.T) {
	w := newWorld(t)
	written := w.Chat("chat", w.app).Turn("A")
	pass := must(w.store(global).Open(t.Context()))
	defer pass.Close()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	result, err := pass.Read(ctx, written.ID, nil)
	equal(t, result, source.Result{})
	equal(t, errors.Is(err, context.Canceled), true)
}

func TestAStoreAboveTwoGibibytesIsReadInPlace(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the file would not be sparse")
	}
	w := newWorld(t)
	written := w.Chat("chat", w.app).Turn("A")
	w.Quit()
	check(os.Truncate(w.Path(), 5<<30))
	equal(t, prompts(w.read(written)), []string{"A"})
}
