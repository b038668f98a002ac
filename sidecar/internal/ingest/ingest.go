// Package ingest notices changes in the agents' stores, and moves their chats into the index.
//
// A survey finds which chats have changed and marks them as pending in the index. Any process then reads the pending
// chats that its request needs, and the rest wait for background work.
package ingest

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/clock"
	"backstory/sidecar/internal/index"
	"backstory/sidecar/internal/lists"
	"backstory/sidecar/internal/source"
)

// Ingester moves chats from the agents' stores into the index. It is safe for concurrent use.
type Ingester struct {
	index  *index.Index
	reader source.Reader

	// turn is held during each visit to the agents' files, and guards the fields below it.
	turn      chan struct{}
	followed  map[string]*followedStore
	discovery clock.Pacer
	agentsOff []chat.Agent

	mu         sync.Mutex
	stores     []source.Store
	discovered bool
	failures   map[string]failure
}

// followedStore is what this process remembers of a store, to spare asking the index.
type followedStore struct {
	index.StoreProgress
	changedAt time.Time
	listing   clock.Pacer
	// pausedChats paces the hashing of active chats that are not streaming. owesHashes means that it was put off.
	pausedChats clock.Pacer
	owesHashes  bool
}

type failure struct {
	err error
	at  time.Time
	// slow failures are waits for a lock. A quick one may concern a single chat, and costs nothing to meet again.
	slow bool
}

// NewIngester opens nothing.
func NewIngester(x *index.Index, reader source.Reader) *Ingester {
	return &Ingester{
		index:    x,
		reader:   reader,
		turn:     make(chan struct{}, 1),
		followed: map[string]*followedStore{},
		failures: map[string]failure{},
	}
}

// patience bounds the wait for another process, which may be suspended. Going on without it only repeats some work.
const patience = time.Second

// takeTurn waits for this process's other visits to end. Callers take turns in order, so a request waits for at most
// one slice of background work.
func (g *Ingester) takeTurn(ctx context.Context) (release func(), err error) {
	select {
	case g.turn <- struct{}{}:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	release = func() { <-g.turn }
	if err := g.followChoiceOfAgents(ctx); err != nil {
		release()
		return nil, err
	}
	return release, nil
}

// followChoiceOfAgents lets go of an agent's stores as soon as any process has turned it off, and finds them when it is on.
func (g *Ingester) followChoiceOfAgents(ctx context.Context) error {
	off, err := g.index.AgentsOff(ctx)
	if err == nil && !slices.Equal(off, g.agentsOff) {
		g.agentsOff = off
		g.discover()
		g.discovery = clock.Pacer{}
	}
	return err
}

// readingLock covers every agent. It has the name that windows of the first release still take.
const readingLock = "cursor"

// amongProcesses keeps windows from doing the same work at once, and from overlapping as readers of the agents' files.
func (g *Ingester) amongProcesses(ctx context.Context) (release func()) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if unlock, err := g.index.Lock(ctx, readingLock); err == nil {
		return unlock
	}
	return func() {}
}

// inTurn runs a visit when neither this process nor another is making one.
func (g *Ingester) inTurn(ctx context.Context, visit func() error) error {
	release, err := g.takeTurn(ctx)
	if err != nil {
		return err
	}
	defer release()
	defer g.amongProcesses(ctx)()
	return visit()
}

// storeError is a failure of an agent's store, which costs only that store. Any other is a failure of ours.
type storeError struct{ error }

func ofStore(err error) error {
	if err == nil {
		return nil
	}
	return storeError{err}
}

// visit opens a store for one pass. A failure of the store is recorded rather than returned.
func (g *Ingester) visit(ctx context.Context, store source.Store, work func(source.Pass) error) error {
	start := time.Now()
	pass, err := store.Open(ctx)
	if err = ofStore(err); err == nil {
		defer func() { _ = pass.Close() }()
		err = work(pass)
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	var failed storeError
	if errors.As(err, &failed) {
		g.failures[store.ID()] = failure{err: failed.error, at: time.Now(), slow: time.Since(start) > slowFailure}
		return nil
	}
	if err == nil {
		delete(g.failures, store.ID())
	}
	return err
}

// retryDelay is how long a store that failed is left alone, except by a survey that the user asked for.
const retryDelay = 2 * time.Second

func (g *Ingester) failedLately(store string) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	failed, ok := g.failures[store]
	return ok && time.Since(failed.at) < retryDelay
}

// unreachable reports whether a visit now would only wait and fail again.
func (g *Ingester) unreachable(store string) bool {
	g.mu.Lock()
	slow := g.failures[store].slow
	g.mu.Unlock()
	return slow && g.failedLately(store)
}

// Failures returns why each store that could not be read at its last visit failed.
func (g *Ingester) Failures() []error {
	g.mu.Lock()
	defer g.mu.Unlock()
	return lists.Map(slices.Sorted(maps.Keys(g.failures)), func(id string) error { return g.failures[id].err })
}

// Failure returns why a store could not be read at its last visit, or nil.
func (g *Ingester) Failure(store string) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.failures[store].err
}

// Stores returns those that the last survey found, richest kind first.
func (g *Ingester) Stores() []source.Store {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.stores
}

func (g *Ingester) discover() {
	stores := g.reader.Stores()
	present := lists.Set(lists.Map(stores, source.Store.ID))
	maps.DeleteFunc(g.followed, func(id string, _ *followedStore) bool { return !present[id] })
	g.mu.Lock()
	defer g.mu.Unlock()
	g.stores, g.discovered = stores, true
	maps.DeleteFunc(g.failures, func(id string, _ failure) bool { return !present[id] })
}

// FoundNoStore reports whether a survey has looked, and found none.
func (g *Ingester) FoundNoStore() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.discovered && len(g.stores) == 0
}
