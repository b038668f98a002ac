package linker_test

import (
	"fmt"
	"slices"
	"strings"

	"backstory/gitlink/gittest"
	"backstory/protocol"
	"backstory/sidecar/internal/dev/apptest"
	"backstory/sidecar/internal/dev/cursortest"
)

// gits runs commands that are separated by "; ".
func gits(repo *gittest.Repo, script string) {
	for command := range strings.SplitSeq(script, "; ") {
		repo.Git(strings.Fields(command)...)
	}
}

func codeText(names ...string) (text string) {
	for _, name := range names {
		text += strings.Join(apptest.Code(name), "\n") + "\n"
	}
	return text
}

// editTo gives a file new content as the agent would, and returns the step that records it.
func editTo(repo *gittest.Repo, file, text string) cursortest.Step {
	before := repo.Read(file)
	repo.Write(file, text)
	return cursortest.Rewrite(repo.Path(file), before, text)
}

func (w *world) blamed(repo *gittest.Repo, file, revision string) protocol.BlameResult {
	w.t.Helper()
	result, err := w.app.Blame(w.t.Context(), protocol.BlameParams{File: repo.Path(file), Revision: revision})
	apptest.Must(w.t, err)
	return result
}

// wantRanges takes a file as "a.go" or "revision:a.go", and lines such as "1-4 Write tax".
func (w *world) wantRanges(repo *gittest.Repo, file string, ranges ...string) {
	w.t.Helper()
	revision, name, named := strings.Cut(file, ":")
	if !named {
		revision, name = "", file
	}
	var got []string
	for _, r := range w.blamed(repo, name, revision).Ranges {
		got = append(got, fmt.Sprintf("%d-%d %s", r.Start, r.End, r.Prompt))
	}
	apptest.Equal(w.t, got, ranges)
}

// wantLandedIn checks the commit that blame names for the first traced lines of a file.
func (w *world) wantLandedIn(repo *gittest.Repo, file, hash string) {
	w.t.Helper()
	ranges := w.blamed(repo, file, "").Ranges
	if len(ranges) == 0 {
		w.t.Fatalf("no chat matches %s", file)
	}
	apptest.Equal(w.t, orNone(ranges[0].Commit), hash)
}

func (w *world) wantTurnCommits(c *cursortest.Chat, turn int, hashes ...string) {
	w.t.Helper()
	apptest.Equal(w.t, slices.Sorted(slices.Values(w.Show(w.app, c.ID).Turns[turn].Commits)), slices.Sorted(slices.Values(hashes)))
}

func (w *world) wantAmongCommits(c *cursortest.Chat, turn int, hash string) {
	w.t.Helper()
	if commits := w.Show(w.app, c.ID).Turns[turn].Commits; !slices.Contains(commits, hash) {
		w.t.Fatalf("turn %d has the commits %v, and not %s", turn, commits, hash)
	}
}
