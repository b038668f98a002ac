package gitlink

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"unsafe"

	"github.com/go-git/go-git/v5/plumbing"
)

// A FileChange is the difference in one file. Lines come without their endings, and a change
// of line endings alone adds and removes nothing. A line that was only moved or re-indented is
// in both Added and Removed.
type FileChange struct {
	Path    string
	OldPath string // set when the file was renamed
	Added   []string
	Removed []string
	Deleted bool
	Binary  bool // no lines are given: not text, over 16 MiB, in Git LFS, a symbolic link or a submodule
}

// Changes returns what a commit changed, by path. A merge changes nothing.
//
// Where a file's content is missing, as in a partial clone, it returns the other files
// together with an ErrMissingObject.
func (r *Repo) Changes(ctx context.Context, rev string) ([]FileChange, error) {
	commit, err := r.Commit(ctx, rev)
	if err != nil || len(commit.Parents) > 1 {
		return nil, err
	}
	var parent Commit
	if len(commit.Parents) == 1 {
		if parent, err = r.Commit(ctx, commit.Parents[0]); err != nil {
			return nil, err
		}
	}
	return r.diffCommits(ctx, parent, commit)
}

// Diff returns what the revision head has changed since its merge base with base, as a pull
// request shows it. Missing content is treated as in Changes.
func (r *Repo) Diff(ctx context.Context, base, head string) ([]FileChange, error) {
	from, err := r.Commit(ctx, base)
	if err != nil {
		return nil, err
	}
	to, err := r.Commit(ctx, head)
	if err != nil {
		return nil, err
	}
	if from, err = r.mergeBase(ctx, from, to); err != nil {
		return nil, err
	}
	return r.diffCommits(ctx, from, to)
}

func (r *Repo) diffCommits(ctx context.Context, from, to Commit) ([]FileChange, error) {
	pairs, err := r.diffTrees(ctx, nil, "", from.tree, to.tree)
	if err != nil {
		return nil, err
	}
	return r.compare(ctx, pairs)
}

// A version is one side of a change. The zero value means that the file is absent.
type version struct {
	path    string
	hash    string // "" for a file of the working tree, whose content is in text
	text    string
	notText bool
}

type filePair struct{ before, after version }

func versionOf(path string, e treeEntry) version {
	if e.id == nil {
		return version{}
	}
	return version{path: path, hash: e.hash(), notText: !e.isRegular()}
}

func (v version) withContent(data []byte) version {
	const sniffed = 8000 // as far as git looks for a zero byte
	v.notText = bytes.IndexByte(data[:min(len(data), sniffed)], 0) >= 0 ||
		bytes.HasPrefix(data, []byte("version https://git-lfs.github.com/spec/"))
	if !v.notText {
		v.text = normalizeEndings(unsafe.String(unsafe.SliceData(data), len(data))) // nothing changes an object or a file once it is read
	}
	return v
}

// load returns v with its content.
func (r *Repo) load(ctx context.Context, v version) (version, error) {
	if v.hash == "" || v.notText || v.text != "" {
		return v, nil
	}
	data, err := r.objects.readAs(ctx, plumbing.BlobObject, v.hash)
	if errors.Is(err, errTooLarge) {
		v.notText = true
		return v, nil
	}
	return v.withContent(data), err
}

func (r *Repo) compare(ctx context.Context, pairs []filePair) ([]FileChange, error) {
	var changes []FileChange
	var missing error
	for _, pair := range r.joinRenames(ctx, pairs) {
		change, err := r.compareOne(ctx, pair)
		switch {
		case errors.Is(err, ErrMissingObject):
			missing = err
		case err != nil:
			return nil, err
		default:
			changes = append(changes, change)
		}
	}
	slices.SortFunc(changes, func(a, b FileChange) int { return strings.Compare(a.Path, b.Path) })
	return changes, missing
}

func (r *Repo) compareOne(ctx context.Context, pair filePair) (FileChange, error) {
	change := FileChange{Path: cmp.Or(pair.after.path, pair.before.path), Deleted: pair.after.path == ""}
	if pair.before.path != change.Path {
		change.OldPath = pair.before.path
	}
	if pair.before.hash != "" && pair.before.hash == pair.after.hash {
		return change, nil
	}
	before, err := r.load(ctx, pair.before)
	if err != nil {
		return change, err
	}
	after, err := r.load(ctx, pair.after)
	if change.Binary = before.notText || after.notText; err == nil && !change.Binary {
		change.Added, change.Removed = diffLines(before.text, after.text)
	}
	return change, err
}
