package linker

import (
	"cmp"
	"context"
	"slices"

	"backstory/gitlink"
	"backstory/sidecar/internal/blame"
)

// BlameAbsent is Blame for a commit that git lacks, as when a pull request is read without being fetched. Only the record
// of a pull request that ends at it can speak then, and only for lines that its base lacks. The runs have no commit.
func (l *Linker) BlameAbsent(ctx context.Context, w *Workspace, git *gitlink.Repo, file FileVersion) (runs []WrittenRun, err error) {
	pulls, err := l.index.FetchedPulls(ctx, w.RepoID)
	b := &blamer{past: past{ctx: ctx, git: git, fetched: newFetchedRecords(pulls), texts: map[string]blame.Text{}}}
	h, text := &b.past, blame.NewText(file.Text)
	var credits []blame.Credit
	for _, recorded := range h.fetched.byPath[file.Path] {
		if recorded.pull.EndsAt(file.Commit) {
			credits = blame.Overlaid(credits, h.vouched(recorded, gitlink.BlobHash([]byte(file.Text)), text, h.addedTo(recorded.pull.Bases, file, text)))
		}
	}
	runs = b.runsOf(credits, nil)
	for i := range runs {
		runs[i].Commit = ""
	}
	return runs, cmp.Or(err, h.err, ctx.Err())
}

// addedTo finds the lines that are new against the first of some commits that git has. With none, no line is known to be.
func (h *past) addedTo(bases []string, file FileVersion, text blame.Text) []blame.Credit {
	at := slices.IndexFunc(bases, func(hash string) bool {
		_, err := h.git.Commit(h.ctx, hash)
		return err == nil
	})
	if at < 0 {
		return nil
	}
	before, _ := h.git.FileAt(h.ctx, bases[at], file.Path)
	change := blame.Compare(file.Path, h.text(before), text)
	var added []blame.Credit
	for line := range text {
		if change.IsStranger(line) {
			added = append(added, blame.Credit{Run: blame.Run{Start: line, End: line + 1}, Commit: file.Commit})
		}
	}
	return added
}
