package cursor

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"backstory/sidecar/internal/lists"
)

// transcriptFile is one chat.
type transcriptFile struct {
	path, parent string
	subagents    []string
	info         fs.FileInfo
	// project is the version of the file that names the project's folder.
	project string
}

func (f *transcriptFile) stamp() string {
	return hashOf(f.path, f.project, fmt.Sprint(f.info.Size(), f.info.ModTime().UnixNano(), f.subagents))
}

// A shelf is a folder in a store, with the chat whose subagents lie in it.
type shelf struct {
	dir, parent string
	depth       int
}

// A transcriptScan finds ID.txt, ID.jsonl, ID/ID.jsonl and PARENT/subagents/ID.jsonl.
type transcriptScan struct {
	files map[string]*transcriptFile
	// shelves has, for each chat, those with a file or a folder of its name.
	shelves map[string][]shelf
}

func newTranscriptScan() transcriptScan {
	return transcriptScan{map[string]*transcriptFile{}, map[string][]shelf{}}
}

// files lists the whole store.
func (s transcriptStore) files() (map[string]*transcriptFile, error) {
	scan := newTranscriptScan()
	if err := scan.list(shelf{dir: s.path}); err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", s.path, err)
	}
	s.reader.sights().shelves.Store(s.path, scan.shelves)
	return scan.chats(s), nil
}

// findAgain looks at a chat's files as they are now, but only on the shelves that had it at the last listing.
func (s transcriptStore) findAgain(id string) *transcriptFile {
	listed, _ := s.reader.sights().shelves.Load(s.path)
	shelves, _ := listed.(map[string][]shelf)
	if len(shelves[id]) == 0 {
		return nil
	}
	scan := newTranscriptScan()
	for _, on := range lists.Union([]shelf{{dir: s.path}}, shelves[id]) {
		if filepath.Base(on.dir) == id && on.depth > 0 { // listed as a folder of the shelf above
			continue
		}
		for _, name := range []string{id, id + ".jsonl", id + ".txt"} {
			if info, err := os.Lstat(filepath.Join(on.dir, name)); err == nil && scan.add(on, name, info.IsDir()) != nil {
				return nil
			}
		}
	}
	return scan.chats(s)[id]
}

func (t transcriptScan) chats(store transcriptStore) map[string]*transcriptFile {
	project := fileVersion(trustPath(filepath.Dir(store.path)))
	for _, id := range slices.Sorted(maps.Keys(t.files)) {
		t.files[id].project = project
		if parent := t.files[t.files[id].parent]; parent != nil {
			parent.subagents = append(parent.subagents, id)
		}
	}
	return t.files
}

func (t transcriptScan) list(on shelf) error {
	entries, err := os.ReadDir(on.dir)
	if err != nil && (on.depth == 0 || !errors.Is(err, fs.ErrNotExist)) {
		return err
	}
	for _, entry := range entries {
		if err := t.add(on, entry.Name(), entry.IsDir()); err != nil {
			return err
		}
	}
	return nil
}

func (t transcriptScan) add(on shelf, name string, isDir bool) error {
	const deepest = 6
	path, extension := filepath.Join(on.dir, name), filepath.Ext(name)
	if isDir && on.depth < deepest {
		below := shelf{path, on.parent, on.depth + 1}
		if t.shelves[name] = append(t.shelves[name], on); name == "subagents" {
			below.parent = filepath.Base(on.dir)
		}
		return t.list(below)
	}
	if id := strings.TrimSuffix(name, extension); extension == ".jsonl" || extension == ".txt" {
		t.shelves[id] = append(t.shelves[id], on)
		t.addFile(id, &transcriptFile{path: path, parent: on.parent})
	}
	return nil
}

// addFile keeps the fuller of two for one chat, which is a .jsonl, or else the newer.
func (t transcriptScan) addFile(id string, file *transcriptFile) {
	var err error
	if file.info, err = os.Stat(file.path); err != nil || !file.info.Mode().IsRegular() || strings.HasPrefix(id, ".") || id == "" {
		return
	}
	if other := t.files[id]; other != nil {
		file.parent = cmp.Or(file.parent, other.parent)
		other.parent = file.parent
		if isText(file.path) != isText(other.path) && isText(file.path) ||
			isText(file.path) == isText(other.path) && !file.info.ModTime().After(other.info.ModTime()) {
			return
		}
	}
	t.files[id] = file
}

func isText(path string) bool { return filepath.Ext(path) == ".txt" }
