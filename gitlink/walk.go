package gitlink

import (
	"container/heap"
	"context"
	"errors"
	"fmt"
	"slices"
)

// Ahead returns the commits that tip holds and none of exclude does, newest first. All are
// revisions; an excluded one that does not exist is ignored, so a caller may name both main and
// origin/main. Like git, it reads both histories back to where they meet, and no further.
func (r *Repo) Ahead(ctx context.Context, tip string, exclude ...string) ([]Commit, error) {
	return r.NewBase(exclude...).Ahead(ctx, tip)
}

// A Base is Ahead for many tips: it reads the excluded history once for them all. It is not safe for concurrent use.
type Base struct {
	repo *Repo
	// held are commits of that history whose parents have been read. The rest of it lies at or below edge.
	held map[string]bool
	edge []string
}

// NewBase takes what Ahead excludes.
func (r *Repo) NewBase(exclude ...string) *Base { return &Base{r, map[string]bool{}, exclude} }

// Ahead returns the commits that tip holds and the base does not, newest first.
func (b *Base) Ahead(ctx context.Context, tip string) (ahead []Commit, err error) {
	w, err := b.walk(ctx, tip)
	if err != nil {
		return nil, err
	}
	b.edge = nil
	for _, n := range w.queue {
		if n.marks&fromExcluded != 0 && !b.held[n.Hash] {
			b.edge = append(b.edge, n.Hash)
		}
	}
	for hash, n := range w.nodes {
		if n.marks&fromExcluded != 0 && !n.queued {
			b.held[hash] = true
		}
	}
	for _, n := range w.ahead {
		if n.marks == fromTip {
			ahead = append(ahead, n.Commit)
		}
	}
	return ahead, nil
}

// mergeBase returns the newest common ancestor that no other one descends from.
func (r *Repo) mergeBase(ctx context.Context, base, tip Commit) (Commit, error) {
	w, err := r.NewBase(base.Hash).walk(ctx, tip.Hash)
	if err != nil {
		return Commit{}, err
	}
	var best *node
	for _, n := range w.nodes {
		if n.marks == shared && (best == nil || n.before(best)) {
			best = n
		}
	}
	if best == nil {
		return Commit{}, fmt.Errorf("%w: %.12s and %.12s have no common ancestor here; a shallow clone needs `git fetch --unshallow`", ErrMissingObject, base.Hash, tip.Hash)
	}
	return best.Commit, nil
}

type marks uint8

const (
	fromTip marks = 1 << iota
	fromExcluded
	belowShared // an ancestor of a commit that has both the marks above
	shared      = fromTip | fromExcluded
)

// clockSlack is how many commits the walk goes on for, in case dates are out of order. Git does the same.
const clockSlack = 5

// A walk marks the ancestors of both sides, newest first, until more marks cannot change the answer.
type walk struct {
	*Base
	shallow []string
	nodes   map[string]*node
	queue   nodeQueue
	ahead   []*node // reached from the tip first; some are later found to be excluded
	oldest  *node   // of those
	merged  bool    // one of those is a merge
}

type node struct {
	Commit
	marks  marks
	order  int
	queued bool
}

func (b *Base) walk(ctx context.Context, tip string) (*walk, error) {
	w := &walk{Base: b, nodes: map[string]*node{}}
	for _, rev := range b.edge {
		if err := w.mark(ctx, rev, fromExcluded); err != nil && !errors.Is(err, ErrNoRevision) {
			return nil, err
		}
	}
	if err := w.mark(ctx, tip, fromTip); err != nil {
		return nil, err
	}
	w.shallow = b.repo.ShallowEnds()
	for slack := clockSlack; len(w.queue) > 0 && slack > 0; {
		certain, likely := w.finished()
		if certain {
			break
		}
		if slack--; !likely {
			slack = clockSlack
		}
		if err := w.visit(ctx, heap.Pop(&w.queue).(*node)); err != nil {
			return nil, err
		}
	}
	return w, nil
}

// finished reports whether the commits still queued cannot lead to one that is taken to be ahead.
func (w *walk) finished() (certain, likely bool) {
	allShared := true
	for _, n := range w.queue {
		if n.marks == fromTip {
			return false, false
		}
		allShared = allShared && n.marks&fromTip != 0
	}
	if w.oldest == nil || allShared && !w.merged {
		return true, true
	}
	return false, w.queue[0].CommitTime.Before(w.oldest.CommitTime) && !w.basesOpen()
}

// basesOpen reports whether two or more queued commits still compete to be the merge base.
func (w *walk) basesOpen() bool {
	first := slices.IndexFunc(w.queue, func(n *node) bool { return n.marks == shared })
	return first >= 0 && slices.ContainsFunc(w.queue[first+1:], func(n *node) bool { return n.marks == shared })
}

func (w *walk) visit(ctx context.Context, n *node) error {
	n.queued = false
	inherited := n.marks
	if inherited == fromTip {
		w.ahead = append(w.ahead, n)
		w.merged = w.merged || len(n.Parents) > 1
		if w.oldest == nil || n.CommitTime.Before(w.oldest.CommitTime) {
			w.oldest = n
		}
	} else if inherited&shared == shared {
		inherited |= belowShared
	}
	if slices.Contains(w.shallow, n.Hash) {
		return nil
	}
	for _, parent := range n.Parents {
		if err := w.mark(ctx, parent, inherited); err != nil {
			return err
		}
	}
	return nil
}

// mark adds marks to a commit, and queues it to pass on any that are new.
func (w *walk) mark(ctx context.Context, rev string, m marks) error {
	commit, err := w.repo.Commit(ctx, rev)
	if err != nil {
		return err
	}
	n := w.nodes[commit.Hash]
	if n == nil {
		n = &node{Commit: commit, order: len(w.nodes)}
		w.nodes[commit.Hash] = n
	}
	if w.held[commit.Hash] {
		m |= fromExcluded
	}
	if n.marks|m == n.marks {
		return nil
	}
	if n.marks |= m; !n.queued {
		n.queued = true
		heap.Push(&w.queue, n)
	}
	return nil
}

func (n *node) before(other *node) bool {
	if n.CommitTime.Equal(other.CommitTime) {
		return n.order < other.order
	}
	return n.CommitTime.After(other.CommitTime)
}

type nodeQueue []*node

func (q nodeQueue) Len() int           { return len(q) }
func (q nodeQueue) Less(i, j int) bool { return q[i].before(q[j]) }
func (q nodeQueue) Swap(i, j int)      { q[i], q[j] = q[j], q[i] }
func (q *nodeQueue) Push(n any)        { *q = append(*q, n.(*node)) }

func (q *nodeQueue) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}
