package linkdb

import (
	"context"
	"database/sql"
	"maps"

	"backstory/sidecar/internal/index/internal/db"
	"backstory/sidecar/internal/link"
)

// recentPathsKept is how many of a chat's files are watched for changes that git does not announce.
const recentPathsKept = 32

// PlacedChat is where a chat was found.
type PlacedChat struct {
	Chat       *ChatToPlace
	Placements []*link.Placement
	// Lookups are the questions about this machine that the placements depend on, with their answers.
	Lookups map[string]string
}

const (
	dropLookups = `DELETE FROM link_lookups WHERE chat_id = ?`
	dropFile    = `DELETE FROM link_files WHERE repo_id = ? AND path = ? AND chat_id = ?`
)

// SavePlacements stores placements, and queues those that changed. A chat that changed meanwhile stays queued itself.
func (s *Store) SavePlacements(ctx context.Context, placed []PlacedChat) error {
	var ids []string
	homes := db.NewWrites()
	for _, p := range placed {
		ids = append(ids, p.Chat.ID)
		if home := p.Placements[0].Checkout; home != 0 && home != p.Chat.LastCheckout {
			homes.Add(`INSERT OR REPLACE INTO chat_checkouts SELECT ?1, ?2 WHERE ?1 NOT IN (SELECT chat_id FROM forgotten)`, p.Chat.ID, home)
		}
	}
	if err := homes.Commit(ctx, s.state); err != nil {
		return err
	}
	return s.archive.Write(ctx, func(tx *sql.Tx) error {
		stored, err := loadPlacements(ctx, tx, ids)
		if err != nil {
			return err
		}
		writes, doubts := db.NewWrites(dropLookups, dropFile), editDoubts{}
		for _, p := range placed {
			if placements, exists := stored[p.Chat.ID]; exists {
				addPlacedChat(writes, p, placements, doubts)
			}
		}
		doubts.addTo(writes)
		return writes.Run(ctx, tx)
	})
}

// loadPlacements has an entry for each of the chats that exists, with the repositories in which it has a placement.
func loadPlacements(ctx context.Context, q db.Querier, ids []string) (map[string]map[int64]storedFiles, error) {
	placements := map[string]map[int64]storedFiles{}
	var id string
	var repo sql.NullInt64
	var path sql.NullString
	var edits []link.FileEdit
	return placements, db.EachRow(ctx, q, []any{&id, &repo, &path, db.FromCBOR(&edits)}, func() {
		if placements[id] == nil {
			placements[id] = map[int64]storedFiles{}
		}
		if repo.Valid && placements[id][repo.Int64] == nil {
			placements[id][repo.Int64] = storedFiles{}
		}
		if path.Valid {
			placements[id][repo.Int64][path.String], edits = edits, nil
		}
	}, `SELECT id, s.repo_id, path, edits FROM chats LEFT JOIN link_seats s ON s.chat_id = id
		LEFT JOIN link_files f INDEXED BY link_files_by_chat ON f.chat_id = id AND f.repo_id = s.repo_id
		WHERE id IN (SELECT value FROM json_each(?))`, db.JSON(ids))
}

// storedFiles are a placement's edits, by path.
type storedFiles map[string][]link.FileEdit

func addPlacedChat(writes *db.Writes, p PlacedChat, old map[int64]storedFiles, doubts editDoubts) {
	id := p.Chat.ID
	writes.Add(`DELETE FROM link_unplaced WHERE chat_id = ? AND changes = ?`, id, p.Chat.changes)
	writes.Add(dropLookups, id)
	for question, answer := range p.Lookups {
		writes.Add(`INSERT INTO link_lookups VALUES (?, ?, ?)`, question, answer, id)
	}
	left := maps.Clone(old)
	for _, placement := range p.Placements {
		addPlacement(writes, id, placement, old[placement.Repo], doubts)
		delete(left, placement.Repo)
	}
	for repo, files := range left {
		for path := range files {
			writes.Add(dropFile, repo, path, id)
		}
		for _, table := range []string{"link_seats", "link_stale", "link_ties", "link_verdicts"} {
			writes.Add(`DELETE FROM `+table+` WHERE chat_id = ? AND repo_id = ?`, id, repo)
		}
	}
}

