package cursor

import (
	"context"
	"encoding/hex"
	"errors"
	"strings"

	"backstory/sidecar/internal/lists"
	"backstory/sidecar/internal/source"
	"backstory/sidecar/internal/source/cursor/internal/agent"
	"backstory/sidecar/internal/source/internal/guestdb"
	"backstory/sidecar/internal/source/internal/rawjson"
)

// fetcher gets the rows for the read of one chat. It keeps the store's first failure, and finds nothing after it,
// so that the code that makes sense of rows has only one kind of absence to deal with.
type fetcher struct {
	ctx   context.Context
	table guestdb.Table
	found source.Findings
	err   error
}

// try runs a query unless one has failed.
func try[T any](f *fetcher, query func() (T, error)) (value T) {
	if f.err == nil {
		value, f.err = query()
	}
	return value
}

func (f *fetcher) each(keys []string, visit func(i int, row guestdb.Row)) {
	f.eachIn(f.table, keys, visit)
}

func (f *fetcher) eachIn(table guestdb.Table, keys []string, visit func(i int, row guestdb.Row)) {
	f.run(func() error { return table.Each(f.ctx, keys, visit) })
}

// borrow is eachIn for a visit that keeps no part of a row's text.
func (f *fetcher) borrow(table guestdb.Table, keys []string, visit func(i int, row guestdb.Row)) {
	f.run(func() error { return table.Borrow(f.ctx, keys, visit) })
}

func (f *fetcher) run(visits func() error) {
	if f.err == nil {
		err := visits()
		f.err = errors.Join(f.err, err) // a visit may have fetched more, and failed
	}
}

func (f *fetcher) get(key string) guestdb.Row { return f.getIn(f.table, key) }

func (f *fetcher) getIn(table guestdb.Table, key string) guestdb.Row {
	found := guestdb.Row{Key: key, Err: guestdb.ErrMissing}
	f.eachIn(table, []string{key}, func(_ int, row guestdb.Row) { found = row })
	return found
}

func (f *fetcher) keys(prefix string, fromID int64) []string {
	return try(f, func() ([]string, error) { return f.table.Keys(f.ctx, prefix, fromID) })
}

func (f *fetcher) count(prefix string) int {
	return try(f, func() (int, error) { return f.table.Count(f.ctx, prefix) })
}

// object parses a row that a chat can do without, and counts one that is there but bad.
func (f *fetcher) object(what string, row guestdb.Row) rawjson.Object {
	object, err := objectOf(row)
	if err != nil && !errors.Is(err, guestdb.ErrMissing) {
		f.found.Skip(what, err)
	}
	return object
}

func objectOf(row guestdb.Row) (rawjson.Object, error) {
	if row.Err != nil {
		return nil, row.Err
	}
	if row.Text == "null" {
		return nil, guestdb.ErrEmpty
	}
	return rawjson.ParseObject(row.Text)
}

// blobs reads the nodes of a conversation, which are stored as bytes or as hex.
func (f *fetcher) blobs(prefix string) agent.Blobs {
	return func(ids []string, visit func(id, data string, err error)) {
		keys := lists.Map(ids, func(id string) string { return prefix + id })
		f.each(keys, func(i int, row guestdb.Row) { visit(ids[i], unhex(row.Text), row.Err) })
	}
}

func unhex(text string) string {
	if len(text) < 2 || strings.Trim(text[:2], "0123456789abcdefABCDEF") != "" {
		return text
	}
	if data, err := hex.DecodeString(text); err == nil {
		return string(data)
	}
	return text
}

// result completes the outcome of a read.
func (f *fetcher) result(result source.Result) (source.Result, error) {
	if f.err != nil {
		return source.Result{}, f.err
	}
	result.Findings = f.found
	return result, nil
}
