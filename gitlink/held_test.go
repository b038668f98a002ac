package gitlink

import (
	"strings"
	"testing"
	"time"

	"backstory/gitlink/gittest"
)

func TestHeldSinceGoesBackToTheLastCommitBeforeAMoment(t *testing.T) {
	repo := gittest.New(t).Repo("app")
	repo.Append("a", "one")
	repo.Commit("One")
	since := repo.Sandbox.Tick()
	repo.Commit("Nothing")
	repo.Append("a", "two")
	repo.Commit("Two")
	r := open(t, repo)
	held := func(name, line string, since time.Time) bool {
		return must(r.HeldSince(t.Context(), name, since, func(text string) bool { return strings.Contains(text, line) }))
	}
	equal(t, held("a", "one", since), true)
	equal(t, held("a", "two", since), false)
	equal(t, held("a", "one", time.Time{}), false)
	equal(t, held("README.md", "\n", time.Time{}), false)
	equal(t, held("never", "one", since), false)
}
