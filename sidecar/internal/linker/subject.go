package linker

import (
	"context"
	"maps"
	"math"
	"slices"
	"sync"

	"backstory/sidecar/internal/blame"
	"backstory/sidecar/internal/bug"
	"backstory/sidecar/internal/index/linkdb"
	"backstory/sidecar/internal/link"
	"backstory/sidecar/internal/lists"
)

// subject is a commit, or the working tree, whose changes are to be explained.
type subject struct {
	*link.Commit
	parent   string
	authored link.Moment
	files    []*changedFile
	// found is what has landed in it, and foundOf what of that is in its files, by edit.
	found    []link.Landing
	foundOf  map[int64][]link.Landing
	kinships map[int64]blame.Kinship
	standing map[blame.Version]blame.Text
}

// workingTree is the subject whose parent is HEAD.
func workingTree(head string, branch int64, files []*changedFile) *subject {
	commit := &link.Commit{Number: math.MaxInt64, At: stillThere, Claims: []link.Claim{{Branch: branch, Made: true}}}
	return &subject{Commit: commit, parent: head, authored: stillThere, files: files}
}

// explain tries each file's own edits. Then it tries those to other files on what is left: in a branch's work on every
// file, and elsewhere on the new ones.
func (t *tracer) explain(ctx context.Context, s *subject) {
	s.foundOf, s.kinships, s.standing = map[int64][]link.Landing{}, map[int64]blame.Kinship{}, map[blame.Version]blame.Text{}
	edits := lists.Map(s.files, func(file *changedFile) *editList { return t.listOf(ctx, t.sources[file.Path()]) })
	var unlanded []int64
	for _, own := range edits {
		unlanded = append(unlanded, t.unlanded(own.edits, s.At)...)
	}
	t.loadPatches(ctx, unlanded) // in one query
	// Files that share no edit are searched side by side.
	var searches []*fileSearch
	for i, file := range s.files {
		if slices.ContainsFunc(searches, func(other *fileSearch) bool { return other.triesAny(edits[i].edits) }) || len(searches) == mostSearches {
			t.search(s, searches...)
			searches = nil
		}
		if search := t.newSearch(ctx, s, file, edits[i]); search != nil {
			searches = append(searches, search)
		}
	}
	t.search(s, searches...)
	if len(s.files) > mostFilesSearched {
		return
	}
	strays := sync.OnceValue(func() []linkdb.Edit {
		strays := t.strays(ctx, s, mostCandidates)
		t.loadPatches(ctx, lists.Map(strays, func(edit linkdb.Edit) int64 { return edit.ID }))
		return strays
	})
	for _, file := range s.files {
		if len(s.Claims) == 0 && file.Before.Path() != "" || file.change != nil && !file.change.HasStrangers() {
			continue
		}
		foreign := lists.Filter(strays(), func(edit linkdb.Edit) bool { return !slices.Contains(t.sources[file.Path()], edit.Source) })
		if len(foreign) == 0 || file.compare(ctx) == nil || !file.change.HasStrangers() {
			continue
		}
		resembles := file.change.Resembles()
		if foreign = lists.Filter(foreign, func(edit linkdb.Edit) bool { return resembles(t.patches[edit.ID]) }); len(foreign) > 0 {
			file.change.Follow(file.change)
			file.change.Follow(losersOf(ctx, s.files, file)...)
			if search := t.newSearch(ctx, s, file, newEditList(foreign)); search != nil {
				t.search(s, search)
			}
		}
	}
}

// mostSearches bounds the check for shared edits, in a change of very many files.
const mostSearches = 16

// fileSearch is a file with the edits that are tried on it.
type fileSearch struct {
	file       *changedFile
	candidates []blame.Candidate
	sources    map[int64]string
}

func (f *fileSearch) triesAny(edits []linkdb.Edit) bool {
	return slices.ContainsFunc(edits, func(edit linkdb.Edit) bool { return f.sources[edit.ID] != "" })
}

// newSearch is nil where there is nothing to try.
func (t *tracer) newSearch(ctx context.Context, s *subject, file *changedFile, list *editList) *fileSearch {
	var candidates []blame.Candidate
	sources := map[int64]string{}
	var spentBefore []int
	for _, at := range t.unspent(ctx, s, list) {
		edit := list.edits[at]
		if _, listed := sources[edit.ID]; listed || len(candidates) == mostCandidates {
			continue
		}
		if earlier, spent := t.earlierLandings(ctx, s, edit.ID); !spent {
			sources[edit.ID] = edit.Source
			candidates = append(candidates, blame.Candidate{
				ID: edit.ID, Chat: edit.ChatID, Turn: edit.Turn, Late: edit.At.WholeSecond() > s.authored, Earlier: earlier,
				Stale:   s.Hash != "" && edit.At != 0 && edit.At < s.authored-staleAfter,
				Foreign: !slices.Contains(t.sources[file.Path()], edit.Source) || t.isUnproven(edit),
			})
		} else if len(s.foundOf[edit.ID]) == 0 {
			spentBefore = append(spentBefore, at)
		}
	}
	t.spend(ctx, s, list, spentBefore)
	if len(candidates) == 0 || file.skim(ctx) == nil {
		return nil
	}
	t.loadPatches(ctx, slices.Collect(maps.Keys(sources)))
	slices.Reverse(candidates)
	for i := range candidates {
		candidates[i].Patch = t.patches[candidates[i].ID]
	}
	if file.change == nil && !file.rough.MayHold(candidates) {
		return nil
	}
	file.compare(ctx)
	return &fileSearch{file, candidates, sources}
}

func (t *tracer) search(s *subject, searches ...*fileSearch) {
	found, err := bug.MapTogether(searches, func(f *fileSearch) []blame.Landing { return f.file.change.Explain(f.candidates) })
	t.note(err)
	for i, f := range searches {
		for _, landing := range found[i] {
			landed := link.Landing{Landing: landing, Commit: s.Commit, Source: f.sources[landing.Edit], Path: f.file.Path()}
			s.found, s.foundOf[landing.Edit] = append(s.found, landed), append(s.foundOf[landing.Edit], landed)
		}
	}
}
