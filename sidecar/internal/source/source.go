// Package source says what the reader of an agent's chats must offer. Each agent has a folder below it, which is the
// only code that knows that agent's formats and folders.
package source

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"backstory/protocol"
	"backstory/sidecar/internal/lists"
)

// Reader finds one agent's stores. It holds no file open, and is safe for concurrent use.
type Reader interface {
	// Stores lists those that exist now, richest kind first.
	Stores() []Store
	// WatchDirs lists a few existing folders whose events hint at a change. They do not replace polling.
	WatchDirs() []string
	// Deleted reports whether a store of the reader's that is no longer listed has taken its chats with it.
	Deleted(kind, id string) bool
}

// What only some agents have. A Reader may offer any of these.
type (
	// Checker says what is wrong with a folder that the user named.
	Checker interface{ Check() *protocol.Problem }
	// Searcher lists every folder in which it looks for stores, whether or not it exists.
	Searcher interface{ Searched() []string }
	// FolderKeyer gives every key that chat.Place.FolderKeys could hold for a folder.
	FolderKeyer interface{ FolderKeys(folder string) []string }
	// Listener is told the path of each event in its WatchDirs, or "" when anything may have changed.
	Listener interface{ Notice(path string) }
	// RunningTeller tells which chats are running. It leaves out those of which it cannot know.
	RunningTeller interface {
		Running(ctx context.Context, chatIDs []string) map[string]bool
	}
)

// Readers are those of all agents, asked as one.
type Readers []Reader

func offering[T any](all Readers) (some []T) {
	for _, reader := range all {
		if able, ok := reader.(T); ok {
			some = append(some, able)
		}
	}
	return some
}

func (all Readers) Stores() []Store { return slices.Concat(lists.Map(all, Reader.Stores)...) }

func (all Readers) WatchDirs() []string { return slices.Concat(lists.Map(all, Reader.WatchDirs)...) }

func (all Readers) Deleted(kind, id string) bool {
	return slices.ContainsFunc(all, func(reader Reader) bool { return reader.Deleted(kind, id) })
}

func (all Readers) Check() *protocol.Problem {
	return cmp.Or(lists.Map(offering[Checker](all), Checker.Check)...)
}

func (all Readers) FolderKeys(folder string) []string {
	return slices.Concat(lists.Map(offering[FolderKeyer](all), func(reader FolderKeyer) []string { return reader.FolderKeys(folder) })...)
}

func (all Readers) Notice(path string) {
	for _, reader := range offering[Listener](all) {
		reader.Notice(path)
	}
}

func (all Readers) Running(ctx context.Context, chatIDs []string) map[string]bool {
	running := map[string]bool{}
	for _, reader := range offering[RunningTeller](all) {
		maps.Copy(running, reader.Running(ctx, chatIDs))
	}
	return running
}
