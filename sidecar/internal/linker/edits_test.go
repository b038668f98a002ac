package linker_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"backstory/protocol"
	"backstory/sidecar/internal/dev/apptest"
	"backstory/sidecar/internal/dev/cursortest"
)

func TestAnUncommittedLinkGoesWithItsLines(t *testing.T) {
	w := newWorld(t)
	c := w.wrote(w.Repo, "tax")
	w.Repo.Append(".gitignore", "notes.go")
	w.wrote(w.Repo, "notes")
	w.Repo.Git("switch", "-c", "tax")
	w.wantEvidence(c, "main: checkout", "tax: edits")
	w.Repo.Git("stash", "push", "-u", "tax.go")
	w.wantChats(w.Repo, "")
	w.Repo.Git("stash", "pop")
	w.wantChats(w.Repo, "", "tax")
	w.Repo.Git("switch", "-c", "next")
	w.wantEvidence(c, "main: checkout", "next: edits")
	w.Repo.Write("tax.go", "")
	w.wantChats(w.Repo, "")
}

func TestALinkThroughACommitOutlivesTheCommitAndTheArchive(t *testing.T) {
	w := newWorld(t)
	c := w.wrote(w.Repo, "tax")
	w.Repo.Git("switch", "-c", "tax")
	hash := w.Repo.Commit("Work")
	apptest.Equal(t, w.list(w.Repo, "")[0].Branches[1].Explanation, "wrote lines in 1 commit")
	w.Repo.Git("switch", "main")
	w.Repo.Git("branch", "-D", "tax")
	expire(w.Repo)
	w.deleteArchive()
	w.wantChats(w.Repo, "tax", "tax")
	apptest.Equal(t, w.Show(w.app, c.ID).Turns[0].Commits, []string{hash})
	w.wantProblem("missing or unreadable object")
}

func TestAStackedBranchNeverListsItsParentsChats(t *testing.T) {
	t.Parallel()
	for name, commands := range map[string][]string{
		"amended":             {"switch lower", "commit --amend -m Better", "switch upper"},
		"deleted":             {"branch -D lower"},
		"renamed":             {"branch -m lower base"},
		"rebased along":       {"switch main", "commit --allow-empty -m Later", "switch upper", "branch -D lower", "rebase main"},
		"amended and rebased": {"switch lower", "commit --amend -m Better", "rebase --onto lower lower@{1} upper"},
	} {
		t.Run(name, func(t *testing.T) {
			eitherWay(t, func(w *world, look func()) {
				for _, branch := range []string{"lower", "upper"} {
					w.Repo.Git("switch", "-c", branch)
					w.wrote(w.Repo, branch)
					w.Repo.Commit(branch)
					look()
				}
				for _, command := range commands {
					w.Repo.Git(strings.Fields(command)...)
				}
				w.wantChats(w.Repo, "", "upper")
			})
		})
	}
}

func TestOnlyANewCommitCarriesChatsToAnotherBranch(t *testing.T) {
	t.Parallel()
	for command, want := range map[string][]string{
		"merge --ff-only tax": nil, "merge --no-ff tax": nil, "reset --hard tax": nil, "pull -q . tax": nil,
		"merge --squash tax": {"tax"}, "cherry-pick tax": {"tax"},
	} {
		t.Run(command, func(t *testing.T) {
			w := newWorld(t)
			w.Repo.Git("switch", "-c", "tax")
			w.wrote(w.Repo, "tax")
			w.Repo.Commit("Work")
			w.Repo.Git("switch", "main")
			w.Repo.Git(strings.Fields(command)...)
			w.Repo.Commit("Next")
			w.wantChats(w.Repo, "main", want...)
			w.wantChats(w.Repo, "tax", "tax")
		})
	}
}

func TestACommitOnMainBelongsToTheBranchThatIsLeftWithIt(t *testing.T) {
	eitherWay(t, func(w *world, look func()) {
		w.wrote(w.Repo, "tax")
		w.Repo.Commit("Too soon")
		w.Repo.Git("branch", "tax")
		look()
		w.Repo.Git("reset", "--hard", "HEAD~")
		w.wantChats(w.Repo, "tax", "tax")
	})
}

func TestAFetchedBranchIsLinkedByWhatItHoldsBeyondOriginsDefault(t *testing.T) {
	w := newWorld(t)
	w.Repo.Git("branch", "-m", "trunk")
	clone := w.Repo.Clone("code/clone")
	for _, name := range []string{"landed", "open"} {
		w.Cursor.Chat(name, clone.Root).Turn("Go", cursortest.Edit(clone.Path("a.go"), apptest.Code(name)...))
		w.Repo.Append("a.go", apptest.Code(name)...)
		w.Repo.Commit(name)
		w.Repo.Git("switch", "-C", "tax")
	}
	clone.Git("fetch", "-q")
	clone.Git("switch", "tax")
	w.wantChats(clone, "", "open")
}

