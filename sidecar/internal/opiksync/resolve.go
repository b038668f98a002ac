package opiksync

import (
	"context"

	"backstory/protocol"
	"backstory/sidecar/internal/lists"
)

func (s *Syncer) resolveThreads(ctx context.Context, prefixes []string) ([]string, error) {
	ids, err := lists.Try(ctx, prefixes, s.resolveThread)
	return lists.Union(ids), err
}

// resolveThread re-reads a chat, which also tells whether it is a subagent's.
// It knows the whole id of a chat that was synced and then forgotten, too.
func (s *Syncer) resolveThread(ctx context.Context, prefix string) (string, error) {
	id, err := s.Catalog.Reread(ctx, prefix)
	if err != nil {
		if held, _ := s.holders(ctx, []string{prefix}); id == "" && len(held) > 0 {
			return prefix, nil
		}
		return "", err
	}
	ancestors, err := s.Store.Ancestors(ctx, id)
	if len(ancestors) > 0 {
		return "", protocol.NewProblem(protocol.ProblemInvalid,
			"The chat %s is a subagent's, and is in Opik as part of the chat that started it. Name %s instead.", id, ancestors[len(ancestors)-1])
	}
	return id, err
}
