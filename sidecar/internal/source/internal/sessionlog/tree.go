package sessionlog

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/cespare/xxhash/v2"

	"backstory/sidecar/internal/clock"
	"backstory/sidecar/internal/lists"
)

// tree follows the files below one root. Looking at thousands of them twice a second would cost too much, so it looks
// at those that an event names and those that changed last, and sweeps the rest now and then.
type tree struct {
	root   string
	format Format

	mu      sync.Mutex
	files   map[string]*File   // by name
	folders map[string]*folder // by name, with "." for the root
	stirred map[string]bool
	sweeps  clock.Pacer
	// snapshot is nil after a change. recentFolders goes with it.
	snapshot      *Files
	recentFolders []string
	swept         bool
}

type folder struct {
	modTime time.Time
	// names are those of the files and folders in it that are followed.
	names []string
	err   error
}

const (
	polledFiles, polledFolders = 48, 48
	// watchedFolders leaves most of the system's watches to the editor.
	watchedFolders = 2048

	shortestSweepRest, longestSweepRest = 2 * time.Second, 30 * time.Second
)

func newTree(root string, format Format) *tree {
	return &tree{root: root, format: format, files: map[string]*File{}, folders: map[string]*folder{}, stirred: map[string]bool{}}
}

// notice takes the path of an event, or "" if anything may have changed.
func (t *tree) notice(changed string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if changed == "" {
		t.sweeps.Rest(0)
	} else if name, err := filepath.Rel(t.root, changed); err == nil && filepath.IsLocal(name) && t.follows(filepath.ToSlash(name)) {
		t.stirred[filepath.ToSlash(name)] = true
	}
}

func (t *tree) follows(name string) bool {
	_, isFile := t.format.ChatOf(name)
	return isFile || t.format.Enters(name)
}

// current looks for changes, and gives the files.
func (t *tree) current() *Files {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.sweeps.Due() {
		defer t.sweeps.Ran(time.Now(), shortestSweepRest, longestSweepRest)
		t.lookAt(".", true)
		t.swept = true
	} else {
		t.poll()
	}
	clear(t.stirred)
	if t.snapshot == nil {
		t.takeSnapshot()
	}
	return t.snapshot
}

func (t *tree) poll() {
	for _, file := range t.snapshot.recent[:min(polledFiles, len(t.snapshot.recent))] {
		t.lookAt(file.Name, false)
	}
	for name := range t.stirred {
		if t.files[name] != nil {
			t.lookAt(name, false)
		} else if parent := t.folders[path.Dir(name)]; parent != nil {
			t.list(path.Dir(name), parent, false)
		}
	}
	for _, name := range t.recentFolders[:min(polledFolders, len(t.recentFolders))] {
		t.lookAt(name, false)
	}
}

func (t *tree) takeSnapshot() {
	unlisted := map[string]error{}
	// A folder is as recent as anything below it, since the next file is likely to come there. The root comes first.
	activity := map[string]time.Time{}
	stir := func(name string, at time.Time) {
		for ; at.After(activity[name]); name = path.Dir(name) {
			activity[name] = at
		}
	}
	for name, folder := range t.folders {
		if stir(name, folder.modTime); folder.err != nil {
			unlisted[name] = folder.err
		}
	}
	t.snapshot = newFiles(t.files, unlisted)
	for _, file := range t.snapshot.recent[:min(polledFiles, len(t.snapshot.recent))] {
		stir(path.Dir(file.Name), file.changedAt)
	}
	t.recentFolders = slices.SortedFunc(maps.Keys(t.folders), func(a, b string) int {
		return cmp.Or(activity[b].Compare(activity[a]), len(a)-len(b))
	})
}

// lookAt brings one file or folder up to date. Without deep, what a folder is known to hold is not looked at.
func (t *tree) lookAt(name string, deep bool) {
	info, err := os.Stat(t.pathOf(name))
	chatID, isFile := t.format.ChatOf(name)
	switch {
	case err != nil && !errors.Is(err, fs.ErrNotExist) && (t.files[name] != nil || t.folders[name] != nil):
		// What cannot be looked at is not taken for deleted.
	case err == nil && isFile && info.Mode().IsRegular():
		t.seeFile(name, chatID, info)
	case err == nil && info.IsDir() && (name == "." || t.format.Enters(name)):
		known := t.folders[name]
		if known == nil {
			known = &folder{}
			t.folders[name] = known
		}
		if changed := !info.ModTime().Equal(known.modTime); changed || deep {
			if known.modTime = info.ModTime(); changed {
				t.snapshot = nil
			}
			t.list(name, known, deep)
		}
	default:
		t.drop(name)
	}
}

func (t *tree) seeFile(name, chatID string, info fs.FileInfo) {
	old := t.files[name]
	if old != nil && old.Size == info.Size() && old.ModTime.Equal(info.ModTime()) && old.mode == info.Mode() {
		return
	}
	file := &File{Path: t.pathOf(name), Name: name, ChatID: chatID, Size: info.Size(), ModTime: info.ModTime(), mode: info.Mode(), changedAt: time.Now().Round(0)}
	file.hash = xxhash.Sum64(fmt.Appendf(nil, "%s %d %d %o", name, file.Size, file.ModTime.UnixNano(), uint32(file.mode)))
	if !t.swept {
		// A time in the future would make every later change look old.
		if file.changedAt = file.ModTime; file.ModTime.After(time.Now()) {
			file.changedAt = longAgo.Add(time.Second)
		}
	}
	t.files[name], t.snapshot = file, nil
}

func (t *tree) list(name string, dir *folder, deep bool) {
	entries, err := os.ReadDir(t.pathOf(name))
	if (err == nil) != (dir.err == nil) {
		t.snapshot = nil
	}
	if dir.err = err; err != nil {
		return
	}
	names := lists.Filter(lists.Map(entries, func(entry fs.DirEntry) string { return path.Join(name, entry.Name()) }), t.follows)
	for _, gone := range lists.Without(dir.names, names) {
		t.drop(gone)
	}
	dir.names = names
	for _, child := range names {
		if deep || t.files[child] == nil && t.folders[child] == nil {
			t.lookAt(child, deep)
		}
	}
}

func (t *tree) drop(name string) {
	if dir := t.folders[name]; dir != nil {
		for _, child := range dir.names {
			t.drop(child)
		}
	} else if t.files[name] == nil {
		return
	}
	delete(t.folders, name)
	delete(t.files, name)
	t.snapshot = nil
}

func (t *tree) pathOf(name string) string { return filepath.Join(t.root, filepath.FromSlash(name)) }

// watchDirs gives the folders that changed last.
func (t *tree) watchDirs() []string {
	t.current()
	t.mu.Lock()
	defer t.mu.Unlock()
	return lists.Map(t.recentFolders[:min(watchedFolders, len(t.recentFolders))], t.pathOf)
}
