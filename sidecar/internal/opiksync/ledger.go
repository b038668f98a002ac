package opiksync

import (
	"context"
	"slices"

	"backstory/protocol"
	"backstory/sidecar/internal/index"
	"backstory/sidecar/internal/lists"
	"backstory/sidecar/internal/opik"
)

// ledger keeps one destination's ledger in the state file.
type ledger struct {
	store  Store
	config opik.Config
}

// lock covers every project of the workspace, since they share its rate limit.
func (l ledger) lock(ctx context.Context) (unlock func(), err error) {
	return l.store.Lock(ctx, "opik "+l.config.Server())
}

func (l ledger) Record(ctx context.Context, chatID string) (record opik.Record, err error) {
	err = l.store.ThreadRecord(ctx, l.config.Destination(), chatID, &record)
	return record, err
}

func (l ledger) SaveRecord(ctx context.Context, chatID string, record opik.Record) error {
	return l.store.SaveThreadRecord(ctx, l.config.Destination(), chatID, record)
}

func (l ledger) Pace(ctx context.Context) (pace opik.Pace, err error) {
	err = l.store.Setting(ctx, l.paceSetting(), &pace)
	return pace, err
}

func (l ledger) SavePace(ctx context.Context, pace opik.Pace) error {
	return l.store.SetSetting(ctx, l.paceSetting(), pace)
}

func (l ledger) paceSetting() string { return "opik.pace " + l.config.Server() }

func (l ledger) saveStatus(ctx context.Context, chatID string, status index.ThreadStatus) error {
	return l.store.SaveThreadStatus(ctx, l.config.Destination(), chatID, status)
}

// MarkSynced sets where each row stands with the destination in use.
func (s *Syncer) MarkSynced(ctx context.Context, rows []protocol.Summary) error {
	if used, err := s.Store.UsesOpik(ctx); err != nil || !used {
		return err
	}
	ids := lists.Map(rows, func(row protocol.Summary) string { return row.ID })
	excluded, err := s.Store.Excluded(ctx, ids)
	if err != nil {
		return err
	}
	statuses, err := s.Store.ThreadStatuses(ctx, s.destination(ctx), ids)
	if err != nil {
		return err
	}
	contents, err := s.Store.ContentHashes(ctx, slices.DeleteFunc(ids, func(id string) bool { return statuses[id].State != protocol.SyncSynced }))
	for i, row := range rows {
		switch status := statuses[row.ID]; {
		case slices.Contains(excluded, row.ID):
			rows[i].Sync = &protocol.SyncStatus{State: protocol.SyncExcluded}
		case status.State == protocol.SyncSynced && status.Content != contents[row.ID]:
			rows[i].Sync = &protocol.SyncStatus{State: protocol.SyncWaiting, Reason: new("The chat has changed since it was synced.")}
		case status.State != "":
			rows[i].Sync = &protocol.SyncStatus{State: status.State, Reason: protocol.Known(status.Reason)}
		}
	}
	return err
}

// ExcludeFromOpik keeps chats from being sent, or lets them be sent again. What Opik already has stays there.
func (s *Syncer) ExcludeFromOpik(ctx context.Context, params protocol.ExcludeParams) (protocol.None, error) {
	ids, err := s.resolveThreads(ctx, params.IDs)
	if err != nil {
		return protocol.None{}, err
	}
	defer s.Notify()
	return protocol.None{}, s.Store.SetExcluded(ctx, ids, params.Excluded)
}

// RemoveFromOpik excludes chats, and deletes their threads from the project in use.
func (s *Syncer) RemoveFromOpik(ctx context.Context, params protocol.ChatsParams) (protocol.None, error) {
	ids, err := s.resolveThreads(ctx, params.IDs)
	if err != nil {
		return protocol.None{}, err
	}
	run, err := s.newRun(ctx, "")
	if err != nil {
		return protocol.None{}, err
	}
	defer s.Notify()
	// Excluded first, so that no other window sends them again.
	if err := s.Store.SetExcluded(ctx, ids, true); err != nil {
		return protocol.None{}, err
	}
	return protocol.None{}, run.remove(ctx, ids)
}

func (r *syncRun) remove(ctx context.Context, ids []string) error {
	unlock, err := r.ledger.lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	for _, id := range ids {
		if err := r.sender.Remove(ctx, id); err != nil {
			return err
		}
		if err := r.ledger.saveStatus(ctx, id, index.ThreadStatus{}); err != nil {
			return err
		}
	}
	return nil
}

func (s *Syncer) resolveThreads(ctx context.Context, prefixes []string) ([]string, error) {
	ids, err := lists.Try(ctx, prefixes, s.resolveThread)
	return lists.Union(ids), err
}

// resolveThread re-reads a chat, which also tells whether it is a subagent's.
// It knows the whole id of a chat that was synced and then forgotten, too.
func (s *Syncer) resolveThread(ctx context.Context, prefix string) (string, error) {
	id, err := s.Catalog.Reread(ctx, prefix)
	if err != nil {
		if statuses, _ := s.Store.ThreadStatuses(ctx, s.destination(ctx), []string{prefix}); id == "" && statuses[prefix].Arrived {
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
