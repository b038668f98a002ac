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
	// searchTexts are by rowid, and replaced holds the rowids that have a text already.
	searchTexts map[int64]string
	replaced    []int64
}

// inBatch saves each of some chats, which must differ.
func inBatch[T any](ctx context.Context, tx *sql.Tx, chats []T, save func(context.Context, *batch, T) error) error {
	b := &batch{Prepared: sqlfile.Prepared{On: tx}, tx: tx, searchTexts: map[int64]string{}}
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
	for _, rowid := range slices.Sorted(maps.Keys(b.searchTexts)) {
		writes.Add(`INSERT INTO search (rowid, text) VALUES (?, ?)`, rowid, b.searchTexts[rowid])
	}
	return writes.Run(ctx, tx)
}

func (b *batch) setSearchText(rowid int64, text string, replace bool) {
	if b.searchTexts[rowid] = text; replace {
		b.replaced = append(b.replaced, rowid)
	}
}
