package index

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// fileKind describes one of the two files.
//
// A rebuilt file gets the next generation's name (archive.db, then archive-2.db), and the highest is in use. Reusing
// the name would pair the new file with the write-ahead log of processes that still have the old one open, and on
// Windows an open file cannot be moved at all.
type fileKind struct {
	name        string
	synchronous string
}

var (
	archiveFile = fileKind{name: "archive", synchronous: "normal"}
	// Opik ids must be on disk before they are sent.
	stateFile = fileKind{name: "state", synchronous: "full"}
)

const (
	damagedSuffix = ".damaged"
	draftSuffix   = ".new"
	mendedSuffix  = ".mended"
)

var companionSuffixes = []string{"", "-wal", "-shm", "-journal", sealSuffix}

func (k fileKind) generation(path string) int {
	name, ok := strings.CutSuffix(filepath.Base(path), ".db")
	if ok && name == k.name {
		return 1
	}
	digits, named := strings.CutPrefix(name, k.name+"-")
	if number, err := strconv.Atoi(digits); ok && named && err == nil {
		return number
	}
	return 0
}

// current returns the file in use, which may not exist yet.
func (k fileKind) current(dir string) string {
	path := filepath.Join(dir, k.name+".db")
	files, _ := os.ReadDir(dir)
	for _, file := range files {
		if k.generation(file.Name()) > k.generation(path) {
			path = filepath.Join(dir, file.Name())
		}
	}
	return path
}

func (k fileKind) successor(path string) string {
	return filepath.Join(filepath.Dir(path), fmt.Sprintf("%s-%d.db", k.name, k.generation(path)+1))
}

// removeBefore deletes every file of the generations below one, whatever its suffix.
func (k fileKind) removeBefore(dir string, generation int) error {
	files, err := os.ReadDir(dir)
	for _, file := range files {
		base, _, isDatabase := strings.Cut(file.Name(), ".db")
		if its := k.generation(base + ".db"); isDatabase && its > 0 && its < generation {
			err = errors.Join(err, os.Remove(filepath.Join(dir, file.Name())))
		}
	}
	return err
}

// setAside renames a damaged file, where the system allows, and returns its path.
func setAside(path string) string {
	if os.Rename(path, path+damagedSuffix) != nil {
		return path
	}
	_ = os.Rename(path+"-wal", path+damagedSuffix+"-wal")
	_, _ = os.Remove(path+"-shm"), os.Remove(path+sealSuffix)
	return path + damagedSuffix
}

func removeDatabase(path string) (err error) {
	for _, suffix := range companionSuffixes {
		if failure := os.Remove(path + suffix); !errors.Is(failure, fs.ErrNotExist) {
			err = errors.Join(err, failure)
		}
	}
	return err
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
