package linker

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"

	"backstory/sidecar/internal/bug"
	"backstory/sidecar/internal/index/linkdb"
	"backstory/sidecar/internal/link"
)

// linkBatch is how many chats or commits go into one transaction.
const linkBatch = 192

// placeChats gives each changed chat its placements, and another try to those that name a checkout which has come or moved.
func (l *Linker) placeChats(ctx context.Context) error {
	if err := l.index.RenewOutdated(ctx); err != nil {
		return err
	}
	for {
		if err := l.followLayout(ctx); err != nil {
			return err
		}
		waiting, err := l.links.HasUnplaced(ctx)
		if err != nil || !waiting {
			return err
		}
		if err := l.placeWaiting(ctx); err != nil {
			return err
		}
	}
}

func (l *Linker) placeWaiting(ctx context.Context) (err error) {
	for more := true; more && err == nil; {
		more, err = l.placeBatch(ctx)
	}
	return err
}

func (l *Linker) followLayout(ctx context.Context) error {
	known, err := l.links.Checkouts(ctx)
	if err != nil {
		return err
	}
	progress, err := l.links.Progress(ctx, 0)
	if err != nil || progress.Branches == layoutOf(known) {
		return err
	}
	// The lock waits out a batch that began under the old layout, whose lookups are not stored yet.
	unlock, err := l.index.Lock(ctx, placingLock)
	if err != nil {
		return err
	}
	defer unlock()
	if err := l.repeatLookups(ctx, ""); err != nil {
		return err
	}
	return l.links.SaveProgress(ctx, 0, linkdb.Progress{Branches: layoutOf(known)})
}

// repeatLookups queues the chats for which the machine now gives other answers than it did: one chat's, or for "" all.
func (l *Linker) repeatLookups(ctx context.Context, chatID string) error {
	lookups, err := l.links.Lookups(ctx, chatID)
	if err != nil || len(lookups) == 0 {
		return err
	}
	finder := l.newCheckoutFinder(ctx)
	defer finder.close()
	outdated := slices.DeleteFunc(lookups, func(lookup linkdb.Lookup) bool { return finder.answer(lookup.Question) == lookup.Answer })
	if finder.err != nil {
		return finder.err
	}
	return l.links.PlaceAgain(ctx, outdated)
}

const placingLock = "link-placing"

func (l *Linker) placeBatch(ctx context.Context) (more bool, err error) {
	unlock, err := l.index.Lock(ctx, placingLock)
	if err != nil {
		return false, err
	}
	defer unlock()
	chats, err := l.links.ChatsToPlace(ctx, linkBatch)
	if err != nil || len(chats) == 0 {
		return false, err
	}
	finder := l.newCheckoutFinder(ctx)
	defer finder.close()
	var placed []linkdb.PlacedChat
	for _, id := range slices.Sorted(maps.Keys(chats)) {
		c := family(chats).whole(id)
		view := finder.forChat(c, chats[id].LastCheckout)
		placements := link.Place(c, view)
		placed = append(placed, linkdb.PlacedChat{Chat: chats[id], Placements: placements, Lookups: view.lookups()})
	}
	if err := cmp.Or(finder.err, ctx.Err()); err != nil {
		return false, err
	}
	return len(chats) >= linkBatch, l.links.SavePlacements(ctx, placed)
}

// family holds chats with their parents and subagents, by id.
type family map[string]*linkdb.ChatToPlace

// whole returns a chat with the edits of its subagents, and with what its parents know of its place.
func (f family) whole(id string) *link.Chat {
	c := f.withSubagents(id, map[string]bool{})
	visited := map[string]bool{id: true}
	for parent := f[f[id].Parent]; parent != nil && !visited[parent.ID]; parent = f[parent.Parent] {
		visited[parent.ID] = true
		c.Unchosen, c.Place = c.Unchosen || parent.Unchosen, c.Place.Under(parent.Place)
	}
	return c
}

func (f family) withSubagents(id string, visited map[string]bool) *link.Chat {
	visited[id] = true
	c := f[id].Chat
	c.Turns = slices.Clone(c.Turns)
	var subagents []*link.Chat
	for _, child := range c.CalledFirst(f[id].Subagents) {
		if f[child] != nil && !visited[child] && !f[child].Unchosen {
			subagents = append(subagents, f.withSubagents(child, visited))
		}
	}
	c.Adopt(subagents)
	return &c
}

// PlaceDuring places the chats that read saves, each time it calls saved, on whatever time its waits leave free.
// It only gets ahead: a failure here is met again by the Update that must follow.
func (l *Linker) PlaceDuring(ctx context.Context, read func(saved func()) error) error {
	wake := make(chan struct{}, 1)
	var placing sync.WaitGroup
	defer placing.Wait()
	defer close(wake)
	placing.Go(func() {
		for range wake {
			_ = bug.Catch(func() error { return l.placeWaiting(ctx) })
		}
	})
	return read(func() {
		if len(wake) == 0 {
			wake <- struct{}{}
		}
	})
}
