package gitlink

import (
	"container/heap"
	"context"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// An Ancestry reads the commits below a tip, newest first, and only as far as it is asked to. Where a parent is
// missing, as in a shallow clone, that line ends. It is not safe for concurrent use.
type Ancestry struct {
	repo  *Repo
	limit int
	// nodes outlive a change of tip. Those reached from the present one have its round as their order.
	nodes   map[string]*node
	parents map[*node][]*node
	tip     string
	round   int
	queue   nodeQueue
	read    int
}

// NewAncestry returns one that reads at most limit commits below a tip.
func (r *Repo) NewAncestry(limit int) *Ancestry {
	return &Ancestry{repo: r, limit: limit, nodes: map[string]*node{}, parents: map[*node][]*node{}}
}

// DateSlack is by how much a parent's date may be later than its child's.
const DateSlack = 24 * time.Hour

// Holds reports whether a commit of some date is the tip, or one of its ancestors. Past the limit it is not known.
func (a *Ancestry) Holds(ctx context.Context, tip, hash string, date time.Time) (held, known bool) {
	if tip != a.tip {
		a.start(ctx, tip)
	}
	for {
		if n := a.nodes[hash]; n != nil && n.order == a.round {
			return true, true
		}
		if a.next(ctx, date.Add(-DateSlack)) == nil {
			return false, !a.hasMore(date.Add(-DateSlack))
		}
	}
}

// Since returns the tip and its ancestors back to a date, newest first.
func (a *Ancestry) Since(ctx context.Context, tip string, date time.Time) (commits []Commit) {
	a.start(ctx, tip)
	for n := a.next(ctx, date.Add(-DateSlack)); n != nil; n = a.next(ctx, date.Add(-DateSlack)) {
		if !n.CommitTime.Before(date) {
			commits = append(commits, n.Commit)
		}
	}
	return commits
}

func (a *Ancestry) start(ctx context.Context, tip string) {
	a.tip, a.round, a.queue, a.read = tip, a.round+1, nil, 0
	a.reach(a.nodesOf(ctx, tip))
}

func (a *Ancestry) hasMore(notBefore time.Time) bool {
	return len(a.queue) > 0 && !a.queue[0].CommitTime.Before(notBefore)
}

func (a *Ancestry) next(ctx context.Context, notBefore time.Time) *node {
	if a.read >= a.limit || !a.hasMore(notBefore) {
		return nil
	}
	n := heap.Pop(&a.queue).(*node)
	if a.read++; a.parents[n] == nil {
		a.parents[n] = a.nodesOf(ctx, n.Parents...)
	}
	a.reach(a.parents[n])
	return n
}

func (a *Ancestry) reach(nodes []*node) {
	for _, n := range nodes {
		if n.order != a.round {
			n.order = a.round
			heap.Push(&a.queue, n)
		}
	}
}

func (a *Ancestry) nodesOf(ctx context.Context, revs ...string) (nodes []*node) {
	for _, rev := range revs {
		commit, err := a.repo.Commit(ctx, rev)
		if err != nil {
			continue
		}
		if a.nodes[commit.Hash] == nil {
			a.nodes[commit.Hash] = &node{Commit: commit}
		}
		nodes = append(nodes, a.nodes[commit.Hash])
	}
	return nodes
}

// IsShallowEnd reports whether a shallow clone's history stops at a commit.
func (r *Repo) IsShallowEnd(hash string) bool { return slices.Contains(r.ShallowEnds(), hash) }

// ShallowEnds returns the commits at which a shallow clone's history stops.
func (r *Repo) ShallowEnds() []string {
	list, _ := readRegular(filepath.Join(r.checkout.CommonDir, "shallow"), maxGitFile)
	return strings.Fields(string(list))
}
