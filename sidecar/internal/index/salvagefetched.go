package index

import (
	"context"
	"database/sql"
	"maps"
	"slices"

	"backstory/sidecar/internal/index/internal/db"
	"backstory/sidecar/internal/index/linkdb"
	"backstory/sidecar/internal/location"
)

// sortFetched parts the pull requests that read, with all of their chats, from the ids of those that do not.
func sortFetched(ctx context.Context, q db.Querier) (sound []FetchedPull, damaged []int64, err error) {
	pulls := map[int64]FetchedPull{}
	var id, repoID int64
	var chatID string
	var value []byte
	if err := db.EachRow(ctx, q, []any{&id, &repoID, &value}, func() {
		if pull := (FetchedPull{ID: id, RepoID: repoID}); db.Decoding.Unmarshal(value, &pull) == nil {
			pulls[id] = pull
		} else {
			damaged = append(damaged, id)
		}
	}, `SELECT id, repo_id, pull FROM fetched_pulls`); err != nil {
		return nil, nil, err
	}
	err = db.EachRow(ctx, q, []any{&id, &chatID, &value}, func() {
		pull, known := pulls[id]
		if sum := pull.Sums[chatID]; !known || db.Decoding.Wellformed(value) != nil || sum != "" && sum != hashOf(value) {
			damaged = append(damaged, id)
			delete(pulls, id)
		}
	}, `SELECT pull_id, id, turns FROM fetched_chats`)
	return slices.Collect(maps.Values(pulls)), damaged, err
}

// mendFetched follows a salvage. It drops the pull requests that do not read, and those whose ids may now be another
// repository's. It reports whether there were any.
func (x *Index) mendFetched(ctx context.Context, tx *sql.Tx) (dropped bool, err error) {
	pulls, lost, err := sortFetched(ctx, tx)
	if err != nil {
		return false, err
	}
	checkouts, err := x.newLinks().Checkouts(ctx)
	if err != nil {
		return false, err
	}
	writes := db.NewWrites()
	for _, pull := range pulls {
		branchKnown, err := db.Value[bool](ctx, x.state, `SELECT true FROM branches WHERE id = ? AND repo_id = ?`, pull.BranchID, pull.RepoID)
		switch {
		case err != nil:
			return false, err
		case !fetchedIn(checkouts, pull):
			lost = append(lost, pull.ID)
		case !branchKnown:
			pull.BranchID = 0 // it then goes by its name
			writes.Add(`UPDATE fetched_pulls SET pull = ? WHERE id = ?`, db.CBOR(pull), pull.ID)
		}
	}
	for _, id := range lost {
		writes.Add(`DELETE FROM fetched_chats WHERE pull_id = ?`, id)
		writes.Add(`DELETE FROM fetched_pulls WHERE id = ?`, id)
	}
	return len(lost) > 0, writes.Run(ctx, tx)
}

func fetchedIn(checkouts linkdb.Checkouts, pull FetchedPull) bool {
	return slices.Contains(checkouts.RootsOf(pull.RepoID), location.Parse(pull.Root))
}
