package gitlink

import (
	"fmt"
	"hash/fnv"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
)

// Version returns a value that changes when HEAD or its reflog does in any worktree of the
// repository, or a branch, a remote branch or the configuration does. It opens no file, so it
// is cheap enough to poll. Take it before reading, and a change during the read is not missed.
func (c Checkout) Version() string {
	sum := fnv.New64a()
	for _, dir := range c.gitDirs() {
		stamp(sum, dir, "HEAD", "logs/HEAD", "reftable/tables.list", "gitdir", "rebase-merge/head-name", "rebase-apply/head-name")
	}
	stamp(sum, c.CommonDir, "packed-refs", "config", "shallow")
	for _, top := range []string{"heads", "remotes"} {
		// Git updates a ref by a rename, which touches its folder: no stat is needed for each ref.
		_ = filepath.WalkDir(filepath.Join(c.CommonDir, "refs", top), func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.IsDir() {
				stamp(sum, path, ".")
			}
			_, _ = io.WriteString(sum, path)
			return nil
		})
	}
	return strconv.FormatUint(sum.Sum64(), 16)
}

// WatchDirs returns a few existing folders whose events hint that Version has changed.
// They do not cover every change, so poll as well.
func (c Checkout) WatchDirs() []string {
	dirs := []string{
		c.GitDir, filepath.Join(c.GitDir, "logs"), filepath.Join(c.GitDir, "reftable"),
		c.CommonDir, filepath.Join(c.CommonDir, "refs", "heads"), filepath.Join(c.CommonDir, "reftable"),
	}
	slices.Sort(dirs)
	return slices.DeleteFunc(slices.Compact(dirs), func(dir string) bool {
		info, err := os.Stat(dir)
		return err != nil || !info.IsDir()
	})
}

func stamp(w io.Writer, dir string, names ...string) {
	for _, name := range names {
		path := filepath.Join(dir, name)
		if info, err := os.Stat(path); err == nil {
			_, _ = fmt.Fprintln(w, path, info.Size(), info.ModTime().UnixNano())
		}
	}
}
