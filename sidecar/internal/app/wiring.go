package app

import (
	"context"
	"runtime"
	"slices"

	"backstory/protocol"
	"backstory/sidecar/internal/attach"
	"backstory/sidecar/internal/browse"
	"backstory/sidecar/internal/catalog"
	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/doctor"
	"backstory/sidecar/internal/index"
	"backstory/sidecar/internal/ingest"
	"backstory/sidecar/internal/linker"
	"backstory/sidecar/internal/opiksync"
	"backstory/sidecar/internal/outbound"
	"backstory/sidecar/internal/recall"
	"backstory/sidecar/internal/review"
	"backstory/sidecar/internal/source"
	"backstory/sidecar/internal/source/claudecode"
	"backstory/sidecar/internal/source/codex"
	"backstory/sidecar/internal/source/cursor"
	"backstory/sidecar/internal/usage"
)

// readers has one line for each agent.
func readers(config Config) source.ByAgent {
	return source.ByAgent{
		chat.AgentCursor:     cursor.NewReader(cursor.Env{OS: runtime.GOOS, Home: config.Home, Getenv: config.Getenv, UserDir: config.CursorDir}),
		chat.AgentClaudeCode: claudecode.NewReader(config.Home, config.Getenv),
		chat.AgentCodex:      codex.NewReader(config.Home, config.Getenv),
	}
}

func open(ctx context.Context, config Config, state *window, options index.Options) (*App, error) {
	a := &App{config: config, window: state}
	options.Repaired = a.reportRepair
	x, err := index.Open(ctx, config.DataDir, options)
	if err != nil {
		return nil, err
	}
	progress := func(task protocol.Task) func(done, total int) {
		return func(done, total int) { config.Progress(protocol.Progress{Task: task, Done: done, Total: total}) }
	}
	editor := config.Editor
	agents := readers(config).While(func(agent chat.Agent) bool {
		off, err := x.AgentsOff(context.WithoutCancel(ctx))
		return err == nil && !slices.Contains(off, agent)
	})
	links := linker.New(x, linker.Options{
		Readers: agents, Git: func() string { return a.settings().GitPath }, ReadRemote: editor.ReadFile, ListRemote: editor.ReadDirectory,
	})
	chats := &catalog.Catalog{
		Index: x, Readers: agents, Ingester: ingest.NewIngester(x, agents), Linker: links, Warn: a.warn, Progress: progress(protocol.TaskIndex),
	}
	reading := *chats
	reading.Behind = a.noteBehind
	a.index, a.catalog, a.forReading = x, chats, &reading
	a.readings = recall.NewReadings()
	a.gate = &outbound.Gate{Store: x, Chats: chats, Links: links, Remote: editor, Home: config.Home, OwnSecrets: a.ownSecrets}

	a.Syncer = &opiksync.Syncer{
		Store: x, Links: x.Links, Catalog: chats, Linker: links, Gate: a.gate, Sources: a.opikSources, HTTP: a.httpClient,
		Now: config.Now, Warn: a.warn, Progress: progress(protocol.TaskSync), Notify: editor.ChatsChanged, InWindow: state.IsWatching,
	}
	a.Attacher = &attach.Attacher{
		Store: x, Links: x.Links, Catalog: chats, Opik: a.Syncer, Gate: a.gate, OpenGit: links.Git, Account: links.Account, FindPull: a.findPull,
		Access: a.access, Locate: links.Locate, BranchName: links.BranchName, Now: config.Now, Notify: editor.ChatsChanged,
	}
	quiet := *chats
	quiet.Warn = func(protocol.Problem) {} // warnings name paths, and a reviewer needs no store
	a.Reviewer = &review.Reviewer{Store: x, Catalog: &quiet, Linker: links, Forges: a.forges, Notify: editor.ChatsChanged}
	a.Browser = &browse.Browser{
		Store: x, Catalog: a.forReading, Window: state, Opik: a.Syncer, MarkAttached: a.Attacher.MarkAttached, FetchBehind: a.Reviewer.FetchBehind,
		Gate: a.gate, ReadRemote: editor.ReadFile, Notify: editor.ChatsChanged,
	}
	a.Reporter = &usage.Reporter{Store: x, Links: x.Links, Catalog: a.forReading, Fates: links.Fates, Now: config.Now}
	examined := quiet
	examined.Behind = a.noteBehind
	a.Examiner = &doctor.Examiner{Store: x, Catalog: &examined, Gate: a.gate, Home: config.Home, Version: config.Version, ReaderVersion: cursor.ReaderVersion}
	return a, nil
}

func (a *App) newRecall() *recall.Recall {
	return &recall.Recall{Store: a.index, Links: a.index.Links, Catalog: a.forReading, Gate: a.gate, Readings: a.readings, OpenGit: a.catalog.Linker.Git, Writers: a.Why}
}
