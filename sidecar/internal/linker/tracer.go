package linker

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"backstory/gitlink"
	"backstory/sidecar/internal/blame"
	"backstory/sidecar/internal/bug"
	"backstory/sidecar/internal/index/linkdb"
	"backstory/sidecar/internal/link"
	"backstory/sidecar/internal/lists"
)

const (
	// mostCandidates bounds the edits that are tried on one file. The latest are taken.
	mostCandidates = 500
	// staleAfter is the age from which an edit is searched for only where a change shows a trace of it.
	staleAfter = 24 * 60 * link.Minute
	// mostFilesSearched is the size of the largest change in which moved code is looked for.
	mostFilesSearched = 200
)

// tracer puts edits before blame, with what git says of their earlier landings. It keeps what it has read of the index,
// so it serves one batch of work.
type tracer struct {
	links               *linkdb.Store
	repo, defaultBranch int64
	// git and ancestry are nil for a checkout on another machine.
	git      *gitlink.Repo
	ancestry *gitlink.Ancestry
	// descendants has, for a commit, the last one that was seen to build on it. The way to that is shorter.
	descendants map[int64]*link.Commit

	// sources are by path, edits by source, and patches and landings by edit. Stored has the landings by commit.
	sources          map[string][]string
	edits            map[string][]linkdb.Edit
	patches          map[int64]*blame.Patch
	landings, stored map[int64][]link.Landing
	// lists join the edits of several sources, by those.
	lists map[string]*editList
	// namesakes are the folders of other machines that are known to be clones. See trustNamesakes.
	namesakes []string
	// recent are the edits to all files within recentSpan.
	recent     []linkdb.Edit
	recentSpan [2]link.Moment
	// err is the first failure of the index, after which no answer can be trusted.
	err error
}

func (p *repoPass) newTracer(ctx context.Context, git *gitlink.Repo) (*tracer, error) {
	history, err := p.loadHistory(ctx)
	if err != nil {
		return nil, err
	}
	t := &tracer{
		links: p.links, repo: p.id, defaultBranch: history.Default, git: git, namesakes: p.progress.Namesakes,
		descendants: map[int64]*link.Commit{}, lists: map[string]*editList{},
		sources: map[string][]string{}, edits: map[string][]linkdb.Edit{}, patches: map[int64]*blame.Patch{},
		landings: map[int64][]link.Landing{}, stored: map[int64][]link.Landing{},
	}
	if git != nil {
		t.ancestry = git.NewAncestry(mostAncestors)
	}
	return t, nil
}

func (t *tracer) note(err error) { t.err = cmp.Or(t.err, err) }

func (t *tracer) failure(ctx context.Context) error { return cmp.Or(t.err, ctx.Err()) }

// loadFiles reads the edits that may land in some files.
func (t *tracer) loadFiles(ctx context.Context, paths []string) {
	sources, err := t.links.Sources(ctx, t.repo, paths)
	t.note(err)
	maps.Copy(t.sources, sources)
	t.loadSources(ctx, slices.Concat(slices.Collect(maps.Values(sources))...))
}

func (t *tracer) loadSources(ctx context.Context, sources []string) {
	sources = lists.Filter(lists.Distinct(sources), func(source string) bool { return t.edits[source] == nil })
	if len(sources) == 0 {
		return
	}
	for _, source := range sources {
		t.edits[source] = []linkdb.Edit{}
	}
	edits, err := t.links.Edits(ctx, t.repo, sources)
	t.note(err)
	slices.SortStableFunc(edits, oldestFirst)
	for _, edit := range edits {
		t.edits[edit.Source] = append(t.edits[edit.Source], edit)
	}
	landings, err := t.links.Landings(ctx, t.repo, sources)
	t.note(err)
	for edit, all := range landings {
		t.landings[edit] = append(t.landings[edit], all...)
		for _, landing := range all {
			t.stored[landing.Commit.Number] = append(t.stored[landing.Commit.Number], landing)
		}
	}
}

// editsOf returns those to some files, the oldest first. The list must not be changed.
func (t *tracer) editsOf(ctx context.Context, sources ...string) []linkdb.Edit {
	return t.listOf(ctx, sources).edits
}

func (t *tracer) listOf(ctx context.Context, sources []string) *editList {
	key := strings.Join(sources, "\x00")
	if t.lists[key] == nil {
		t.loadSources(ctx, sources)
		edits := slices.Concat(lists.Map(sources, func(source string) []linkdb.Edit { return t.edits[source] })...)
		slices.SortStableFunc(edits, oldestFirst)
		t.lists[key] = newEditList(edits)
	}
	return t.lists[key]
}

func oldestFirst(a, b linkdb.Edit) int { return cmp.Compare(a.At, b.At) }

// unlanded returns those of a file's edits that are sure to be tried on it at a moment.
func (t *tracer) unlanded(edits []linkdb.Edit, at link.Moment) (ids []int64) {
	for _, edit := range edits[max(len(edits)-mostCandidates, 0):] {
		if edit.Since <= at && len(t.landings[edit.ID]) == 0 {
			ids = append(ids, edit.ID)
		}
	}
	return ids
}

func (t *tracer) loadPatches(ctx context.Context, edits []int64) {
	if edits = lists.Filter(edits, func(id int64) bool { return t.patches[id] == nil }); len(edits) == 0 {
		return
	}
	diffs, err := t.links.Diffs(ctx, edits)
	t.note(err)
	patches, err := bug.MapTogether(edits, func(id int64) *blame.Patch {
		if diff, stored := diffs[id]; stored {
			return blame.NewPatch(diff)
		}
		return &blame.Patch{} // the turn has changed since its chat was placed
	})
	t.note(err)
	for i, id := range edits {
		t.patches[id] = cmp.Or(patches[i], &blame.Patch{})
	}
}

// strays are the latest of the recent edits that no file of their own holds entirely, the oldest first.
func (t *tracer) strays(ctx context.Context, s *subject, most int) (strays []linkdb.Edit) {
	until := s.At
	if s.Hash == "" {
		var err error
		until, err = t.links.LastActivity(ctx, t.repo)
		t.note(err)
	}
	since := until - link.ForeignWindow
	if since < t.recentSpan[0] || until > t.recentSpan[1] {
		var err error
		t.recentSpan = [2]link.Moment{since, until + link.ForeignWindow}
		t.recent, err = t.links.EditsBetween(ctx, t.repo, t.recentSpan[0], t.recentSpan[1])
		t.note(err)
		t.loadSources(ctx, lists.Map(t.recent, func(edit linkdb.Edit) string { return edit.Source }))
	}
	complete := func(l link.Landing) bool { return l.Complete }
	for i := len(t.recent) - 1; i >= 0; i-- {
		edit := &t.recent[i]
		if edit.Source == link.CommitsPath || edit.At < since || edit.Since > s.At {
			continue
		}
		if !slices.ContainsFunc(s.foundOf[edit.ID], complete) &&
			!slices.ContainsFunc(t.landings[edit.ID], func(l link.Landing) bool { return l.Commit.Precedes(s.Commit) && complete(l) }) {
			if strays = append(strays, *edit); len(strays) == most {
				break
			}
		}
	}
	slices.Reverse(strays)
	return strays
}
