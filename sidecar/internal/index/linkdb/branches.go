package linkdb

import (
	"context"
	"database/sql"

	"backstory/sidecar/internal/index/internal/db"
	"backstory/sidecar/internal/link"
)

// Journal returns what was saved of a repository's reflogs.
func (s *Store) Journal(ctx context.Context, repoID int64) (link.Journal, error) {
	return db.JSONValue[link.Journal](ctx, s.state, `SELECT journal FROM repos WHERE id = ?`, repoID)
}

// IdentifyBranches saves a repository's journal, gives its branches their ids, and returns their history.
func (s *Store) IdentifyBranches(ctx context.Context, repoID int64, facts link.BranchFacts) (history *link.History, err error) {
	err = s.state.Write(ctx, func(tx *sql.Tx) (err error) {
		if err = tx.QueryRowContext(ctx, `SELECT max(coalesce(max(id), 0), ?) + 1 FROM branches`, s.usedIDs).Scan(&facts.FreeID); err != nil {
			return err
		}
		if facts.Known, err = db.Collect(ctx, tx, func(b *link.Branch) []any {
			return []any{&b.ID, &b.Name, &b.Anchor.Name, &b.Anchor.At, &b.MergedInto}
		}, `SELECT id, name, anchor_name, anchor_at, merged_into FROM branches WHERE repo_id = ?`, repoID); err != nil {
			return err
		}
		stored, writes := map[link.Branch]bool{}, db.NewWrites()
		for _, b := range facts.Known {
			stored[b] = true
		}
		var branches []link.Branch
		history, branches = link.Identify(facts)
		for _, b := range branches {
			if !stored[b] {
				addBranch(writes, repoID, b)
			}
		}
		writes.Add(`INSERT INTO repos VALUES (?1, ?2) ON CONFLICT DO UPDATE SET journal = ?2 WHERE journal != ?2`, repoID, db.JSON(facts.Journal))
		return writes.Run(ctx, tx)
	})
	return history, err
}

// LastBranch returns the highest id that a branch has.
func (s *Store) LastBranch(ctx context.Context) (int64, error) {
	return db.Value[int64](ctx, s.state, `SELECT coalesce(max(id), 0) FROM branches`)
}

func addBranch(writes *db.Writes, repoID int64, b link.Branch) {
	writes.Add(`INSERT OR REPLACE INTO branches VALUES (?, ?, ?, ?, ?, ?)`, b.ID, repoID, b.Name, b.Anchor.Name, b.Anchor.At, b.MergedInto)
	if b.MergedInto != 0 {
		writes.Add(`UPDATE OR REPLACE manual_links SET branch_id = ? WHERE branch_id = ?`, b.MergedInto, b.ID)
	}
}

// History returns a repository's branch history, which is empty until one is saved.
func (s *Store) History(ctx context.Context, repoID int64) (*link.History, error) {
	history, err := db.JSONValue[link.History](ctx, s.archive, `SELECT history FROM link_histories WHERE repo_id = ?`, repoID)
	return &history, err
}

// SaveHistory stores a repository's branch history, and queues the chats that were active since it differs.
func (s *Store) SaveHistory(ctx context.Context, repoID int64, history *link.History) error {
	older, err := s.History(ctx, repoID)
	if err != nil || db.JSON(older) == db.JSON(history) {
		return err
	}
	writes := db.NewWrites()
	writes.Add(`INSERT OR REPLACE INTO link_histories VALUES (?, ?)`, repoID, db.JSON(history))
	if since, changed := history.FirstChange(older); changed {
		// A chat with no known end may have gone on until any time.
		writes.Add(`INSERT OR IGNORE INTO link_stale (repo_id, chat_id)
			SELECT repo_id, chat_id FROM link_seats WHERE repo_id = ?
			AND (last_at >= ? OR chat_id IN (SELECT id FROM chats WHERE updated_at IS NULL))`, repoID, since-link.Minute)
	}
	return writes.Commit(ctx, s.archive)
}
