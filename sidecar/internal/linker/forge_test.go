package linker_test

import (
	"strings"
	"testing"

	"backstory/gitlink/gittest"
	"backstory/sidecar/internal/dev/apptest"
	"backstory/sidecar/internal/dev/cursortest"
)

// addOrigin gives Repo a remote, in which a test does what the forge would.
func (w *world) addOrigin() *gittest.Repo {
	origin := w.Repo.Clone("forge/app")
	gits(origin, "remote remove origin; config receive.denyCurrentBranch updateInstead")
	w.Repo.Git("remote", "add", "origin", origin.Root)
	gits(w.Repo, "fetch -q origin; branch -u origin/main")
	return origin
}

func squashOn(origin *gittest.Repo, branch, author string) string {
	origin.Git("merge", "--squash", branch)
	origin.Git("commit", "-m", "The pull request (#7)", "--author", author)
	origin.Git("branch", "-D", branch)
	return origin.Rev("HEAD")
}

const (
	sameAuthor  = "Dev <dev@example.invalid>"
	forgeAuthor = "Dev <7+dev@noreply.example.invalid>"
)

func TestASquashOnTheForgeIsTheSameLanding(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		author string
		prune  bool
	}{
		"same author": {sameAuthor, false}, "another address": {forgeAuthor, false}, "another address, branch collected": {forgeAuthor, true},
	} {
		t.Run(name, func(t *testing.T) {
			eitherWay(t, func(w *world, look func()) {
				origin := w.addOrigin()
				w.Repo.Git("switch", "-c", "tax")
				c := w.Chat("tax").Turn("Write tax", write(w.Repo, "tax.go", "tax"),
					apptest.Edit(w.Repo, "tax.go", "const flatPercent = 19", "var warnedOnce sync.Once"))
				w.Repo.Commit("One")
				c.Turn("Replace the draft", editTo(w.Repo, "tax.go", codeText("tax")+"var roundingMode = money.HalfEven\nvar exemptRegions = loadExemptions()\n"))
				w.Repo.Commit("Two")
				c.Turn("Write fee", write(w.Repo, "fee.go", "fee"))
				w.Repo.Commit("Three")
				w.Repo.Git("push", "-q", "origin", "tax")
				look()
				origin.Append("other.go", apptest.Code("other")...)
				origin.Commit("Somebody else's")
				squash := squashOn(origin, "tax", test.author)
				gits(w.Repo, "switch main; pull -q --prune; branch -D tax")
				if test.prune {
					expire(w.Repo)
				}
				for turn := range 3 {
					w.wantAmongCommits(c, turn, squash)
				}
				w.wantRanges(w.Repo, "tax.go", "1-4 Write tax", "5-6 Replace the draft")
				w.wantWhy(w.Repo, "fee.go", 2, "Write fee")
				w.wantLandedIn(w.Repo, "tax.go", squash)
				w.wantChats(w.Repo, "main")
				w.Repo.Git("switch", "-c", "next")
				w.wrote(w.Repo, "next")
				w.Repo.Commit("Next")
				w.wantChats(w.Repo, "", "next")
			})
		})
	}
}

func TestASquashHoldsTheTurnsWhoseFilesTheBranchLaterDroppedOrRenamed(t *testing.T) {
	eitherWay(t, func(w *world, look func()) {
		origin := w.addOrigin()
		w.Repo.Git("switch", "-c", "tax")
		c := w.Chat("tax").Turn("Write tax", write(w.Repo, "tax.go", "tax"), write(w.Repo, "a.go", "a"), write(w.Repo, "b.go", "b"))
		w.Repo.Commit("One")
		c.Turn("Write fee", write(w.Repo, "old.go", "fee"))
		w.Repo.Commit("Two")
		gits(w.Repo, "rm a.go b.go; mv old.go fee.go; commit -m Tidy; push -q origin tax")
		look()
		squash := squashOn(origin, "tax", forgeAuthor)
		gits(w.Repo, "switch main; pull -q")
		w.wantRanges(w.Repo, "tax.go", "1-4 Write tax")
		w.wantRanges(w.Repo, "fee.go", "1-4 Write fee")
		w.wantAmongCommits(c, 0, squash)
	})
}

func TestASquashIsKnownOnceItIsFetched(t *testing.T) {
	w := newWorld(t)
	origin := w.addOrigin()
	w.Repo.Git("switch", "-c", "tax")
	c := w.wrote(w.Repo, "tax")
	own := w.Repo.Commit("Work")
	w.Repo.Git("push", "-q", "origin", "tax")
	w.wantTurnCommits(c, 0, own)
	squash := squashOn(origin, "tax", forgeAuthor)
	w.Repo.Git("fetch", "-q")
	w.wantTurnCommits(c, 0, own, squash)
	w.wantEvidence(c, "tax: checkout edits")
	w.wantLandedIn(w.Repo, "tax.go", own)
}

func TestABranchThatTakesInASquashedOneDoesNotListItsChats(t *testing.T) {
	t.Parallel()
	for name, update := range map[string]string{
		"by a merge": "merge --no-edit origin/main", "by a rebase": "rebase --onto origin/main tax", "by a reset": "reset --soft origin/main; commit -m Again",
	} {
		t.Run(name, func(t *testing.T) {
			eitherWay(t, func(w *world, look func()) {
				origin := w.addOrigin()
				for _, branch := range []string{"tax", "tips"} {
					w.Repo.Git("switch", "-c", branch)
					w.wrote(w.Repo, branch)
					w.Repo.Commit(branch)
				}
				w.Repo.Git("push", "-q", "origin", "tax")
				look()
				squashOn(origin, "tax", forgeAuthor)
				gits(w.Repo, "fetch -q; "+update+"; branch -D tax")
				w.wantChats(w.Repo, "", "tips")
				w.wantRanges(w.Repo, "tax.go", "1-4 Write tax")
			})
		})
	}
}

