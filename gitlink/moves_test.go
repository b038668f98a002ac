package gitlink

import (
	"os"
	"testing"
	"time"

	"backstory/gitlink/gittest"
)

func TestAFileIsFollowedThroughItsRenames(t *testing.T) {
	t.Parallel()
	repo, ctx := gittest.New(t).Repo("app"), t.Context()
	for _, name := range []string{"staged", "beside", "deleted"} {
		repo.Append(name, "the first line of "+name, "the second line of "+name)
	}
	repo.Append("sub/other", "other")
	repo.Commit("Add")
	repo.Git("mv", "staged", "sub/moved")
	equal(t, os.Rename(repo.Path("beside"), repo.Path("renamed")), nil)
	repo.Remove("deleted")
	equal(t, must(open(t, repo).Moves(ctx, []string{"staged", "beside", "deleted", "never"})),
		map[string]string{"sub/moved": "staged", "renamed": "beside"})

	repo.Commit("Move")
	repo.Git("mv", "sub/moved", "last")
	since := repo.Sandbox.Now
	repo.Commit("Move again")
	r := open(t, repo)
	equal(t, must(r.FormerNames(ctx, "last", time.Time{})), []string{"sub/moved", "staged"})
	equal(t, must(r.FormerNames(ctx, "last", since)), []string{"sub/moved"})
	equal(t, must(r.HeadBlobs(ctx, []string{"last", "staged"})), map[string]string{"last": repo.Rev("HEAD:last")})
}
