package linker

import (
	"cmp"
	"context"
	"slices"

	"backstory/sidecar/internal/blame"
	"backstory/sidecar/internal/index/linkdb"
	"backstory/sidecar/internal/link"
	"backstory/sidecar/internal/lists"
)

// traceBatch is how many commits go into one transaction, and how many at the least share what was read of the index.
const traceBatch = 1024

// traceCommits finds the edits that landed in each doubted commit, the oldest first, since an edit lands once.
func (p *repoPass) traceCommits(ctx context.Context) error {
	// Each round reads all the edits to its files again, so the rounds grow.
	for limit := traceBatch; ; {
		doubted, err := p.links.Doubted(ctx, p.id, limit)
		if err != nil || len(doubted) == 0 || p.objects(ctx) == nil {
			return err
		}
		limit = max(limit, 2*len(doubted))
		t, err := p.newTracer(ctx, p.git)
		if err != nil {
			return err
		}
		traced, err := t.traceAll(ctx, doubted)
		if err == nil {
			err = p.trustNamesakes(ctx, t)
		}
		for batch := range slices.Chunk(traced, traceBatch) {
			if err == nil {
				err = p.links.SaveLandings(ctx, p.id, batch)
			}
		}
		if err != nil {
			return err
		}
	}
}

func (t *tracer) traceAll(ctx context.Context, doubted []linkdb.DoubtedCommit) (traced []linkdb.TracedCommit, err error) {
	var paths []string
	waiting := map[string]*linkdb.DoubtedCommit{}
	for i, commit := range doubted {
		paths, waiting[commit.Hash] = append(paths, commit.Paths...), &doubted[i]
	}
	t.loadFiles(ctx, lists.Distinct(paths))
	var ordered []*linkdb.DoubtedCommit
	var visit func(hash string)
	visit = func(hash string) {
		commit := waiting[hash]
		if delete(waiting, hash); commit == nil {
			return
		}
		// A rebase gives all of its commits one time.
		head, _ := t.git.Commit(ctx, hash)
		for _, parent := range head.Parents {
			visit(parent)
		}
		ordered = append(ordered, commit)
	}
	for _, commit := range doubted {
		visit(commit.Hash)
	}
	edits := map[string][]linkdb.Edit{}
	for path, sources := range t.sources {
		edits[path] = t.editsOf(ctx, sources...)
	}
	reads, stop := readAhead(ctx, t.git, ordered, edits)
	defer stop()
	t.loadPatchesFor(ctx, doubted)
	for _, commit := range ordered {
		traced = append(traced, t.traceCommit(ctx, commit, <-reads))
	}
	slices.SortStableFunc(traced, func(a, b linkdb.TracedCommit) int { return int(a.At - b.At) })
	return traced, t.failure(ctx)
}

// loadPatchesFor spares each of some commits a query of its own.
func (t *tracer) loadPatchesFor(ctx context.Context, doubted []linkdb.DoubtedCommit) {
	lastChanged := map[string]link.Moment{}
	for _, commit := range doubted {
		for _, path := range commit.Paths {
			lastChanged[path] = max(lastChanged[path], commit.At)
		}
	}
	var unlanded []int64
	for path, at := range lastChanged {
		unlanded = append(unlanded, t.unlanded(t.editsOf(ctx, t.sources[path]...), at)...)
	}
	t.loadPatches(ctx, lists.Distinct(unlanded))
}

// traceCommit reads the commit itself, if read is nil.
func (t *tracer) traceCommit(ctx context.Context, doubted *linkdb.DoubtedCommit, read *commitFiles) linkdb.TracedCommit {
	traced := linkdb.TracedCommit{DoubtedCommit: *doubted}
	edited := slices.ContainsFunc(doubted.Paths, func(path string) bool { return len(t.sources[path]) > 0 })
	s := &subject{Commit: &doubted.Commit}
	if !edited && len(doubted.Claims) == 0 && len(t.strays(ctx, s, 1)) == 0 {
		return traced
	}
	if read == nil {
		read = readCommit(ctx, t.git, doubted.Hash)
	}
	commit := read.commit
	if read.err != nil {
		traced.Unread = append(doubted.Paths, link.CommitsPath)
		return traced
	}
	s.authored, s.files = link.MomentOf(commit.AuthorTime), read.files
	if len(commit.Parents) > 0 {
		s.parent = commit.Parents[0]
	}
	t.explain(ctx, s)
	if len(s.Claims) > 0 && len(commit.Parents) < 2 {
		for _, edit := range t.editsOf(ctx, link.CommitsPath) {
			copied := slices.ContainsFunc(t.landings[edit.ID], func(l link.Landing) bool { return s.Identity == l.Commit.Identity && l.Commit.Precedes(s.Commit) })
			if copied || edit.Committing.Made(commit.Hash, commit.Subject, commit.AuthorTime) {
				s.found = append(s.found, link.Landing{Landing: blame.Landing{Edit: edit.ID}, Commit: s.Commit, Source: edit.Source, Path: edit.Source})
			}
		}
	}
	traced.Landings, traced.Losses = s.found, t.losses(ctx, s)
	for _, file := range s.files {
		if file.unread {
			traced.Unread = append(traced.Unread, file.Path())
		}
	}
	t.remember(s, traced.Unread)
	return traced
}

// losses are those of a commit's files that may hold an edit's lines.
func (t *tracer) losses(ctx context.Context, s *subject) map[string]blame.Loss {
	losses := map[string]blame.Loss{}
	if len(s.files) < 2 || len(s.files) > mostFilesSearched {
		return nil
	}
	for _, file := range s.files {
		landed := slices.ContainsFunc(t.sources[file.Path()], func(source string) bool {
			return slices.ContainsFunc(t.edits[source], func(edit linkdb.Edit) bool { return edit.Since <= s.At && len(t.landings[edit.ID]) > 0 })
		})
		if landed && file.Before.Path() != "" && file.skim(ctx) != nil {
			if loss := cmp.Or(file.change, file.rough).Loss(); len(loss) > 0 {
				losses[file.Path()] = loss
			}
		}
	}
	return losses
}

// remember puts what landed in a commit in the place of what was stored of it.
func (t *tracer) remember(s *subject, unread []string) {
	for _, landing := range t.stored[s.Number] {
		if !slices.Contains(unread, landing.Path) {
			t.landings[landing.Edit] = slices.DeleteFunc(t.landings[landing.Edit], func(l link.Landing) bool {
				return l.Commit.Number == s.Number && l.Path == landing.Path
			})
		}
	}
	for _, landing := range s.found {
		if t.landings[landing.Edit] = append(t.landings[landing.Edit], landing); landing.Complete {
			delete(t.patches, landing.Edit) // which is seldom needed again
		}
		t.sources[landing.Path] = lists.Union(t.sources[landing.Path], []string{landing.Source})
	}
}
