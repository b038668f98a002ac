package gitlink

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// A File is one version of a file, in a commit or in the working tree. The zero value means that there is none.
type File struct{ version version }

// Path is "" for the zero File.
func (f File) Path() string { return f.version.path }

// Hash is that of the blob, and "" in the working tree.
func (f File) Hash() string { return f.version.hash }

// A FilePair is a file before and after a change. Their paths differ if it was renamed.
type FilePair struct{ Before, After File }

// Path is the file's last name.
func (p FilePair) Path() string { return cmp.Or(p.After.Path(), p.Before.Path()) }

// Text returns a file's content, with a bare newline after every line. It fails with ErrNotText for a file that is
// binary, over 16 MiB, in Git LFS, a symbolic link or a submodule.
func (r *Repo) Text(ctx context.Context, f File) (string, error) {
	loaded, err := r.load(ctx, f.version)
	if err == nil && loaded.notText {
		err = fmt.Errorf("%s is %w", f.Path(), ErrNotText)
	}
	return loaded.text, err
}

// IsText reports whether git would compare content line by line.
func IsText(content []byte) bool {
	return len(content) <= MaxFileSize && !version{}.withContent(content).notText
}

// FileAt returns a file as a revision has it, or the zero File. It reads trees only, and each of them once.
func (r *Repo) FileAt(ctx context.Context, rev, path string) (File, error) {
	commit, err := r.Commit(ctx, rev)
	if err != nil {
		return File{}, err
	}
	found, err := r.lookUp(ctx, commit.tree, path, 0)
	return File{found}, err
}

// lookUp finds the rest of a path, from an offset, in a tree.
func (r *Repo) lookUp(ctx context.Context, tree, path string, offset int) (found version, err error) {
	type question struct {
		tree, path string
		offset     int
	}
	if known, ok := r.objects.files.Load(question{tree, path, offset}); ok {
		return known.(version), nil
	}
	entries, err := r.tree(ctx, tree)
	name, _, inFolder := strings.Cut(path[offset:], "/")
	if entry := entryNamed(entries, name, inFolder); !inFolder {
		found = versionOf(path, entry)
	} else if entry.id != nil {
		found, err = r.lookUp(ctx, entry.hash(), path, offset+len(name)+1)
	}
	if err == nil {
		r.objects.files.Store(question{tree, path, offset}, found)
	}
	return found, err
}

// FilesBetween returns the files that differ between two revisions, by path. From may be "", for the time before the
// first commit.
func (r *Repo) FilesBetween(ctx context.Context, from, to string) ([]FilePair, error) {
	var before Commit
	after, err := r.Commit(ctx, to)
	if err == nil && from != "" {
		before, err = r.Commit(ctx, from)
	}
	if err != nil {
		return nil, err
	}
	pairs, err := r.diffTrees(ctx, nil, "", before.tree, after.tree)
	if err != nil {
		return nil, err
	}
	return exported(r.joinRenames(ctx, pairs)), nil
}

// WorkingFiles is FilesBetween for HEAD and the named files of the working tree. It chooses files as Uncommitted does.
func (r *Repo) WorkingFiles(ctx context.Context, paths []string) ([]FilePair, error) {
	pairs, err := r.workingPairs(ctx, paths)
	return exported(r.joinRenames(ctx, pairs)), errors.Join(err, ctx.Err())
}

func exported(pairs []filePair) []FilePair {
	files := make([]FilePair, len(pairs))
	for i, pair := range pairs {
		files[i] = FilePair{File{pair.before}, File{pair.after}}
	}
	slices.SortFunc(files, func(a, b FilePair) int { return strings.Compare(a.Path(), b.Path()) })
	return files
}
