package recall

import (
	"context"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"backstory/sidecar/internal/location"
	"backstory/sidecar/internal/outbound"
	"backstory/sidecar/internal/render"
)

const (
	keptReadings = 4
	keptFor      = time.Minute
)

// Readings are the chats that were read last. They outlast a request, so that each page or turn of a long chat does
// not cost as much as all of it.
type Readings struct {
	latest *lru.Cache[readingKey, *reading]
}

// NewReadings returns an empty set, which is safe for concurrent use.
func NewReadings() *Readings {
	latest, _ := lru.New[readingKey, *reading](keptReadings) // only a size below 1 fails
	return &Readings{latest}
}

type readingKey struct {
	root    location.Location
	id      string
	details bool
}

// reading is a chat as it came out of the gate, with the versions that it was made of.
type reading struct {
	outbound.Chat
	inStores, inIndex string
	// pages are by a turn's position, or wholeChat.
	pages *sync.Map
}

const wholeChat = -1

func (r *reading) pagesOf(position int) []string {
	if pages, ok := r.pages.Load(position); ok {
		return pages.([]string)
	}
	var markdown string
	if position == wholeChat {
		markdown = render.Markdown(r.Get())
	} else {
		markdown = render.TurnMarkdown(r.Get(), position)
	}
	pages := render.Pages(markdown, chatPageBytes)
	r.pages.Store(position, pages)
	return pages
}

// read gives a named chat as it is now. An earlier reading serves only if all that it rests on is still the same.
// Each version is taken before what it describes, so a change in between costs a reading and is never missed.
func (r *Recall) read(ctx context.Context, id string, details bool) (_ *reading, err error) {
	now := &reading{pages: &sync.Map{}}
	wanted := outline
	if details {
		wanted = parts{}
	}
	if r.fetchedChat(id) != nil {
		now.Chat, err = r.load(ctx, id, wanted, outbound.Asked{ByName: true})
		return now, err
	}
	key := readingKey{r.workspace.Root, id, details}
	earlier, known := r.Readings.latest.Get(key)
	if now.inStores, err = r.Catalog.VersionInStores(ctx, id); err == nil && (!known || now.inStores != earlier.inStores) {
		_, err = r.Catalog.Reread(ctx, id)
	}
	if err == nil {
		now.inIndex, err = r.Catalog.VersionInIndex(ctx, id)
	}
	if err != nil {
		return nil, err
	}
	if known && now.inIndex == earlier.inIndex && r.Gate.StillHolds(ctx, earlier.Chat) {
		now.Chat, now.pages = earlier.Chat, earlier.pages
	} else if now.Chat, err = r.load(ctx, id, wanted, outbound.Asked{ByName: true}); err != nil {
		return nil, err
	}
	if !r.Readings.latest.Contains(key) {
		time.AfterFunc(keptFor, func() { r.Readings.latest.Remove(key) })
	}
	r.Readings.latest.Add(key, now)
	return now, nil
}
