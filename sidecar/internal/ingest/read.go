package ingest

import (
	"context"
	"time"

	"backstory/sidecar/internal/bug"
	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/index"
	"backstory/sidecar/internal/lists"
	"backstory/sidecar/internal/source"
)

// Depth says how much of a chat is read.
type Depth int

const (
	// Changes reads the chats that are still pending, and skips their settled turns.
	Changes Depth = iota
	// Whole reads every message, whether or not a change was seen.
	Whole
)

// chatsPerVisit bounds how long the agents' files stay open, and how long another request waits.
const chatsPerVisit = 64

// Read moves chats into the index, from every store that lists them. Progress may be nil.
func (g *Ingester) Read(ctx context.Context, ids []string, depth Depth, progress func(done, total int)) error {
	if len(ids) == 0 {
		return nil
	}
	if progress == nil {
		progress = func(int, int) {}
	}
	saver := startSaver(ctx, g.index, len(ids))
	defer saver.finish() //nolint:errcheck // only after another failure
	for done := 0; done < len(ids); done += chatsPerVisit {
		progress(done, len(ids))
		end := min(done+chatsPerVisit, len(ids))
		err := g.inTurn(ctx, func() error {
			err := g.readSome(ctx, ids[done:end], depth, saver)
			if err == nil && end == len(ids) {
				err = saver.finish() // within the turn, so that the next window finds nothing pending
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	progress(len(ids), len(ids))
	return nil
}

// Unaudited returns chats that have had no full read since a time, longest waiting first. A negative limit is none.
func (g *Ingester) Unaudited(ctx context.Context, since time.Time, limit int) ([]string, error) {
	entries, err := g.index.UnauditedEntries(ctx, lists.Map(g.Stores(), source.Store.ID), since, limit)
	return chatIDs(entries), err
}

func (g *Ingester) readSome(ctx context.Context, ids []string, depth Depth, saver *saver) error {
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
			if err := g.readStore(ctx, store, entries, depth, saver); err != nil {
				return err
			}
		}
	}
	return nil
}

func (g *Ingester) readStore(ctx context.Context, store source.Store, entries []index.Entry, depth Depth, saver *saver) error {
	return g.visit(ctx, store, func(pass source.Pass) error {
		return eachInParallel(ctx, entries, func(entry index.Entry) error {
			read, err := g.readEntry(ctx, pass, store.Kind(), entry, depth)
			if err != nil {
				return err
			}
			for _, each := range withInline(read) {
				if each.Chat != nil {
					each.Chat.ReaderVersion = store.Kind().ReaderVersion
				}
				each.Prepare(entry.Pending)
				if err := saver.add(each); err != nil {
					return err
				}
			}
			return nil
		})
	})
}

// withInline puts a chat last, so that its entry stays pending until its subagents are stored.
func withInline(read index.Read) []index.Read {
	return append(lists.Map(read.Inline, func(subagent *chat.Chat) index.Read {
		return index.Read{Store: read.Store, ChatID: subagent.ID, At: read.At, Result: source.Result{Chat: subagent}}
	}), read)
}

func (g *Ingester) readEntry(ctx context.Context, pass source.Pass, kind source.Kind, entry index.Entry, depth Depth) (index.Read, error) {
	read := index.Read{Store: entry.Store, ChatID: entry.ChatID, At: time.Now(), Changes: entry.Changes}
	var settled map[string]string
	if depth == Changes {
		var err error
		if settled, err = g.index.SettledTurns(ctx, entry.ChatID, kind); err != nil {
			return read, err
		}
	}
	err := bug.Catch(func() (err error) {
		read.Result, err = pass.Read(ctx, entry.ChatID, settled)
		return err
	})
	return read, ofStore(err)
}

// ReadRelatives reads the pending parents and subagents of the chats that are stored. A subagent's edits put its parent
// on a branch, in a repository that the parent's own record may not name.
func (g *Ingester) ReadRelatives(ctx context.Context) error {
	for tried := []string(nil); ; {
		ids, err := g.index.PendingRelatives(ctx)
		if ids = lists.Without(ids, tried); err != nil || len(ids) == 0 {
			return err
		}
		if err := g.Read(ctx, ids, Changes, nil); err != nil {
			return err
		}
		tried = append(tried, ids...)
	}
}