func addPlacement(writes *db.Writes, id string, placement *link.Placement, oldFiles storedFiles, doubts editDoubts) {
	changed := []string{}
	for path, edits := range placement.Files() {
		if differing := differingEdits(oldFiles[path], edits); len(differing) > 0 {
			if path != link.CommitsPath {
				changed = append(changed, path)
			}
			doubts.add(placement.Repo, path, differing)
			span := spanOf(edits)
			writes.Add(`INSERT OR REPLACE INTO link_files VALUES (?, ?, ?, ?, ?, ?)`, placement.Repo, path, id, span.first, span.last, db.CBOR(edits))
		}
		delete(oldFiles, path)
	}
	for path := range oldFiles {
		writes.Add(dropFile, placement.Repo, path, id)
	}
	firstEdit, edits := placement.FirstEdit()
	writes.Add(`INSERT OR REPLACE INTO link_seats VALUES (?, ?, ?, ?, ?, ?, ?)`, id, placement.Repo, placement.Checkout, placement.Last,
		sql.NullInt64{Int64: int64(firstEdit), Valid: edits}, db.JSON(placement.RecentPaths(recentPathsKept)), db.CBOR(placement))
	writes.Add(`INSERT INTO link_stale VALUES (?1, ?2, 1, ?3) ON CONFLICT DO UPDATE SET changes = changes + 1, paths = (
		SELECT json_group_array(value) FROM (SELECT value FROM json_each(paths) UNION SELECT value FROM json_each(?3)))`,
		placement.Repo, id, db.JSON(changed))
}

// Lookup is a question that placed a chat, and the answer that it got then.
type Lookup struct{ Question, Answer string }

// Lookups returns the distinct lookups of one chat, or of all for "".
func (s *Store) Lookups(ctx context.Context, chatID string) ([]Lookup, error) {
	query, args := `SELECT DISTINCT question, answer FROM link_lookups`, []any(nil)
	if chatID != "" {
		query, args = query+` WHERE chat_id = ?`, []any{chatID}
	}
	return db.Collect(ctx, s.archive, func(l *Lookup) []any { return []any{&l.Question, &l.Answer} }, query, args...)
}

// PlaceAgain queues the chats that were placed by lookups whose answers are out of date.
func (s *Store) PlaceAgain(ctx context.Context, outdated []Lookup) error {
	writes := db.NewWrites()
	for _, lookup := range outdated {
		writes.Add(`INSERT INTO link_unplaced (chat_id) SELECT chat_id FROM link_lookups WHERE question = ? AND answer = ?
			ON CONFLICT DO UPDATE SET changes = changes + 1`, lookup.Question, lookup.Answer)
	}
	return writes.Commit(ctx, s.archive)
}

// HasUnplaced reports whether any chat waits to be placed.
func (s *Store) HasUnplaced(ctx context.Context) (bool, error) {
	return db.Value[bool](ctx, s.archive, `SELECT EXISTS (SELECT 1 FROM link_unplaced)`)
}

// ReposOfChat returns the repositories in which a chat has a placement, or for "" those in which any has.
func (s *Store) ReposOfChat(ctx context.Context, chatID string) ([]int64, error) {
	if chatID == "" {
		return db.Column[int64](ctx, s.archive, `SELECT DISTINCT repo_id FROM link_seats`)
	}
	return db.Column[int64](ctx, s.archive, `SELECT repo_id FROM link_seats WHERE chat_id = ?`, chatID)
}

// StaleRepos returns the repositories in which a chat waits to be linked.
func (s *Store) StaleRepos(ctx context.Context) ([]int64, error) {
	return db.Column[int64](ctx, s.archive, `SELECT DISTINCT repo_id FROM link_stale`)
}

// StaleBeside returns the other repositories in which a chat of this one, or of none, waits to be linked.
func (s *Store) StaleBeside(ctx context.Context, repoID int64) ([]int64, error) {
	return db.Column[int64](ctx, s.archive, `SELECT DISTINCT repo_id FROM link_stale WHERE repo_id != ?1 AND (repo_id = 0
		OR EXISTS (SELECT 1 FROM link_seats WHERE chat_id = link_stale.chat_id AND repo_id = ?1))`, repoID)
}
