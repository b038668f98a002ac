package linker_test

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"backstory/protocol"
	"backstory/sidecar/internal/dev/apptest"
	"backstory/sidecar/internal/dev/cursortest"
)

func (w *world) forgetChat(c *cursortest.Chat) {
	w.t.Helper()
	_, err := w.app.ForgetChats(w.t.Context(), protocol.ChatsParams{IDs: []string{c.ID}})
	apptest.Must(w.t, err)
}

func (w *world) wantNotInIndex(secret string) {
	w.t.Helper()
	files, _ := filepath.Glob(filepath.Join(w.DataDir(), "*.*"))
	if len(files) < 2 {
		w.t.Fatalf("the index has the files %v", files)
	}
	for _, file := range files {
		content, err := os.ReadFile(file)
		apptest.Must(w.t, err)
		if at := bytes.Index(content, []byte(secret)); at >= 0 {
			w.t.Errorf("%s still holds %q", file, content[at:min(at+40, len(content))])
		}
	}
}

func TestAKeptBlameFollowsEveryChange(t *testing.T) {
	w := newWorld(t)
	first := w.Chat("first").Turn("Write one", write(w.Repo, "a.go", "one"))
	late := w.Chat("late").Turn("Write two")
	w.Repo.Append("a.go", apptest.Code("two")...)
	w.Repo.Commit("Work")
	w.wantRanges(w.Repo, "a.go", "1-4 Write one")

	late.More(cursortest.Edit(w.Repo.Path("a.go"), apptest.Code("two")...))
	w.wantRanges(w.Repo, "a.go", "1-4 Write one", "5-8 Write two")

	third := w.Chat("third").Turn("Write three", editTo(w.Repo, "a.go", codeText("three", "one", "two")))
	w.beforeAndAfterCommit(func() { w.wantRanges(w.Repo, "a.go", "1-4 Write three", "5-8 Write one", "9-12 Write two") })
	w.wantRanges(w.Repo, "HEAD~:a.go", "1-4 Write one", "5-8 Write two")

	w.forgetChat(first)
	w.wantRanges(w.Repo, "a.go", "1-4 Write three", "9-12 Write two")

	third.Rewind(0).Turn("Something else")
	w.wantRanges(w.Repo, "a.go", "9-12 Write two")
}

func TestAKeptBlameOfAnUnlistedRevisionLearnsOfAnOlderChat(t *testing.T) {
	w := newWorld(t)
	origin := w.addOrigin()
	origin.Git("switch", "-c", "theirs")
	older := w.Chat("older").Turn("Write one")
	origin.Write("a.go", codeText("one"))
	origin.Commit("One")
	w.Chat("newer").Turn("Write two", cursortest.Edit(w.Repo.Path("a.go"), apptest.Code("two")...))
	origin.Write("a.go", codeText("one", "two"))
	origin.Commit("Two")
	w.Repo.Git("fetch", "-q")
	w.wantRanges(w.Repo, "origin/theirs:a.go", "5-8 Write two")
	older.More(cursortest.Edit(w.Repo.Path("a.go"), apptest.Code("one")...))
	w.wantRanges(w.Repo, "origin/theirs:a.go", "1-4 Write one", "5-8 Write two")
}

func TestForgettingOneChatLeavesAnothersUncommittedLinkToFollowItsLines(t *testing.T) {
	w := newWorld(t)
	w.Chat("kept").Turn("Go", write(w.Repo, "a.go", "a"))
	c := w.Chat("secret").Turn("Go", write(w.Repo, "b.go", "b"))
	w.Repo.Remove("b.go")
	w.Repo.Append("a.go", apptest.Code("b")...)
	w.Repo.Git("switch", "-c", "tax")
	w.wantChats(w.Repo, "", "kept", "secret")
	w.forgetChat(c)
	w.Repo.Remove("a.go")
	w.wantChats(w.Repo, "")
}

func TestForgettingASubagentTakesItsNamesFromItsParent(t *testing.T) {
	w := newWorld(t)
	parent := w.Chat("parent").Turn("Delegate", write(w.Repo, "a.go", "a"))
	child := parent.Subagent("child")
	parent.More(cursortest.Task("Write it", child.ID))
	child.Turn("Do it", write(w.Repo, "merger-plans.go", "b"))
	w.Repo.Git("switch", "-c", "tax")
	w.wantRanges(w.Repo, "merger-plans.go", "1-4 Delegate")
	w.forgetChat(child)
	w.wantNotInIndex("merger-plans")
	w.wantChats(w.Repo, "", "parent")
	w.wantRanges(w.Repo, "merger-plans.go")
}

func TestForgettingAChatGivesItsLinesToTheOtherThatWroteThem(t *testing.T) {
	w := newWorld(t)
	w.Chat("first").Turn("Try", write(w.Repo, "a.go", "a"))
	w.Repo.Remove("a.go")
	second := w.Chat("second").Turn("Try again", write(w.Repo, "a.go", "a"))
	w.Repo.Git("switch", "-c", "tax")
	w.Repo.Commit("Work")
	w.wantChats(w.Repo, "", "second")
	w.wantRanges(w.Repo, "a.go", "1-4 Try again")
	w.forgetChat(second)
	w.wantChats(w.Repo, "", "first")
	w.wantRanges(w.Repo, "a.go", "1-4 Try")
}

// The names in the repository's own commits are git's, and stay.
func TestForgettingLeavesNoNameThatOnlyTheChatKnew(t *testing.T) {
	t.Parallel()
	const secret = "merger-plans"
	for name, then := range map[string]func(w *world){
		"renamed":               func(w *world) { w.renameFile(secret+".go", secret+"-2.go") },
		"renamed and committed": func(w *world) { w.renameFile(secret+".go", "public.go"); w.Repo.Commit("Work") },
		"deleted":               func(w *world) { w.Repo.Remove(secret + ".go") },
		"moved over a committed file": func(w *world) {
			w.Repo.Append("README.md", apptest.Code("a")...)
			w.Repo.Remove(secret + ".go")
			w.Repo.Commit("Work")
			w.wantRanges(w.Repo, "README.md", "2-5 Go")
		},
		"a committed file moved there": func(w *world) {
			w.Repo.Git("mv", "old.go", secret+"-3.go")
			w.wantWhy(w.Repo, secret+"-3.go", 6, "Go")
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.Repo.Write("old.go", codeText("old"))
			w.wrote(w.Repo, "kept")
			w.Repo.Commit("Base")
			w.Repo.Write(secret+"-caf\u00e9.go", codeText("b"))
			w.Repo.Append(".git/info/exclude", secret+"-caf*")
			c := w.Chat("secret").Turn("Go", write(w.Repo, secret+".go", "a"), write(w.Repo, "old.go", "more"),
				cursortest.Edit(w.Repo.Path(secret+"-cafe\u0301.go"), apptest.Code("b")...), cursortest.Edit(w.Git.Path(secret+"/notes.md"), "Outside"))
			w.readAll()
			then(w)
			w.readAll()
			w.forgetChat(c)
			w.wantNotInIndex(secret)
			w.wantRanges(w.Repo, "kept.go", "1-4 Write kept")
		})
	}
}
