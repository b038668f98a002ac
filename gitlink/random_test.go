package gitlink

import (
	"cmp"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"backstory/gitlink/gittest"
)

var seed = flag.Uint64("seed", 0, "for the random histories")

// A history plays random commands on real git, and notes what was checked out after each.
type history struct {
	*gittest.Repo
	random   *rand.Rand
	branches []string
	truth    map[time.Time]string
	made     map[string]string
}

func newHistory(repo *gittest.Repo, seed uint64, steps int) *history {
	h := &history{repo, rand.New(rand.NewPCG(seed, 0)), []string{"main"}, map[time.Time]string{}, map[string]string{repo.Rev("HEAD"): "main"}}
	current := "main"
	for step := range steps {
		h.step(fmt.Sprint("n", step), current)
		current = repo.Git("branch", "--show-current")
		h.truth[soon(repo.Sandbox)] = cmp.Or(current, detached)
	}
	return h
}

func (h *history) step(fresh, current string) {
	i := h.random.IntN(len(h.branches))
	other := h.branches[i]
	switch choice := h.random.IntN(12); {
	case choice < 4:
		h.made[commitLine(h.Repo, fresh)] = current
	case choice == 4:
		h.Git("switch", "-c", fresh)
		h.branches = append(h.branches, fresh)
	case choice == 5:
		h.Git("tag", fresh, other)
		h.Git("checkout", fresh)
	case choice == 6 && current != "":
		h.Git("rebase", other, h.branches[h.random.IntN(len(h.branches))])
	case choice == 7:
		h.Git("merge", other)
	case choice == 8:
		h.Git("branch", "-m", other, fresh)
		h.branches[i] = fresh
	case choice == 9:
		h.Git("reset", "--hard", other)
	default:
		h.Git("switch", other)
	}
}

func TestRandomHistories(t *testing.T) {
	eachRefFormat(t, func(t *testing.T, repo *gittest.Repo) {
		h := newHistory(repo, *seed+uint64(len(t.Name())), 120)
		timeline := timelineOf(t, h.Repo)
		for when, want := range h.truth {
			if got := branchAt(timeline, when); got != want {
				t.Errorf("at %d: got %s, want %s", when.Unix(), got, want)
			}
		}
		made := map[string]string{}
		for _, m := range slices.DeleteFunc(timeline.Commits(), func(m Made) bool { return m.Rebased }) {
			made[m.Hash] = m.Branch
		}
		for hash, want := range h.made {
			equal(t, made[hash], want)
		}
		if t.Failed() {
			t.Log(h.Git("reflog", "--date=unix"))
		}
		h.checkWalks(t)
	})
}

func (h *history) checkWalks(t *testing.T) {
	r, ctx := open(t, h.Repo), t.Context()
	for range 15 {
		tip, base := h.branches[h.random.IntN(len(h.branches))], h.branches[h.random.IntN(len(h.branches))]
		equal(t, sorted(hashes(must(r.Ahead(ctx, tip, base)))), sorted(strings.Fields(h.Git("rev-list", tip, "^"+base, "--"))))
		got := must(r.mergeBase(ctx, must(r.Commit(ctx, base)), must(r.Commit(ctx, tip))))
		if want := h.Git("merge-base", "--all", tip, base); !strings.Contains(want, got.Hash) {
			t.Errorf("merge base of %s and %s: got %s, want one of %s", tip, base, got.Hash, want)
		}
	}
	middle := h.branches[len(h.branches)*2/3]
	base := r.NewBase(middle)
	for range 15 {
		tip := h.branches[h.random.IntN(len(h.branches))]
		equal(t, sorted(hashes(must(base.Ahead(ctx, tip)))), sorted(strings.Fields(h.Git("rev-list", tip, "^"+middle, "--"))))
	}
}

// Random graphs hold what ordinary commands seldom make: criss-cross merges, and many commits in one second.
func TestWalksOnRandomGraphs(t *testing.T) {
	t.Parallel()
	for seed, perSecond := range []int{1, 3, 20, 1000} {
		h := &history{Repo: gittest.New(t).Init("app"), random: rand.New(rand.NewPCG(uint64(seed), 1))}
		var stream strings.Builder
		for n := 1; n <= 80; n++ {
			h.branches = append(h.branches, fmt.Sprint("b", n))
			fmt.Fprintf(&stream, "commit refs/heads/b%d\nmark :%d\ncommitter Dev <dev@example.invalid> %d +0000\ndata 3\n%03d\n", n, n, 1_700_000_000+n/perSecond, n)
			for _, keyword := range []string{"from", "merge"}[:min(n-1, 1+h.random.IntN(2))] {
				fmt.Fprintf(&stream, "%s :%d\n", keyword, n-1-h.random.IntN(min(n-1, 8)))
			}
		}
		h.Feed(strings.NewReader(stream.String()), "fast-import", "--quiet")
		for range 4 {
			h.checkWalks(t)
		}
	}
}
