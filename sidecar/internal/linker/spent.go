package linker

import (
	"context"
	"time"

	"backstory/sidecar/internal/index/linkdb"
)

// editList has the edits that may land in a file, the oldest first. It remembers which of them are spent, so that a commit
// which builds on the last one need not ask git about each again.
type editList struct {
	edits []linkdb.Edit
	spent []bool
	// layers say why, and each builds on those before it.
	layers []spentLayer
}

// A spentLayer has the positions of edits of which a commit and its ancestors leave nothing.
type spentLayer struct {
	commit    string
	at        time.Time
	positions []int
}

func newEditList(edits []linkdb.Edit) *editList {
	return &editList{edits: edits, spent: make([]bool, len(edits))}
}

// unspent returns the positions of the edits that can have been made before a subject and may be left for it, the latest first.
func (t *tracer) unspent(ctx context.Context, s *subject, list *editList) (positions []int) {
	for len(list.layers) > 0 {
		top := list.layers[len(list.layers)-1]
		if held, _ := t.ancestry.Holds(ctx, s.parent, top.commit, top.at); held {
			break
		}
		for _, at := range top.positions {
			list.spent[at] = false
		}
		list.layers = list.layers[:len(list.layers)-1]
	}
	for at := len(list.edits) - 1; at >= 0; at-- {
		if !list.spent[at] && list.edits[at].Since <= s.At {
			positions = append(positions, at)
		}
	}
	return positions
}

// spend notes that a subject's ancestors leave nothing of some edits.
func (t *tracer) spend(ctx context.Context, s *subject, list *editList, positions []int) {
	if len(positions) == 0 || s.Hash == "" {
		return
	}
	if parent, err := t.git.Commit(ctx, s.parent); err == nil {
		for _, at := range positions {
			list.spent[at] = true
		}
		list.layers = append(list.layers, spentLayer{parent.Hash, parent.CommitTime, positions})
	}
}
