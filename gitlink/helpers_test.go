package gitlink

import (
	"fmt"
	"os/exec"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"backstory/gitlink/gittest"
)

// eachGit runs a test with each git program, in a new sandbox.
func eachGit(t *testing.T, test func(*testing.T, *gittest.Sandbox)) {
	t.Parallel()
	for _, program := range gittest.Programs() {
		version, err := exec.Command(program, "--version").Output()
		if err != nil {
			t.Fatalf("running %s: %v", program, err)
		}
		t.Run(string(version[len("git version "):len(version)-1]), func(t *testing.T) {
			t.Parallel()
			s := gittest.New(t)
			s.Program = program
			test(t, s)
		})
	}
}

// eachRefFormat runs a test on a new repository, with each git program and each way that it can store refs.
func eachRefFormat(t *testing.T, test func(*testing.T, *gittest.Repo)) {
	eachGit(t, func(t *testing.T, s *gittest.Sandbox) {
		t.Run("files", func(t *testing.T) { test(t, sibling(t, s).Repo("app")) })
		t.Run("reftable", func(t *testing.T) { test(t, reftableRepo(t, sibling(t, s))) })
	})
}

// sibling returns a new sandbox with the same git.
func sibling(t *testing.T, s *gittest.Sandbox) *gittest.Sandbox {
	other := gittest.New(t)
	other.Program = s.Program
	return other
}

func reftableRepo(t *testing.T, s *gittest.Sandbox) *gittest.Repo {
	if _, err := s.At(".").Try("init", "--ref-format=reftable", "probe"); err != nil {
		t.Skip("reftable needs git 2.45; name one in GITTEST_PROGRAMS")
	}
	return s.Repo("app", "--ref-format=reftable")
}

func open(t testing.TB, repo *gittest.Repo) *Repo {
	t.Helper()
	checkout, err := Find(repo.Root)
	if err != nil {
		t.Fatal(err)
	}
	r, err := Open(t.Context(), checkout, Options{Git: repo.Sandbox.Program, Env: repo.Sandbox.Env()})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = r.Close() })
	return r
}

// openWithoutGit proves that an answer comes from go-git alone.
func openWithoutGit(t testing.TB, repo *gittest.Repo) *Repo {
	r := open(t, repo)
	r.program = func() (string, error) { return "", ErrNoProgram }
	return r
}

// must is for calls whose failure is not what a test is about.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func whole(log []LogEntry, damaged int, err error) []LogEntry {
	if damaged > 0 {
		panic(fmt.Sprint(damaged, " damaged reflog lines"))
	}
	return must(log, err)
}

func equal[T any](t testing.TB, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty(), cmpopts.IgnoreUnexported(Lineage{})); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func timelineOf(t testing.TB, repo *gittest.Repo) Timeline {
	r, ctx := open(t, repo), t.Context()
	var lineages []Lineage
	for name := range must(r.Branches(ctx)) {
		lineages = append(lineages, NewLineage(name, whole(r.BranchLog(ctx, name))))
	}
	return NewTimeline(whole(r.HeadLog(ctx)), must(r.Head(ctx)), nil, lineages...)
}

// commitLine commits one new line in a file of its own, so that nothing conflicts with it.
func commitLine(repo *gittest.Repo, name string) string {
	repo.Append(name+".txt", "line of "+name)
	return repo.Commit(name)
}

func hashes(commits []Commit) []string {
	var list []string
	for _, commit := range commits {
		list = append(list, commit.Hash)
	}
	return list
}

func sorted(list []string) []string {
	return slices.Sorted(slices.Values(list))
}

func numbered(prefix string, count int) []string {
	lines := make([]string, count)
	for i := range lines {
		lines[i] = fmt.Sprintf("%s number %d of this file", prefix, i)
	}
	return lines
}
