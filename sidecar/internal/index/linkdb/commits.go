package linkdb

import (
	"context"
	"database/sql"
	"maps"
	"slices"

	"backstory/sidecar/internal/blame"
	"backstory/sidecar/internal/index/internal/db"
	"backstory/sidecar/internal/link"
	"backstory/sidecar/internal/sqlfile"
)

// mostFailures is how often a commit that cannot be read is tried.
const mostFailures = 3

// BranchCommit is a commit that a branch made or held.
type BranchCommit struct {
	link.Claim
	Hash string      `json:"hash"`
	At   link.Moment `json:"at"`
}

// AddBranchCommits records claims, which are never taken back, and queues the chats that a new one concerns.
func (s *Store) AddBranchCommits(ctx context.Context, repoID int64, commits []BranchCommit) error {
	if len(commits) == 0 {
		return nil
	}
	return s.archive.Write(ctx, func(tx *sql.Tx) error {
		list := db.JSON(commits)
		if _, err := tx.ExecContext(ctx, `INSERT OR IGNORE INTO link_commits (repo_id, hash, at)
			SELECT ?, value ->> 'hash', value ->> 'at' FROM json_each(?)`, repoID, list); err != nil {
			return err
		}
		claimed, err := db.Column[int64](ctx, tx, `
			INSERT INTO link_branch_commits SELECT number, value ->> 'branch', value ->> 'made'
			FROM json_each(?2) CROSS JOIN link_commits WHERE repo_id = ?1 AND hash = value ->> 'hash'
			ON CONFLICT DO UPDATE SET made = 1 WHERE excluded.made > made RETURNING number`, repoID, list)
		if err != nil || len(claimed) == 0 {
			return err
		}
		files := map[string]blame.Lines{}
		var path string
		var lines []byte
		if err := db.EachRow(ctx, tx, []any{&path, &lines}, func() { files[path] = files[path].Union(lines) }, `
			SELECT f.path, lines FROM link_commits c CROSS JOIN json_each(c.paths) p
			CROSS JOIN link_commit_files f ON (f.repo_id, f.path, f.at, f.number) = (c.repo_id, p.value, c.at, c.number)
			WHERE c.number IN (SELECT value FROM json_each(?))`, db.JSON(claimed)); err != nil {
			return err
		}
		return markWriters(ctx, tx, repoID, files)
	})
}

// FirstEdit returns the moment before which no commit can hold a chat's lines. Without any edits, ok is false.
func (s *Store) FirstEdit(ctx context.Context, repoID int64) (at link.Moment, ok bool, err error) {
	ok, err = db.Found(s.archive.QueryRowContext(ctx, `SELECT first_edit_at FROM link_seats
		WHERE repo_id = ? AND first_edit_at IS NOT NULL ORDER BY first_edit_at LIMIT 1`, repoID).Scan(&at))
	return at, ok, err
}

// Undiffed returns the branches' commits since a moment whose lines are not known, newest first.
func (s *Store) Undiffed(ctx context.Context, repoID int64, since link.Moment) ([]string, error) {
	return db.Column[string](ctx, s.archive, `SELECT hash FROM link_commits
		WHERE repo_id = ? AND at >= ? AND paths IS NULL AND failures < ? ORDER BY at DESC`, repoID, since, mostFailures)
}

// CommitDiff is what a commit adds.
type CommitDiff struct {
	Hash string
	At   link.Moment
	// Files holds the lines added, by path. Renames maps new paths to old ones.
	Files   map[string]blame.Lines
	Renames map[string]string
	// Failed means that the commit could not be read whole.
	Failed bool
}

// SaveDiffs stores what commits add, and queues the chats that wrote those lines.
func (s *Store) SaveDiffs(ctx context.Context, repoID int64, diffs []CommitDiff) error {
	return s.archive.Write(ctx, func(tx *sql.Tx) error {
		writes, touched, renames := db.NewWrites(), map[string]blame.Lines{}, map[string]string{}
		prepared := sqlfile.Prepared{On: tx}
		for _, diff := range diffs {
			var number int64
			if err := prepared.QueryRowContext(ctx, `
				UPDATE link_commits SET at = coalesce(nullif(?1, 0), at), failures = iif(?2, failures + 1, 0), paths = iif(?2, NULL, ?3)
				WHERE repo_id = ?4 AND hash = ?5 RETURNING number`,
				diff.At, diff.Failed, db.JSON(slices.AppendSeq([]string{}, maps.Keys(diff.Files))), repoID, diff.Hash).Scan(&number); err != nil {
				return err
			}
			for path, lines := range diff.Files {
				writes.Add(`INSERT OR REPLACE INTO link_commit_files VALUES (?, ?, ?, ?, ?)`, repoID, path, diff.At, number, []byte(lines))
				touched[path] = touched[path].Union(lines)
			}
			addRenames(writes, repoID, diff.Renames)
			maps.Copy(renames, diff.Renames)
		}
		for path := range renames {
			touched[path] = nil
		}
		if err := writes.Run(ctx, tx); err != nil {
			return err
		}
		return markWriters(ctx, tx, repoID, touched)
	})
}

func addRenames(writes *db.Writes, repoID int64, renames map[string]string) {
	for path, old := range renames {
		writes.Add(`INSERT OR IGNORE INTO link_renames VALUES (?1, ?2, ?3), (?1, ?3, ?2)`, repoID, path, old)
	}
}
