package index

import (
	"context"
	"slices"

	"backstory/sidecar/internal/bug"
	"backstory/sidecar/internal/index/internal/db"
	"backstory/sidecar/internal/index/linkdb"
)

// chatsPerScan is how many are read before asking whether enough are found.
const chatsPerScan = 32

// scan searches by reading every turn, one at a time on each core. It keeps the order of ids, and stops once it has
// as many hits as are wanted.
func (x *Index) scan(ctx context.Context, q Query, ids []string, families map[string][]string, wanted int) (hits []Hit, err error) {
	type outcome struct {
		hit   Hit
		found bool
		err   error
	}
	for some := range slices.Chunk(ids, chatsPerScan) {
		outcomes, err := bug.MapTogether(some, func(id string) (o outcome) {
			var matches []match
			if matches, o.err = x.scanFamily(ctx, q, families[id]); o.err == nil {
				o.hit, o.found, o.err = x.storedHit(ctx, q, families[id], matches)
			}
			return o
		})
		if err != nil {
			return nil, err
		}
		for _, o := range outcomes {
			if o.err != nil {
				return nil, o.err
			} else if o.found {
				hits = append(hits, o.hit)
			}
		}
		if len(hits) >= wanted {
			break
		}
	}
	return hits, nil
}

func (x *Index) scanFamily(ctx context.Context, q Query, family []string) (matches []match, err error) {
	for _, id := range family {
		turnIDs, err := db.Column[string](ctx, x.archive, `SELECT id FROM turns WHERE chat_id = ? AND position IS NOT NULL ORDER BY position`, id)
		if err != nil {
			return nil, err
		}
		for _, turnID := range append(turnIDs, "") {
			at := linkdb.TurnRef{ChatID: id, TurnID: turnID}
			text, err := x.textOf(ctx, at, true)
			if err != nil {
				return nil, err
			}
			matches = append(matches, q.matchesIn(text, at)...)
		}
	}
	return matches, nil
}
