package sessionlog

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/lists"
	"backstory/sidecar/internal/source"
)

// plain keeps each chat in chats/…/ID.log.
type plain struct{}

func (plain) Enters(name string) bool              { return strings.HasPrefix(name, "chats") }
func (plain) Stamp(files *Files, id string) string { return files.Stamp(id) }

func (p plain) ChatOf(name string) (string, bool) {
	id, ok := strings.CutSuffix(path.Base(name), ".log")
	return id, ok && p.Enters(name)
}

func (plain) Peek(context.Context, *Files, string) (*chat.Chat, error) { return nil, nil }

func (plain) Read(context.Context, *Files, string, map[string]string) (source.Result, error) {
	return source.Result{}, &os.PathError{Op: "open", Path: "/home/secret", Err: os.ErrPermission}
}

type world struct {
	*Reader
	t          *testing.T
	root, mark string
}

// newWorld has more old chats, each in a folder of its own, than are polled.
func newWorld(t *testing.T) *world {
	w := &world{t: t, root: t.TempDir()}
	for i := range 2 * max(polledFiles, polledFolders) {
		at, file := time.Unix(int64(1e9+i), 0), w.add(fmt.Sprintf("chats/%d/%d.log", i, i))
		w.must(os.Chtimes(file, at, at))
		w.must(os.Chtimes(filepath.Dir(file), at, at))
	}
	w.add("tokens/key.log")
	w.Reader = NewReader(source.Kind{}, plain{}, Root{Path: w.root}, Root{Path: filepath.Join(w.root, "missing")})
	w.expectTouched()
	return w
}

func (w *world) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

func (w *world) add(name string) string {
	file := filepath.Join(w.root, name)
	w.must(os.MkdirAll(filepath.Dir(file), 0o700))
	text, _ := os.ReadFile(file)
	w.must(os.WriteFile(file, append(text, "line\n"...), 0o600))
	return file
}

// open puts off the next sweep, so that only events and polling count.
func (w *world) open() source.Pass {
	pass, err := w.Stores()[0].Open(w.t.Context())
	w.must(err)
	w.stores[0].tree.sweeps.Rest(time.Hour)
	return pass
}

func idsOf(entries []source.Entry) []string {
	return lists.Distinct(lists.Map(entries, func(entry source.Entry) string { return entry.ID }))
}

func (w *world) expectTouched(want ...string) {
	w.t.Helper()
	entries, mark, _, err := w.open().Touched(w.t.Context(), w.mark)
	if w.mark = mark; err != nil || !slices.Equal(idsOf(entries), want) {
		w.t.Fatalf("touched %v, %v; want %v", idsOf(entries), err, want)
	}
}

func (w *world) listed() []string {
	entries, err := w.open().List(w.t.Context())
	w.must(err)
	return idsOf(entries)
}

func TestRecentChatsAndNewOnesNeedNoEvent(t *testing.T) {
	w := newWorld(t)
	w.add("chats/95/95.log")
	w.add("chats/94/new.log")
	w.add("chats/elsewhere/deep/newer.log")
	w.expectTouched("95", "new", "newer")
	w.expectTouched()
}

func TestAnOldChatWaitsForItsEventOrASweep(t *testing.T) {
	w := newWorld(t)
	changed, added := w.add("chats/0/0.log"), w.add("chats/1/new.log")
	w.add("chats/2/2.log")
	w.expectTouched()
	w.Notice(changed)
	w.Notice(added)
	w.expectTouched("0", "new")
	w.Notice("")
	w.expectTouched("2")
}

func TestAFilesOwnTimeHidesNoChange(t *testing.T) {
	w := newWorld(t)
	for id, at := range map[string]time.Time{"future": time.Now().AddDate(1, 0, 0), "past": time.Unix(0, 0)} {
		w.must(os.Chtimes(w.add("chats/95/"+id+".log"), at, at))
		w.expectTouched(id)
	}
	w.Reader, w.mark = NewReader(source.Kind{}, plain{}, Root{Path: w.root}), ""
	w.expectTouched()
	w.add("chats/95/95.log")
	w.expectTouched("95")
	if listed := w.listed(); !slices.Contains(listed, "future") || !slices.Contains(listed, "past") {
		t.Errorf("listed %v", listed)
	}
}

func TestWhatIsDeletedOrNotAChatIsNeitherListedNorWatched(t *testing.T) {
	w := newWorld(t)
	version := w.Stores()[0].Version()
	w.must(os.RemoveAll(filepath.Join(w.root, "chats", "3")))
	if listed := w.listed(); len(listed) != 95 || slices.Contains(listed, "3") || w.Stores()[0].Version() == version {
		t.Errorf("listed %v", listed)
	}
	if dirs := w.WatchDirs(); len(dirs) != 2+95 || dirs[0] != w.root {
		t.Errorf("watched %v", dirs)
	}
}

func TestAFileThatCannotBeReadIsCountedWithoutItsPath(t *testing.T) {
	result, err := newWorld(t).open().Read(t.Context(), "1", nil)
	if err != nil || !result.Unreadable || result.Gone || result.Skips["chat's file: permission denied"] != 1 {
		t.Errorf("got %+v, %v", result, err)
	}
}
