package index

import (
	"context"
	"slices"

	"backstory/sidecar/internal/index/internal/db"
	"backstory/sidecar/internal/lists"
	"backstory/sidecar/internal/source"
)

// StoreReport sums up the reading of one store.
type StoreReport struct {
	// Chats counts those that are in the archive.
	Chats, Unreadable int
	source.Findings
}

// StoreReports maps each store's id to its report.
func (x *Index) StoreReports(ctx context.Context) (map[string]*StoreReport, error) {
	reports := map[string]*StoreReport{}
	var store string
	var one StoreReport
	return reports, db.EachRow(ctx, x.archive, []any{&store, &one.Chats, &one.Unreadable, db.FromJSON(&one.Findings)}, func() {
		if reports[store] == nil {
			reports[store] = &StoreReport{Findings: source.Findings{Skips: map[string]int{}}}
		}
		reports[store].add(one)
		one = StoreReport{}
	}, `SELECT store, EXISTS (SELECT 1 FROM chats WHERE id = chat_id), unreadable, findings FROM entries`)
}

func (r *StoreReport) add(one StoreReport) {
	r.Chats += one.Chats
	r.Unreadable += one.Unreadable
	for reason, count := range one.Skips {
		r.Skips[reason] += count
	}
	r.Unknown = lists.Distinct(slices.Concat(r.Unknown, one.Unknown))
}

// UnreadableChats counts the chats that some stores hold in a shape that cannot be read.
func (x *Index) UnreadableChats(ctx context.Context, stores []string) (int, error) {
	return db.Value[int](ctx, x.archive, `SELECT count(DISTINCT chat_id) FROM entries
		WHERE unreadable AND +store IN (SELECT value FROM json_each(?))`, db.JSON(stores))
}
