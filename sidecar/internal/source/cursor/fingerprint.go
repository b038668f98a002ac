package cursor

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strconv"

	"backstory/sidecar/internal/source/internal/guestdb"
	"backstory/sidecar/internal/source/internal/rawjson"
)

// hashedMessages is how many of a chat's last messages Cursor may still rewrite.
const hashedMessages = 16

func (p *globalPass) Fingerprint(ctx context.Context, id string) (string, error) {
	const maxHashedBytes = 1 << 20
	f, sum := p.fetcher(ctx), newDigest()
	row := f.get(recordPrefix + id)
	fields, err := objectOf(row)
	if errors.Is(err, guestdb.ErrMissing) || errors.Is(err, guestdb.ErrEmpty) {
		return "", f.err
	} else if err != nil {
		return hashOf(row.Text, strconv.Itoa(row.Size)), f.err
	}
	delete(fields, "text") // the input box, which changes with every key
	delete(fields, "richText")
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		sum.add(string(fields[name]))
	}
	var keys []string
	rec := record{id, fields}
	for _, entry := range lastEntries(f, rec) {
		sum.add(string(entry))
		keys = append(keys, rec.bubbleKey(headerOf(entry).id))
	}
	f.borrow(p.rows.UpTo(maxHashedBytes), keys, func(_ int, row guestdb.Row) {
		sum.add(row.Text)
		sum.add(strconv.Itoa(row.Size))
	})
	// The counts show a row that comes late, or that no list names.
	sum.add(strconv.Itoa(f.count(bubblePrefix + id + ":")))
	sum.add(strconv.Itoa(f.count(contextPrefix + id + ":")))
	sum.add(f.getIn(p.headsTable("value"), id).Text)
	sum.add(f.getIn(p.headsTable("isArchived"), id).Text)
	return sum.String(), f.err
}

// lastEntries gives the end of a chat's list of messages. The last chunk may be nearly empty, so two are read.
func lastEntries(f *fetcher, rec record) []rawjson.Value {
	entries, _ := chunkEntries(f, rec, 2)
	if len(entries) == 0 {
		entries = slices.Collect(rec.fields["fullConversationHeadersOnly"].Items())
	}
	return entries[max(len(entries)-hashedMessages, 0):]
}
