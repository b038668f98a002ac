package gitlink

import (
	"testing"
	"time"

	"backstory/gitlink/gittest"
)

// holds gives "yes", "no" or "unknown".
func holds(t *testing.T, a *Ancestry, tip, hash string) string {
	switch held, known := a.Holds(t.Context(), tip, hash, must(a.repo.Commit(t.Context(), hash)).CommitTime); {
	case !known:
		return "unknown"
	case held:
		return "yes"
	default:
		return "no"
	}
}

func TestAnAncestryAnswersForOneTipAfterAnother(t *testing.T) {
	t.Parallel()
	repo := gittest.New(t).Repo("app")
	root := repo.Rev("HEAD")
	repo.Git("switch", "-c", "side")
	side := commitLine(repo, "side")
	repo.Git("switch", "main")
	own := commitLine(repo, "own")
	repo.Git("merge", "--no-edit", "side")
	merge := repo.Rev("HEAD")
	r := openWithoutGit(t, repo)
	a := r.NewAncestry(100)
	for _, question := range [][3]string{
		{merge, merge, "yes"}, {merge, side, "yes"}, {merge, root, "yes"}, {merge, own, "yes"},
		{own, side, "no"}, {own, merge, "no"}, {own, root, "yes"}, {"side", own, "no"}, {"main", side, "yes"},
	} {
		equal(t, holds(t, a, question[0], question[1]), question[2])
	}
	equal(t, hashes(a.Since(t.Context(), "main", time.Time{})), []string{merge, own, side, root})
	equal(t, hashes(a.Since(t.Context(), "main", must(r.Commit(t.Context(), own)).CommitTime)), []string{merge, own})
	equal(t, holds(t, a, "main", root), "yes")
}

func TestAnAncestryDoesNotGuessPastItsLimit(t *testing.T) {
	t.Parallel()
	repo := gittest.New(t).Repo("app")
	commits := []string{repo.Rev("HEAD"), repo.Commit("1"), repo.Commit("2"), repo.Commit("3")}
	a := openWithoutGit(t, repo).NewAncestry(2)
	equal(t, []string{holds(t, a, "main", commits[0]), holds(t, a, "main", commits[1])}, []string{"unknown", "yes"})
	equal(t, hashes(a.Since(t.Context(), "main", time.Time{})), []string{commits[3], commits[2]})
}

func TestAnAncestryThatHasReadEverythingKnows(t *testing.T) {
	t.Parallel()
	repo := gittest.New(t).Repo("app")
	tip, later := repo.Commit("1"), repo.Commit("2")
	a := openWithoutGit(t, repo).NewAncestry(2)
	equal(t, holds(t, a, tip, later), "no")
}

func TestAnAncestryLooksBelowACommitOfAClockThatWasBehind(t *testing.T) {
	t.Parallel()
	repo := gittest.New(t).Repo("app")
	parent := repo.Commit("Right")
	since := repo.Sandbox.Now
	repo.Sandbox.Advance(-3 * time.Hour)
	repo.Commit("Behind")
	a := openWithoutGit(t, repo).NewAncestry(100)
	equal(t, holds(t, a, "main", parent), "yes")
	equal(t, hashes(a.Since(t.Context(), "main", since)), []string{parent})
}

func TestAnAncestryEndsWhereAShallowCloneDoes(t *testing.T) {
	t.Parallel()
	repo := gittest.New(t).Repo("app")
	end, tip := repo.Commit("1"), repo.Commit("2")
	r := openWithoutGit(t, repo.Clone("shallow", "--depth=2"))
	equal(t, hashes(r.NewAncestry(100).Since(t.Context(), "main", time.Time{})), []string{tip, end})
	equal(t, r.ShallowEnds(), []string{end})
	equal(t, []bool{r.IsShallowEnd(end), r.IsShallowEnd(tip), open(t, repo).IsShallowEnd(end)}, []bool{true, false, false})
}
