package cursor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"backstory/sidecar/internal/source"
	"backstory/sidecar/internal/source/internal/guestdb"
	"backstory/sidecar/internal/source/internal/rawjson"
)

// The starts of keys in the global store. The chat's id follows each.
const (
	recordPrefix  = "composerData:"
	chunkPrefix   = "composerConvHeaders:"
	bubblePrefix  = "bubbleId:"
	contextPrefix = "messageRequestContext:"
	diffPrefix    = "codeBlockDiff:"
)

// globalStore holds every chat of the editor since late 2024.
type globalStore struct {
	storeAt
	userDir string
}

func (s globalStore) Open(ctx context.Context) (source.Pass, error) {
	// SQLite takes a file cut to nothing for a sound database with no chats, and would delete the log beside it.
	if info, err := os.Stat(s.path); err == nil && info.Size() == 0 {
		return nil, fmt.Errorf("cannot read %s: it is empty", s.path)
	}
	db, err := guestdb.Open(ctx, s.path)
	if err != nil {
		return nil, err
	}
	headColumns, err := db.Columns(ctx, "composerHeaders")
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return &globalPass{
		store: s, db: db, headColumns: headColumns,
		rows: db.Table("cursorDiskKV", "key", "value"), items: db.Table("ItemTable", "key", "value"),
	}, nil
}

type globalPass struct {
	store       globalStore
	db          *guestdb.DB
	rows, items guestdb.Table
	headColumns map[string]bool

	listedHeads cached[map[string]rawjson.Value]
	windows     cached[map[string]int]
}

func (p *globalPass) Close() error { return p.db.Close() }

func (p *globalPass) List(ctx context.Context) ([]source.Entry, error) {
	records, err := p.rows.Sizes(ctx, recordPrefix)
	if err != nil {
		return nil, err
	}
	chunks, err := p.rows.Sizes(ctx, chunkPrefix)
	if err != nil {
		return nil, err
	}
	return entriesOf(records, chunks), nil
}

// entriesOf stamps each record with its size and that of its chunks, one of which grows with every message.
func entriesOf(records, chunks []guestdb.Row) []source.Entry {
	chunkBytes := map[string]int{}
	for _, chunk := range chunks {
		chunkBytes[chatOfKey(chunk.Key)] += chunk.Size
	}
	slices.SortFunc(records, func(a, b guestdb.Row) int { return cmp.Compare(b.ID, a.ID) })
	entries := make([]source.Entry, len(records))
	for i, row := range records {
		id := chatOfKey(row.Key)
		entries[i] = source.Entry{ID: id, Stamp: fmt.Sprintf("%d+%d", row.Size, chunkBytes[id])}
	}
	return entries
}

// chatOfKey is empty for a row that is no part of a chat's text. A message's own id may hold colons.
func chatOfKey(key string) string {
	kind, rest, _ := strings.Cut(key, ":")
	switch kind + ":" {
	case recordPrefix:
		return rest
	case chunkPrefix, bubblePrefix, contextPrefix:
		id, _, _ := strings.Cut(rest, ":")
		return id
	default:
		return ""
	}
}

// maxNewRows is where looking at the new rows starts to cost more than a listing.
const maxNewRows = 20_000

func (p *globalPass) Touched(ctx context.Context, mark string) (entries []source.Entry, next string, ok bool, err error) {
	last, err := p.rows.Last(ctx)
	if err != nil {
		return nil, "", false, err
	}
	next = markOf(last)
	if mark == next {
		return nil, next, true, nil
	}
	number, _, _ := strings.Cut(mark, ":")
	from, _ := strconv.ParseInt(number, 10, 64)
	if from <= 0 || from > last.ID || last.ID-from > maxNewRows {
		return nil, next, false, nil
	}
	rows, err := p.rows.Between(ctx, from, last.ID)
	if err != nil || len(rows) == 0 || markOf(rows[0]) != mark {
		return nil, next, false, err
	}
	entries, err = p.entriesWith(ctx, rows[1:])
	return entries, next, err == nil, err
}

// markOf names a row by its key too, since a VACUUM or another file gives its rowid to a different row.
func markOf(row guestdb.Row) string { return fmt.Sprintf("%d:%s", row.ID, hashOf(row.Key)) }

// entriesWith gives the entries of the chats that the rows belong to.
func (p *globalPass) entriesWith(ctx context.Context, rows []guestdb.Row) ([]source.Entry, error) {
	var records, chunks []guestdb.Row
	seen := map[string]bool{"": true}
	for _, row := range rows {
		id := chatOfKey(row.Key)
		if seen[id] {
			continue
		}
		seen[id] = true
		found, err := p.rows.UpTo(0).Get(ctx, recordPrefix+id)
		if err != nil {
			return nil, err
		}
		own, err := p.rows.Sizes(ctx, chunkPrefix+id+":")
		if err != nil {
			return nil, err
		}
		if found.ID != 0 {
			records, chunks = append(records, found), append(chunks, own...)
		}
	}
	return entriesOf(records, chunks), nil
}
