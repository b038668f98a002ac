package linker_test

import (
	"testing"
	"time"

	"backstory/protocol"
	"backstory/sidecar/internal/dev/apptest"
	"backstory/sidecar/internal/dev/cursortest"
)

func TestATurnsBranchIsTheFirstThatIsKnown(t *testing.T) {
	w := newWorld(t)
	c := w.Chat("all rules").With("createdOnBranch", "chat-level").TurnAt(w.Git.Now.Add(-time.Hour), "before the reflog")
	c.Turn("recorded").OnBranch("prompt-level").Turn("checked out")
	w.Repo.Git("switch", "--detach")
	c.Turn("detached")
	w.wantBranches(c, "chat-level", "prompt-level", "main", "-")
	w.wantEvidence(c, "chat-level: cursor", "main: checkout", "prompt-level: cursor")

	c.With("committedToBranch", "a-second-name").Save()
	w.wantBranches(c, "-", "prompt-level", "main", "-")
}

func TestATurnDuringARebaseIsOnTheBranchBeingRebased(t *testing.T) {
	eitherWay(t, func(w *world, look func()) {
		w.Repo.Git("branch", "tax")
		for _, branch := range []string{"main", "tax"} {
			w.Repo.Git("switch", branch)
			w.Repo.Write("README.md", branch)
			w.Repo.Commit(branch)
		}
		if _, err := w.Repo.Try("rebase", "main"); err == nil {
			w.t.Fatal("the rebase met no conflict")
		}
		c := w.Chat("conflict").Turn("Resolve it")
		look()
		w.Repo.Git("rebase", "--abort")
		w.wantBranches(c, "tax")
	})
}

func TestAnUndatedTurnNeedsTheWholeChatInOneInterval(t *testing.T) {
	w := newWorld(t)
	w.Repo.Git("switch", "-c", "wip")
	c := w.Chat("undated").Turn("A").TurnAt(time.Time{}, "B")
	w.Repo.Git("branch", "-m", "tax")
	w.wantBranches(c.Turn("C"), "tax", "tax", "tax")
	w.Repo.Git("switch", "main")
	w.wantBranches(c.Turn("D"), "tax", "-", "tax", "main")

	w.Cursor.Transcript(w.Repo.Root, "no-start", cursortest.User("When did this begin?"))
	apptest.Equal(t, orNone(w.Show(w.app, "no-start").Turns[0].Branch), "-")
}

func TestAChatWithNoKnownEndKeepsTheBranchThatItWasReadOn(t *testing.T) {
	w := newWorld(t)
	c := w.Chat("open").TurnAt(time.Time{}, "A", cursortest.Say("B")).With("lastUpdatedAt", nil).Save()
	w.wantBranches(c, "main")
	w.Git.Now = time.Now().Add(30*time.Second - w.Git.Step)
	w.Repo.Git("switch", "-c", "tax")
	w.wantChats(w.Repo, "main", "open")
	w.wantChats(w.Repo, "tax")
}

func TestAChatWithNoKnownEndHasNoBranchIfAnotherWasCheckedOutBeforeItWasRead(t *testing.T) {
	w := newWorld(t)
	c := w.Chat("open").TurnAt(time.Time{}, "A", cursortest.Say("B")).With("lastUpdatedAt", nil).Save()
	w.wantBranches(c, "main")
	w.Repo.Git("switch", "-c", "tax")
	w.wantChats(w.Repo, "main")
	w.wantBranches(c, "-")
}

func TestRenamesKeepChatsAndTheOldNameStartsEmpty(t *testing.T) {
	eitherWay(t, func(w *world, look func()) {
		w.Repo.Git("switch", "-c", "wip")
		c := w.Chat("first").With("createdOnBranch", "wip").With("committedToBranch", "tax").Turn("A")
		look()
		w.Repo.Git("switch", "main")
		w.Repo.Git("branch", "-m", "wip", "draft")
		look()
		w.Repo.Git("branch", "-m", "draft", "tax")
		w.wantChats(w.Repo, "wip")
		w.Repo.Git("switch", "-c", "wip")
		w.Chat("second").With("createdOnBranch", "wip").Turn("B")
		w.wantChats(w.Repo, "wip", "second")
		w.wantEvidence(c, "tax: checkout cursor")
	})
}

func TestANameUsedAgainStartsEmpty(t *testing.T) {
	eitherWay(t, func(w *world, look func()) {
		w.Repo.Git("switch", "-c", "fix")
		w.wrote(w.Repo, "old").With("createdOnBranch", "fix").Save()
		w.Repo.Commit("Old")
		w.Repo.Git("switch", "main")
		w.Repo.Git("merge", "fix")
		look()
		w.Repo.Git("branch", "-d", "fix")
		w.wantChats(w.Repo, "fix", "old")
		w.Repo.Git("switch", "-c", "fix")
		w.wantChats(w.Repo, "")
		w.Chat("new").Turn("B").OnBranch("fix")
		expire(w.Repo)
		w.deleteArchive()
		w.wantChats(w.Repo, "", "new")
		w.wantChats(w.Repo, "main")
	})
}

