package linker_test

import (
	"strings"
	"testing"

	"backstory/sidecar/internal/dev/cursortest"
)

func TestARewrittenBranchKeepsEachTurnsLines(t *testing.T) {
	t.Parallel()
	for name, script := range map[string]string{
		"amend":        "commit -a --amend --no-edit",
		"fixup":        "commit -a --fixup HEAD; rebase -i --autosquash main",
		"soft reset":   "commit -am Two; reset --soft main; commit -m Both",
		"mixed reset":  "commit -am Two; reset main; add -A; commit -m Both",
		"rebase":       "commit -am Two; switch main; commit --allow-empty -m Later; rebase main tax",
		"rebase twice": "commit -am Two; rebase -f main; rebase -f main",
	} {
		t.Run(name, func(t *testing.T) {
			eitherWay(t, func(w *world, look func()) {
				c := w.wrote(w.Repo, "tax")
				w.Repo.Git("switch", "-c", "tax")
				w.Repo.Commit("One")
				fee := w.Chat("fee").Turn("Write fee", write(w.Repo, "tax.go", "fee"))
				for command := range strings.SplitSeq(script, "; ") {
					gits(w.Repo, command)
					look()
				}
				w.wantRanges(w.Repo, "tax.go", "1-4 Write tax", "5-8 Write fee")
				w.wantAmongCommits(fee, 0, w.Repo.Rev("HEAD"))
				w.wantAmongCommits(c, 0, w.Repo.Git("log", "--format=%H", "--diff-filter=A", "--", "tax.go"))
				w.wantEvidence(c, "main: checkout", "tax: edits")
				w.wantEvidence(fee, "tax: checkout edits")
			})
		})
	}
}

func TestAnInteractiveRebaseReordersSquashesAndDrops(t *testing.T) {
	eitherWay(t, func(w *world, look func()) {
		w.Repo.Git("switch", "-c", "work")
		chats, commits := map[string]*cursortest.Chat{}, map[string]string{}
		for _, name := range []string{"a", "b", "c", "d"} {
			chats[name] = w.wrote(w.Repo, name)
			commits[name] = w.Repo.Commit(name)
		}
		look()
		w.Repo.Write(".git/todo", "pick "+commits["d"]+"\npick "+commits["a"]+"\nsquash "+commits["c"]+"\n")
		w.Repo.Git("-c", "sequence.editor=cp .git/todo", "rebase", "-i", "main")
		for name, revision := range map[string]string{"d": "HEAD~", "a": "HEAD", "c": "HEAD"} {
			w.wantLandedIn(w.Repo, name+".go", w.Repo.Rev(revision))
			w.wantAmongCommits(chats[name], 0, w.Repo.Rev(revision))
		}
		w.wantTurnCommits(chats["b"], 0, commits["b"])
	})
}

func TestACherryPickCarriesOnlyItsOwnChat(t *testing.T) {
	eitherWay(t, func(w *world, look func()) {
		gits(w.Repo, "branch release; switch -c work")
		w.wrote(w.Repo, "feature")
		w.Repo.Commit("Feature")
		c := w.wrote(w.Repo, "fix")
		fix := w.Repo.Commit("Fix")
		look()
		gits(w.Repo, "switch release; cherry-pick -x work")
		w.wantChats(w.Repo, "", "fix")
		w.wantTurnCommits(c, 0, fix, w.Repo.Rev("HEAD"))
		w.wantLandedIn(w.Repo, "fix.go", w.Repo.Rev("HEAD"))
	})
}

func TestARevertIsNotTheTurnsWork(t *testing.T) {
	eitherWay(t, func(w *world, look func()) {
		w.Repo.Write("a.go", codeText("byHand"))
		w.Repo.Commit("Base")
		c := w.Chat("tax").Turn("Replace it", editTo(w.Repo, "a.go", "var roundingMode = money.HalfEven\nvar exemptRegions = loadExemptions()\n"))
		hash := w.Repo.Commit("Work")
		gits(w.Repo, "switch -c undo; revert -n HEAD")
		look()
		w.wantChats(w.Repo, "")
		w.Repo.Commit("Revert")
		w.wantChats(w.Repo, "")
		w.wantRanges(w.Repo, "a.go")
		w.wantTurnCommits(c, 0, hash)
	})
}

func TestACommitThatIsUndoneAndMadeOnAnotherBranchTakesItsChatAlong(t *testing.T) {
	eitherWay(t, func(w *world, look func()) {
		w.Repo.Git("switch", "-c", "wrong")
		c := w.Chat("tax").Turn("Write tax", write(w.Repo, "tax.go", "tax"))
		w.Chat("others").Turn("Write more", write(w.Repo, "a.go", "a"), write(w.Repo, "b.go", "b"))
		w.Repo.Commit("Too soon")
		look()
		gits(w.Repo, "reset --soft main; switch -c tax; rm -f a.go b.go")
		look()
		w.wantChats(w.Repo, "", "tax")
		hash := w.Repo.Commit("Work")
		w.wantChats(w.Repo, "", "tax")
		w.wantAmongCommits(c, 0, hash)
	})
}

