package gitlink

import (
	"bufio"
	"context"
	"crypto/sha1"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/index"
)

// Uncommitted compares the named files of the working tree with HEAD, and returns those whose
// lines differ, by path. It leaves out files that Ignored reports and those that are not text.
// Staged and unstaged changes count alike, and no filter is run.
//
// If some files cannot be judged, it returns the others together with an error.
func (r *Repo) Uncommitted(ctx context.Context, paths []string) ([]FileChange, error) {
	pairs, err := r.workingPairs(ctx, paths)
	changes, compareErr := r.compare(ctx, pairs)
	return changes, errors.Join(err, compareErr)
}

func (r *Repo) workingPairs(ctx context.Context, paths []string) ([]filePair, error) {
	head, err := r.headSnapshot(ctx)
	if err != nil {
		return nil, err
	}
	var pairs []filePair
	var untracked []string
	var problem error
	for _, path := range slices.Compact(slices.Sorted(slices.Values(paths))) {
		pair, err := r.workingPair(ctx, head, path)
		switch {
		case err != nil:
			problem = err
		case pair.before.text == pair.after.text || pair.before.notText || pair.after.notText:
		case pair.before.path == "":
			untracked = append(untracked, path)
			fallthrough
		default:
			pairs = append(pairs, pair)
		}
	}
	ignored, err := r.ignored(ctx, head, untracked)
	pairs = slices.DeleteFunc(pairs, func(pair filePair) bool {
		return pair.before.path == "" && (err != nil || ignored[pair.after.path])
	})
	return pairs, errors.Join(problem, err)
}

func (r *Repo) workingPair(ctx context.Context, head *snapshot, path string) (pair filePair, err error) {
	if !r.owns(path) {
		return filePair{}, nil
	}
	if pair.before, err = head.file(ctx, path); err != nil {
		return filePair{}, err
	}
	file := filepath.Join(r.checkout.Root, path)
	if isSymlink(file) {
		return filePair{}, nil
	}
	data, err := readRegular(file, MaxFileSize)
	switch {
	case errors.Is(err, errTooLarge) || err == nil && BlobHash(data) == pair.before.hash:
		return filePair{}, nil
	case err == nil:
		pair.after = version{path: path}.withContent(data)
	case !isAbsent(err):
		return filePair{}, err
	}
	pair.before, err = r.load(ctx, pair.before)
	return pair, err
}

// BlobHash is the name that some content has in a repository that uses SHA-1.
func BlobHash(data []byte) string {
	sum := sha1.New()
	_, _ = fmt.Fprintf(sum, "blob %d\x00", len(data))
	_, _ = sum.Write(data)
	return hex.EncodeToString(sum.Sum(nil))
}

// Ignored returns the set of those paths that git would not add: the untracked files that an
// ignore rule matches, and whatever lies outside the checkout, in a .git folder, in a nested
// checkout or behind a symbolic link, or has too long a path. The files need not exist. It needs the git program.
func (r *Repo) Ignored(ctx context.Context, paths []string) (map[string]bool, error) {
	head, err := r.headSnapshot(ctx)
	if err != nil {
		return nil, err
	}
	return r.ignored(ctx, head, paths)
}

func (r *Repo) ignored(ctx context.Context, head *snapshot, paths []string) (map[string]bool, error) {
	ignored := map[string]bool{}
	var question strings.Builder
	for _, path := range paths {
		if r.owns(path) {
			question.WriteString("./" + path + "\x00") // so that a leading colon is not pathspec magic
		} else {
			ignored[path] = true
		}
	}
	if question.Len() == 0 {
		return ignored, nil
	}
	out, err := r.git(ctx, question.String(), "check-ignore", "--no-index", "--stdin", "-z")
	if err != nil {
		return nil, err
	}
	for _, answer := range records(out, "\x00") {
		path := strings.TrimPrefix(answer, "./")
		if committed, _ := head.file(ctx, path); committed.path == "" {
			ignored[path] = true
		}
	}
	return ignored, nil
}

// Tracks reports whether a file is in HEAD or staged.
func (r *Repo) Tracks(ctx context.Context, path string) (bool, error) {
	head, err := r.headSnapshot(ctx)
	if err != nil {
		return false, err
	}
	if committed, err := head.file(ctx, path); err != nil || committed.path != "" {
		return err == nil, err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.staged == nil {
		r.staged = readStaged(filepath.Join(r.checkout.GitDir, "index"))
	}
	return r.staged[path], nil
}

// readStaged finds nothing in an index that go-git cannot decode (sparse, split or SHA-256).
// Files there count as tracked from their first commit.
func readStaged(path string) map[string]bool {
	staged := map[string]bool{}
	file, err := os.Open(path)
	if err != nil {
		return staged
	}
	defer file.Close()
	var decoded index.Index
	if index.NewDecoder(bufio.NewReader(file)).Decode(&decoded) == nil {
		for _, entry := range decoded.Entries {
			staged[entry.Name] = true
		}
	}
	return staged
}

// owns reports whether path is a place where this checkout could track a file.
func (r *Repo) owns(path string) bool {
	if len(path) > longestPath || !fs.ValidPath(path) || path == "." || !filepath.IsLocal(path) || strings.ContainsRune(path, 0) {
		return false
	}
	dir := r.checkout.Root
	parts := strings.Split(path, "/")
	for _, part := range parts[:len(parts)-1] {
		dir = filepath.Join(dir, part)
		if _, boundary := checkoutAt(dir); boundary || isSymlink(dir) {
			return false
		}
	}
	return !slices.ContainsFunc(parts, func(part string) bool { return strings.EqualFold(part, ".git") })
}

func isSymlink(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Mode()&fs.ModeSymlink != 0
}
