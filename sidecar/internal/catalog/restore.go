package catalog

import (
	"context"
	"fmt"
	"slices"

	"backstory/protocol"
	"backstory/sidecar/internal/index"
	"backstory/sidecar/internal/lists"
	"backstory/sidecar/internal/source"
)

// Restore lets forgotten chats and their subagents be read again, and reads them. It returns those that did not come back.
func (c *Catalog) Restore(ctx context.Context, ids []string) (missing []string, err error) {
	defer c.warnOfStores(ctx)
	subagents, err := c.Index.WentAlong(ctx, ids)
	// Where the archive was lost meanwhile, only a read tells which subagents a chat has.
	for lifted := slices.Concat(ids, subagents); len(lifted) > 0 && err == nil; {
		if err = c.readAgain(ctx, lifted, ids); err == nil {
			lifted, err = c.Index.WentAlong(ctx, ids)
		}
	}
	if err != nil {
		return nil, err
	}
	rows, err := c.Index.Rows(ctx, ids)
	return lists.Without(ids, lists.Map(rows, func(row index.Row) string { return row.ID })), err
}

func (c *Catalog) readAgain(ctx context.Context, lifted, ids []string) error {
	if err := c.Index.Unforget(ctx, lifted); err != nil {
		return err
	}
	if err := c.Ingester.SurveyAnew(ctx); err != nil {
		return err
	}
	for _, id := range ids {
		// Some subagents are kept in their parent's file.
		eldest, err := c.Index.Eldest(ctx, id)
		if err == nil {
			err = c.reread(ctx, eldest)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// WhyNotRestored says what keeps a chat away that is no longer forgotten. It is no failure for a fetched one, which only
// waits for the next fetch.
func (c *Catalog) WhyNotRestored(ctx context.Context, id string) (note string, err error) {
	pulls, err := c.Index.FetchedPulls(ctx, 0)
	if err != nil {
		return "", err
	}
	if pull := lists.Find(pulls, func(pull index.FetchedPull) bool { return slices.Contains(pull.ChatIDs, id) }); pull.ID != 0 {
		return fmt.Sprintf("The chat %s comes back when the chats of pull request #%d are loaded again.", id, pull.Number), nil
	}
	entries, err := c.Index.EntriesOf(ctx, []string{id})
	if err != nil {
		return "", err
	}
	unlessFetched := ""
	if len(entries) == 0 { // a fetch that leaves out all of its chats keeps no note of them
		unlessFetched = " If it came from a pull request, load that one's chats again."
	}
	if len(entries) == 0 && len(c.Ingester.Stores()) > 0 && len(c.Ingester.Failures()) == 0 {
		return "", protocol.NewProblem(protocol.ProblemNotFound,
			"the chat %s cannot be brought back: Backstory's copy was erased, and its agent no longer has it. It is no longer kept out, should it turn up again.%s", id, unlessFetched)
	}
	cause := "its agent's files cannot be read"
	if present := lists.Map(c.Ingester.Stores(), source.Store.ID); !slices.ContainsFunc(entries, func(entry index.Entry) bool { return slices.Contains(present, entry.Store) }) {
		cause = "its agent is turned off, or its files are missing or cannot be read"
	}
	return "", protocol.NewProblem(protocol.ProblemUnreadableStore,
		"the chat %s is no longer kept out, but is not back yet: %s. It comes back when it can be read.%s", id, cause, unlessFetched)
}
