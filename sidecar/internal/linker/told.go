package linker

import (
	"fmt"
	"slices"
	"time"

	"backstory/gitlink"
	"backstory/sidecar/internal/blame"
	"backstory/sidecar/internal/index"
	"backstory/sidecar/internal/link"
	"backstory/sidecar/internal/lists"
)

// fetchedRecords is what the authors of fetched pull requests say of a repository's lines.
type fetchedRecords struct {
	pullIDs []int64
	byPath  map[string][]recordedFile
	// byPull has the same files.
	byPull [][]recordedFile
	// writers are the fetched turns. The edit -1 stands for the first.
	writers []fetchedWriter
	edits   map[fetchedWriter]int64
	// since is before their first commit.
	since link.Moment
}

type recordedFile struct {
	blame.RecordedFile
	pull  *index.FetchedPull
	since link.Moment
}

func (f recordedFile) key() string { return fmt.Sprint(f.pull.ID, " ", f.Path) }

type fetchedWriter struct {
	pull       *index.FetchedPull
	chat, turn int
}

func newFetchedRecords(pulls []index.FetchedPull) fetchedRecords {
	f := fetchedRecords{byPath: map[string][]recordedFile{}, edits: map[fetchedWriter]int64{}, since: stillThere}
	for i := range pulls {
		pull := &pulls[i]
		if f.pullIDs = append(f.pullIDs, pull.ID); len(pull.Record.Authored) == 0 {
			continue
		}
		since := link.MomentOf(time.Unix(slices.Min(pull.Record.Authored), 0).Add(-gitlink.DateSlack))
		f.since = min(f.since, since)
		files := lists.Map(pull.Record.Files, func(file blame.RecordedFile) recordedFile { return recordedFile{file, pull, since} })
		if len(files) > 0 {
			f.byPull = append(f.byPull, files)
		}
		for _, file := range files {
			f.byPath[file.Path] = append(f.byPath[file.Path], file)
			for _, run := range file.Runs {
				if writer := (fetchedWriter{pull, run.Chat, run.Turn}); f.edits[writer] == 0 {
					f.writers = append(f.writers, writer)
					f.edits[writer] = -int64(len(f.writers))
				}
			}
		}
	}
	return f
}

// Told lays each record over the last version that its pull request made, where the file is most like the one described.
// On an earlier one, a block that is not there yet could be mistaken for its twin.
func (h *past) Told(v blame.Version) (credits []blame.Credit) {
	if len(h.fetched.byPull) == 0 || v.At < int64(h.fetched.since) {
		return nil
	}
	commit, _ := h.git.Commit(h.ctx, v.Commit)
	for _, file := range slices.Concat(h.fetched.byPath[v.Path], h.renamedTo(commit, v.Path)) {
		if v.At < int64(file.since) || h.laid[file.key()] || !isNamedBy(file.pull, commit) && !h.isSquash(commit, file) || h.isInBase(file.pull, commit) {
			continue
		}
		h.laid[file.key()] = true
		version, _ := h.git.FileAt(h.ctx, v.Commit, v.Path)
		text := h.text(version)
		brought := h.broughtBy(v, len(text), file.since, func(c gitlink.Commit) bool {
			return c.Hash == commit.Hash || isNamedBy(file.pull, c) && !h.isInBase(file.pull, c)
		})
		credits = blame.Overlaid(credits, h.vouched(file, version.Hash(), text, brought))
	}
	return credits
}

// vouched credits the recorded runs that a version has, as far as the pull request brought them.
func (h *past) vouched(file recordedFile, blob string, text blame.Text, brought []blame.Credit) []blame.Credit {
	runs, _ := file.Locate(blob, text)
	runs = lists.Filter(runs, func(run blame.RecordedRun) bool { return file.pull.ChatIDs[run.Chat-1] != "" })
	return blame.Vouched(runs, brought, func(run blame.RecordedRun) int64 {
		return h.fetched.edits[fetchedWriter{file.pull, run.Chat, run.Turn}]
	})
}

// isNamedBy reports whether the forge or the record says that a commit is a pull request's, or a copy of one.
func isNamedBy(pull *index.FetchedPull, commit gitlink.Commit) bool {
	return len(commit.Parents) < 2 && commit.Hash == pull.MergeCommit || commit.Hash == pull.HeadCommit || pull.Record.Lists(commit.AuthorTime)
}

// isInBase keeps a record that was copied to another pull request from claiming the first one's lines.
func (h *past) isInBase(pull *index.FetchedPull, commit gitlink.Commit) bool {
	if h.ancestry == nil {
		h.ancestry = h.git.NewAncestry(mostAncestors)
	}
	return slices.ContainsFunc(pull.Bases, func(base string) bool {
		held, _ := h.ancestry.Holds(h.ctx, base, commit.Hash, commit.CommitTime)
		return held
	})
}

// renamedTo finds the recorded files that a pull request's commit has under another name.
func (h *past) renamedTo(commit gitlink.Commit, path string) (renamed []recordedFile) {
	for _, files := range h.fetched.byPull {
		if !isNamedBy(files[0].pull, commit) || slices.ContainsFunc(files, func(file recordedFile) bool { return file.Path == path }) {
			continue
		}
		for _, file := range files {
			if still, _ := h.git.FileAt(h.ctx, commit.Hash, file.Path); still.Path() == "" {
				version, _ := h.git.FileAt(h.ctx, commit.Hash, path)
				if _, whole := file.Locate(version.Hash(), h.text(version)); whole {
					renamed = append(renamed, file)
				}
			}
		}
	}
	return renamed
}

// mostSquashFiles of a record are compared with a commit's.
const mostSquashFiles = 50

// isSquash reports whether a commit that nothing names brings a pull request's work all at once.
func (h *past) isSquash(commit gitlink.Commit, file recordedFile) bool {
	if len(commit.Parents) != 1 {
		return false
	}
	versions := func(path string) (before, after gitlink.File) {
		before, _ = h.git.FileAt(h.ctx, commit.Parents[0], path)
		after, _ = h.git.FileAt(h.ctx, commit.Hash, path)
		return before, after
	}
	files, changed := file.pull.Record.Files, 0
	files = files[:min(len(files), mostSquashFiles)]
	for _, other := range files {
		if before, after := versions(other.Path); before.Hash() != after.Hash() {
			changed++
		}
	}
	if 2*changed <= len(files) {
		return false
	}
	before, after := versions(file.Path)
	runs, whole := file.Locate(after.Hash(), h.text(after))
	if !whole {
		return false
	}
	stood, wasWhole := file.Locate(before.Hash(), h.text(before))
	return !wasWhole || 2*lineCount(stood) < lineCount(runs)
}

func lineCount(runs []blame.RecordedRun) (count int) {
	for _, run := range runs {
		count += run.End - run.Start
	}
	return count
}

// broughtBy finds the lines of a version that some commits added, each with the last that did. It looks no further back
// than since.
func (h *past) broughtBy(v blame.Version, lines int, since link.Moment, counts func(gitlink.Commit) bool) []blame.Credit {
	plain := &past{ctx: h.ctx, git: h.git, since: since, texts: map[string]blame.Text{}, brings: counts}
	credits := blame.Walk(plain, v, lines)
	h.incomplete = h.incomplete || plain.incomplete
	return credits
}
