package opiksync

import (
	"context"
	"slices"
	"strings"

	"backstory/protocol"
	"backstory/sidecar/internal/lists"
	"backstory/sidecar/internal/opik"
)

// holders lists, by chat id, the destinations that may hold any of the chat.
type holders map[string][]string

func (s *Syncer) holders(ctx context.Context, ids []string) (holders, error) {
	threads, err := s.Store.LedgerThreads(ctx, ids)
	if err != nil {
		return nil, err
	}
	found := holders{}
	for _, thread := range threads {
		// A sync that was cut short may have delivered traces, and no whole turn.
		var record opik.Record
		if !thread.Status.Arrived {
			if err := s.Store.ThreadRecord(ctx, thread.Destination, thread.ChatID, &record); err != nil {
				return nil, err
			}
		}
		if thread.Status.Arrived || record.MayBeThere() {
			found[thread.ChatID] = append(found[thread.ChatID], thread.Destination)
		}
	}
	return found, nil
}

func (h holders) destinations(ids []string) []string {
	return lists.Union(lists.Map(ids, func(id string) []string { return h[id] })...)
}

func (h holders) chatsAt(destination string, ids []string) []string {
	return lists.Filter(ids, func(id string) bool { return slices.Contains(h[id], destination) })
}

// placeOf spells a destination's names as the settings in use do, where they are the same. The ledger has lower case.
func placeOf(destination string, inUse opik.Config) protocol.OpikSettings {
	place := opik.ParseDestination(destination)
	if project, sameServer := strings.CutPrefix(destination, inUse.Server()+" "); sameServer {
		place.Workspace, place.Project = inUse.Workspace, project
	}
	if destination == inUse.Destination() {
		place.Project = inUse.Project
	}
	return place
}

// connectTo reaches a place that need not be the one in use. It gets a key only if one was given for its host.
func (s *Syncer) connectTo(ctx context.Context, place protocol.OpikSettings) (opik.Config, *opik.Client, error) {
	sources := s.Sources(ctx)
	sources.Explicit = place
	return s.connect(sources)
}
