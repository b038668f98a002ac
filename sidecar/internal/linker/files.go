package linker

import (
	"context"
	"maps"
	"slices"
	"sync"

	"backstory/gitlink"
	"backstory/sidecar/internal/index/linkdb"
	"backstory/sidecar/internal/link"
	"backstory/sidecar/internal/lists"
	"backstory/sidecar/internal/location"
)

// A file can change without a word from git or an agent, as by an undo. Between git's changes, the files of this many
// of the latest chats are looked at: on each update, and on each poll.
const (
	watchedChats = 8
	polledChats  = 2
)

func stagedStamp(gitDir string) string { return fileStamp(location.Location(gitDir).Join("index")) }

func mergeStamp(gitDir string) string { return fileStamp(location.Location(gitDir).Join("MERGE_HEAD")) }

// followFiles finds the edits that are not committed yet.
func (p *repoPass) followFiles(ctx context.Context, queued []linkdb.StaleChat) error {
	watched, err := p.links.WatchedPaths(ctx, p.id, watchedChats)
	if err != nil {
		return err
	}
	var edited []string
	for _, stale := range queued {
		edited = append(edited, stale.Paths...)
	}
	if edited, err = p.links.Aliases(ctx, p.id, edited); err != nil {
		return err
	}
	if watched, err = p.links.Aliases(ctx, p.id, watched); err != nil {
		return err
	}
	scans := map[int64]linkdb.Scan{}
	sought := &soughtFiles{
		watched: lists.Set(watched), edited: lists.Set(edited), likely: lists.Union(watched, edited),
		all: sync.OnceValues(func() ([]string, error) { return p.links.EditedPaths(ctx, p.id) }),
	}
	for _, c := range p.checkouts {
		s := fileScan{repoPass: p, soughtFiles: sought, checkout: c, last: p.progress.Scans[c.ID], disk: stamper{root: c.Root, folders: map[string]map[string]bool{}}}
		if hasOwnChanges(c) {
			s.now = linkdb.Scan{Head: c.Head.Branch + " " + c.Head.Commit, Staged: stagedStamp(c.GitDir)}
			scans[c.ID] = s.now
		}
		if err := s.run(ctx); err != nil {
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
	return !c.Gone && !c.Root.IsRemote() && branchOut(c) != "" && mergeStamp(c.GitDir) == ""
}

// soughtFiles are those to look at in each checkout.
type soughtFiles struct {
	// watched are the files of recent work, edited those that have new edits, and likely both.
	watched, edited map[string]bool
	likely          []string
	all             func() ([]string, error)
}

// fileScan compares one checkout's files with HEAD.
type fileScan struct {
	*repoPass
	*soughtFiles
	checkout *linkdb.Checkout
	// A zero Scan is that of a checkout whose files count for nothing.
	now, last linkdb.Scan
	disk      stamper
	// seen is what is stored, and files are those that may differ from it.
	seen, files map[string]linkdb.WorkingFile
}

func (s *fileScan) run(ctx context.Context) (err error) {
	paths := s.likely
	if s.now != s.last {
		paths, err = s.all()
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
		if file.Stamp != s.seen[path].Stamp || s.now.Head != s.last.Head || s.edited[path] || (file.Stamp == "" && s.now != s.last) {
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
		if old.Stamp != file.Stamp || old.Blob != file.Blob || old.Branch != file.Branch || !maps.Equal(old.Edits, file.Edits) {
			changes = append(changes, linkdb.WorkingChange{Path: path, Old: old, New: file})
		}
	}
	return s.links.SaveWorkingChanges(ctx, s.id, s.checkout.ID, changes)
}

func (s *fileScan) stat(path string) (file linkdb.WorkingFile) {
	if s.now.Head != "" {
		file.Stamp = s.disk.stamp(path)
	}
	return file
}

// compare fills in the files' uncommitted edits. One that git cannot judge has none.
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
	created, err := s.addMovedFiles(ctx, git)
	if err != nil {
		return err
	}
	// With its old name beside it, a renamed file is not taken for a new one.
	names, err := s.links.Aliases(ctx, s.id, append(s.needReading(ctx, git), created...))
	if err != nil {
		return err
	}
	t, err := s.newTracer(ctx, git)
	if err != nil {
		return err
	}
	explain := func(names []string) *subject {
		pairs, _ := git.WorkingFiles(ctx, names)
		tree := workingTree(s.checkout.Head.Commit, history.Named(s.checkout.Head.Branch), changedFiles(git, pairs))
		if len(pairs) > 0 {
			t.loadFiles(ctx, lists.Map(pairs, gitlink.FilePair.Path))
			t.explain(ctx, tree)
		}
		return tree
	}
	tree := explain(names)
	if beside := lists.Without(s.savedBeside(s.lostEdits(ctx, t, tree)), names); len(beside) > 0 {
		tree = explain(slices.Concat(names, beside))
	}
	found := lists.Group(tree.found, func(l link.Landing) string { return l.Path })
	for _, pair := range tree.files {
		file, asked := s.files[pair.Path()]
		if !asked {
			file = s.stat(pair.Path())
		}
		file.Branch, file.Edits = tree.Claims[0].Branch, map[int64]string{}
		for _, landing := range found[pair.Path()] {
			file.Edits[landing.Edit] = landing.Source
		}
		if len(file.Edits) > 0 || asked && len(t.sources[pair.Path()]) > 0 {
			s.files[pair.Path()] = file
		}
	}
	return t.failure(ctx)
}

// addMovedFiles looks for the missing files. One that was never committed may be any of the new files that it returns.
func (s *fileScan) addMovedFiles(ctx context.Context, git *gitlink.Repo) (created []string, err error) {
	missing := lists.Filter(slices.Collect(maps.Keys(s.files)), func(path string) bool { return s.files[path].Stamp == "" })
	moves, _ := git.Moves(ctx, missing)
	for path := range moves {
		s.files[path] = s.stat(path)
	}
	if recent := lists.Filter(missing, func(path string) bool { return s.watched[path] }); len(recent) > 0 {
		created, _ = git.NewFiles(ctx, recent)
	}
	return created[:min(len(created), mostFilesSearched/2)], s.links.AddRenames(ctx, s.id, moves)
}

// needReading leaves out the files that were as HEAD has them, and have changed neither on disk nor there.
func (s *fileScan) needReading(ctx context.Context, git *gitlink.Repo) (paths []string) {
	blobs, _ := git.HeadBlobs(ctx, slices.Collect(maps.Keys(s.files)))
	for path, file := range s.files {
		old := s.seen[path]
		file.Blob = blobs[path]
		if s.files[path] = file; file.Blob != old.Blob || file.Stamp != old.Stamp || old.Branch != 0 {
			paths = append(paths, path)
		}
	}
	return paths
}
