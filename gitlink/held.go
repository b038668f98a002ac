package gitlink

import (
	"context"
	"time"
)

// HeldSince reports whether something has been true of a file's text in every commit on HEAD's
// line of first parents, back to the last one before a moment. Where the file is absent or is not
// text, and before the first commit, its text is "".
func (r *Repo) HeldSince(ctx context.Context, name string, since time.Time, holds func(text string) bool) (bool, error) {
	judged := map[string]bool{}
	for rev := "HEAD"; ; {
		commit, err := r.Commit(ctx, rev)
		if err != nil {
			return false, err
		}
		files := &snapshot{repo: r, root: commit.tree, trees: map[string][]treeEntry{}}
		file, err := files.file(ctx, name)
		if err != nil {
			return false, err
		}
		if !judged[file.hash] {
			judged[file.hash] = true
			if file, err = r.load(ctx, file); err != nil || !holds(file.text) {
				return false, err
			}
		}
		switch {
		case commit.CommitTime.Before(since):
			return true, nil
		case len(commit.Parents) == 0:
			return holds(""), nil
		}
		rev = commit.Parents[0]
	}
}
