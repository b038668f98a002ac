package gitlink

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"backstory/gitlink/gittest"
)

func symlink(t *testing.T, target, link string) {
	if err := os.Symlink(target, link); err != nil {
		t.Skip("no symbolic links here:", err)
	}
}

func roots(checkouts []Checkout) []string {
	var list []string
	for _, c := range checkouts {
		list = append(list, c.Root)
	}
	return list
}

func TestFind(t *testing.T) {
	eachGit(t, func(t *testing.T, s *gittest.Sandbox) {
		app, lib := s.Repo("app"), s.Repo("lib")
		app.Git("submodule", "add", lib.Root, "vendor/lib")
		app.Commit("Add lib")
		module := s.At("app/vendor/lib")
		tree, moduleTree, pruned := app.Worktree("app/trees/a", "a"), module.Worktree("b", "b"), app.Worktree("app/trees/pruned", "pruned")
		app.Remove(".git/worktrees/pruned")
		app.Write("fake/.git/empty", "")
		gitDir, moduleDir := app.Path(".git"), app.Path(".git/modules/vendor/lib")

		var finder Finder
		for path, want := range map[string]Checkout{
			app.Root:                         {app.Root, gitDir, gitDir},
			app.Path("not/there/yet.go"):     {app.Root, gitDir, gitDir},
			app.Path("README.md/below"):      {app.Root, gitDir, gitDir},
			app.Path("fake/a.go"):            {app.Root, gitDir, gitDir},
			tree.Path("a.go"):                {tree.Root, app.Path(".git/worktrees/a"), gitDir},
			module.Path("README.md"):         {module.Root, moduleDir, moduleDir},
			pruned.Path("README.md"):         {},
			s.Path("elsewhere/file\x00name"): {},
		} {
			got, err := finder.Find(path)
			equal(t, got, want)
			equal(t, errors.Is(err, ErrNoCheckout), want == Checkout{})
		}

		gone := app.Worktree("gone", "gone")
		gone.Remove(".")
		equal(t, roots(must(Find(tree.Root)).Worktrees()), []string{app.Root, tree.Root})
		equal(t, roots(must(Find(moduleTree.Root)).Worktrees()), []string{module.Root, moduleTree.Root})
	})
}

func TestFindResolvesSymbolicLinks(t *testing.T) {
	t.Parallel()
	s := gittest.New(t)
	app := s.Repo("app")
	app.Write("src/a.go", "")
	symlink(t, app.Path("src"), s.Path("shortcut"))
	symlink(t, s.Path("loop"), s.Path("loop"))
	checkout, name, err := new(Finder).Locate(s.Path("shortcut/new/b.go"))
	equal(t, []string{must(checkout, err).Root, name}, []string{app.Root, "src/new/b.go"})
	for path, want := range map[string]string{"shortcut/a.go": "src/a.go", "app": ".", "app2/a.go": "", "loop/a.go": ""} {
		if name, ok := checkout.Rel(s.Path(path)); name != want || ok != (want != "") {
			t.Errorf("Rel(%s) = %q, %v", path, name, ok)
		}
	}
}

func TestAPathTooLongToExist(t *testing.T) {
	t.Parallel()
	s := gittest.New(t)
	app := s.Repo("app")
	deep := strings.Repeat("d/", 10_000) + "a.go"
	var finder Finder
	checkout, name, err := finder.Locate(app.Path(deep))
	equal(t, []string{must(checkout, err).Root, name}, []string{app.Root, deep})
	for _, seen := range []*sync.Map{&finder.paths, &finder.checkouts} {
		for path := range seen.Range {
			if size := len(path.(string)); size > longestPath+len("/d") {
				t.Fatalf("looked at a folder of %d bytes", size)
			}
		}
	}
	equal(t, must(open(t, app).Ignored(t.Context(), []string{deep}))[deep], true)
}

func TestLetterCase(t *testing.T) {
	t.Parallel()
	s := gittest.New(t)
	app := s.Repo("Caf\u00e9")
	equal(t, storedName(s.Home, "cafe\u0301"), "Caf\u00e9")
	if other := s.Path("CAF\u00c9"); exists(other) {
		equal(t, must(Find(other)).Root, app.Root)
	}
}

func TestIsContainer(t *testing.T) {
	t.Parallel()
	s := gittest.New(t)
	top := must(Find(s.Init("git").Root))
	s.Init("git/one")
	s.Init("git/deep/two")
	equal(t, top.IsContainer(), false)
	s.Init("git/two")
	equal(t, top.IsContainer(), true)
}

func TestVersionChangesWithTheRepository(t *testing.T) {
	eachRefFormat(t, func(t *testing.T, repo *gittest.Repo) {
		checkout := must(Find(repo.Root))
		for _, command := range []string{
			"work a", "switch -c feat/a", "branch feat/b", "branch -f feat/b HEAD~1", "branch -m feat/b feat/c",
			"branch -D feat/c", "update-ref refs/remotes/origin/main HEAD", "worktree add ../tree", "-C ../tree switch --detach",
			"remote add origin somewhere", "reflog expire --expire=all --all",
		} {
			repo.Git("pack-refs", "--all")
			before := checkout.Version()
			repo.Git("status")
			equal(t, checkout.Version(), before)
			if play(t, repo, strings.Fields(command)); checkout.Version() == before {
				t.Errorf("%s left the version as it was", command)
			}
		}
		equal(t, checkout.WatchDirs()[0], checkout.GitDir)
	})
}

func TestFindProgram(t *testing.T) {
	dir := t.TempDir()
	tool := filepath.Join(dir, "made-up-tool")
	if runtime.GOOS == "windows" {
		tool += ".exe"
	}
	equal(t, os.WriteFile(tool, nil, 0o755), nil)
	t.Chdir(dir)
	t.Setenv("PATH", "."+string(os.PathListSeparator))
	for _, configured := range []string{"", "./made-up-tool", filepath.Join(dir, "absent")} {
		if path, err := FindProgram("made-up-tool", configured); !errors.Is(err, ErrNoProgram) {
			t.Errorf("with %q: got %q, %v", configured, path, err)
		}
	}
	equal(t, must(FindProgram("other", tool)), tool)
	if runtime.GOOS != "windows" {
		must(FindProgram("sh", "")) // in a usual folder, though not on PATH
	}
	t.Setenv("PATH", dir)
	equal(t, must(FindProgram("made-up-tool", "")), tool)
}
