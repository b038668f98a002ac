package cursor

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"backstory/sidecar/internal/source/internal/guestdb"
	"backstory/sidecar/internal/source/internal/rawjson"
)

// header is an entry in a chat's list of messages.
type header struct {
	id   string
	role role
	// fields is the entry as it was stored. In the inline layouts it is the whole message.
	fields rawjson.Value
}

func headerOf(entry rawjson.Value) header {
	h := header{fields: entry}
	for name, value := range entry.Fields() {
		switch name {
		case "bubbleId":
			h.id = value.Text()
		case "id":
			h.id = cmp.Or(h.id, value.Text())
		case "type":
			h.role = roleOf(value)
		}
		if h.id != "" && h.role != unknownRole && name != "id" {
			break
		}
	}
	return h
}

// messageList is a chat's messages in order.
type messageList struct {
	headers []header
	inline  bool
	// degraded means that the list was rebuilt from the messages' rows, and may hold some that were edited away.
	degraded bool
}

// listOf tries the layouts from the newest to the oldest.
func listOf(f *fetcher, rec record) messageList {
	entries, whole := chunkEntries(f, rec, 0)
	if !whole || len(entries) == 0 {
		if own := rec.fields["fullConversationHeadersOnly"]; !own.IsEmpty() && own.IsArray() {
			entries, whole = slices.Collect(own.Items()), true
		}
	}
	if whole && len(entries) > 0 {
		return messageList{headers: withRoles(f, rec, headersOf(f, entries, false))}
	}
	if inline := slices.Collect(rec.fields.First("conversation", "bubbles").Items()); len(inline) > 0 {
		return messageList{headers: headersOf(f, inline, true), inline: true}
	}
	if rec.fields["headerLog"].Get("count") == "0" {
		return messageList{}
	}
	return messageList{headers: surveyRows(f, rec), degraded: true}
}

var errNoID = errors.New("no id")

// headersOf drops the repeats of an id. An inline message needs none.
func headersOf(f *fetcher, entries []rawjson.Value, inline bool) []header {
	headers, seen := make([]header, 0, len(entries)), make(map[string]bool, len(entries))
	for _, entry := range entries {
		h := headerOf(entry)
		switch {
		case h.id == "" && !inline:
			f.found.Skip("message header", errNoID)
		case h.id == "" || !seen[h.id]:
			headers, seen[h.id] = append(headers, h), true
		}
	}
	return headers
}

// chunkEntries reads the list from its chunks: all of them, or only the last few.
// Chunks and entries beyond the counts in the record are left over from before a rewind.
func chunkEntries(f *fetcher, rec record, lastChunks int) (entries []rawjson.Value, whole bool) {
	const maxChunks, usualSize = 10_000, 256
	log := rec.fields["headerLog"].Object()
	chunks, count, first := min(log["chunkCount"].Int(), maxChunks), log["count"], 0
	if lastChunks > 0 {
		first = max(chunks-lastChunks, 0)
	}
	var keys []string
	for number := first; number < chunks; number++ {
		keys = append(keys, fmt.Sprintf("%s%s:%06d", chunkPrefix, rec.id, number))
	}
	whole = true
	f.each(keys, func(_ int, row guestdb.Row) {
		chunk, err := rawjson.Parse(row.Text)
		if err = cmp.Or(row.Err, err); err != nil || !chunk.IsArray() {
			f.found.Skip("list of messages", cmp.Or(err, rawjson.ErrMalformed))
			whole = false
		}
		entries = slices.AppendSeq(entries, chunk.Items())
	})
	if _, ok := count.Number(); ok {
		left := count.Int() - first*cmp.Or(log["chunkSize"].Int(), usualSize)
		entries = entries[:min(max(left, 0), len(entries))]
	}
	return entries, whole
}

func (r record) bubbleKey(id string) string { return bubblePrefix + r.id + ":" + id }

// withRoles asks the messages themselves for the roles that the list leaves out.
func withRoles(f *fetcher, rec record, headers []header) []header {
	for i, h := range headers {
		if h.role == unknownRole {
			message, _ := parseRow(f.get(rec.bubbleKey(h.id)))
			headers[i].role = message.role
		}
	}
	return headers
}

// surveyRows lists a chat's messages by their times. One without a time stays behind the row written before it.
func surveyRows(f *fetcher, rec record) []header {
	type surveyed struct {
		header
		rowID int64
		at    time.Time
	}
	var all []surveyed
	prefix := rec.bubbleKey("")
	f.each(f.keys(prefix, 0), func(_ int, row guestdb.Row) {
		if message, err := parseRow(row); err != nil {
			f.found.Skip("message", err)
		} else {
			all = append(all, surveyed{header{id: strings.TrimPrefix(row.Key, prefix), role: message.role}, row.ID, message.startedAt()})
		}
	})
	slices.SortFunc(all, func(a, b surveyed) int { return cmp.Compare(a.rowID, b.rowID) })
	for i := 1; i < len(all); i++ {
		all[i].at = cmp.Or(all[i].at, all[i-1].at)
	}
	slices.SortStableFunc(all, func(a, b surveyed) int { return a.at.Compare(b.at) })
	headers := make([]header, len(all))
	for i, message := range all {
		headers[i] = message.header
	}
	return headers
}