func TestWhatProvesNothing(t *testing.T) {
	w := newWorld(t)
	w.Repo.Git("switch", "-c", "tax")
	w.Repo.Append("a.go", apptest.Code("early")...)
	w.Repo.Commit("Before the turn")
	w.Repo.Git("switch", "main")
	w.Chat("too late").Turn("Go", cursortest.Edit(w.Repo.Path("a.go"), apptest.Code("early")...))
	w.Chat("other file").Turn("Go", cursortest.Edit(w.Repo.Path("b.go"), append(apptest.Code("own"), apptest.Code("late")[1])...))
	w.Chat("rejected").Turn("Go", cursortest.Edit(w.Repo.Path("a.go"), apptest.Code("late")...).Rejected())
	w.Chat("rewound").Turn("Go", cursortest.Edit(w.Repo.Path("a.go"), apptest.Code("late")...)).Rewind(0).Turn("Instead")
	w.Repo.Git("switch", "tax")
	w.Repo.Append("a.go", apptest.Code("late")...)
	w.Repo.Commit("By hand")
	w.wantChats(w.Repo, "")
}

func TestReformattingAChatsLinesIsNotWritingThem(t *testing.T) {
	w := newWorld(t)
	w.wrote(w.Repo, "tax")
	w.Repo.Commit("Work")
	w.Repo.Git("switch", "-c", "format")
	w.Repo.Write("tax.go", strings.NewReplacer("\t", "  ", `"`, "'").Replace(w.Repo.Read("tax.go")))
	w.wantChats(w.Repo, "")
	w.Repo.Commit("Format")
	w.wantChats(w.Repo, "")
	w.wantWhy(w.Repo, "tax.go", 2, "Write tax")
}

func TestLinesAreFollowedThroughARename(t *testing.T) {
	eitherWay(t, func(w *world, look func()) {
		w.wrote(w.Repo, "old")
		w.Repo.Append("old.go", apptest.Code("byHand")...)
		w.Repo.Commit("Base")
		w.Chat("new").Turn("Add more", write(w.Repo, "old.go", "more"))
		w.Repo.Git("switch", "-c", "tax")
		look()
		w.Repo.Append("src/keep", "")
		w.Repo.Git("mv", "old.go", "src/new.go")
		w.wantChats(w.Repo, "", "new")
		w.Repo.Commit("Move")
		w.deleteArchive()
		w.wantChats(w.Repo, "", "new")
		w.wantWhy(w.Repo, "src/new.go", 1, "Write old")
	})
}

func TestEditsReachASecondRepository(t *testing.T) {
	w := newWorld(t)
	lib := w.Git.Repo("code/lib")
	lib.Git("switch", "-c", "api")
	c := w.Chat("both").Turn("Go", write(lib, "a.go", "a"))
	hash := lib.Commit("Work")
	w.wantChats(lib, "", "both")
	shown := w.Show(w.app, c.ID)
	apptest.Equal(t, []string{*shown.Repo, shown.Branches[1].Repo, *shown.Turns[0].Branch, shown.Turns[0].Commits[0]},
		[]string{w.Repo.Root, lib.Root, "main", hash})
}

func TestASubagentsEditsCountForTheTurnThatStartedIt(t *testing.T) {
	eitherWay(t, func(w *world, look func()) {
		parent := w.Chat("parent").Turn("Plan").Turn("Delegate")
		look()
		child := parent.Subagent("child")
		parent.More(cursortest.Task("Write it", child.ID)).Turn("Thanks")
		child.Turn("Do it", write(w.Repo, "a.go", "a"))
		w.Repo.Git("switch", "-c", "tax")
		hash := w.Repo.Commit("Work")
		w.wantChats(w.Repo, "", "parent")
		apptest.Equal(w.t, w.Show(w.app, parent.ID).Turns[1].Commits, []string{hash})
		w.wantWhy(w.Repo, "a.go", 2, "Delegate")
	})
}

func TestASubagentsEditsBringItsParentIntoAnotherRepository(t *testing.T) {
	w := newWorld(t)
	other := w.Git.Repo("code/other")
	parent := w.Chat("parent").Turn("Delegate")
	child := parent.Subagent("child")
	parent.More(cursortest.Task("Write it", child.ID))
	child.Turn("Do it", write(other, "a.go", "a"))
	w.wantChats(other, "", "parent")
}

