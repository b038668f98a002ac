package gitlink

import (
	"context"
	"errors"
	"os"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"backstory/gitlink/gittest"
)

// branchOff gives a repository a branch feat, with three commits whose blobs pack as deltas.
func branchOff(repo *gittest.Repo) *gittest.Repo {
	repo.Append("src/a.go", numbered("base", 200)...)
	repo.Commit("Base")
	repo.Git("switch", "-c", "feat")
	for _, line := range []string{"one", "two", "three"} {
		repo.Append("src/a.go", line)
		repo.Commit(line)
	}
	return repo
}

func checkFeat(t *testing.T, repo *gittest.Repo, r *Repo) {
	t.Helper()
	ctx, tip := t.Context(), repo.Rev("feat")
	equal(t, must(r.Head(ctx)), Head{Branch: "feat", Commit: tip})
	equal(t, must(r.Branches(ctx)), map[string]string{"main": repo.Rev("main"), "feat": tip})
	equal(t, must(r.DefaultBranch(ctx)), "main")
	equal(t, hashes(must(r.Ahead(ctx, "HEAD", "main", "origin/main"))), strings.Fields(repo.Git("rev-list", "main..feat")))
	equal(t, must(r.Changes(ctx, tip)), []FileChange{{Path: "src/a.go", Added: []string{"three"}}})
	equal(t, must(r.Diff(ctx, "main", "feat")), []FileChange{{Path: "src/a.go", Added: []string{"one", "two", "three"}}})
	repo.Append("src/a.go", "four")
	equal(t, must(r.Uncommitted(ctx, []string{"src/a.go"})), []FileChange{{Path: "src/a.go", Added: []string{"four"}}})
	equal(t, must(r.Tracks(ctx, "src/a.go")), true)
}

func TestEveryKindOfRepositoryWithoutTheGitProgram(t *testing.T) {
	t.Parallel()
	for name, commands := range map[string]string{
		"loose":             "status",
		"packed":            "gc --aggressive",
		"deltas by hash":    "-c repack.useDeltaBaseOffset=false repack -adf",
		"maintenance packs": "maintenance run --task=loose-objects; prune-packed",
		"sparse":            "sparse-checkout set --sparse-index src",
		"odd config": "config branch.feat.rebase merges; config branch.feat.merge refs/pull/1/head; " +
			"config remote.origin.fetch ^refs/heads/x; config extensions.worktreeConfig true",
	} {
		t.Run(name, func(t *testing.T) {
			eachGit(t, func(t *testing.T, s *gittest.Sandbox) {
				repo := branchOff(s.Repo("app"))
				for command := range strings.SplitSeq(commands, ";") {
					repo.Git(strings.Fields(command)...)
				}
				checkFeat(t, repo, openWithoutGit(t, repo))
			})
		})
	}
}

func TestRepositoriesThatShareOrLackHistory(t *testing.T) {
	eachGit(t, func(t *testing.T, s *gittest.Sandbox) {
		origin := branchOff(s.Repo("origin"))
		origin.Git("switch", "main")
		for name, flags := range map[string][]string{"shared": {"--reference", origin.Root}, "shallow": {"--depth=4", "--no-single-branch"}} {
			clone := origin.Clone(name, flags...)
			clone.Git("switch", "feat")
			checkFeat(t, clone, openWithoutGit(t, clone))
		}
		tree := s.At("tree")
		origin.Git("worktree", "add", tree.Root, "feat")
		checkFeat(t, tree, openWithoutGit(t, tree))

		r := open(t, origin.Clone("tip", "--depth=1", "--no-single-branch"))
		equal(t, len(must(r.Ahead(t.Context(), "origin/feat", "main"))), 1)
		// Taking the last commit for a root would claim that it added every line.
		if changes, err := r.Changes(t.Context(), "HEAD"); !errors.Is(err, ErrMissingObject) {
			t.Errorf("Changes = %v, %v", changes, err)
		}
		if changes, err := r.Diff(t.Context(), "main", "origin/feat"); !errors.Is(err, ErrMissingObject) {
			t.Errorf("Diff = %v, %v", changes, err)
		}
	})
}

func TestRepositoriesThatNeedTheGitProgram(t *testing.T) {
	eachGit(t, func(t *testing.T, s *gittest.Sandbox) {
		sha256 := branchOff(s.Repo("sha256", "--object-format=sha256"))
		checkFeat(t, sha256, open(t, sha256))
		if _, err := openWithoutGit(t, sha256).Head(t.Context()); !errors.Is(err, ErrNoProgram) {
			t.Errorf("without git: %v", err)
		}
		old := branchOff(s.Repo("old"))
		old.Git("-c", "pack.indexVersion=1", "gc")
		checkFeat(t, old, open(t, old))
		t.Run("reftable", func(t *testing.T) {
			repo := branchOff(reftableRepo(t, s))
			checkFeat(t, repo, open(t, repo))
		})
	})
}

