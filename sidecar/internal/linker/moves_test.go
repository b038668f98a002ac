package linker_test

import (
	"os"
	"strings"
	"testing"

	"backstory/sidecar/internal/dev/apptest"
	"backstory/sidecar/internal/dev/cursortest"
)

// beforeAndAfterCommit checks what must hold of a change both while it is uncommitted and once it is committed.
func (w *world) beforeAndAfterCommit(check func()) {
	w.t.Helper()
	check()
	w.Repo.Commit("Work")
	check()
}

func (w *world) renameFile(from, to string) {
	apptest.Must(w.t, os.Rename(w.Repo.Path(from), w.Repo.Path(to)))
}

func TestMovingAChatsCommittedCodeKeepsItsWriterAndLinksNothing(t *testing.T) {
	t.Parallel()
	for name, to := range map[string]string{"to a new file": "new.go", "to another file": "b.go", "to another folder": "pkg/new.go"} {
		t.Run(name, func(t *testing.T) {
			eitherWay(t, func(w *world, look func()) {
				w.Repo.Write("a.go", codeText("one", "two"))
				w.Repo.Write("b.go", codeText("three"))
				w.Repo.Commit("Base")
				w.Chat("tax").Turn("Write tax", write(w.Repo, "a.go", "tax"))
				w.Repo.Commit("Tax")
				for range 10 {
					w.Chat("newer").Turn("Hello")
				}
				look()
				w.Repo.Git("switch", "-c", "tidy")
				w.Repo.Write("a.go", codeText("one", "two"))
				w.Repo.Write(to, codeText("tax")+w.Repo.Read(to))
				w.beforeAndAfterCommit(func() {
					w.wantRanges(w.Repo, to, "1-4 Write tax")
					w.wantChats(w.Repo, "")
				})
			})
		})
	}
}

func TestCodeThatIsMovedBeforeItsFirstCommitLinksItsChat(t *testing.T) {
	t.Parallel()
	for name, to := range map[string]string{"to a new file": "new.go", "to another file": "b.go"} {
		t.Run(name, func(t *testing.T) {
			eitherWay(t, func(w *world, look func()) {
				w.Repo.Write("a.go", codeText("one", "two"))
				w.Repo.Write("b.go", codeText("three"))
				w.Repo.Commit("Base")
				w.Chat("tax").Turn("Write tax", write(w.Repo, "a.go", "tax"))
				w.Repo.Git("switch", "-c", "tax")
				look()
				w.Repo.Write("a.go", codeText("one", "two"))
				w.Repo.Write(to, codeText("tax")+w.Repo.Read(to))
				w.beforeAndAfterCommit(func() {
					w.wantRanges(w.Repo, to, "1-4 Write tax")
					w.wantChats(w.Repo, "", "tax")
				})
			})
		})
	}
}

func TestAFileThatIsRenamedBeforeItsFirstCommitLinksItsChat(t *testing.T) {
	t.Parallel()
	for name, to := range map[string]string{"in its folder": "levy.go", "into another, staged": "pkg/levy.go"} {
		t.Run(name, func(t *testing.T) {
			eitherWay(t, func(w *world, look func()) {
				w.wrote(w.Repo, "tax")
				w.Repo.Git("switch", "-c", "tax")
				look()
				w.Repo.Write("pkg/keep", "")
				if w.renameFile("tax.go", to); strings.Contains(to, "/") {
					look()
					w.Repo.Git("add", "-A")
				}
				w.beforeAndAfterCommit(func() {
					w.wantChats(w.Repo, "", "tax")
					w.wantRanges(w.Repo, to, "1-4 Write tax")
				})
			})
		})
	}
}

func TestAnUncommittedLinkThroughARenamedFileFollowsTheBranchAndGoesWithTheFile(t *testing.T) {
	w := newWorld(t)
	c := w.wrote(w.Repo, "tax")
	w.renameFile("tax.go", "levy.go")
	w.Repo.Git("switch", "-c", "tax")
	w.wantEvidence(c, "main: checkout", "tax: edits")
	w.Repo.Git("switch", "-c", "next")
	w.wantEvidence(c, "main: checkout", "next: edits")
	w.Repo.Append("levy.go", "// By hand.")
	w.wantEvidence(c, "main: checkout", "next: edits")
	w.Repo.Remove("levy.go")
	w.wantEvidence(c, "main: checkout")
}

func TestAChatThatOnlyDeletedIsOnTheBranch(t *testing.T) {
	t.Parallel()
	for name, remove := range map[string]func(w *world) cursortest.Step{
		"lines": func(w *world) cursortest.Step { return editTo(w.Repo, "a.go", codeText("one", "three")) },
		"a file": func(w *world) cursortest.Step {
			w.Repo.Remove("a.go")
			return cursortest.Tool(11, "delete_file", cursortest.Object{"relativeWorkspacePath": w.Repo.Path("a.go")}, cursortest.Object{})
		},
	} {
		t.Run(name, func(t *testing.T) {
			eitherWay(t, func(w *world, look func()) {
				w.Repo.Write("a.go", codeText("one", "two", "three"))
				w.Repo.Commit("Base")
				look()
				c := w.Chat("prune").Turn("Drop the dead code", remove(w))
				look()
				w.Repo.Git("switch", "-c", "prune")
				w.wantChats(w.Repo, "", "prune")
				w.Repo.Git("stash")
				w.wantChats(w.Repo, "")
				w.Repo.Git("stash", "pop")
				w.wantChats(w.Repo, "", "prune")
				w.wantTurnCommits(c, 0, w.Repo.Commit("Work"))
				w.Repo.Git("switch", "-c", "next")
				w.wantEvidence(c, "main: checkout", "prune: edits")
			})
		})
	}
}

func TestDeletingAFileOnTheBranchThatIsOutIsUncommittedWork(t *testing.T) {
	w := newWorld(t)
	w.Repo.Write("a.go", codeText("one"))
	w.Repo.Commit("Base")
	c := w.wrote(w.Repo, "first")
	w.Repo.Commit("First")
	w.wantEvidence(c, "main: checkout edits")
	w.Repo.Remove("a.go")
	c = w.Chat("prune").Turn("Drop it", cursortest.Tool(11, "delete_file", cursortest.Object{"relativeWorkspacePath": w.Repo.Path("a.go")}, cursortest.Object{}))
	w.wantEvidence(c, "main: checkout edits")
	w.Repo.Write("a.go", codeText("one"))
	w.wantEvidence(c, "main: checkout")
}
