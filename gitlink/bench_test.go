package gitlink

import (
	"testing"

	"backstory/gitlink/gittest"
)

// Each round opens the repository anew, as a command does.
func BenchmarkLargeRepository(b *testing.B) {
	repo, ctx := gittest.New(b).Large("big", 100_000, 50_000), b.Context()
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
