package index

import (
	"context"
	"database/sql"
	"encoding/binary"

	"backstory/sidecar/internal/index/internal/db"
)

// glancedPages is how much of the start of a file each opening looks at, besides the root of every table.
const glancedPages = 128

// inDoubt reports whether a file must be checked in full before it is used.
func (d *database) inDoubt(ctx context.Context) bool { return d.sealBroken() || d.showsWipedRows(ctx) }

// showsWipedRows looks for a block that the disk has zeroed, which breaks no seal. SQLite fails on a page that has lost
// its first block, but reads one that has lost its second as a page of empty rows. The cost does not grow with the file.
func (d *database) showsWipedRows(ctx context.Context) (wiped bool) {
	var page sql.RawBytes
	err := db.EachRow(ctx, d, []any{&page}, func() { wiped = wiped || hasWipedCell(page) }, `
		WITH RECURSIVE start (pgno) AS (VALUES (1) UNION ALL SELECT pgno + 1 FROM start WHERE pgno < ?)
		SELECT data FROM sqlite_dbpage WHERE pgno IN (SELECT pgno FROM start UNION ALL SELECT rootpage FROM sqlite_schema)
			AND substr(data, -8) = zeroblob(8) AND substr(data, 4, 2) != zeroblob(2) -- ends in zeros, and has cells`, glancedPages)
	return wiped || MayBeDamaged(err)
}

// hasWipedCell relies on each cell's starting with a size or a page number, neither of which is zero.
func hasWipedCell(page []byte) bool {
	if len(page) != pageSize {
		return false
	}
	var pointers []byte
	switch page[0] {
	case tableLeafPage, indexLeafPage:
		pointers = page[8:]
	case tableInnerPage, indexInnerPage:
		pointers = page[12:]
	}
	for cell := range min(int(binary.BigEndian.Uint16(page[3:])), len(pointers)/2) {
		if at := int(binary.BigEndian.Uint16(pointers[2*cell:])); at+4 > len(page) || binary.BigEndian.Uint32(page[at:]) == 0 {
			return true
		}
	}
	return false
}
