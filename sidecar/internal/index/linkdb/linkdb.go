// Package linkdb keeps the index's link tables: checkouts, branches and commits, and the chats' links to them.
package linkdb

import (
	"context"
	"sync"

	"backstory/sidecar/internal/index/internal/db"
)

// Store is safe for concurrent use.
type Store struct {
	archive, state db.File
	// listed returns those of some chats that exist and are not subagents, newest first.
	listed func(ctx context.Context, ids []string) ([]string, error)
	// usedIDs is the highest that an earlier state file may have given to a repository, a checkout or a branch.
	usedIDs int64
	// decoded has a decodedCheckout for each id.
	decoded sync.Map
}

// New is for the index, which owns the files.
func New(archive, state db.File, listed func(context.Context, []string) ([]string, error), usedIDs int64) *Store {
	return &Store{archive: archive, state: state, listed: listed, usedIDs: usedIDs}
}
