package index

import (
	"cmp"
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
		matches []match
		err     error
	}
	for some := range slices.Chunk(ids, chatsPerScan) {
		outcomes, err := bug.MapTogether(some, func(id string) (o outcome) {
			o.matches, o.err = x.scanFamily(ctx, q, families[id])
			return o
		})
		matches := map[string][]match{}
		for i, o := range outcomes {
			matches[some[i]], err = o.matches, cmp.Or(err, o.err)
		}
		if err != nil {
			return nil, err
		}
		found, err := x.storedHits(ctx, q, some, families, matches)
		if hits = append(hits, found...); err != nil || len(hits) >= wanted {
			return hits, err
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
