package index

import (
	"context"
	"database/sql"
	"slices"

	"backstory/sidecar/internal/index/internal/db"
	"backstory/sidecar/internal/lists"
	"backstory/sidecar/internal/source"
)

// StoreReport sums up the reading of one store.
type StoreReport struct {
	// Entries counts all that the store lists, drafts included. Chats counts those that are in the archive.
	Entries, Chats, Pending, Unreadable int
	source.Findings
}

// StoreReports maps each store's id to its report.
func (x *Index) StoreReports(ctx context.Context) (map[string]*StoreReport, error) {
	reports := map[string]*StoreReport{}
	_, err := db.Collect(ctx, x.archive, func(rows *sql.Rows) (none struct{}, err error) {
		var store string
		var one StoreReport
		if err := rows.Scan(&store, &one.Chats, &one.Pending, &one.Unreadable, db.FromJSON(&one.Findings)); err != nil {
			return none, err
		}
		if reports[store] == nil {
			reports[store] = &StoreReport{Findings: source.Findings{Skips: map[string]int{}}}
		}
		reports[store].add(one)
		return none, nil
	}, `SELECT store, EXISTS (SELECT 1 FROM chats WHERE id = chat_id), changes > changes_read, unreadable, findings FROM entries`)
	return reports, err
}

func (r *StoreReport) add(one StoreReport) {
	r.Entries++
	r.Chats += one.Chats
	r.Pending += one.Pending
	r.Unreadable += one.Unreadable
	for reason, count := range one.Skips {
		r.Skips[reason] += count
	}
	r.Unknown = lists.Union(r.Unknown, one.Unknown)
	slices.Sort(r.Unknown)
}

// UnreadableChats counts the chats that are stored in a shape that cannot be read.
func (x *Index) UnreadableChats(ctx context.Context) (count int, err error) {
	err = x.archive.QueryRowContext(ctx, `SELECT count(DISTINCT chat_id) FROM entries WHERE unreadable`).Scan(&count)
	return count, err
}
