package opik

import (
	"context"
	"slices"

	"backstory/sidecar/internal/lists"
)

const (
	// listedSingly is how many new threads a run lists one by one, before a census is worth its size.
	listedSingly = 2
	censusSize   = 500
)

// census is the project's newest traces of one agent, from one list read. A workspace has few of those, so a run that sends
// many chats for the first time does not spend one on each to learn that it is not there.
type census struct {
	// threads are by chat id, and each is in id order.
	threads map[string][]*stored
	// whole means that the project has no other traces of that agent.
	whole bool
	// findsThreads means that the server has been seen to find a thread by its id, so that its "not found" is believed.
	findsThreads bool
}

// traces lists a chat's traces. The census answers only for a thread that the ledger has never written to: it cannot
// know what this process or another has done since it was taken.
func (s *Sender) traces(ctx context.Context, chatID string, names names, record Record) ([]*stored, error) {
	if record.MayBeThere() || record.Generation > 0 {
		return s.client.thread(ctx, chatID)
	}
	if s.newThreads++; s.newThreads <= listedSingly {
		return s.client.thread(ctx, chatID)
	}
	if s.censuses[names] == nil {
		taken, err := s.client.takeCensus(ctx, names)
		if err != nil {
			return nil, err
		}
		s.censuses[names] = taken
	}
	census := s.censuses[names]
	switch listed := census.threads[chatID]; {
	case census.whole && !slices.ContainsFunc(listed, func(trace *stored) bool { return !trace.foreign() }):
		// Traces of ours may be updated, and so need a fresh read. Others' are left as they are.
		return listed, nil
	case len(listed) == 0 && census.findsThreads:
		// The server may be late to know of a thread, but one that was only just written is among the newest.
		if found, err := s.client.hasThread(ctx, chatID); !found {
			return nil, err
		}
	}
	return s.client.thread(ctx, chatID)
}

func (c *Client) takeCensus(ctx context.Context, names names) (*census, error) {
	rows, total, err := c.page(ctx, "/traces", filter("name", names.trace()), 1, censusSize)
	if refusalIn(err).aboutRows() {
		return &census{}, nil // it then knows nothing, and each thread is listed
	}
	if err != nil {
		return nil, err
	}
	taken := &census{threads: map[string][]*stored{}, whole: len(rows) >= total}
	slices.SortFunc(rows, byID)
	for _, row := range rows {
		taken.threads[row.ThreadID] = append(taken.threads[row.ThreadID], row)
	}
	if oldest := lists.Find(rows, func(row *stored) bool { return row.ThreadID != "" }); !taken.whole && oldest != nil {
		taken.findsThreads, err = c.hasThread(ctx, oldest.ThreadID)
	}
	return taken, err
}
