package opiksync

import (
	"context"
	"slices"

	"backstory/protocol"
	"backstory/sidecar/internal/lists"
)

// MarkSynced sets where each row stands with the destination in use, and every place that holds it.
func (s *Syncer) MarkSynced(ctx context.Context, rows []protocol.Summary) error {
	if used, err := s.Store.UsesOpik(ctx); err != nil || !used {
		return err
	}
	ids := lists.Map(rows, func(row protocol.Summary) string { return row.ID })
	excluded, err := s.Store.Excluded(ctx, ids)
	if err != nil {
		return err
	}
	held, err := s.holders(ctx, ids)
	if err != nil {
		return err
	}
	inUse := s.inUse(ctx)
	statuses, err := s.Store.ThreadStatuses(ctx, inUse.Destination(), ids)
	if err != nil {
		return err
	}
	contents, err := s.Store.ContentHashes(ctx, slices.DeleteFunc(ids, func(id string) bool { return statuses[id].State != protocol.SyncSynced }))
	for i, row := range rows {
		for _, destination := range held[row.ID] {
			rows[i].InOpik = append(rows[i].InOpik, placeOf(destination, inUse))
		}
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
