package gitlink

import (
	"context"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"
)

// Moves finds where files that are in HEAD, and missing from the working tree, have gone since.
// It returns their old names by their new ones. It looks among the NewFiles near them.
func (r *Repo) Moves(ctx context.Context, missing []string) (map[string]string, error) {
	blobs, err := r.HeadBlobs(ctx, missing)
	if err != nil || len(blobs) == 0 {
		return nil, err
	}
	deleted := slices.Sorted(maps.Keys(blobs))
	created, err := r.NewFiles(ctx, deleted)
	if err != nil {
		return nil, err
	}
	changes, err := r.Uncommitted(ctx, append(deleted, created...))
	moves := map[string]string{}
	for _, change := range changes {
		if change.OldPath != "" {
			moves[change.Path] = change.OldPath
		}
	}
	return moves, err
}

// NewFiles returns files that HEAD does not have: those that are staged, and those in the same folder as one of near.
// It gives at most a thousand, ignored ones among them.
func (r *Repo) NewFiles(ctx context.Context, near []string) ([]string, error) {
	head, err := r.headSnapshot(ctx)
	if err != nil {
		return nil, err
	}
	candidates, folders := readStaged(filepath.Join(r.checkout.GitDir, "index")), map[string]bool{}
	for _, name := range near {
		folders[path.Dir(name)] = true
	}
	for folder := range folders {
		entries, _ := os.ReadDir(filepath.Join(r.checkout.Root, folder))
		for _, entry := range entries {
			if entry.Type().IsRegular() {
				candidates[path.Join(folder, entry.Name())] = true
			}
		}
	}
	created := slices.DeleteFunc(slices.Sorted(maps.Keys(candidates)), func(name string) bool {
		committed, _ := head.file(ctx, name)
		return committed.path != ""
	})
	return created[:min(len(created), renameLimit)], nil
}

// FormerNames returns the names that a file in HEAD has had, latest first. It follows the file
// back through the commits that are not older than since.
func (r *Repo) FormerNames(ctx context.Context, name string, since time.Time) (names []string, err error) {
	commit, err := r.Commit(ctx, "HEAD")
	for err == nil && len(commit.Parents) > 0 && !commit.CommitTime.Before(since) {
		parent, found := r.parentWith(ctx, commit, name)
		if found {
			commit = parent
			continue
		}
		var changes []FileChange
		changes, err = r.Changes(ctx, commit.Hash)
		at := slices.IndexFunc(changes, func(change FileChange) bool { return change.Path == name && change.OldPath != "" })
		if at < 0 {
			break
		}
		name = changes[at].OldPath
		names = append(names, name)
		commit, err = r.Commit(ctx, commit.Parents[0])
	}
	return names, err
}

// parentWith returns the first parent that has a file of this name.
func (r *Repo) parentWith(ctx context.Context, commit Commit, name string) (Commit, bool) {
	for _, hash := range commit.Parents {
		parent, err := r.Commit(ctx, hash)
		if err != nil {
			continue
		}
		files := &snapshot{repo: r, root: parent.tree, trees: map[string][]treeEntry{}}
		if file, _ := files.file(ctx, name); file.path != "" {
			return parent, true
		}
	}
	return Commit{}, false
}
