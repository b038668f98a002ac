package gitlink

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"backstory/gitlink/gittest"
)

// readObjectsAndRefs calls each method that needs more than a few git files.
func readObjectsAndRefs(ctx context.Context, r *Repo) map[string]error {
	errs := map[string]error{}
	paths := []string{"src/a.go", "untracked.go"}
	_, errs["Branches"] = r.Branches(ctx)
	_, errs["DefaultBranch"] = r.DefaultBranch(ctx)
	_, _, errs["BranchLog"] = r.BranchLog(ctx, "feat")
	_, errs["Commit"] = r.Commit(ctx, "HEAD")
	_, errs["Ahead"] = r.Ahead(ctx, "feat", "main")
	_, errs["Changes"] = r.Changes(ctx, "feat")
	_, errs["Diff"] = r.Diff(ctx, "main", "feat")
	_, errs["Uncommitted"] = r.Uncommitted(ctx, paths)
	_, errs["Ignored"] = r.Ignored(ctx, paths)
	_, errs["Tracks"] = r.Tracks(ctx, paths[1])
	return errs
}

func filesUnder(t *testing.T, root string) map[string]string {
	files := map[string]string{}
	equal(t, filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[path] = must(entry.Info()).ModTime().String() + string(must(os.ReadFile(path)))
		}
		return err
	}), nil)
	return files
}

// setTraps names, wherever git accepts a program, one that leaves a file in the home folder.
func setTraps(repo *gittest.Repo) {
	s := repo.Sandbox
	signed := strings.Replace(repo.Git("cat-file", "commit", "HEAD"), "\n\n", "\ngpgsig -----BEGIN PGP SIGNATURE-----\n \n -----END PGP SIGNATURE-----\n\n", 1)
	repo.Git("reset", "--soft", repo.Feed(strings.NewReader(signed), "hash-object", "-w", "-t", "commit", "--stdin"))
	trap := filepath.ToSlash(s.Path("trap"))
	_ = os.WriteFile(trap, []byte("#!/bin/sh\necho \"$@\" >>'"+trap+".sprung'\nexit 1\n"), 0o755)
	for _, key := range []string{
		"core.fsmonitor", "core.pager", "pager.log", "pager.config", "core.sshCommand", "core.alternateRefsCommand", "gpg.program",
		"diff.external", "diff.x.textconv", "diff.x.command", "filter.x.clean", "filter.x.smudge", "filter.x.process", "remote.origin.uploadpack",
	} {
		repo.Git("config", key, trap)
	}
	repo.Git("config", "log.showSignature", "true")
	repo.Git("config", "format.pretty", "%G?")
	repo.Write(".gitattributes", "* diff=x filter=x\n")
	repo.Append("src/a.go", "changed")
	repo.Append("untracked.go", "new")
}

func checkGuest(t *testing.T, repo *gittest.Repo, allowed error) {
	setTraps(repo)
	home, ctx := repo.Sandbox.Home, t.Context()
	before := filesUnder(t, home)
	r := open(t, repo)
	must(r.Head(ctx))
	must(r.Remotes(ctx))
	whole(r.HeadLog(ctx))
	for name, err := range readObjectsAndRefs(ctx, r) {
		if err != nil && !errors.Is(err, allowed) {
			t.Errorf("%s: %v", name, err)
		}
	}
	if _, err := r.Diff(ctx, "main", "feat"); !errors.Is(err, allowed) {
		t.Errorf("Diff: got %v, want %v", err, allowed)
	}
	equal(t, r.Close(), nil)
	equal(t, filesUnder(t, home), before)

	if _, _ = repo.Try("status"); !exists(repo.Sandbox.Path("trap.sprung")) {
		t.Error("git status sprang no trap, so this test proves nothing")
	}
}

func TestNothingIsWrittenFetchedOrRun(t *testing.T) {
	eachGit(t, func(t *testing.T, s *gittest.Sandbox) {
		for _, format := range []string{"sha1", "sha256"} {
			t.Run(format, func(t *testing.T) {
				checkGuest(t, branchOff(sibling(t, s).Repo("app", "--object-format="+format)), nil)
			})
			t.Run(format+" partial clone", func(t *testing.T) {
				origin := branchOff(sibling(t, s).Repo("app", "--object-format="+format))
				origin.Git("config", "uploadpack.allowFilter", "true")
				clone := origin.Clone("clone", "--filter=blob:none")
				clone.Git("branch", "main", "origin/main")
				checkGuest(t, clone, ErrMissingObject)
			})
		}
		t.Run("reftable", func(t *testing.T) { checkGuest(t, branchOff(reftableRepo(t, s)), nil) })
	})
}

func TestGitVariablesOfAnotherRepositoryAreIgnored(t *testing.T) {
	t.Parallel()
	s := gittest.New(t)
	repo, other := branchOff(s.Repo("app", "--object-format=sha256")), s.Repo("other")
	r := open(t, repo)
	r.env = append(r.env, "GIT_COMMON_DIR="+other.Path(".git"), "GIT_OBJECT_DIRECTORY="+other.Path(".git/objects"))
	checkFeat(t, repo, r)
}
