package linker

import (
	"bytes"
	"context"
	"maps"

	"backstory/gitlink"
	"backstory/sidecar/internal/blame"
	"backstory/sidecar/internal/index/linkdb"
	"backstory/sidecar/internal/location"
)

// A file can change without a word from git or Cursor, as by an undo. Between git's changes, the files of this many
// of the latest chats are looked at: on each update, and on each poll.
const (
	watchedChats = 8
	polledChats  = 2
)

func stagedStamp(gitDir string) string { return fileStamp(location.Location(gitDir).Join("index")) }

func mergeStamp(gitDir string) string { return fileStamp(location.Location(gitDir).Join("MERGE_HEAD")) }

// followFiles finds the uncommitted lines in the files that chats edited.
func (p *repoPass) followFiles(ctx context.Context, queued []linkdb.StaleChat) error {
	watched, err := p.links.WatchedPaths(ctx, p.id, watchedChats)
	if err != nil {
		return err
	}
	for _, stale := range queued {
		watched = append(watched, stale.Paths...)
	}
	if watched, err = p.links.Aliases(ctx, p.id, watched); err != nil {
		return err
	}
	scans := map[int64]linkdb.Scan{}
	for _, c := range p.checkouts {
		s := fileScan{repoPass: p, checkout: c, last: p.progress.Scans[c.ID]}
		if hasOwnChanges(c) {
			s.now = linkdb.Scan{Head: c.Head.Branch + " " + c.Head.Commit, Staged: stagedStamp(c.GitDir)}
			scans[c.ID] = s.now
		}
		if err := s.run(ctx, watched); err != nil {
			return err
		}
	}
	if maps.Equal(scans, p.progress.Scans) {
		return nil
	}
	p.progress.Scans = scans
	return p.saveProgress(ctx)
}

// hasOwnChanges reports whether what is uncommitted in a checkout counts for a branch.
// In the middle of a merge it is the other branch's work.
func hasOwnChanges(c *linkdb.Checkout) bool {
	return !c.Gone && !c.Root.IsRemote() && c.Head.Branch != "" && mergeStamp(c.GitDir) == ""
}

// fileScan compares one checkout's files with HEAD.
type fileScan struct {
	*repoPass
	checkout *linkdb.Checkout
	// A zero Scan is that of a checkout whose files count for nothing.
	now, last linkdb.Scan
	// seen is what is stored, and files are those that may differ from it.
	seen, files map[string]linkdb.WorkingFile
}

func (s *fileScan) run(ctx context.Context, paths []string) (err error) {
	if s.now != s.last {
		paths, err = s.links.EditedPaths(ctx, s.id)
	} else if s.now.Head == "" {
		return nil
	}
	if err != nil || len(paths) == 0 {
		return err
	}
	if s.seen, err = s.links.WorkingFiles(ctx, s.checkout.ID, paths); err != nil {
		return err
	}
	s.files = map[string]linkdb.WorkingFile{}
	for _, path := range paths {
		file := s.stat(path)
		// Staging may show where a missing file has gone.
		if file.Stamp != s.seen[path].Stamp || s.now.Head != s.last.Head || (file.Stamp == "" && s.now != s.last) {
			s.files[path] = file
		}
	}
	if len(s.files) > 0 && s.now.Head != "" {
		if err := s.compare(ctx); err != nil {
			return err
		}
	}
	var changes []linkdb.WorkingChange
	for path, file := range s.files {
		old := s.seen[path]
		if old.Stamp != file.Stamp || old.Blob != file.Blob || old.Branch != file.Branch || !bytes.Equal(old.Lines, file.Lines) {
			changes = append(changes, linkdb.WorkingChange{Path: path, Old: old, New: file})
		}
	}
	return s.links.SaveWorkingChanges(ctx, s.id, s.checkout.ID, changes)
}

func (s *fileScan) stat(path string) (file linkdb.WorkingFile) {
	if s.now.Head != "" {
		file.Stamp = fileStamp(s.checkout.Root.Join(path))
	}
	return file
}

// compare fills in the files' uncommitted lines. One that git cannot judge has none.
func (s *fileScan) compare(ctx context.Context) error {
	history, err := s.loadHistory(ctx)
	if err != nil {
		return err
	}
	git, err := s.open(ctx, placeOf(s.checkout))
	if err != nil {
		return ctx.Err()
	}
	defer func() { _ = git.Close() }()
	if err := s.addMovedFiles(ctx, git); err != nil {
		return err
	}
	// With its old name beside it, a renamed file is not taken for a new one.
	names, err := s.links.Aliases(ctx, s.id, s.needReading(ctx, git))
	if err != nil {
		return err
	}
	changes, _ := git.Uncommitted(ctx, names)
	for _, change := range changes {
		file, asked := s.files[change.Path]
		if file.Lines = blame.Written(change.Added, change.Removed); asked && len(file.Lines) > 0 {
			file.Branch = history.Named(s.checkout.Head.Branch)
			s.files[change.Path] = file
		}
	}
	return ctx.Err()
}

func (s *fileScan) paths(existing bool) (paths []string) {
	for path, file := range s.files {
		if existing == (file.Stamp != "") {
			paths = append(paths, path)
		}
	}
	return paths
}

func (s *fileScan) addMovedFiles(ctx context.Context, git *gitlink.Repo) error {
	moves, _ := git.Moves(ctx, s.paths(false))
	for path := range moves {
		s.files[path] = s.stat(path)
	}
	return s.links.AddRenames(ctx, s.id, moves)
}

// needReading leaves out the files that had nothing uncommitted, and have changed neither on disk nor in HEAD.
func (s *fileScan) needReading(ctx context.Context, git *gitlink.Repo) (paths []string) {
	existing := s.paths(true)
	blobs, _ := git.HeadBlobs(ctx, existing)
	for _, path := range existing {
		file, old := s.files[path], s.seen[path]
		file.Blob = blobs[path]
		if s.files[path] = file; file.Blob == "" || file.Blob != old.Blob || file.Stamp != old.Stamp || old.Branch != 0 {
			paths = append(paths, path)
		}
	}
	return paths
}
