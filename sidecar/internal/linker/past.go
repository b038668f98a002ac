package linker

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"backstory/gitlink"
	"backstory/sidecar/internal/blame"
	"backstory/sidecar/internal/index/linkdb"
	"backstory/sidecar/internal/link"
	"backstory/sidecar/internal/lists"
)

// past is a repository's blame.History: its commits, and what landed in them.
type past struct {
	ctx   context.Context
	links *linkdb.Store
	repo  int64
	git   *gitlink.Repo
	// since is the first edit.
	since   link.Moment
	fetched fetchedRecords
	// only, if set, has the commits to look at. brings, if set, says of which commits every added line counts, and no chat
	// is then asked. Neither walk is saved.
	only   map[string]bool
	brings func(gitlink.Commit) bool
	// laid has the recorded files that have been laid over a version.
	laid     map[string]bool
	ancestry *gitlink.Ancestry
	saved    map[string]linkdb.Blame
	// texts are the versions that a step has read and the next one will, by hash.
	texts map[string]blame.Text

	// sources are the files whose edits were met, and unlisted the commits that were met before they were traced.
	sources  map[string]bool
	unlisted []gitlink.Commit
	stepped  bool
	// incomplete means that git lacks a commit or a file that was needed.
	incomplete bool
	err        error
}

func (h *past) version(hash, path string) blame.Version {
	if hash == "" {
		return blame.Version{}
	}
	commit, err := h.git.Commit(h.ctx, hash)
	h.incomplete = h.incomplete || err != nil
	return blame.Version{Commit: hash, Path: path, At: int64(link.MomentOf(commit.CommitTime))}
}

func (h *past) Known(v blame.Version) ([]blame.Credit, bool) {
	if v.At < int64(h.since) && (len(h.fetched.writers) == 0 || v.At < int64(h.fetched.since)) || v.At == 0 || cmp.Or(h.err, h.ctx.Err()) != nil {
		return nil, true
	}
	if h.only != nil || h.brings != nil {
		return nil, h.only != nil && !h.only[v.Commit]
	}
	if _, asked := h.saved[v.Path]; !asked {
		h.saved[v.Path], h.err = h.links.Blame(h.ctx, h.repo, v.Path)
	}
	saved := h.saved[v.Path]
	if saved.Commit != v.Commit || saved.Since > h.since || !slices.Equal(saved.Fetched, h.fetched.pullIDs) {
		return nil, false
	}
	maps.Copy(h.sources, lists.Set(saved.Sources))
	return saved.Credits, true
}

func (h *past) Unchanged(v blame.Version) (blame.Version, bool) {
	commit, _ := h.git.Commit(h.ctx, v.Commit)
	file, _ := h.git.FileAt(h.ctx, v.Commit, v.Path)
	for _, parent := range commit.Parents {
		if before, err := h.git.FileAt(h.ctx, parent, v.Path); err == nil && before.Hash() == file.Hash() {
			return h.version(parent, v.Path), true
		}
	}
	return blame.Version{}, false
}

func (h *past) Step(v blame.Version, lines []int) (steps []blame.Step) {
	commit, _ := h.git.Commit(h.ctx, v.Commit)
	if h.stepped = true; h.git.IsShallowEnd(v.Commit) {
		h.incomplete = true
		return nil
	}
	landings := h.landingsIn(commit, v.Path)
	parents := commit.Parents
	if len(parents) == 0 {
		parents = []string{""}
	}
	file, _ := h.git.FileAt(h.ctx, v.Commit, v.Path)
	after := h.text(file)
	delete(h.texts, file.Hash())
	if len(after) <= slices.Max(lines) {
		return nil
	}
	var changes []*blame.Change
	for _, parent := range parents {
		from := h.fileBefore(parent, commit, v.Path)
		change := blame.Compare(from.Path(), h.text(from), after, landings...)
		if h.brings != nil && len(parents) == 1 && h.brings(commit) {
			change.CreditAll(1)
		}
		changes, lines = append(changes, change), slices.DeleteFunc(lines, func(line int) bool { return !change.IsStranger(line) })
		steps = append(steps, change.StepFrom(h.version(parent, "")))
	}
	if len(lines) == 0 {
		return steps
	}
	if len(changes) == 1 {
		changes[0].Follow(changes[0])
		changes[0].Follow(h.losers(commit, v.Path, changes[0], lines)...)
		return []blame.Step{changes[0].StepFrom(h.version(parents[0], ""))}
	}
	// What one parent of a merge has as it is comes before what is only like a line of another.
	for i, change := range changes {
		steps[i] = steps[i].Clone()
		change.Follow(change)
		steps = append(steps, change.StepFrom(h.version(parents[i], "")))
	}
	return steps
}

func (h *past) landingsIn(commit gitlink.Commit, path string) []blame.Landing {
	if len(commit.Parents) > 1 || h.brings != nil || link.MomentOf(commit.CommitTime) < h.since {
		return nil
	}
	landings, known, err := h.links.LandingsIn(h.ctx, h.repo, commit.Hash, path)
	if h.err = cmp.Or(h.err, err); !known {
		h.unlisted = append(h.unlisted, commit)
	}
	return lists.Map(landings, func(landing link.Landing) blame.Landing {
		h.sources[landing.Source] = true
		return landing.Landing
	})
}

// fileBefore follows a rename.
func (h *past) fileBefore(parent string, commit gitlink.Commit, path string) gitlink.File {
	if parent == "" {
		return gitlink.File{}
	}
	file, err := h.git.FileAt(h.ctx, parent, path)
	if err == nil && file.Path() == "" {
		var pairs []gitlink.FilePair
		pairs, err = h.git.FilesBetween(h.ctx, parent, commit.Hash)
		file = lists.Find(pairs, func(pair gitlink.FilePair) bool { return pair.Path() == path }).Before
	}
	h.incomplete = h.incomplete || err != nil
	return file
}

func (h *past) text(file gitlink.File) blame.Text {
	if _, read := h.texts[file.Hash()]; !read {
		text, err := textOf(h.ctx, h.git, file)
		h.texts[file.Hash()], h.incomplete = text, h.incomplete || err != nil && !errors.Is(err, gitlink.ErrNotText)
	}
	return h.texts[file.Hash()]
}

// losers are the changes to the commit's other files from which a turn's lines may have moved to some of a file's.
func (h *past) losers(commit gitlink.Commit, to string, change *blame.Change, lines []int) []*blame.Change {
	if h.brings != nil {
		return nil
	}
	losses, err := h.links.Losses(h.ctx, h.repo, commit.Hash)
	h.err = cmp.Or(h.err, err)
	maps.DeleteFunc(losses, func(_ string, loss blame.Loss) bool { return !change.MayHaveGained(lines, loss) })
	if len(losses) == 0 && (len(h.fetched.writers) == 0 || !change.HasStrangers()) {
		return nil
	}
	pairs, _ := filesOf(h.ctx, h.git, commit)
	return losersOf(h.ctx, changedFiles(h.git, lists.Filter(pairs, func(pair gitlink.FilePair) bool {
		return pair.Path() != to && (losses[pair.Path()] != nil || h.fetched.byPath[pair.Before.Path()] != nil)
	})), nil)
}
