package ingest

import (
	"bytes"
	"context"
	"maps"
	"path/filepath"
	"slices"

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
	files := map[string]index.WorkingFile{}
	for _, path := range paths {
		var file index.WorkingFile
		if scan.Head != "" {
			file.Stamp = fileStamp(link.Join(c.Root, path))
		}
		// Staging may show where a missing file has gone.
		if file.Stamp != seen[path].Stamp || scan.Head != last.Head || (file.Stamp == "" && scan != last) {
			files[path] = file
		}
	}
	if len(files) > 0 && scan.Head != "" {
		if err := p.findUncommitted(ctx, c, files); err != nil {
			return err
		}
	}
	var changes []index.WorkingChange
	for path, file := range files {
		if old := seen[path]; old.Stamp != file.Stamp || old.Branch != file.Branch || !bytes.Equal(old.Lines, file.Lines) {
			changes = append(changes, index.WorkingChange{Path: path, Old: old, New: file})
		}
	}
	return p.index.SaveWorkingChanges(ctx, p.id, c.ID, changes)
}

// findUncommitted fills in the lines of files, and adds those that they were renamed to. What git cannot judge has none.
func (p *repoPass) findUncommitted(ctx context.Context, c *index.Checkout, files map[string]index.WorkingFile) error {
	history, err := p.loadHistory(ctx)
	if err != nil {
		return err
	}
	git, err := p.open(ctx, placeOf(c))
	if err != nil {
		return ctx.Err()
	}
	defer func() { _ = git.Close() }()
	paths := func(exist bool) []string {
		return slices.DeleteFunc(slices.Collect(maps.Keys(files)), func(path string) bool { return exist == (files[path].Stamp == "") })
	}
	moves, _ := git.Moves(ctx, paths(false))
	for path := range moves {
		files[path] = index.WorkingFile{Stamp: fileStamp(link.Join(c.Root, path))}
	}
	if err := p.index.AddRenames(ctx, p.id, moves); err != nil {
		return err
	}
	// With its old name beside it, a renamed file is not taken for a new one.
	names, err := p.index.Aliases(ctx, p.id, paths(true))
	if err != nil {
		return err
	}
	changes, _ := git.Uncommitted(ctx, names)
	for _, change := range changes {
		file, asked := files[change.Path]
		if file.Lines = link.Written(change.Added, change.Removed); asked && len(file.Lines) > 0 {
			file.Branch = history.Named(c.Head.Branch)
			files[change.Path] = file
		}
	}
	return ctx.Err()
}