func TestOnlyTheChosenAttemptCounts(t *testing.T) {
	t.Parallel()
	for name, finish := range map[string]func(*cursortest.Chat){
		"in a run with a prompt":    func(run *cursortest.Chat) { run.Turn("Go") },
		"in a run with no messages": func(run *cursortest.Chat) { run.Save() },
	} {
		t.Run(name, func(t *testing.T) {
			eitherWay(t, func(w *world, look func()) {
				var ids []string
				for _, title := range []string{"chosen", "passed over"} {
					attempt := w.Chat(title).With("isBestOfNSubcomposer", true)
					ids = append(ids, attempt.Turn("Go", cursortest.Edit(w.Repo.Path("a.go"), apptest.Code("a")...)).ID)
				}
				w.Repo.Git("switch", "-c", "tax")
				w.Repo.Append("a.go", apptest.Code("a")...)
				hash := w.Repo.Commit("Work")
				look()
				w.Repo.Git("switch", "main")
				finish(w.Chat("run").With("isBestOfNParent", true).With("subComposerIds", ids).With("selectedSubComposerId", ids[0]))
				apptest.Equal(w.t, w.Show(w.app, ids[0]).Turns[0].Commits, []string{hash})
				w.wantChats(w.Repo, "tax", "chosen")
			})
		})
	}
}

func TestAMergeInProgressPoursNothing(t *testing.T) {
	w := newWorld(t)
	w.Repo.Git("switch", "-c", "tax")
	w.wrote(w.Repo, "tax")
	w.Repo.Commit("Work")
	w.Repo.Git("switch", "main")
	w.Repo.Git("merge", "--no-ff", "--no-commit", "tax")
	w.wantChats(w.Repo, "")
}

func TestIndexFindsWhatNothingAnnounced(t *testing.T) {
	w := newWorld(t)
	w.Chat("old").Turn("Go", cursortest.Edit(w.Repo.Path("a.go"), apptest.Code("a")...))
	for range 10 {
		w.Chat("newer").Turn("Hello")
	}
	w.Repo.Git("switch", "-c", "tax")
	w.wantChats(w.Repo, "")
	w.Repo.Append("a.go", apptest.Code("a")...)
	w.readAll()
	w.wantChats(w.Repo, "", "old")
}

func TestAMissingObjectCostsOnlyItsOwnFile(t *testing.T) {
	w := newWorld(t)
	w.wrote(w.Repo, "lost")
	w.wrote(w.Repo, "kept")
	w.Repo.Git("switch", "-c", "tax")
	w.Repo.Commit("Work")
	blob := w.Repo.Rev("HEAD:lost.go")
	w.Repo.Remove(".git/objects/" + blob[:2] + "/" + blob[2:])
	w.wantChats(w.Repo, "", "kept")
	w.wantProblem("missing or unreadable object")
}

func TestAnEditThatIsReadAfterItsCommitWasTracedStillLands(t *testing.T) {
	w := newWorld(t)
	w.wrote(w.Repo, "first")
	late := w.Chat("read later").Turn("Wait")
	w.Repo.Git("switch", "-c", "tax")
	w.Repo.Append("b.go", apptest.Code("b")...)
	w.Repo.Commit("Work")
	w.wantChats(w.Repo, "", "first")
	w.wantWhy(w.Repo, "b.go", 2)

	late.More(cursortest.Edit(w.Repo.Path("b.go"), apptest.Code("b")...))
	w.wantChats(w.Repo, "", "first", "read later")
	w.wantWhy(w.Repo, "b.go", 2, "Wait")
}

func TestForgettingLeavesNoTraceInTheLinks(t *testing.T) {
	w := newWorld(t)
	c := w.Chat("secret").Turn("Go", cursortest.Edit(w.Repo.Path("merger-plans.go"), apptest.Code("a")...))
	w.Repo.Append("merger-plans.go", apptest.Code("a")...)
	w.wantChats(w.Repo, "", "secret")
	_, err := w.app.ForgetChats(t.Context(), protocol.ChatsParams{IDs: []string{c.ID}})
	apptest.Must(t, err)
	w.wantChats(w.Repo, "")
	w.wantWhy(w.Repo, "merger-plans.go", 1)
	files, _ := filepath.Glob(filepath.Join(w.DataDir(), "*.*"))
	for _, file := range files {
		if content, _ := os.ReadFile(file); bytes.Contains(content, []byte("merger-plans")) {
			t.Errorf("%s still names the chat's file", file)
		}
	}
}
