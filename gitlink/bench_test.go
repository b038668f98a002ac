package gitlink

import (
	"fmt"
	"strings"
	"testing"

	"backstory/gitlink/gittest"
)

// bigRepo has a long main with no working files, and a branch feat of three commits on its tip.
// The branch stale holds one commit, made on main's first.
func bigRepo(s *gittest.Sandbox, commits, files int) *gittest.Repo {
	var stream strings.Builder
	commit := func(branch string, n int, from string) {
		fmt.Fprintf(&stream, "commit refs/heads/%s\nmark :%d\ncommitter Dev <dev@example.invalid> %d +0000\ndata 0\n%s", branch, n, 1_600_000_000+n, from)
	}
	write := func(file, n int) {
		fmt.Fprintf(&stream, "M 100644 inline d%d/e%d/f%d.go\ndata <<END\nline %d of %d\nEND\n", file/1000, file/30%34, file, n, file)
	}
	commit("main", 1, "")
	for file := range files {
		write(file, 1)
	}
	for n := 2; n <= commits+4; n++ {
		switch {
		case n <= commits:
			commit("main", n, "")
		case n == commits+4:
			commit("stale", n, "from :1\n")
		default:
			commit("feat", n, fmt.Sprintf("from :%d\n", n-1))
		}
		write(n%files, n)
	}
	repo := s.Init("big")
	repo.Feed(strings.NewReader(stream.String()), "fast-import", "--quiet")
	return repo
}

// Each round opens the repository anew, as a command does.
func BenchmarkLargeRepository(b *testing.B) {
	repo, ctx := bigRepo(gittest.New(b), 100_000, 50_000), b.Context()
	checkout := must(Find(repo.Root))
	for _, step := range []struct {
		name string
		run  func(*Repo)
	}{
		{"Version", func(*Repo) { must(Find(repo.Root)).Version() }},
		{"Head", func(r *Repo) { must(r.Head(ctx)) }},
		{"Ahead", func(r *Repo) { must(r.Ahead(ctx, "feat", "main")) }},
		{"Changes", func(r *Repo) { must(r.Changes(ctx, "feat")) }},
		{"Diff", func(r *Repo) { must(r.Diff(ctx, "main", "feat")) }},
		{"AheadFromTheFirstCommit", func(r *Repo) { must(r.Ahead(ctx, "stale", "main")) }},
	} {
		b.Run(step.name, func(b *testing.B) {
			for b.Loop() {
				r := must(Open(ctx, checkout, Options{}))
				step.run(r)
				_ = r.Close()
			}
		})
	}
}

func BenchmarkTimeline(b *testing.B) {
	times := make([]int64, 20_000)
	for i := range times {
		times[i] = int64(i) * 60
	}
	log, head := switches(times...)
	for b.Loop() {
		NewTimeline(MergeLogs(log, log), head, nil)
	}
}
