// Package app wires the use cases together, and holds a window's state. It is what the front ends call.
//
// Its methods take and return protocol types. A failure that a user can act on is a *protocol.Problem.
package app

import (
	"cmp"
	"context"
	"sync"

	"backstory/protocol"
	"backstory/sidecar/internal/attach"
	"backstory/sidecar/internal/browse"
	"backstory/sidecar/internal/catalog"
	"backstory/sidecar/internal/doctor"
	"backstory/sidecar/internal/index"
	"backstory/sidecar/internal/opiksync"
	"backstory/sidecar/internal/outbound"
	"backstory/sidecar/internal/recall"
	"backstory/sidecar/internal/review"
	"backstory/sidecar/internal/usage"
)

// App is one opening of the index, with the use cases that work on it. It is safe for concurrent use.
type App struct {
	*attach.Attacher
	*browse.Browser
	*doctor.Examiner
	*opiksync.Syncer
	*review.Reviewer
	*usage.Reporter

	config  Config
	window  *window
	index   *index.Index
	catalog *catalog.Catalog
	// forReading is the catalog for requests that can do without writing.
	forReading *catalog.Catalog
	gate       *outbound.Gate
	readings   *recall.Readings
	warned     sync.Map // messages
	ghTokens   sync.Map
}

// Open opens the index. Front ends use a Service, which also reopens it when it must.
func Open(ctx context.Context, config Config) (*App, error) {
	config, err := config.withDefaults()
	if err != nil {
		return nil, err
	}
	return open(ctx, config, newWindow(), index.Options{})
}

// Index reads every chat in full, whether or not a change was seen.
func (a *App) Index(ctx context.Context, _ protocol.None) (protocol.IndexResult, error) {
	if err := a.index.Verify(ctx); err != nil {
		return protocol.IndexResult{}, err
	}
	return a.catalog.RereadAll(ctx)
}

// Close closes the index.
func (a *App) Close() error { return a.index.Close() }

// warn tells the front end of a problem, once.
func (a *App) warn(problem protocol.Problem) {
	if _, told := a.warned.LoadOrStore(problem.Message, true); !told {
		a.config.Warn(problem)
	}
}

func (a *App) settings() *protocol.Settings {
	return cmp.Or(a.window.settings.Load(), &protocol.Settings{})
}
