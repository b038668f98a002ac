package linker_test

import (
	"os"
	"testing"

	"backstory/protocol"
	"backstory/sidecar/internal/dev/apptest"
	"backstory/sidecar/internal/dev/cursortest"
)

func TestCursorsRecordComesBeforeTheVote(t *testing.T) {
	w := newWorld(t)
	other, longer := w.Git.Repo("code/lib"), w.Git.Repo("code/longer")
	w.wantRepo(w.Chat("opened").Turn("Go", write(other, "a.go", "a")), w.Repo.Root)
	w.wantRepo(w.Chat("tracked").With("trackedGitRepos", []any{tracked(other)}).Turn("Go"), other.Root)

	both := w.Cursor.Chat("two tracked", w.Git.Path("code")).With("trackedGitRepos", []any{tracked(w.Repo, "x"), tracked(other, "y")})
	w.wantRepo(both.Turn("Go", write(other, "b.go", "b")), other.Root)
	w.wantEvidence(both, "x: cursor", "main: checkout edits", "y: cursor")

	w.wantRepo(w.Cursor.Chat("tie", "").Turn("Go", write(w.Repo, "c.go", "c"), write(w.Repo, "c.go", "d"), write(longer, "c.go", "c")), longer.Root)
	w.wantRepo(w.Cursor.Chat("reader", "").Turn("Go", cursortest.Read(other.Path("README.md"), "")), other.Root)
	w.wantRepo(w.Cursor.Chat("subfolder", w.Repo.Path("src/removed")).Turn("Go"), w.Repo.Root)
}

func TestAContainerVotesOnlyWithFilesThatItTracks(t *testing.T) {
	w := newWorld(t)
	container := w.Git.Repo("git")
	w.Git.Repo("git/one")
	w.Git.Repo("git/two")
	w.wantRepo(w.Cursor.Chat("tracked", "").Turn("Go", write(container, "README.md", "a")), container.Root)
	early := w.Cursor.Chat("early", "").Turn("Go", cursortest.Edit(container.Path("three/a.go"), apptest.Code("b")...))
	w.wantRepo(early, "-")
	w.wantRepo(early, w.Git.Repo("git/three").Root)
}

func TestAChatWithNoCheckoutGetsAnotherTry(t *testing.T) {
	w := newWorld(t)
	c := w.Cursor.Chat("early", w.Git.Path("code/later")).With("createdOnBranch", "tax").Turn("Go")
	w.wantRepo(c, "-")
	w.wantBranches(c, "tax")
	unplaced, err := w.app.ListUnplaced(t.Context(), protocol.FolderParams{Folder: w.Repo.Root})
	apptest.Must(t, err)
	apptest.Equal(t, apptest.Titles(unplaced.Chats), []string{"early"})

	clone := w.Repo.Clone("code/later")
	clone.Git("switch", "-c", "tax")
	w.wantChats(clone, "", "early")
}

func TestRelativePathsAndSymbolicLinks(t *testing.T) {
	w := newWorld(t)
	alias := w.Git.Path("alias")
	if err := os.Symlink(w.Repo.Root, alias); err != nil {
		t.Skipf("symbolic links cannot be made here: %v", err)
	}
	w.Repo.Append("src/a.go", apptest.Code("a")...)
	w.Repo.Append("b.go", apptest.Code("b")...)
	w.Cursor.Chat("relative", w.Repo.Path("src")).Turn("Go", cursortest.Edit("a.go", apptest.Code("a")...))
	linked := w.Cursor.Chat("linked", alias).Turn("Go", cursortest.Edit(w.Git.Path("alias/b.go"), apptest.Code("b")...))
	w.Repo.Git("switch", "-c", "tax")
	w.wantChats(w.Git.At("alias"), "", "linked", "relative")
	w.wantRepo(linked, w.Repo.Root)
}

func TestARemovedWorktreeKeepsItsLinks(t *testing.T) {
	w := newWorld(t)
	tree := w.Repo.Worktree("code/app/.trees/tax", "tax")
	c := w.Cursor.Chat("in tree", tree.Root).Turn("A")
	w.wantChats(tree, "", "in tree")
	w.Repo.Git("worktree", "remove", tree.Root)
	w.wantChats(w.Repo, "")
	w.deleteArchive()
	w.wantChats(w.Repo, "tax", "in tree")
	w.wantRepo(c, w.Repo.Root)

	again := w.Repo.Worktree("code/app/.trees/tax", "tips")
	w.Cursor.Chat("next tenant", again.Root).Turn("B")
	w.wantChats(again, "", "next tenant")
	w.wantBranches(c, "tax")
}

