package catalog

import (
	"context"
	"fmt"
)

// VersionInStores changes when Reread could find something that catching up did not: a message that was rewritten
// in place, or a change that is still unread. It costs the same for a chat of any length.
func (c *Catalog) VersionInStores(ctx context.Context, id string) (version string, err error) {
	family, err := c.Index.Family(ctx, []string{id})
	if err != nil {
		return "", err
	}
	entries, err := c.Index.EntriesOf(ctx, family)
	changes := map[string]int64{}
	for _, entry := range entries {
		changes[entry.Store] += entry.Changes
	}
	for _, store := range c.Ingester.Stores() {
		if count, listed := changes[store.ID()]; listed {
			if version += fmt.Sprint(store.ID(), count); !store.Kind().AppendOnly {
				version += store.Version()
			}
		}
	}
	return version, err
}

// VersionInIndex changes with a stored chat, with any of its relatives, and with their links. It too costs the same
// for a chat of any length.
func (c *Catalog) VersionInIndex(ctx context.Context, id string) (string, error) {
	eldest, err := c.Index.Eldest(ctx, id)
	if err != nil {
		return "", err
	}
	family, err := c.Index.Family(ctx, []string{eldest})
	if err != nil {
		return "", err
	}
	rows, err := c.Index.Rows(ctx, family)
	if err != nil {
		return "", err
	}
	links, err := c.Index.Links.Version(ctx, family)
	return fmt.Sprint(family, rows, links), err
}
