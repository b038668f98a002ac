package opiksync

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/dustin/go-humanize/english"

	"backstory/protocol"
	"backstory/sidecar/internal/ingest"
	"backstory/sidecar/internal/opik"
)

// Sync sends chats to Opik, and answers when they have arrived. A turn that the server refuses is listed in the
// result, and is not an error.
func (s *Syncer) Sync(ctx context.Context, params protocol.SyncParams) (protocol.SyncResult, error) {
	result := protocol.SyncResult{Refused: []protocol.RefusedTurn{}}
	run, ids, err := s.startSync(ctx, params, ingest.Whole)
	if err != nil {
		return result, err
	}
	result.Project = run.ledger.config.Project
	defer s.Notify()
	defer s.Progress(len(ids), len(ids))
	var unredacted []error
	for done, id := range ids {
		s.Progress(done, len(ids))
		switch sent, skipped, err := run.send(ctx, id, nil); {
		case errors.As(err, new(redactionError)) && ctx.Err() == nil:
			unredacted = append(unredacted, err)
		case protocol.IsProblem(err, protocol.ProblemOpikQuota):
			return result, fmt.Errorf("The sync stopped after %d of %s. %w", done, english.Plural(len(ids), "chat", ""), err)
		case err != nil:
			return result, err
		case skipped:
			result.Skipped++
		default:
			result.Chats++
			result.Sent += sent.Sent
			result.Updated += sent.Updated
			result.Unchanged += sent.Unchanged
			result.Refused = append(result.Refused, sent.Refused...)
		}
	}
	if len(unredacted) > 0 && result.Chats > 0 {
		return result, fmt.Errorf("%s synced. Of %d more, %w", english.Plural(result.Chats, "chat was", "chats were"), len(unredacted), unredacted[0])
	}
	return result, cmp.Or(unredacted...)
}

// PlanSync counts, by the ledger, what a sync would send. It does not call Opik.
func (s *Syncer) PlanSync(ctx context.Context, params protocol.SyncParams) (protocol.SyncPlan, error) {
	run, ids, err := s.startSync(ctx, params, ingest.Changes)
	if err != nil {
		return protocol.SyncPlan{}, err
	}
	plan := protocol.SyncPlan{Connection: run.ledger.config.Connection()}
	for _, id := range ids {
		out, err := run.open(ctx, id)
		if err != nil {
			return plan, err
		}
		if out == nil {
			continue
		}
		out.addTo(&plan)
	}
	plan.Large = plan.Spans >= largeSync
	return plan, nil
}

// largeSync is 4% of the 25,000 spans a month that Opik's free plan is reported to allow.
const largeSync = 1000

func (o *outgoing) addTo(plan *protocol.SyncPlan) {
	due := o.record.Due(o.thread)
	plan.Chats += min(len(due), 1)
	plan.Turns += len(due)
	for _, position := range due {
		spans, tools := opik.CountSpans(o.work[position])
		if o.thread.NoToolSpans || o.record.Turns[o.thread.Turns[position].ID].NoToolSpans {
			spans, tools = spans-tools, 0
		}
		plan.Spans += spans
		plan.ToolSpans += tools
	}
}

// startSync finds the chats that params name, and reads them as deeply as asked.
func (s *Syncer) startSync(ctx context.Context, params protocol.SyncParams, depth ingest.Depth) (*syncRun, []string, error) {
	if err := s.Gate.Allow(ctx, 0); err != nil {
		return nil, nil, err
	}
	run, err := s.newRun(ctx, params.Project)
	if err != nil {
		return nil, nil, err
	}
	run.recheck, run.noToolSpans = params.Recheck, params.NoToolSpans
	var ids []string
	switch run.named = len(params.IDs) > 0; {
	case run.named:
		ids, err = s.namedChatsToSync(ctx, params.IDs)
	case params.All:
		ids, err = s.allChatsToSync(ctx, depth)
	default:
		ids, err = s.folderChatsToSync(ctx, params, depth)
	}
	return run, ids, err
}

func (s *Syncer) namedChatsToSync(ctx context.Context, prefixes []string) ([]string, error) {
	ids, err := s.resolveThreads(ctx, prefixes)
	if err != nil {
		return nil, err
	}
	links, err := s.Links.ChatLinks(ctx, ids)
	if err != nil {
		return nil, err
	}
	caughtUp := map[string]bool{}
	for _, id := range ids {
		if _, err := s.Store.Head(ctx, id); err != nil {
			return nil, err
		}
		if err := s.Gate.Allow(ctx, 0, id); err != nil {
			return nil, err
		}
		if root := links[id].Repo; !caughtUp[root] {
			caughtUp[root] = true
			if err := s.catchUpAround(ctx, root); err != nil {
				return nil, err
			}
		}
	}
	return ids, nil
}

// catchUpAround reads a chat's neighbours, since only they show which of its turns a fork copied.
func (s *Syncer) catchUpAround(ctx context.Context, root string) error {
	if root != "" {
		if _, err := s.Catalog.Workspace(ctx, root); err == nil {
			return nil
		}
	}
	return s.Catalog.CatchUp(ctx)
}

func (s *Syncer) allChatsToSync(ctx context.Context, depth ingest.Depth) (ids []string, err error) {
	if depth == ingest.Whole {
		_, err = s.Catalog.RereadAll(ctx)
	} else {
		err = s.Catalog.CatchUp(ctx)
	}
	if err != nil {
		return nil, err
	}
	return s.Store.AllChats(ctx)
}

func (s *Syncer) folderChatsToSync(ctx context.Context, params protocol.SyncParams, depth ingest.Depth) ([]string, error) {
	w, err := s.Catalog.Workspace(ctx, params.Folder)
	if err != nil {
		return nil, err
	}
	if err := s.Gate.Allow(ctx, w.RepoID); err != nil {
		return nil, err
	}
	if err := s.endIfElsewhere(ctx, w.RepoID); err != nil {
		return nil, err
	}
	var ids []string
	if params.Repository {
		ids, err = s.Links.ChatsInRepo(ctx, w.RepoID)
	} else {
		_, ids, err = s.Catalog.BranchChats(ctx, w, params.Branch)
	}
	if err != nil || depth != ingest.Whole {
		return ids, err
	}
	return ids, s.Catalog.RereadIn(ctx, w, ids)
}

// newRun sends to the destination in use. A project, if given, replaces the usual one.
func (s *Syncer) newRun(ctx context.Context, project string) (*syncRun, error) {
	sources := s.Sources(ctx)
	sources.Explicit.Project = cmp.Or(project, sources.Explicit.Project)
	config, client, err := s.connect(sources)
	if err != nil {
		return nil, err
	}
	kept := ledger{s.Store, config}
	return &syncRun{Syncer: s, ledger: kept, sender: opik.NewSender(client, kept), remotes: map[string]string{}, batch: s.Gate.ForBatch(ctx)}, nil
}