func TestAStashCarriesAnEditToTheBranchWhereItIsPopped(t *testing.T) {
	eitherWay(t, func(w *world, look func()) {
		w.Repo.Write("a.go", codeText("one", "two", "three"))
		w.Repo.Commit("Base")
		gits(w.Repo, "switch -c tax")
		w.Repo.Write("a.go", codeText("zero", "one", "two", "three"))
		w.Repo.Commit("By hand")
		gits(w.Repo, "switch -c wrong main")
		c := w.Chat("tax").Turn("Write tax", write(w.Repo, "a.go", "tax"))
		look()
		w.Repo.Git("stash")
		look()
		gits(w.Repo, "switch tax; stash pop")
		w.wantEvidence(c, "tax: edits", "wrong: checkout")
		w.wantRanges(w.Repo, "a.go", "17-20 Write tax")
		w.wantTurnCommits(c, 0, w.Repo.Commit("Work"))
		w.wantEvidence(c, "tax: edits", "wrong: checkout")
	})
}

func TestOneEditIsSplitOverTwoCommits(t *testing.T) {
	t.Parallel()
	for name, between := range map[string]string{
		"of one branch": "status", "of stacked branches": "switch -c second", "of branches side by side": "stash; switch -c second main; stash pop",
	} {
		t.Run(name, func(t *testing.T) {
			eitherWay(t, func(w *world, look func()) {
				w.Repo.Write("a.go", codeText("one", "two", "three"))
				w.Repo.Commit("Base")
				c := w.Chat("both").Turn("Write both", editTo(w.Repo, "a.go", codeText("head", "one", "two", "three", "tail")))
				w.Repo.Git("switch", "-c", "first")
				w.Repo.Feed(strings.NewReader("y\nn\n"), "add", "-p")
				w.Repo.Git("commit", "-m", "Head")
				first := w.Repo.Rev("HEAD")
				look()
				gits(w.Repo, between)
				w.wantChats(w.Repo, "", "both")
				w.wantTurnCommits(c, 0, first, w.Repo.Commit("Tail"))
				w.wantChats(w.Repo, "", "both")
				w.wantChats(w.Repo, "first", "both")
				w.wantWhy(w.Repo, "a.go", strings.Count(w.Repo.Read("a.go"), "\n")-1, "Write both")
				w.wantRanges(w.Repo, first+":a.go", "1-4 Write both")
			})
		})
	}
}

func TestAToolThatRestacksWithoutACheckoutKeepsEachBranchsChats(t *testing.T) {
	t.Parallel()
	for name, keepsDate := range map[string]bool{"with the author's date": true, "with a new date": false} {
		t.Run(name, func(t *testing.T) {
			eitherWay(t, func(w *world, look func()) {
				stack := []string{"lower", "middle", "upper"}
				for _, branch := range stack {
					w.Repo.Git("switch", "-c", branch)
					w.wrote(w.Repo, branch)
					w.Repo.Commit(branch)
				}
				look()
				w.Repo.Git("switch", "main")
				parent := w.Repo.Commit("Later")
				for _, branch := range stack {
					parent = w.copyCommit(branch, parent, keepsDate)
					w.Repo.Git("update-ref", "refs/heads/"+branch, parent)
				}
				for _, branch := range stack {
					w.wantChats(w.Repo, branch, branch)
				}
				w.Repo.Git("switch", "upper")
				w.wantLandedIn(w.Repo, "lower.go", w.Repo.Rev("lower"))
				gits(w.Repo, "branch -D lower")
				w.wantChats(w.Repo, "", "upper")
			})
		})
	}
}

// copyCommit writes a commit's tree under another parent, and touches no ref.
func (w *world) copyCommit(revision, parent string, keepDate bool) string {
	if !keepDate {
		return w.Repo.Git("commit-tree", revision+"^{tree}", "-p", parent, "-m", w.Repo.Git("log", "-1", "--format=%s", revision))
	}
	committer := w.Repo.Git("var", "GIT_COMMITTER_IDENT")
	object := w.Repo.Git("log", "-1", "--date=raw", "--format=tree %T%nparent "+parent+"%nauthor %an <%ae> %ad%ncommitter "+committer+"%n%n%s", revision)
	return w.Repo.Feed(strings.NewReader(object+"\n"), "hash-object", "-t", "commit", "-w", "--stdin")
}

func TestRebasingAWholeStackKeepsEachBranchsChats(t *testing.T) {
	eitherWay(t, func(w *world, look func()) {
		for _, branch := range []string{"lower", "upper"} {
			w.Repo.Git("switch", "-c", branch)
			w.wrote(w.Repo, branch)
			w.Repo.Commit(branch)
		}
		look()
		gits(w.Repo, "switch main; commit --allow-empty -m Later; rebase --update-refs main upper")
		w.wantChats(w.Repo, "lower", "lower")
		w.wantChats(w.Repo, "upper", "upper")
	})
}

func TestATurnThatMadeTheBranchAndItsCommitKeepsThemThroughARebase(t *testing.T) {
	eitherWay(t, func(w *world, look func()) {
		w.Repo.Write("a.go", codeText("byHand"))
		c := w.Chat("ship").Turn("Ship it")
		gits(w.Repo, "switch -c tax; add -A; commit -m Charge")
		made := w.Repo.Rev("HEAD")
		c.More(cursortest.Shell("git switch -c tax && git add -A && git commit -F message.txt", "[tax "+made[:7]+"] Charge\n 1 file changed"))
		look()
		gits(w.Repo, "switch main; commit --allow-empty -m Later; rebase main tax")
		w.wantEvidence(c, "main: checkout", "tax: edits")
		w.wantTurnCommits(c, 0, made, w.Repo.Rev("HEAD"))
		w.wantRanges(w.Repo, "a.go")
		gits(w.Repo, "switch -c next; commit --allow-empty -m Charge")
		w.wantChats(w.Repo, "")
	})
}