func TestARebaseOnTheForgeIsTheSameLanding(t *testing.T) {
	eitherWay(t, func(w *world, look func()) {
		origin := w.addOrigin()
		w.Repo.Git("switch", "-c", "tax")
		c := w.wrote(w.Repo, "tax")
		first := w.Repo.Commit("One")
		c.Turn("Write fee", write(w.Repo, "tax.go", "fee"))
		second := w.Repo.Commit("Two")
		w.Repo.Git("push", "-q", "origin", "tax")
		look()
		origin.Commit("Somebody else's")
		gits(origin, "rebase main tax; switch main; merge --ff-only tax")
		gits(w.Repo, "switch main; pull -q; branch -D tax")
		w.wantTurnCommits(c, 0, first, w.Repo.Rev("HEAD~"))
		w.wantTurnCommits(c, 1, second, w.Repo.Rev("HEAD"))
		w.wantRanges(w.Repo, "tax.go", "1-4 Write tax", "5-8 Write fee")
		w.wantChats(w.Repo, "main")
	})
}

func TestAColleaguesPulledLineIsNotAnUnmergedChats(t *testing.T) {
	w := newWorld(t)
	origin := w.addOrigin()
	w.Repo.Git("switch", "-c", "tax")
	shared := "\tdatabase := openTestDatabase(t, defaultFixtures)"
	c := w.Chat("tax").Turn("Test tax", apptest.Edit(w.Repo, "shop_test.go", append(apptest.Code("tax"), shared)...))
	own := w.Repo.Commit("Work")
	origin.Append("shop_test.go", append(apptest.Code("fee"), shared)...)
	origin.Git("add", "-A")
	origin.Git("commit", "-m", "Test fees", "--author", "Colleague <colleague@example.invalid>")
	gits(w.Repo, "switch main; pull -q")
	w.wantRanges(w.Repo, "shop_test.go")
	w.wantTurnCommits(c, 0, own)
}

func TestBlameReadsARevisionThatNoLocalBranchHolds(t *testing.T) {
	eitherWay(t, func(w *world, look func()) {
		origin := w.addOrigin()
		w.Repo.Git("switch", "-c", "tax")
		w.wrote(w.Repo, "tax")
		gits(w.Repo, "add -A; commit -m Work; push -q origin tax; switch main; branch -D tax")
		look()
		origin.Commit("Later")
		gits(origin, "rebase main tax; switch tax")
		origin.Write("tax.go", codeText("theirs", "tax"))
		origin.Commit("Add to it")
		w.Repo.Git("fetch", "-q")
		w.wantRanges(w.Repo, "origin/tax:tax.go", "5-8 Write tax")
		w.wantRanges(w.Repo, "origin/tax~:tax.go", "1-4 Write tax")
		w.wantChats(w.Repo, "main")
	})
}

func TestAShallowCloneClaimsNothingBelowItsEndUntilItIsDeepened(t *testing.T) {
	w := newWorld(t)
	clone := w.Git.At("code/shallow")
	c := w.Cursor.Chat("tax", clone.Root).Turn("Write tax", cursortest.Edit(clone.Path("tax.go"), apptest.Code("tax")...))
	w.Repo.Write("tax.go", codeText("tax"))
	hash := w.Repo.Commit("Work")
	w.Repo.Commit("Later")
	w.Repo.Clone("code/shallow", "--depth=1")
	result := w.blamed(clone, "tax.go", "")
	if len(result.Ranges) > 0 || !strings.Contains(strings.Join(result.Warnings, ""), "shallow") {
		t.Errorf("got %+v; want no lines, and a warning", result)
	}
	w.wantTurnCommits(c, 0)

	clone.Git("fetch", "-q", "--unshallow")
	w.wantTurnCommits(c, 0, hash)
	w.wantRanges(clone, "tax.go", "1-4 Write tax")
	apptest.Equal(t, w.blamed(clone, "tax.go", "").Warnings, nil)
}

func TestWorkInAShallowCloneIsTraced(t *testing.T) {
	w := newWorld(t)
	w.Repo.Append("a.go", apptest.Code("old")...)
	w.Repo.Commit("Old")
	clone := w.Repo.Clone("code/shallow", "--depth=1")
	w.Cursor.Chat("tax", clone.Root).Turn("Write tax", write(clone, "a.go", "tax"))
	clone.Git("switch", "-c", "tax")
	clone.Commit("Work")
	w.wantChats(clone, "", "tax")
	w.wantRanges(clone, "a.go", "5-8 Write tax")
}

func TestABranchsCommitAtAShallowEndIsTracedOnceItsParentIsThere(t *testing.T) {
	w := newWorld(t)
	clone := w.Git.At("code/shallow")
	w.Cursor.Chat("tax", clone.Root).Turn("Write tax", cursortest.Edit(clone.Path("tax.go"), apptest.Code("tax")...))
	w.Repo.Git("switch", "-c", "tax")
	w.Repo.Commit("Below the end")
	w.Repo.Write("tax.go", codeText("tax"))
	gits(w.Repo, "add -A; commit -m Work; switch main")
	w.Repo.Clone("code/shallow", "--depth=1", "--no-single-branch").Git("switch", "tax")
	for range 4 {
		clone.Commit("Later")
		w.wantChats(clone, "")
	}
	clone.Git("fetch", "-q", "--unshallow")
	w.wantChats(clone, "", "tax")
}
