package opik

import (
	"context"
	"net/http"
	"slices"

	"backstory/sidecar/internal/lists"
)

// Remove deletes a chat's thread, and forgets that its turns were sent. It reports whether there was one to delete.
func (s *Sender) Remove(ctx context.Context, chatID string) (wasThere bool, err error) {
	record, err := s.ledger.Record(ctx, chatID)
	if err != nil {
		return false, err
	}
	err = s.paced(ctx, func(ctx context.Context) error {
		ids := record.traceIDs()
		if len(ids) == 0 {
			// Another machine or Opik's own extension may have sent it, or the ledger may have been lost.
			traces, err := s.client.thread(ctx, chatID)
			if err != nil {
				return err
			}
			if ids = idsOf(traces); len(ids) == 0 {
				return s.client.checkAccess(ctx) // a wrong address lists nothing either
			}
		}
		wasThere = true
		return s.delete(ctx, chatID, Record{Generation: record.Generation + 1, Undeleted: ids})
	})
	return wasThere, err
}

// delete saves the emptied record first: a turn that the ledger lacks is looked for on the server, but one that it
// holds is not.
func (s *Sender) delete(ctx context.Context, chatID string, emptied Record) error {
	if err := s.ledger.SaveRecord(ctx, chatID, emptied); err != nil {
		return err
	}
	listed, err := s.client.deleteThread(ctx, chatID)
	if err != nil {
		return err
	}
	// By id too, since the project may have been renamed.
	if err := s.client.deleteTraces(ctx, lists.Union(emptied.Undeleted, listed)); err != nil {
		return err
	}
	return s.ledger.SaveRecord(context.WithoutCancel(ctx), chatID, Record{Generation: emptied.Generation})
}

// deleteThread returns the ids of the thread's traces where the server cannot delete it as one.
func (c *Client) deleteThread(ctx context.Context, chatID string) (left []string, err error) {
	err = c.call(ctx, post("/traces/threads/delete", object{"project_name": c.config.Project, "thread_ids": []string{chatID}}), nil)
	if !isMissing(err) {
		return nil, err
	}
	// An older server lacks that call, or there is no such project, or the address is wrong.
	if err := c.checkAccess(ctx); err != nil {
		return nil, err
	}
	traces, err := c.thread(ctx, chatID)
	return idsOf(traces), err
}

// isMissing reports that the server lacks the thing, or the call.
func isMissing(err error) bool {
	return isNotFound(err) || refusalIn(err).status == http.StatusMethodNotAllowed
}

func (c *Client) deleteTraces(ctx context.Context, ids []string) error {
	for some := range slices.Chunk(ids, maxBatchRows) {
		if err := c.call(ctx, post("/traces/delete", object{"ids": some}), nil); err != nil {
			return err
		}
	}
	return nil
}

func idsOf(rows []*stored) []string {
	return lists.Map(rows, func(row *stored) string { return row.ID })
}
