package linker_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"backstory/gitlink/gittest"
	"backstory/protocol"
	"backstory/sidecar/internal/app"
	"backstory/sidecar/internal/dev/apptest"
	"backstory/sidecar/internal/dev/cursortest"
	"backstory/sidecar/internal/index"
	"backstory/sidecar/internal/index/linkdb"
)

// world tries the rules as a user meets them: on real git histories, through the use cases.
type world struct {
	*apptest.World
	t   testing.TB
	app *app.App
}

func newWorld(t *testing.T) *world {
	t.Parallel()
	return openWorld(t)
}

func openWorld(t testing.TB) *world {
	w := &world{World: apptest.New(t), t: t}
	w.app = w.Open()
	return w
}

// write is an edit that adds lines which no other name gives.
func write(repo *gittest.Repo, file, name string) cursortest.Step {
	return apptest.Edit(repo, file, apptest.Code(name)...)
}

// wrote is a chat in a checkout that adds its own lines to a file of its own name.
func (w *world) wrote(repo *gittest.Repo, title string) *cursortest.Chat {
	return w.Cursor.Chat(title, repo.Root).Turn("Write "+title, write(repo, title+".go", title))
}

func (w *world) list(repo *gittest.Repo, branch string) []protocol.Summary {
	w.t.Helper()
	result, err := w.app.ListChats(w.t.Context(), protocol.ListParams{Folder: repo.Root, Branch: branch})
	apptest.Must(w.t, err)
	return result.Chats
}

func (w *world) wantChats(repo *gittest.Repo, branch string, titles ...string) {
	w.t.Helper()
	apptest.Equal(w.t, apptest.Titles(w.list(repo, branch)), titles)
}

func orNone(text *string) string {
	if text == nil {
		return "-"
	}
	return *text
}

// wantBranches takes a "-" for a turn with no branch.
func (w *world) wantBranches(c *cursortest.Chat, branches ...string) {
	w.t.Helper()
	var got []string
	for _, turn := range w.Show(w.app, c.ID).Turns {
		got = append(got, orNone(turn.Branch))
	}
	apptest.Equal(w.t, got, branches)
}

func (w *world) wantRepo(c *cursortest.Chat, root string) {
	w.t.Helper()
	apptest.Equal(w.t, orNone(w.Show(w.app, c.ID).Repo), root)
}

// wantEvidence takes lines such as "tax: checkout edits".
func (w *world) wantEvidence(c *cursortest.Chat, lines ...string) {
	w.t.Helper()
	var got []string
	for _, branch := range w.Show(w.app, c.ID).Branches {
		got = append(got, branch.Name+": "+strings.Join(branch.Evidence, " "))
	}
	apptest.Equal(w.t, got, lines)
}

func (w *world) wantWhy(repo *gittest.Repo, file string, line int, prompts ...string) {
	w.t.Helper()
	result, err := w.app.Why(w.t.Context(), protocol.WhyParams{File: repo.Path(file), Line: line})
	apptest.Must(w.t, err)
	var got []string
	for _, writer := range result.Writers {
		got = append(got, writer.Prompt)
	}
	apptest.Equal(w.t, got, prompts)
}

func (w *world) wantProblem(words string) {
	w.t.Helper()
	x, err := index.Open(w.t.Context(), w.DataDir(), index.Options{})
	apptest.Must(w.t, err)
	defer x.Close()
	report, err := x.Links.Report(w.t.Context(), nil)
	apptest.Must(w.t, err)
	if !slices.ContainsFunc(report.Problems, func(p linkdb.Problem) bool { return strings.Contains(p.Message, words) }) {
		w.t.Errorf("no problem says %q: %+v", words, report.Problems)
	}
}

func (w *world) readAll() {
	w.t.Helper()
	_, err := w.app.Index(w.t.Context(), protocol.None{})
	apptest.Must(w.t, err)
}

func (w *world) deleteArchive() {
	w.t.Helper()
	apptest.Must(w.t, w.app.Close())
	files, err := filepath.Glob(filepath.Join(w.DataDir(), "archive*"))
	if err != nil || len(files) == 0 {
		w.t.Fatalf("no archive in %s: %v", w.DataDir(), err)
	}
	for _, file := range files {
		apptest.Must(w.t, os.Remove(file))
	}
	w.app = w.Open()
}

func (w *world) move(repo *gittest.Repo, path string) *gittest.Repo {
	w.t.Helper()
	moved := w.Git.At(path)
	apptest.Must(w.t, os.Rename(repo.Root, moved.Root))
	return moved
}

func expire(repo *gittest.Repo) {
	repo.Git("reflog", "expire", "--expire=all", "--all")
	repo.Git("gc", "-q", "--prune=now")
}

func tracked(repo *gittest.Repo, branches ...string) cursortest.Object {
	var named []cursortest.Object
	for _, branch := range branches {
		named = append(named, cursortest.Object{"branchName": branch})
	}
	return cursortest.Object{"repoPath": repo.Root, "branches": named}
}

// eitherWay runs a test with Backstory installed after the fact, and with it looking at each call of look.
func eitherWay(t *testing.T, test func(w *world, look func())) {
	t.Parallel()
	t.Run("installed afterwards", func(t *testing.T) { test(newWorld(t), func() {}) })
	t.Run("running all along", func(t *testing.T) {
		w := newWorld(t)
		test(w, w.readAll)
	})
}
