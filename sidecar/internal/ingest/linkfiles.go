package ingest

import (
	"bytes"
	"context"
	"maps"
	"path/filepath"
	"slices"

	"backstory/gitlink"
	"backstory/sidecar/internal/index"
	"backstory/sidecar/internal/link"
)

// A file can change without a word from git or Cursor, as by an undo. Between git's changes, the files of this many
// of the latest chats are looked at: on each update, and on each poll.
const (
	watchedChats = 8
	polledChats  = 2
)

func stagedStamp(gitDir string) string { return fileStamp(filepath.Join(gitDir, "index")) }

// followFiles finds the uncommitted lines in the files that chats edited.
func (p *repoPass) followFiles(ctx context.Context, queued []index.StaleSeat) error {
	watched, err := p.index.WatchedPaths(ctx, p.id, watchedChats)
	if err != nil {
		return err
	}
	for _, stale := range queued {
		watched = append(watched, stale.Paths...)
	}
	scans := map[int64]index.Scan{}
	for _, c := range p.checkouts {
		var scan index.Scan
		if !c.Gone && !link.IsRemote(c.Root) && c.Head.Branch != "" {
			scan = index.Scan{Head: c.Head.Branch + " " + c.Head.Commit, Staged: stagedStamp(c.GitDir)}
			scans[c.ID] = scan
		}
		if err := p.scanCheckout(ctx, c, scan, watched); err != nil {
			return err
		}
	}
	if maps.Equal(scans, p.progress.Scans) {
		return nil
	}
	p.progress.Scans = scans
	return p.saveProgress(ctx)
}

// scanCheckout compares files with HEAD. A zero scan stands for a checkout that has no branch out, and so no files.
func (p *repoPass) scanCheckout(ctx context.Context, c *index.Checkout, scan index.Scan, paths []string) (err error) {
	last := p.progress.Scans[c.ID]
	switch {
	case scan != last:
		paths, err = p.index.EditedPaths(ctx, p.id)
	case scan == index.Scan{} || len(paths) == 0:
		return nil
	default:
		paths, err = p.index.Aliases(ctx, p.id, paths)
	}
	if err != nil {
		return err
	}
	seen, err := p.index.WorkingFiles(ctx, c.ID, paths)
	if err != nil {
		return err
	}
	var changes []index.WorkingChange
	for _, path := range paths {
		change := index.WorkingChange{Path: path, Old: seen[path]}
		if scan.Head != "" {
			change.New.Stamp = fileStamp(link.Join(c.Root, path))
		}
		if change.New.Stamp != change.Old.Stamp || (change.New.Stamp != "" && scan.Head != last.Head) {
			changes = append(changes, change)
		}
	}
	if len(changes) > 0 && scan.Head != "" {
		if err := p.findUncommitted(ctx, c, changes); err != nil {
			return err
		}
	}
	return p.index.SaveWorkingChanges(ctx, p.id, c.ID, slices.DeleteFunc(changes, func(c index.WorkingChange) bool {
		return c.Old.Stamp == c.New.Stamp && c.Old.Branch == c.New.Branch && bytes.Equal(c.Old.Lines, c.New.Lines)
	}))
}

// findUncommitted fills in the lines of the changed files. One that git cannot judge has none.
func (p *repoPass) findUncommitted(ctx context.Context, c *index.Checkout, changes []index.WorkingChange) error {
	history, err := p.loadHistory(ctx)
	if err != nil {
		return err
	}
	var paths []string
	for _, change := range changes {
		paths = append(paths, change.Path)
	}
	// With its old name beside it, a renamed file is not taken for a new one.
	if paths, err = p.index.Aliases(ctx, p.id, paths); err != nil {
		return err
	}
	uncommitted := map[string]gitlink.FileChange{}
	if git, err := p.open(ctx, placeOf(c)); err == nil {
		defer func() { _ = git.Close() }()
		files, _ := git.Uncommitted(ctx, paths)
		for _, file := range files {
			uncommitted[file.Path] = file
		}
	}
	for i := range changes {
		file := uncommitted[changes[i].Path]
		if lines := link.Written(file.Added, file.Removed); len(lines) > 0 {
			changes[i].New.Lines, changes[i].New.Branch = lines, history.Named(c.Head.Branch)
		}
	}
	return ctx.Err()
}