func TestHeadStates(t *testing.T) {
	eachRefFormat(t, func(t *testing.T, repo *gittest.Repo) {
		r, ctx, start := open(t, repo), t.Context(), repo.Rev("HEAD")
		repo.Git("switch", "--detach")
		equal(t, must(r.Head(ctx)), Head{Commit: start})
		repo.Git("switch", "-c", "a/@")
		tip := commitLine(repo, "a")
		play(t, repo, strings.Fields("! rebase --exec false main"))
		equal(t, must(r.Head(ctx)), Head{Branch: "a/@", Commit: tip, Rebasing: true})
		repo.Git("rebase", "--abort")
		equal(t, must(r.Head(ctx)), Head{Branch: "a/@", Commit: tip})
		repo.Git("switch", "--orphan", "fresh")
		equal(t, must(r.Head(ctx)), Head{Branch: "fresh", Unborn: true})
		repo.Write("new.go", "first")
		equal(t, must(r.Uncommitted(ctx, []string{"new.go"})), []FileChange{{Path: "new.go", Added: []string{"first"}}})
		equal(t, branchAt(timelineOf(t, repo), soon(repo.Sandbox)), unknown)
	})
}

func TestDefaultBranchAndResolve(t *testing.T) {
	eachRefFormat(t, func(t *testing.T, repo *gittest.Repo) {
		r, ctx, start := open(t, repo), t.Context(), repo.Rev("HEAD")
		for _, step := range [][2]string{
			{"branch -m trunk", ""},
			{"branch master", "master"},
			{"update-ref refs/remotes/origin/main HEAD", "main"},
			{"symbolic-ref refs/remotes/origin/HEAD refs/remotes/origin/release/1", "main"},
			{"update-ref refs/remotes/origin/release/1 HEAD", "release/1"},
		} {
			repo.Git(strings.Fields(step[0])...)
			equal(t, must(r.DefaultBranch(ctx)), step[1])
		}
		repo.Git("tag", "-a", "-m", "One", "v1")
		for _, rev := range []string{"HEAD", "trunk", "origin/main", "origin/HEAD", "refs/heads/master", "v1", start} {
			equal(t, must(r.Commit(ctx, rev)).Hash, start)
		}
		for _, rev := range []string{"", "absent", "origin/release", "--all", "../config", "config", "HEAD@{1}", "tr*"} {
			if hash, err := r.Resolve(ctx, rev); !errors.Is(err, ErrNoRevision) {
				t.Errorf("Resolve(%q) = %q, %v", rev, hash, err)
			}
		}
	})
}

func TestDamageCostsOnlyWhatItTouches(t *testing.T) {
	t.Parallel()
	repo := gittest.New(t).Repo("app")
	r, ctx := open(t, repo), t.Context()
	repo.Write("lost.go", "lost\n")
	tip := commitLine(repo, "kept")
	blob := repo.Rev("HEAD:lost.go")
	repo.Remove(".git/objects/" + blob[:2] + "/" + blob[2:])
	changes, err := r.Changes(ctx, tip)
	equal(t, changes, []FileChange{{Path: "kept.txt", Added: []string{"line of kept"}}})
	equal(t, errors.Is(err, ErrMissingObject), true)

	repo.Write(".git/refs/heads/empty", "")
	repo.Write(".git/refs/heads/main.lock", tip)
	equal(t, must(r.Branches(ctx)), map[string]string{"main": tip})

	repo.Write(".git/HEAD", "nonsense")
	if _, err := r.Head(ctx); err == nil || !strings.Contains(err.Error(), "HEAD is damaged") {
		t.Errorf("damaged HEAD: %v", err)
	}
	equal(t, os.RemoveAll(repo.Root), nil)
	_, headErr := r.Head(ctx)
	_, branchesErr := r.Branches(ctx)
	_, openErr := Open(ctx, r.Checkout(), Options{})
	for _, err := range []error{headErr, branchesErr, openErr} {
		if !errors.Is(err, ErrNoCheckout) {
			t.Errorf("vanished repository: %v", err)
		}
	}
}

func TestReadsFollowARepack(t *testing.T) {
	t.Parallel()
	repo := branchOff(gittest.New(t).Repo("app"))
	r := openWithoutGit(t, repo)
	must(r.Commit(t.Context(), "main"))
	repo.Git("gc")
	checkFeat(t, repo, r)
}

func TestConcurrentAndCancelledReads(t *testing.T) {
	t.Parallel()
	for _, format := range []string{"sha1", "sha256"} {
		r := open(t, branchOff(gittest.New(t).Repo("app", "--object-format="+format)))
		cancelled, cancel := context.WithCancel(t.Context())
		t.Cleanup(cancel)
		var group errgroup.Group
		for range 4 {
			group.Go(func() error {
				_, _ = r.Diff(cancelled, "main", "feat")
				_, err := r.Diff(t.Context(), "main", "feat")
				cancel()
				return err
			})
		}
		equal(t, group.Wait(), nil)
		_, err := r.Ahead(cancelled, "feat")
		equal(t, errors.Is(err, context.Canceled), true)
	}
}

func TestAheadReadsOnlyTheBranch(t *testing.T) {
	t.Parallel()
	r := open(t, gittest.New(t).Large("big", 500, 20))
	equal(t, len(must(r.Ahead(t.Context(), "feat", "main"))), 3)
	read := 0
	for range r.objects.commits.Range {
		read++
	}
	equal(t, read, 4)
}
