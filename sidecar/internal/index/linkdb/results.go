package linkdb

import (
	"context"
	"maps"
	"slices"

	"backstory/sidecar/internal/index/internal/db"
	"backstory/sidecar/internal/link"
)

// StaleChat is a chat whose links in a repository must be decided again.
type StaleChat struct {
	ChatID string
	// Changes counts the changes to the placement. One that comes later keeps it stale.
	Changes int64
	// Paths are the files in which the chat's edits changed.
	Paths []string
}

// StaleChats returns a repository's queue.
func (s *Store) StaleChats(ctx context.Context, repoID int64) ([]StaleChat, error) {
	return db.Collect(ctx, s.archive, func(s *StaleChat) []any {
		return []any{&s.ChatID, &s.Changes, db.FromJSON(&s.Paths)}
	}, `SELECT chat_id, changes, paths FROM link_stale WHERE repo_id = ?`, repoID)
}

// Placements returns the placements that these chats have in a repository.
func (s *Store) Placements(ctx context.Context, repoID int64, ids []string) (map[string]*link.Placement, error) {
	placements := map[string]*link.Placement{}
	var id string
	var placement *link.Placement
	return placements, db.EachRow(ctx, s.archive, []any{&id, db.FromCBOR(&placement)}, func() { placements[id], placement = placement, nil },
		`SELECT chat_id, seat FROM link_seats WHERE chat_id IN (SELECT value FROM json_each(?)) AND +repo_id = ?`, db.JSON(ids), repoID)
}

// CommitLinks returns the links through commits that were found before, and those of their commits that are not traced now.
func (s *Store) CommitLinks(ctx context.Context, repoID int64, ids []string) (commitLinks map[string][]link.CommitLink, unreadable map[string]bool, err error) {
	commitLinks, unreadable = map[string][]link.CommitLink{}, map[string]bool{}
	var id, hash string
	var saved []link.CommitLink
	err = db.EachRow(ctx, s.state, []any{&id, db.FromJSON(&saved)}, func() {
		for _, commitLink := range saved {
			unreadable[commitLink.Commit] = true
		}
		commitLinks[id], saved = saved, nil
	}, `SELECT chat_id, proofs FROM proofs WHERE chat_id IN (SELECT value FROM json_each(?)) AND repo_id = ?`, db.JSON(ids), repoID)
	if err != nil || len(unreadable) == 0 {
		return commitLinks, unreadable, err
	}
	return commitLinks, unreadable, db.EachRow(ctx, s.archive, []any{&hash}, func() { delete(unreadable, hash) },
		`SELECT hash FROM link_commits WHERE repo_id = ? AND hash IN (SELECT value FROM json_each(?)) AND paths IS NOT NULL AND doubts = 0`,
		repoID, db.JSON(slices.Collect(maps.Keys(unreadable))))
}

// ChatResult is a stale chat's links, decided anew.
type ChatResult struct {
	StaleChat
	link.Result
	// Earlier are the links through commits that were stored before.
	Earlier []link.CommitLink
}

const (
	dropEvidence = `DELETE FROM link_ties WHERE chat_id = ? AND repo_id = ?`
	// A chat may have been forgotten, or have moved to another repository, while its links were decided.
	ifPlaced = ` WHERE EXISTS (SELECT 1 FROM link_seats WHERE chat_id = ?1 AND repo_id = ?2)`
)

// SaveResults stores results, and takes their chats off the queue.
func (s *Store) SaveResults(ctx context.Context, repoID int64, results []ChatResult) error {
	lasting, derived := db.NewWrites(), db.NewWrites(dropEvidence)
	for _, r := range results {
		if commitLinks := db.JSON(r.CommitLinks); commitLinks != db.JSON(r.Earlier) {
			lasting.Add(`INSERT OR REPLACE INTO proofs SELECT ?1, ?2, ?3 WHERE ?1 NOT IN (SELECT chat_id FROM forgotten)`, r.ChatID, repoID, commitLinks)
		}
		derived.Add(dropEvidence, r.ChatID, repoID)
		for branch, evidence := range r.Branches {
			derived.Add(`INSERT INTO link_ties SELECT ?1, ?2, ?3, ?4`+ifPlaced, r.ChatID, repoID, branch, db.JSON(evidence))
		}
		derived.Add(`INSERT OR REPLACE INTO link_verdicts SELECT ?1, ?2, ?3`+ifPlaced, r.ChatID, repoID, db.JSON(r.Turns))
		derived.Add(`DELETE FROM link_stale WHERE chat_id = ? AND repo_id = ? AND changes = ?`, r.ChatID, repoID, r.Changes)
	}
	if err := lasting.Commit(ctx, s.state); err != nil {
		return err
	}
	return derived.Commit(ctx, s.archive)
}
