package gitlink

import (
	"bytes"
	"cmp"
	"context"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"golang.org/x/text/unicode/norm"
)

// A treeEntry points into its tree's data, so that a folder of 50,000 files costs one allocation.
// The zero value means that there is none.
type treeEntry struct{ mode, name, id []byte }

func (e treeEntry) isFolder() bool {
	return string(bytes.TrimLeft(e.mode, "0")) == "40000"
}

// isRegular is false for a symbolic link and a submodule.
func (e treeEntry) isRegular() bool {
	return bytes.HasPrefix(e.mode, []byte("100"))
}

func (e treeEntry) hash() string {
	return hex.EncodeToString(e.id)
}

// compareEntries is git's order, in which a folder's name ends in a slash.
func compareEntries(a, b treeEntry) int {
	n := min(len(a.name), len(b.name))
	if order := bytes.Compare(a.name[:n], b.name[:n]); order != 0 {
		return order
	}
	return cmp.Compare(a.byteAt(n), b.byteAt(n))
}

func (e treeEntry) byteAt(i int) byte {
	switch {
	case i < len(e.name):
		return e.name[i]
	case e.isFolder():
		return '/'
	}
	return 0
}

// tree returns a tree's entries. The hash "" is the empty tree.
func (r *Repo) tree(ctx context.Context, hash string) ([]treeEntry, error) {
	data, err := r.treeData(ctx, hash)
	if err != nil {
		return nil, err
	}
	idSize := len(hash) / 2
	entries := make([]treeEntry, 0, len(data)/(idSize+16))
	for len(data) > 0 {
		var entry treeEntry
		if entry, data = cutEntry(data, idSize); entry.id == nil {
			return nil, fmt.Errorf("tree %s is damaged", hash)
		}
		entries = append(entries, entry)
	}
	return entries, nil
}

func (r *Repo) treeData(ctx context.Context, hash string) ([]byte, error) {
	if hash == "" || hash == emptyTreeSHA1 {
		return nil, nil
	}
	return r.objects.readAs(ctx, plumbing.TreeObject, hash)
}

// cutEntry gives none for one that is damaged.
func cutEntry(data []byte, idSize int) (entry treeEntry, rest []byte) {
	mode, rest, _ := bytes.Cut(data, []byte{' '})
	name, rest, _ := bytes.Cut(rest, []byte{0})
	if len(rest) < idSize {
		return entry, nil
	}
	return treeEntry{mode, name, rest[:idSize]}, rest[idSize:]
}

// emptyTreeSHA1 is known to git without being stored.
const emptyTreeSHA1 = "4b825dc642cb6eb9a060e54bf8d69288fbee4904"

// diffTrees appends the files that differ between two trees. It opens only folders that differ.
func (r *Repo) diffTrees(ctx context.Context, pairs []filePair, prefix, oldTree, newTree string) ([]filePair, error) {
	olds, oldErr := r.treeData(ctx, oldTree)
	news, newErr := r.treeData(ctx, newTree)
	err := cmp.Or(oldErr, newErr)
	for err == nil && len(olds)+len(news) > 0 {
		before, otherOlds := cutEntry(olds, len(oldTree)/2)
		if size := len(olds) - len(otherOlds); before.id != nil && bytes.HasPrefix(news, olds[:size]) {
			olds, news = otherOlds, news[size:]
			continue
		}
		after, otherNews := cutEntry(news, len(newTree)/2)
		switch {
		case len(olds) > 0 && before.id == nil || len(news) > 0 && after.id == nil:
			return nil, fmt.Errorf("tree %s or %s is damaged", oldTree, newTree)
		case len(news) == 0 || len(olds) > 0 && compareEntries(before, after) < 0:
			after, olds = treeEntry{}, otherOlds
		case len(olds) == 0 || compareEntries(before, after) > 0:
			before, news = treeEntry{}, otherNews
		default:
			olds, news = otherOlds, otherNews
		}
		path := prefix + cmp.Or(string(before.name), string(after.name))
		if before.isFolder() || after.isFolder() {
			pairs, err = r.diffTrees(ctx, pairs, path+"/", before.hash(), after.hash())
		} else {
			pairs = append(pairs, filePair{versionOf(path, before), versionOf(path, after)})
		}
	}
	return pairs, err
}

// A snapshot looks up files in one commit, and reads each folder once.
type snapshot struct {
	repo  *Repo
	root  string
	trees map[string][]treeEntry
}

func (r *Repo) headSnapshot(ctx context.Context) (*snapshot, error) {
	if err := r.local(ctx); err != nil {
		return nil, err
	}
	s := &snapshot{repo: r, trees: map[string][]treeEntry{}}
	head, err := r.readHead(ctx)
	if err != nil || head.Unborn {
		return s, err
	}
	commit, err := r.Commit(ctx, head.Commit)
	s.root = commit.tree
	return s, err
}

// file returns the version of a file, or the zero version.
func (s *snapshot) file(ctx context.Context, path string) (_ version, err error) {
	for tree, rest := s.root, path; ; {
		entries, ok := s.trees[tree]
		if !ok {
			if entries, err = s.repo.tree(ctx, tree); err != nil {
				return version{}, err
			}
			s.trees[tree] = entries
		}
		name, below, inFolder := strings.Cut(rest, "/")
		entry := entryNamed(entries, name, inFolder)
		if !inFolder || entry.id == nil {
			return versionOf(path, entry), nil
		}
		tree, rest = entry.hash(), below
	}
}

// entryNamed also tries the composed spelling, which git gives a name on macOS whatever the disk has.
func entryNamed(entries []treeEntry, name string, isFolder bool) treeEntry {
	for _, spelling := range []string{name, norm.NFC.String(name)} {
		wanted := treeEntry{name: []byte(spelling)}
		if isFolder {
			wanted.mode = []byte("40000")
		}
		if i, found := slices.BinarySearchFunc(entries, wanted, compareEntries); found {
			return entries[i]
		}
	}
	return treeEntry{}
}
