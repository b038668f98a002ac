package ingest

import (
	"cmp"
	"context"
	"slices"
	"time"

	"backstory/sidecar/internal/cursor"
	"backstory/sidecar/internal/index"
)

// Depth says how much of a chat is read.
type Depth int

const (
	// Changes reads the chats that are still pending, and skips their settled turns.
	Changes Depth = iota
	// Whole reads every message, whether or not a change was seen.
	Whole
)

// chatsPerVisit bounds how long Cursor's files stay open, and how long another request waits.
const chatsPerVisit = 48

// Read moves chats into the index, from every store that lists them. Progress may be nil.
func (g *Ingester) Read(ctx context.Context, ids []string, depth Depth, progress func(done, total int)) error {
	done := 0
	for some := range slices.Chunk(ids, chatsPerVisit) {
		if progress != nil {
			progress(done, len(ids))
		}
		if err := g.readSome(ctx, some, depth); err != nil {
			return err
		}
		done += len(some)
	}
	if progress != nil && done > 0 {
		progress(done, done)
	}
	return nil
}

// Unaudited returns chats that have had no full read since a time, longest waiting first. A negative limit is none.
func (g *Ingester) Unaudited(ctx context.Context, since time.Time, limit int) ([]string, error) {
	var stores []string
	for _, store := range g.Stores() {
		stores = append(stores, store.ID())
	}
	entries, err := g.index.UnauditedEntries(ctx, stores, since, limit)
	return chatIDs(entries), err
}

func (g *Ingester) readSome(ctx context.Context, ids []string, depth Depth) error {
	release, err := g.takeTurn(ctx)
	if err != nil {
		return err
	}
	defer release()
	defer g.amongProcesses(ctx)()

	entries, err := g.index.EntriesOf(ctx, ids)
	if err != nil {
		return err
	}
	byStore := map[string][]index.Entry{}
	for _, entry := range entries {
		if entry.Pending || depth == Whole {
			byStore[entry.Store] = append(byStore[entry.Store], entry)
		}
	}
	for _, store := range g.Stores() {
		if entries := byStore[store.ID()]; len(entries) > 0 && !g.unreachable(store.ID()) {
			if err := g.readStore(ctx, store, entries, depth); err != nil {
				return err
			}
		}
	}
	return nil
}

// readStore decodes on the workers while this goroutine saves.
func (g *Ingester) readStore(ctx context.Context, store cursor.Store, entries []index.Entry, depth Depth) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	reads := make(chan index.Read, chatsPerSave)
	var readErr error
	go func() {
		defer close(reads)
		readErr = surviving(func() error {
			return g.visit(ctx, store, func(pass cursor.Pass) error {
				return eachInParallel(ctx, entries, func(entry index.Entry) error {
					read, err := g.readEntry(ctx, pass, entry, depth)
					if err == nil {
						reads <- read
					}
					return err
				})
			})
		})
	}()
	saveErr := surviving(func() error { return g.saveAll(ctx, reads) })
	cancel()
	for range reads { // lets the workers finish after a failed save
	}
	return cmp.Or(saveErr, readErr)
}

func (g *Ingester) readEntry(ctx context.Context, pass cursor.Pass, entry index.Entry, depth Depth) (index.Read, error) {
	read := index.Read{Store: entry.Store, ChatID: entry.ChatID, At: time.Now(), Changes: entry.Changes}
	var settled map[string]string
	if depth == Changes {
		var err error
		if settled, err = g.index.SettledTurns(ctx, entry.ChatID); err != nil {
			return read, err
		}
	}
	var result cursor.Result
	err := surviving(func() (err error) {
		result, err = pass.Read(ctx, entry.ChatID, settled)
		return err
	})
	read.Chat, read.Bare, read.Gone, read.Unreadable = result.Chat, result.Bare, result.Gone, result.Unreadable
	read.Findings = index.Findings{Skips: result.Skips, Unknown: result.Unknown}
	return read, ofStore(err)
}

// chatsPerSave keeps a transaction short, and the decoded chats in memory few.
const chatsPerSave = 16

func (g *Ingester) saveAll(ctx context.Context, reads <-chan index.Read) error {
	var batch []index.Read
	for read := range reads {
		if batch = append(batch, read); len(batch) == chatsPerSave {
			if err := g.index.SaveReads(ctx, batch); err != nil {
				return err
			}
			batch = nil
		}
	}
	if len(batch) == 0 {
		return nil
	}
	return g.index.SaveReads(ctx, batch)
}
