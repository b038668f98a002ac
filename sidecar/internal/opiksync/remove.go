package opiksync

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize/english"

	"backstory/protocol"
	"backstory/sidecar/internal/index"
	"backstory/sidecar/internal/lists"
	"backstory/sidecar/internal/opik"
)

// RemoveFromOpik is DeleteFromOpik without the account of what was where.
func (s *Syncer) RemoveFromOpik(ctx context.Context, params protocol.ChatsParams) (protocol.None, error) {
	_, err := s.DeleteFromOpik(ctx, params)
	return protocol.None{}, err
}

// DeleteFromOpik excludes chats, and deletes their threads wherever the ledger says they went, and in the project in
// use. It tries every place, and fails with the names of those that may still hold a chat.
func (s *Syncer) DeleteFromOpik(ctx context.Context, params protocol.ChatsParams) (protocol.OpikRemoval, error) {
	ids, err := s.resolveThreads(ctx, params.IDs)
	if err != nil {
		return protocol.OpikRemoval{}, err
	}
	defer s.Notify()
	// Excluded first, so that no other window sends them again.
	if err := s.Store.SetExcluded(ctx, ids, true); err != nil {
		return protocol.OpikRemoval{}, err
	}
	r := removal{Syncer: s, deleted: map[string]bool{}, from: []protocol.OpikSettings{}}
	if r.held, err = s.holders(ctx, ids); err != nil {
		return protocol.OpikRemoval{}, err
	}
	inUse, notConnected := connectedOpik(s.Sources(ctx))
	if notConnected == nil {
		r.deleteAt(ctx, inUse.Settings(), inUse.Destination(), ids)
	} else if !protocol.IsProblem(notConnected, protocol.ProblemOpikNotConnected) {
		r.unchecked = notConnected
	}
	for _, destination := range r.held.destinations(ids) {
		if notConnected != nil || destination != inUse.Destination() {
			r.deleteAt(ctx, placeOf(destination, inUse), destination, r.held.chatsAt(destination, ids))
		}
	}
	if ctx.Err() != nil {
		return protocol.OpikRemoval{}, ctx.Err()
	}
	return r.outcome(ids)
}

// removal is the work of one DeleteFromOpik.
type removal struct {
	*Syncer
	held    holders
	deleted map[string]bool
	from    []protocol.OpikSettings
	// failures are of places that the ledger names, and unchecked is that of the project in use if it does not.
	failures  []error
	unchecked error
}

func (r *removal) deleteAt(ctx context.Context, place protocol.OpikSettings, destination string, ids []string) {
	left, err := r.tryDelete(ctx, place, ids)
	switch still := r.held.chatsAt(destination, left); {
	case err == nil:
	case len(still) > 0:
		r.failures = append(r.failures, fmt.Errorf("%s still in %s. %w", english.Plural(len(still), "chat is", "chats are"), place.Describe(), err))
	default:
		r.unchecked = fmt.Errorf("Backstory has no record of sending to %s, and could not look there. %w", place.Describe(), err)
	}
}

// tryDelete stops at the first failure, and returns the chats that it did not finish.
func (r *removal) tryDelete(ctx context.Context, place protocol.OpikSettings, ids []string) (left []string, err error) {
	config, client, err := r.connectTo(ctx, place)
	if err != nil {
		return ids, err
	}
	kept := ledger{r.Store, config}
	unlock, err := kept.lock(ctx)
	if err != nil {
		return ids, err
	}
	defer unlock()
	sender := opik.NewSender(client, kept)
	for i, id := range ids {
		wasThere, err := sender.Remove(ctx, id)
		if wasThere && err != nil {
			r.held[id] = lists.Union(r.held[id], []string{config.Destination()})
		}
		if wasThere || err == nil {
			// After a failure the chat is no longer synced, and is not known to be gone.
			err = cmp.Or(err, kept.saveStatus(context.WithoutCancel(ctx), id, index.ThreadStatus{Arrived: err != nil}))
		}
		if err != nil {
			return ids[i:], err
		}
		if wasThere {
			r.deleted[id], r.from = true, lists.Union(r.from, []protocol.OpikSettings{place})
		}
	}
	return nil, nil
}

func (r *removal) outcome(ids []string) (protocol.OpikRemoval, error) {
	result := protocol.OpikRemoval{Deleted: []string{}, Absent: []string{}, From: r.from, Warnings: []string{}}
	for _, id := range ids {
		if r.deleted[id] {
			result.Deleted = append(result.Deleted, id)
		} else {
			result.Absent = append(result.Absent, id)
		}
	}
	switch {
	case r.unchecked == nil:
	case len(result.Absent) > 0:
		r.failures = append(r.failures, r.unchecked) // "it was not in Opik" would be a guess
	default:
		result.Warnings = append(result.Warnings, r.unchecked.Error())
	}
	if len(r.failures) == 0 {
		return result, nil
	}
	sentences := lists.Map(r.failures, error.Error)
	if len(r.from) > 0 {
		sentences = append(sentences, fmt.Sprintf("Deleting from %s worked.", english.WordSeries(lists.Map(r.from, protocol.OpikSettings.Describe), "and")))
	}
	problem := protocol.AsProblem(r.failures[0])
	problem.Message = strings.Join(append(sentences, "The exclusion holds, and removing again finishes the rest."), " ")
	return protocol.OpikRemoval{}, problem
}
