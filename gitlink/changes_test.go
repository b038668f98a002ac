package gitlink

import (
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"backstory/gitlink/gittest"
)

func TestChanges(t *testing.T) {
	t.Parallel()
	repo := gittest.New(t).Repo("app")
	r, ctx := openWithoutGit(t, repo), t.Context()
	equal(t, must(r.Changes(ctx, "HEAD")), []FileChange{{Path: "README.md", Added: []string{"# app"}}})
	for _, name := range []string{"moved", "edited", "a.b", "a/b", "a0"} {
		repo.Append(name, numbered(name, 10)...)
	}
	repo.Write("becomes a folder", "file\n")
	repo.Write("endings", "one\ntwo")
	repo.Commit("Before")

	repo.Git("mv", "moved", "a/moved")
	repo.Git("mv", "edited", "\u00e9dited")
	repo.Append("\u00e9dited", "more", "")
	repo.Remove("becomes a folder")
	repo.Write("becomes a folder/inside", "inside")
	repo.Write("endings", "one\r\ntwo\r\nthree\r\n")
	repo.Write("image", "\x00\x01")
	repo.Write("large", strings.Repeat("x\n", MaxFileSize/2+1))
	repo.Write("README.md", "# App\n")
	want := []FileChange{
		{Path: "README.md", Added: []string{"# App"}, Removed: []string{"# app"}},
		{Path: "a/moved", OldPath: "moved"},
		{Path: "becomes a folder", Removed: []string{"file"}, Deleted: true},
		{Path: "becomes a folder/inside", Added: []string{"inside"}},
		{Path: "endings", Added: []string{"three"}},
		{Path: "image", Binary: true},
		{Path: "large", Binary: true},
		{Path: "\u00e9dited", OldPath: "edited", Added: []string{"more", ""}},
	}
	equal(t, must(r.Changes(ctx, repo.Commit("After"))), want)
	repo.Git("gc")
	equal(t, must(openWithoutGit(t, repo).Changes(ctx, "HEAD")), want)
}

func TestMergesAddNothing(t *testing.T) {
	t.Parallel()
	repo := gittest.New(t).Repo("app")
	repo.Git("switch", "-c", "feat")
	commitLine(repo, "ours")
	repo.Git("switch", "main")
	commitLine(repo, "merged")
	repo.Git("switch", "feat")
	repo.Git("merge", "main")
	repo.Git("switch", "main")
	commitLine(repo, "later")
	r := open(t, repo)
	equal(t, must(r.Changes(t.Context(), "feat")), nil)
	equal(t, must(r.Diff(t.Context(), "main", "feat")), []FileChange{{Path: "ours.txt", Added: []string{"line of ours"}}})
}

func TestDiffLinesAccountsForEveryLine(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	// The last size has more distinct lines than there are code points below the surrogates.
	for _, size := range []int{1, 5, 50, 300, 60_000} {
		before := append(numbered("line", size), "", "}", "", "}")
		after := slices.Clone(before)
		for _, line := range append(numbered("new", 4), "}", "") {
			after = slices.Insert(after, random.IntN(len(after)), line)
			gone := random.IntN(len(after))
			after = slices.Delete(after, gone, gone+1)
		}
		added, removed := diffLines(strings.Join(before, "\n")+"\n", strings.Join(after, "\n")+"\n")
		if !slices.Equal(sorted(append(before, added...)), sorted(append(after, removed...))) {
			t.Errorf("%d lines: added %.200q, removed %.200q", size, added, removed)
		}
	}
}

func TestUncommittedAndIgnored(t *testing.T) {
	eachGit(t, func(t *testing.T, s *gittest.Sandbox) {
		repo := s.Repo("app")
		repo.Append("deleted.go", "gone")
		repo.Append("old name.go", numbered("kept", 5)...)
		repo.Append("crlf.go", "one", "two")
		repo.Append("tracked.log", "old")
		repo.Append("model.bin", "version https://git-lfs.github.com/spec/v1")
		repo.Commit("Before")
		repo.Append(".gitignore", "*.log", "!keep.log", "/build/")
		repo.Append(".git/info/exclude", "mine")
		s.At(".").Append(".config/git/ignore", ".env")
		s.Repo("app/nested")
		repo.Remove("deleted.go")
		repo.Git("mv", "old name.go", "new name.go")
		repo.Write("crlf.go", "one\r\ntwo\r\n")
		changed := []string{"README.md", "src/new.go", "keep.log", "tracked.log", "model.bin", "new name.go"}
		ignored := []string{"a.log", "build/out.js", "src/mine", ".env", "nested/README.md", "../outside", ".git/description"}
		for _, name := range slices.Concat(changed, ignored) {
			repo.Append(name, "new")
		}
		paths := slices.Concat(changed, ignored, []string{"deleted.go", "old name.go", "crlf.go", "absent.go", "src", "README.md"})
		if runtime.GOOS != "windows" {
			paths = append(paths, ":(glob)is a file name")
		}

		r, added := open(t, repo), []string{"new"}
		equal(t, must(r.Uncommitted(t.Context(), paths)), []FileChange{
			{Path: "README.md", Added: added},
			{Path: "deleted.go", Removed: []string{"gone"}, Deleted: true},
			{Path: "keep.log", Added: added},
			{Path: "new name.go", OldPath: "old name.go", Added: added},
			{Path: "src/new.go", Added: added},
			{Path: "tracked.log", Added: added},
		})
		want := map[string]bool{"build/absent": true, "": true}
		for _, name := range ignored {
			want[name] = true
		}
		equal(t, must(r.Ignored(t.Context(), append(paths, "build/absent", ""))), want)
		for name, want := range map[string]bool{"README.md": true, "new name.go": true, "src/new.go": false, "src": false} {
			equal(t, must(r.Tracks(t.Context(), name)), want)
		}

		symlink(t, s.Home, repo.Path("home"))
		symlink(t, s.Path("outside"), repo.Path("alias"))
		equal(t, must(r.Ignored(t.Context(), []string{"home/outside"})), map[string]bool{"home/outside": true})
		equal(t, must(r.Uncommitted(t.Context(), []string{"home/outside", "alias"})), nil)
	})
}
