package gitlink

import (
	"errors"
	"os"
	"strings"
	"testing"

	"backstory/gitlink/gittest"
)

func pairNames(pairs []FilePair) (names []string) {
	for _, pair := range pairs {
		names = append(names, pair.Path()+": "+pair.Before.Path()+" > "+pair.After.Path())
	}
	return names
}

func TestAFileIsReadAsARevisionHasIt(t *testing.T) {
	t.Parallel()
	repo, ctx := gittest.New(t).Repo("app"), t.Context()
	repo.Write("src/税/a.txt", "one\r\ntwo")
	repo.Write("src.txt", "beside the folder\n")
	first := repo.Commit("First")
	repo.Write("src/税/a.txt", "three\n")
	repo.Commit("Second")
	r := openWithoutGit(t, repo)

	old := must(r.FileAt(ctx, first, "src/税/a.txt"))
	equal(t, []string{old.Path(), old.Hash(), must(r.Text(ctx, old))}, []string{"src/税/a.txt", repo.Rev(first + ":src/税/a.txt"), "one\ntwo\n"})
	equal(t, must(r.Text(ctx, must(r.FileAt(ctx, "HEAD", "src/税/a.txt")))), "three\n")
	for _, path := range []string{"absent", "src", "src/", "src/absent/a.txt", "src.txt/a.txt", ""} {
		equal(t, must(r.FileAt(ctx, "HEAD", path)).Path(), "")
	}
	_, err := r.FileAt(ctx, "no-such-branch", "README.md")
	equal(t, errors.Is(err, ErrNoRevision), true)
}

func TestOnlyTextHasLines(t *testing.T) {
	t.Parallel()
	repo, ctx := gittest.New(t).Repo("app"), t.Context()
	repo.Write("binary", "a\x00b")
	repo.Write("lost", "its object is removed\n")
	gone := strings.Repeat("1", 40)
	repo.Git("add", "-A")
	repo.Git("update-index", "--add", "--cacheinfo", "120000,"+repo.Rev("HEAD:README.md")+",link", "--cacheinfo", "160000,"+gone+",module")
	repo.Git("commit", "-m", "Add")
	blob := repo.Rev("HEAD:lost")
	repo.Remove(".git/objects/" + blob[:2] + "/" + blob[2:])
	r := open(t, repo)
	for path, want := range map[string]error{"binary": ErrNotText, "link": ErrNotText, "module": ErrNotText, "lost": ErrMissingObject} {
		if _, err := r.Text(ctx, must(r.FileAt(ctx, "HEAD", path))); !errors.Is(err, want) {
			t.Errorf("%s: got %v; want %v", path, err, want)
		}
	}
	equal(t, []bool{IsText(nil), IsText([]byte("größe\r\n")), IsText([]byte("a\x00b")), IsText([]byte(strings.Repeat("a", MaxFileSize+1)))},
		[]bool{true, true, false, false})
}

func TestChangedFilesComeInPairs(t *testing.T) {
	t.Parallel()
	repo, ctx := gittest.New(t).Repo("app"), t.Context()
	for _, name := range []string{"changed", "deleted", "old", "same"} {
		repo.Append(name, numbered(name, 5)...)
	}
	repo.Append(".gitignore", "ignored")
	base := repo.Commit("Base")
	for _, name := range []string{"changed", "old", "created", "ignored", "unasked"} {
		repo.Append(name, "a new line in "+name)
	}
	repo.Remove("deleted")
	equal(t, os.Rename(repo.Path("old"), repo.Path("a-renamed")), nil)
	want := []string{"a-renamed: old > a-renamed", "changed: changed > changed", "created:  > created", "deleted: deleted > "}

	r := open(t, repo)
	working := must(r.WorkingFiles(ctx, []string{"same", "deleted", "created", "changed", "old", "a-renamed", "ignored", "never", "../outside"}))
	equal(t, pairNames(working), want)
	equal(t, []string{working[2].After.Hash(), must(r.Text(ctx, working[2].After))}, []string{"", "a new line in created\n"})

	repo.Remove("unasked")
	repo.Commit("Change")
	r = openWithoutGit(t, repo)
	equal(t, pairNames(must(r.FilesBetween(ctx, base, "HEAD"))), want)
	equal(t, pairNames(must(r.FilesBetween(ctx, base, base))), nil)
	equal(t, pairNames(must(r.FilesBetween(ctx, "", repo.Rev(base+"~")))), []string{"README.md:  > README.md"})
	_, err := r.FilesBetween(ctx, "no-such-branch", "HEAD")
	equal(t, errors.Is(err, ErrNoRevision), true)
}

func TestNewFilesAreThoseStagedOrNearby(t *testing.T) {
	t.Parallel()
	repo, ctx := gittest.New(t).Repo("app"), t.Context()
	repo.Append("src/committed", "one")
	repo.Commit("Base")
	for _, name := range []string{"src/beside", "src/deeper/below", "far/staged", "far/unstaged"} {
		repo.Append(name, "one")
	}
	repo.Git("add", "far/staged")
	r := openWithoutGit(t, repo)
	equal(t, must(r.NewFiles(ctx, []string{"src/missing", "no/folder"})), []string{"far/staged", "src/beside"})
	equal(t, must(r.NewFiles(ctx, nil)), []string{"far/staged"})
}
