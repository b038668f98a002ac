package linkdb

import (
	"context"
	"database/sql"
	"maps"
	"slices"

	"backstory/sidecar/internal/blame"
	"backstory/sidecar/internal/index/internal/db"
	"backstory/sidecar/internal/link"
)

// StaleChat is a chat whose links in a repository must be decided again.
type StaleChat struct {
	ChatID string
	// Changes counts the changes to the placement. One that comes later keeps it stale.
	Changes int64
	// Paths are the files in which the chat's lines changed.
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

// aliases pairs each path in ?2 with every name that the file has had in repository ?1.
const aliases = `WITH RECURSIVE alias (asked, path) AS (
	SELECT value, value FROM json_each(?2) WHERE value IS NOT NULL
	UNION SELECT asked, other FROM alias CROSS JOIN link_renames r ON r.repo_id = ?1 AND r.path = alias.path) `

// claims lists the branches that made or held commit c, as link.Claim.
const claims = `(SELECT json_group_array(json_object('branch', branch_id, 'made', json(iif(made, 'true', 'false'))))
	FROM link_branch_commits WHERE number = c.number)`

// Changes returns, for each path, the commits since a moment that add lines to the file, and its uncommitted lines.
func (s *Store) Changes(ctx context.Context, repoID, defaultBranch int64, paths []string, since link.Moment) (map[string][]link.Change, error) {
	changes := map[string][]link.Change{}
	if len(paths) == 0 {
		return changes, nil
	}
	var path, claimed string
	var change link.Change
	var failure error
	owners := map[string][]int64{}
	err := db.EachRow(ctx, s.archive, []any{&path, &change.Commit, &change.At, (*[]byte)(&change.Lines), &claimed}, func() {
		if _, known := owners[claimed]; !known && failure == nil {
			var all []link.Claim
			failure = db.FromJSON(&all).Scan(claimed)
			owners[claimed] = link.Owners(all, defaultBranch)
		}
		change.Branches = slices.Clip(owners[claimed])
		changes[path] = append(changes[path], change)
	}, aliases+`
		SELECT asked, hash, f.at, lines, `+claims+` FROM alias
			CROSS JOIN link_commit_files f ON f.repo_id = ?1 AND f.path = alias.path AND f.at >= ?3
			CROSS JOIN link_commits c ON c.number = f.number
		UNION ALL SELECT asked, '', 0, lines, json_array(json_object('branch', branch_id)) FROM alias
			CROSS JOIN link_working_files w ON w.repo_id = ?1 AND w.path = alias.path AND branch_id != 0`,
		repoID, db.JSON(paths), since)
	if err != nil {
		return nil, err
	}
	return changes, failure
}

// CommitLinks returns the links through commits that were found before, and those of their commits that are not diffed now.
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
		`SELECT hash FROM link_commits WHERE repo_id = ? AND hash IN (SELECT value FROM json_each(?)) AND paths IS NOT NULL`,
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

// eachWriter calls use for every chat that wrote in one of the files, under any of its names.
func eachWriter(ctx context.Context, q db.Querier, repoID int64, paths []string, condition string, use func(path, chatID string, lines blame.Lines)) error {
	var path, id string
	var lines []byte
	return db.EachRow(ctx, q, []any{&path, &id, &lines}, func() { use(path, id, lines) }, aliases+`
		SELECT asked, chat_id, lines FROM alias CROSS JOIN link_files f ON f.repo_id = ?1 AND f.path = alias.path
		WHERE `+condition, repoID, db.JSON(paths))
}

// markWriters queues the chats that wrote any of these lines. A file with no lines stands for all of its lines.
func markWriters(ctx context.Context, tx *sql.Tx, repoID int64, files map[string]blame.Lines) error {
	if len(files) == 0 {
		return nil
	}
	ids := []string{}
	err := eachWriter(ctx, tx, repoID, slices.Collect(maps.Keys(files)),
		`NOT EXISTS (SELECT 1 FROM link_stale WHERE chat_id = f.chat_id AND repo_id = ?1)`,
		func(path, id string, lines blame.Lines) {
			if len(files[path]) == 0 || lines.Meets(files[path]) {
				ids = append(ids, id)
			}
		})
	if err == nil {
		_, err = tx.ExecContext(ctx, `INSERT OR IGNORE INTO link_stale (repo_id, chat_id) SELECT ?, value FROM json_each(?)`, repoID, db.JSON(ids))
	}
	return err
}

// Writers returns the listed chats that wrote any of these lines in one of the files.
func (s *Store) Writers(ctx context.Context, repoID int64, paths []string, lines blame.Lines) (ids []string, err error) {
	err = eachWriter(ctx, s.archive, repoID, paths,
		`NOT EXISTS (SELECT 1 FROM subagents JOIN chats ON id = parent_id WHERE child_id = f.chat_id)`,
		func(_, id string, written blame.Lines) {
			if written.Meets(lines) {
				ids = append(ids, id)
			}
		})
	return ids, err
}
