package index

import (
	"cmp"
	"context"
	"database/sql"
	"maps"
	"slices"

	"backstory/sidecar/internal/index/internal/db"
	"backstory/sidecar/internal/sqlfile"
)

// batch is a transaction that saves many chats. It keeps search text back until the end, because the search index
// writes out a new segment whenever another table's statement comes in between.
type batch struct {
	sqlfile.Prepared
	tx *sql.Tx
	// searchRows are by rowid, and replaced holds the rowids that may have one already.
	searchRows map[int64]searchRow
	replaced   []int64
}

// inBatch saves each of some chats, which must differ.
func inBatch[T any](ctx context.Context, tx *sql.Tx, chats []T, save func(context.Context, *batch, T) error) error {
	b := &batch{Prepared: sqlfile.Prepared{On: tx}, tx: tx, searchRows: map[int64]searchRow{}}
	// The statements are short, and the driver starts a goroutine for each one that can be cancelled.
	steady := context.WithoutCancel(ctx)
	for _, c := range chats {
		if err := cmp.Or(save(steady, b, c), ctx.Err()); err != nil {
			return err
		}
	}
	writes := db.NewWrites()
	for _, rowid := range b.replaced {
		writes.Add(`DELETE FROM search WHERE rowid = ?`, rowid)
	}
	// The search index also starts a segment whenever rowids go down.
	for _, rowid := range slices.Sorted(maps.Keys(b.searchRows)) {
		writes.Add(`INSERT INTO search (rowid, text, parts) VALUES (?, ?, ?)`, rowid, b.searchRows[rowid].text, b.searchRows[rowid].parts)
	}
	return writes.Run(ctx, tx)
}

func (b *batch) setSearchRow(rowid int64, row searchRow, replace bool) {
	if b.searchRows[rowid] = row; replace {
		b.replaced = append(b.replaced, rowid)
	}
}
