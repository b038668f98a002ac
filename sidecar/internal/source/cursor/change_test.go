package cursor_test

import (
	"os"
	"runtime"
	"slices"
	"testing"

	ct "backstory/sidecar/internal/dev/cursortest"
	"backstory/sidecar/internal/source"
)

type touched struct {
	Entries []source.Entry
	Next    string
	OK      bool
}

func (w *world) touched(mark string) touched {
	return visit(w, global, func(pass source.Pass) (got touched, err error) {
		got.Entries, got.Next, got.OK, err = pass.Touched(w.t.Context(), mark)
		return got, err
	})
}

func TestTouchedNamesOnlyChatsWithNewRows(t *testing.T) {
	w := newWorld(t)
	quiet, active := w.Chat("quiet", w.app).Turn("A"), w.Chat("active", w.app).In(ct.Chunks).Turn("A")
	first := w.touched("")
	equal(t, first.OK, false)
	equal(t, w.touched(first.Next), touched{Next: first.Next, OK: true})

	active.More(ct.Say("more"))
	w.Put("agentKv:blob:1", "x")
	w.Put("bubbleId:no-record:1", "{}")
	second := w.touched(first.Next)
	equal(t, second.OK, true)
	equal(t, second.Entries, w.list(global)[:1])
	equal(t, ids(w.list(global)), []string{active.ID, quiet.ID})
}

func TestAMarkDoesNotOutliveItsRow(t *testing.T) {
	w := newWorld(t)
	first := w.Chat("first", w.app).Turn("A")
	w.Chat("second", w.app).Turn("A")
	mark, stamps := w.touched("").Next, w.list(global)
	first.Delete()
	w.Exec("VACUUM")
	equal(t, w.list(global), stamps[:1])
	w.Chat("third", w.app).Turn("A").Turn("B")
	w.Exec("DELETE FROM cursorDiskKV WHERE key = ?", "composerData:"+stamps[0].ID)
	equal(t, w.touched(mark).OK, false)
	equal(t, w.touched("nonsense").OK, false)
}

func TestFingerprintSeesWhatTimesAndSizesMiss(t *testing.T) {
	for name, layout := range layouts {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			var written *ct.Chat
			w.Transaction(func() { written = w.Chat("stream", w.app).In(layout).Turn("Go", manySteps(260)...) })
			seen := []string{w.fingerprint(global, written.ID)}
			changed := func(what string) {
				t.Helper()
				now := w.fingerprint(global, written.ID)
				if slices.Contains(seen, now) {
					t.Errorf("%s went unnoticed", what)
				}
				seen = append(seen, now)
			}
			written.With("text", "still typing").Save()
			equal(t, w.fingerprint(global, written.ID), seen[0])

			written.Bubbles[250]["text"] = "step XXX"
			written.SaveBubble(250)
			written.Save()
			changed("a rewrite of equal length")
			written.With("name", "STREAM").Save()
			changed("a new title")
			w.Put("bubbleId:"+written.ID+":error", object{"type": 2})
			changed("an unlisted message")
			written.Delete()
			equal(t, w.fingerprint(global, written.ID), "")
		})
	}
}

func TestVersionFollowsWritesAndNotReads(t *testing.T) {
	w := newWorld(t)
	written := w.Chat("chat", w.app).Turn("A")
	store := w.store(global)
	before := store.Version()
	written.Turn("B")
	if store.Version() == before {
		t.Error("a write to the WAL went unnoticed")
	}

	w.Quit()
	before = store.Version()
	w.read(written)
	equal(t, store.Version(), before)

	info := must(os.Stat(w.Path()))
	check(os.Rename(w.Path(), w.Path()+".corrupted"))
	w.WriteFile(w.Path(), string(must(os.ReadFile(w.Path()+".corrupted"))))
	check(os.Chtimes(w.Path(), info.ModTime(), info.ModTime()))
	if store.Version() == before && runtime.GOOS != "windows" { // where a file inherits the birth time of its name
		t.Error("a replaced store went unnoticed")
	}
}
