// Package app holds Backstory's use cases. It is the only package that the front ends call.
//
// Its methods take and return protocol types. A failure that a user can act on is a *protocol.Problem.
package app

import (
	"context"
	"runtime"
	"sync"

	"backstory/protocol"
	"backstory/sidecar/internal/catalog"
	"backstory/sidecar/internal/index"
	"backstory/sidecar/internal/ingest"
	"backstory/sidecar/internal/linker"
	"backstory/sidecar/internal/outbound"
	"backstory/sidecar/internal/source"
	"backstory/sidecar/internal/source/cursor"
)

// App is one opening of the index. It is safe for concurrent use.
type App struct {
	config   Config
	session  *session
	index    *index.Index
	readers  source.Readers
	ingester *ingest.Ingester
	linker   *linker.Linker
	catalog  *catalog.Catalog
	gate     *outbound.Gate

	warned    sync.Map // messages
	attaching attachMemory
}

// Open opens the index. Front ends use a Service, which also reopens it when it must.
func Open(ctx context.Context, config Config) (*App, error) {
	config, err := config.withDefaults()
	if err != nil {
		return nil, err
	}
	return open(ctx, config, newSession(), false)
}

func open(ctx context.Context, config Config, shared *session, verify bool) (*App, error) {
	a := &App{config: config, session: shared}
	var err error
	if a.index, err = index.Open(ctx, config.DataDir, index.Options{Verify: verify, Repaired: a.reportRepair}); err != nil {
		return nil, err
	}
	a.readers = readers(config)
	a.ingester = ingest.NewIngester(a.index, a.readers)
	a.linker = linker.New(a.index, linker.Options{
		Readers:    a.readers,
		Git:        func() string { return a.settings().GitPath },
		ReadRemote: config.Editor.ReadFile,
	})
	a.catalog = &catalog.Catalog{Index: a.index, Readers: a.readers, Ingester: a.ingester, Linker: a.linker, Warn: a.warn, Progress: a.progress(protocol.TaskIndex)}
	a.gate = &outbound.Gate{Store: a.index, Links: a.index.Links, Remote: config.Editor, Home: config.Home, OwnSecrets: a.ownSecrets}
	return a, nil
}

// Index reads every chat in full, whether or not a change was seen.
func (a *App) Index(ctx context.Context, _ protocol.None) (protocol.IndexResult, error) {
	return a.catalog.RereadAll(ctx)
}

func (a *App) progress(task protocol.Task) func(done, total int) {
	return func(done, total int) { a.config.Progress(protocol.Progress{Task: task, Done: done, Total: total}) }
}

// Close closes the index.
func (a *App) Close() error {
	return a.index.Close()
}

func (a *App) reportRepair(repair index.Repair) {
	problem := protocol.NewProblem(protocol.ProblemDamagedIndex,
		"Backstory's index was damaged and has been rebuilt. Manual links, the record of syncs and every chat that could still be read were kept. The damaged file is %s",
		repair.SetAside)
	if !repair.Archive {
		problem.Message = "Backstory's file of links and choices was damaged and has been rebuilt from what could still be read. " +
			"Check your manual links and `backstory privacy`. The damaged file is " + repair.SetAside
	}
	a.session.addNotice(*problem)
	a.warn(*problem)
}

// warn tells the front end of a problem, once.
func (a *App) warn(problem protocol.Problem) {
	if _, told := a.warned.LoadOrStore(problem.Message, true); !told {
		a.config.Warn(problem)
	}
}

func (a *App) settings() protocol.Settings { return a.session.currentSettings() }

// readers has one line for each agent.
func readers(config Config) source.Readers {
	return source.Readers{
		cursor.NewReader(cursor.Env{OS: runtime.GOOS, Home: config.Home, Getenv: config.Getenv, UserDir: config.CursorDir}),
	}
}

// notify tells the editor that its lists may be out of date.
func (a *App) notify() { a.config.Editor.ChatsChanged() }

// secrets returns what the editor holds for a host. An editor that does not answer holds nothing.
func (a *App) secrets(ctx context.Context, kind protocol.SecretKind, host string) []string {
	values, _ := a.config.Editor.Secrets(ctx, kind, host)
	return values
}
