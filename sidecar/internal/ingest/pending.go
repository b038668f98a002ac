package ingest

import (
	"context"
	"slices"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/clock"
	"backstory/sidecar/internal/index"
	"backstory/sidecar/internal/lists"
	"backstory/sidecar/internal/source"
)

// Pending returns the pending chats whose place passes concerns, newest first. With concerns nil, it returns them all.
func (g *Ingester) Pending(ctx context.Context, concerns func(chat.Place) bool) ([]string, error) {
	pending, err := g.index.PendingEntries(ctx)
	if err != nil || len(pending) == 0 {
		return nil, err
	}
	pending = g.readable(pending)
	if concerns != nil {
		if err := g.peek(ctx, pending); err != nil {
			return nil, err
		}
		pending = slices.DeleteFunc(pending, func(entry index.Entry) bool { return entry.Place == nil || !concerns(*entry.Place) })
		slices.SortStableFunc(pending, func(a, b index.Entry) int { return b.ActiveAt.Compare(a.ActiveAt) })
	}
	return chatIDs(pending), nil
}

// readable drops the entries of stores that are missing or failing.
func (g *Ingester) readable(entries []index.Entry) []index.Entry {
	usable := map[string]bool{}
	for _, store := range g.Stores() {
		usable[store.ID()] = !g.failedLately(store.ID())
	}
	return slices.DeleteFunc(entries, func(entry index.Entry) bool { return !usable[entry.Store] })
}

func chatIDs(entries []index.Entry) []string {
	return lists.Union(lists.Map(entries, func(entry index.Entry) string { return entry.ChatID }))
}

// peek gives each entry a Place, from the chat's record alone.
func (g *Ingester) peek(ctx context.Context, entries []index.Entry) error {
	byStore := map[string][]*index.Entry{}
	for i, entry := range entries {
		if entry.Place == nil {
			byStore[entry.Store] = append(byStore[entry.Store], &entries[i])
		}
	}
	if len(byStore) == 0 {
		return nil
	}
	return g.inTurn(ctx, func() error { return g.peekInStores(ctx, byStore) })
}

func (g *Ingester) peekInStores(ctx context.Context, byStore map[string][]*index.Entry) error {
	var peeked []index.Entry
	for _, store := range g.Stores() {
		if len(byStore[store.ID()]) == 0 {
			continue
		}
		if err := g.visit(ctx, store, func(pass source.Pass) error { return peekAll(ctx, pass, byStore[store.ID()]) }); err != nil {
			return err
		}
		for _, entry := range byStore[store.ID()] {
			if entry.Place != nil {
				peeked = append(peeked, *entry)
			}
		}
	}
	return g.index.SavePeeks(ctx, peeked)
}

func peekAll(ctx context.Context, pass source.Pass, entries []*index.Entry) error {
	return ofStore(eachInParallel(ctx, entries, func(entry *index.Entry) error {
		head, err := pass.Peek(ctx, entry.ChatID)
		switch {
		case err != nil:
			return err
		case head == nil:
			entry.Place = &chat.Place{}
		default:
			entry.Place, entry.ActiveAt = &head.Place, clock.Latest(entry.ActiveAt, head.LastActivity())
		}
		return nil
	}))
}