func TestAWorktreeThatWasNeverSeenIsPlacedByOtherEvidence(t *testing.T) {
	w := newWorld(t)
	tree := w.Repo.Worktree("trees/tax", "tax")
	c := w.Chat("in tree").With("gitWorktree", cursortest.Object{"worktreePath": tree.Root, "branchName": "tax"}).Turn("A", write(tree, "a.go", "a"))
	tree.Commit("Work")
	w.Repo.Git("worktree", "remove", tree.Root)
	w.wantBranches(c, "tax")
	w.wantEvidence(c, "tax: cursor edits")
}

func TestAMovedCheckoutKeepsItsChatsAndItsSuccessorGetsNone(t *testing.T) {
	t.Parallel()
	for _, first := range []string{"moved", "successor"} {
		t.Run(first+" is seen first", func(t *testing.T) {
			w := newWorld(t)
			c := w.Chat("old").With("createdOnBranch", "main").Turn("A")
			w.wantChats(w.Repo, "", "old")
			unseen := w.Chat("old, unseen").Turn("B")
			moved := w.move(w.Repo, "code/renamed")
			if first == "moved" {
				w.wantChats(moved, "", "old", "old, unseen")
			}
			successor := moved.Clone("code/app")
			w.Cursor.Chat("new", successor.Root).Turn("C")
			w.wantChats(successor, "", "new")
			w.wantChats(moved, "", "old", "old, unseen")
			w.deleteArchive()
			w.wantRepo(c, moved.Root)
			w.wantRepo(unseen, moved.Root)
		})
	}
}

func TestACopyIsNoMove(t *testing.T) {
	w := newWorld(t)
	w.Chat("original").Turn("A")
	w.wantChats(w.Repo, "", "original")
	apptest.Must(t, os.CopyFS(w.Git.Path("code/copy"), os.DirFS(w.Repo.Root)))
	w.wantChats(w.Git.At("code/copy"), "")
	w.wantChats(w.Repo, "", "original")
}

func TestANewRepositoryAtTheOldPathInheritsNothing(t *testing.T) {
	w := newWorld(t)
	old := w.Chat("old").With("createdOnBranch", "main").Turn("A")
	w.wantChats(w.Repo, "", "old")
	w.Repo.Remove(".")
	w.wantEvidence(old, "main: checkout cursor")
	w.wantProblem("repository is missing")
	w.wantChats(w.Git.Repo("code/app"), "")
	w.wantRepo(old, "-")
}

func TestAFreshCloneAtTheOldPathKeepsWhatCursorRecorded(t *testing.T) {
	eitherWay(t, func(w *world, look func()) {
		clone := w.Repo.Clone("code/clone")
		clone.Git("switch", "-c", "tax")
		w.Cursor.Chat("recorded", clone.Root).With("createdOnBranch", "tax").Turn("A")
		w.Cursor.Chat("unrecorded", clone.Root).Turn("B")
		look()
		clone.Remove(".")
		w.Repo.Clone("code/clone").Git("switch", "-c", "tax")
		w.wantChats(clone, "", "recorded")
	})
}

func TestAWorktreeThatWasNeverSeenDoesNotBorrowTheMainTimeline(t *testing.T) {
	w := newWorld(t)
	gone := w.Git.Path("trees/gone")
	recorded := w.Cursor.Chat("recorded", gone).With("trackedGitRepos", []any{tracked(w.Repo, "tax")}).Turn("Go")
	voted := w.Cursor.Chat("voted", gone).Turn("Go", cursortest.Edit(w.Repo.Path("b.go"), apptest.Code("b")...),
		cursortest.Edit(w.Git.Path("trees/gone/a.go"), apptest.Code("a")...))
	w.wantRepo(voted, w.Repo.Root)
	w.wantEvidence(recorded, "tax: cursor")
	w.wantChats(w.Repo, "main")
}
