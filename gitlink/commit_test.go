package gitlink

import (
	"errors"
	"testing"

	"backstory/gitlink/gittest"
)

func TestARevisionIsAllThatGitTakesForACommit(t *testing.T) {
	eachRefFormat(t, func(t *testing.T, repo *gittest.Repo) {
		first := commitLine(repo, "first")
		repo.Git("tag", "-a", "v1", "-m", "One")
		commitLine(repo, "second")
		r := open(t, repo)
		for _, rev := range []string{first, first[:8], "v1", "HEAD~", "main^", "main@{1}", ":/first"} {
			commit, err := r.ParseRevision(t.Context(), rev)
			if err != nil || commit.Hash != first {
				t.Errorf("%q: got %s, %v", rev, commit.Hash, err)
			}
		}
		for _, rev := range []string{"", "absent", "HEAD~9", "HEAD:README.md", "HEAD^{tree}", "v1..main", "^main", "--all"} {
			if commit, err := r.ParseRevision(t.Context(), rev); !errors.Is(err, ErrNoRevision) {
				t.Errorf("%q: got %s, %v", rev, commit.Hash, err)
			}
		}
	})
}

func TestAnAuthorIsAnAddressInLowerCase(t *testing.T) {
	t.Parallel()
	repo := gittest.New(t).Repo("app")
	repo.Git("commit", "--allow-empty", "-m", "Theirs", "--author", "Zoë Other <Zoe@Example.INVALID>")
	equal(t, must(openWithoutGit(t, repo).Commit(t.Context(), "HEAD")).Author(), "zoe@example.invalid")
}