func TestANameThatWasNeverCheckedOutHereKeepsItsChats(t *testing.T) {
	eitherWay(t, func(w *world, look func()) {
		w.Repo.Git("branch", "tax")
		w.Chat("recorded").Turn("A").OnBranch("tax")
		look()
		w.Repo.Git("branch", "-d", "tax")
		w.Repo.Git("switch", "-c", "tax")
		w.wantChats(w.Repo, "", "recorded")
	})
}

func TestCheckingOutOnesPushedBranchAgainBringsItBack(t *testing.T) {
	w := newWorld(t)
	clone := w.Repo.Clone("code/clone")
	clone.Git("switch", "-c", "tax")
	w.Cursor.Chat("question", clone.Root).Turn("A")
	clone.Commit("Work")
	clone.Git("push", "-q", "origin", "tax")
	clone.Git("switch", "main")
	clone.Git("branch", "-D", "tax")
	clone.Git("switch", "tax")
	w.wantChats(clone, "", "question")
}

func TestWhatWasSeenOutlivesTheReflogAndTheHoleSaysNothing(t *testing.T) {
	w := newWorld(t)
	w.Repo.Git("switch", "-c", "tax")
	c := w.Chat("seen").Turn("A")
	w.readAll()
	w.Repo.Git("switch", "main")
	c.Turn("B")
	expire(w.Repo)
	w.deleteArchive()
	w.wantBranches(c, "tax", "-")
}

func TestANameUsedAgainStartsEmptyThoughItsEndHasExpired(t *testing.T) {
	w := newWorld(t)
	w.Repo.Git("switch", "-c", "fix")
	c := w.Cursor.Chat("by hand", "").Turn("A")
	_, err := w.app.Link(t.Context(), protocol.LinkParams{Folder: w.Repo.Root, IDs: []string{c.ID}})
	apptest.Must(t, err)
	w.Repo.Git("switch", "main")
	w.Repo.Git("branch", "-D", "fix")
	expire(w.Repo)
	w.wantChats(w.Repo, "fix", "by hand")
	w.Repo.Git("switch", "-c", "fix")
	w.wantChats(w.Repo, "")
}

func TestWithoutAReflogTurnsGetTheBranchThatWasWatched(t *testing.T) {
	w := newWorld(t)
	w.Repo.Git("config", "core.logAllRefUpdates", "false")
	w.Repo.Remove(".git/logs")
	c := w.Chat("watched").Turn("Before")
	w.wantChats(w.Repo, "")
	w.wantBranches(c.TurnAt(time.Now().Add(time.Millisecond), "While"), "-", "main")
	w.Repo.Git("switch", "-c", "tax")
	w.wantChats(w.Repo, "")
	w.wantBranches(c, "-", "main")
}

func TestADamagedReflogLineCostsOnlyItself(t *testing.T) {
	w := newWorld(t)
	w.Repo.Append(".git/logs/HEAD", "\x00 not a line")
	w.Repo.Git("switch", "-c", "tax")
	w.wantBranches(w.Chat("after").Turn("A"), "tax")
	w.wantProblem("damaged lines")
}

func TestTheUsersWordSurvivesEverything(t *testing.T) {
	w := newWorld(t)
	w.Repo.Git("switch", "-c", "wip")
	here, nowhere := w.wrote(w.Repo, "here"), w.Cursor.Chat("nowhere", "").Turn("B")
	_, err := w.app.Unlink(t.Context(), protocol.LinkParams{Folder: w.Repo.Root, IDs: []string{here.ID}})
	apptest.Must(t, err)
	_, err = w.app.Link(t.Context(), protocol.LinkParams{Folder: w.Repo.Root, IDs: []string{nowhere.ID[:8]}})
	apptest.Must(t, err)

	w.Repo.Commit("Work")
	w.Repo.Git("branch", "-m", "tax")
	here.Turn("More")
	moved := w.move(w.Repo, "code/moved")
	w.deleteArchive()
	w.wantChats(moved, "", "nowhere")
	w.wantEvidence(nowhere, "tax: manual")

	_, err = w.app.Link(t.Context(), protocol.LinkParams{Folder: moved.Root, Branch: "txa", IDs: []string{here.ID}})
	apptest.Equal(t, protocol.AsProblem(err).Kind, protocol.ProblemNoBranch)
}

func TestBranchesWithChatsComeLatestFirst(t *testing.T) {
	w := newWorld(t)
	w.Chat("one").Turn("A").Subagent("hidden").Turn("Help")
	w.Repo.Git("branch", "empty")
	w.Repo.Git("switch", "-c", "tax")
	w.Chat("two").Turn("B")
	w.Chat("three").Turn("C")
	result, err := w.app.ListBranches(t.Context(), protocol.FolderParams{Folder: w.Repo.Root})
	apptest.Must(t, err)
	for i := range result.Branches {
		result.Branches[i].UpdatedAt = nil
	}
	apptest.Equal(t, result.Branches, []protocol.BranchSummary{{Name: "tax", ChatCount: 2}, {Name: "main", ChatCount: 1}})
}
