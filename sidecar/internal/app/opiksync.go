package app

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
func (a *App) Sync(ctx context.Context, params protocol.SyncParams) (protocol.SyncResult, error) {
	result := protocol.SyncResult{Refused: []protocol.RefusedTurn{}}
	run, ids, err := a.startSync(ctx, params, ingest.Whole)
	if err != nil {
		return result, err
	}
	result.Project = run.ledger.config.Project
	progress := a.progress(protocol.TaskSync)
	defer a.notify()
	defer progress(len(ids), len(ids))
	var unredacted []error
	for done, id := range ids {
		progress(done, len(ids))
		switch sent, skipped, err := run.send(ctx, id, nil); {
		case errors.As(err, new(redactionError)) && ctx.Err() == nil:
			unredacted = append(unredacted, err)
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
func (a *App) PlanSync(ctx context.Context, params protocol.SyncParams) (protocol.SyncPlan, error) {
	run, ids, err := a.startSync(ctx, params, ingest.Changes)
	if err != nil {
		return protocol.SyncPlan{}, err
	}
	plan := protocol.SyncPlan{Connection: run.ledger.config.Connection()}
	for _, id := range ids {
		source, err := run.open(ctx, id)
		if err != nil {
			return plan, err
		}
		if source == nil {
			continue
		}
		if due := len(source.record.Due(source.thread)); due > 0 {
			plan.Chats++
			plan.Turns += due
		}
	}
	return plan, nil
}

// startSync finds the chats that params name, and reads them as deeply as asked.
func (a *App) startSync(ctx context.Context, params protocol.SyncParams, depth ingest.Depth) (*syncRun, []string, error) {
	if err := a.gate.Allow(ctx, 0); err != nil {
		return nil, nil, err
	}
	config, err := a.opikConfig(ctx, params.Project)
	if err != nil {
		return nil, nil, err
	}
	run, err := a.newSyncRun(ctx, config)
	if err != nil {
		return nil, nil, err
	}
	run.recheck = params.Recheck
	var ids []string
	switch run.named = len(params.IDs) > 0; {
	case run.named:
		ids, err = a.namedChatsToSync(ctx, params.IDs)
	case params.All:
		ids, err = a.allChatsToSync(ctx, depth)
	default:
		ids, err = a.folderChatsToSync(ctx, params, depth)
	}
	return run, ids, err
}

func (a *App) namedChatsToSync(ctx context.Context, prefixes []string) ([]string, error) {
	ids, err := a.resolveThreads(ctx, prefixes)
	if err != nil {
		return nil, err
	}
	links, err := a.index.Links.ChatLinks(ctx, ids)
	if err != nil {
		return nil, err
	}
	caughtUp := map[string]bool{}
	for _, id := range ids {
		if _, err := a.index.Head(ctx, id); err != nil {
			return nil, err
		}
		if err := a.gate.Allow(ctx, 0, id); err != nil {
			return nil, err
		}
		if root := links[id].Repo; !caughtUp[root] {
			caughtUp[root] = true
			if err := a.catchUpAround(ctx, root); err != nil {
				return nil, err
			}
		}
	}
	return ids, nil
}

// catchUpAround reads a chat's neighbours, since only they show which of its turns a fork copied.
func (a *App) catchUpAround(ctx context.Context, root string) error {
	if root != "" {
		if _, err := a.catalog.Workspace(ctx, root); err == nil {
			return nil
		}
	}
	return a.catalog.CatchUp(ctx)
}

func (a *App) allChatsToSync(ctx context.Context, depth ingest.Depth) (ids []string, err error) {
	if depth == ingest.Whole {
		_, err = a.catalog.RereadAll(ctx)
	} else {
		err = a.catalog.CatchUp(ctx)
	}
	if err != nil {
		return nil, err
	}
	return a.index.AllChats(ctx)
}

func (a *App) folderChatsToSync(ctx context.Context, params protocol.SyncParams, depth ingest.Depth) ([]string, error) {
	w, err := a.catalog.Workspace(ctx, params.Folder)
	if err != nil {
		return nil, err
	}
	if err := a.gate.Allow(ctx, w.RepoID); err != nil {
		return nil, err
	}
	var ids []string
	if params.Repository {
		ids, err = a.index.Links.ChatsInRepo(ctx, w.RepoID)
	} else {
		_, ids, err = a.catalog.BranchChats(ctx, w, params.Branch)
	}
	if err != nil || depth != ingest.Whole {
		return ids, err
	}
	return ids, a.catalog.RereadIn(ctx, w, ids)
}

func (a *App) newSyncRun(ctx context.Context, config opik.Config) (*syncRun, error) {
	client, err := a.opikClient(config)
	if err != nil {
		return nil, err
	}
	ledger := opikLedger{a.index, config}
	return &syncRun{
		app: a, ledger: ledger, sender: opik.NewSender(client, ledger),
		remotes: map[string]string{}, gate: a.gate.ForBatch(ctx),
	}, nil
}
