package gitlink

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"

	"golang.org/x/text/unicode/norm"
)

// canonical returns the one spelling of a path. The part that does not exist is kept as given.
func canonical(path string) string {
	return new(Finder).Canonical(path)
}

// longestPath is what Linux allows, in bytes.
const longestPath = 4096

// withinReach cuts a path after its first name that is too deep to exist, so that no time goes on those below it.
func withinReach(path string) string {
	if end := strings.IndexByte(path[min(len(path), longestPath):], filepath.Separator); end >= 0 {
		return path[:longestPath+end]
	}
	return path
}

// canonicalRoot has a drive in upper case, and the server of a share in lower case.
func canonicalRoot(root string) string {
	if rest, isShare := strings.CutPrefix(root, `\\`); isShare {
		server, _, _ := strings.Cut(rest, `\`)
		return `\\` + strings.ToLower(server) + rest[len(server):]
	}
	return strings.ToUpper(root)
}

// junctionTarget is where a junction of Windows leads, or "". EvalSymlinks neither follows one nor passes through it.
func junctionTarget(path string, info fs.FileInfo) string {
	if info.Mode()&fs.ModeIrregular == 0 {
		return ""
	}
	target, _ := os.Readlink(path)
	if _, err := os.Stat(path); err != nil || len(filepath.VolumeName(target)) != len("C:") { // a loop, or a mounted volume
		return ""
	}
	return target
}

// resolveIn returns the canonical path of the entry name in a canonical folder.
func resolveIn(dir, name string) string {
	path := filepath.Join(dir, name)
	info, err := os.Lstat(path)
	if err != nil {
		return path
	}
	if target := junctionTarget(path, info); target != "" {
		return canonical(target)
	}
	// On Windows EvalSymlinks also corrects letter case and expands short names.
	if info.Mode()&fs.ModeSymlink != 0 || runtime.GOOS == "windows" {
		target, err := filepath.EvalSymlinks(path)
		if err != nil {
			return path
		}
		if runtime.GOOS == "darwin" {
			return canonical(target)
		}
		return target
	}
	if runtime.GOOS == "darwin" {
		return filepath.Join(dir, storedName(dir, name))
	}
	return path
}

// storedName returns the spelling that dir lists for name, on a file system that ignores case.
func storedName(dir, name string) string {
	entries, _ := os.ReadDir(dir)
	stored, composed := name, norm.NFC.String(name)
	for _, entry := range entries {
		if entry.Name() == name {
			return name
		}
		if strings.EqualFold(norm.NFC.String(entry.Name()), composed) {
			stored = entry.Name()
		}
	}
	return stored
}

func absolute(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// isAbsent also accepts a path that leads through a file, such as logs/refs/heads/a/b beside a branch a.
func isAbsent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

// readRegular reads a file of at most limit bytes. Anything else there, such as a pipe, counts as absent.
func readRegular(path string, limit int64) ([]byte, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a regular file: %w", path, fs.ErrNotExist)
	case info.Size() > limit:
		return nil, fmt.Errorf("%s is %w: the limit is %d bytes", path, errTooLarge, limit)
	}
	return os.ReadFile(path)
}
