package linkdb

import (
	"context"
	"database/sql"

	"backstory/sidecar/internal/index/internal/db"
	"backstory/sidecar/internal/link"
)

// mostFailures is how often a commit that cannot be read is tried.
const mostFailures = 3

// BranchCommit is a commit that a branch made or held.
type BranchCommit struct {
	link.Claim
	Hash string      `json:"hash"`
	At   link.Moment `json:"at"`
}

const addCommits = `INSERT OR IGNORE INTO link_commits (repo_id, hash, at) SELECT ?, value ->> 'hash', value ->> 'at' FROM json_each(?)`

// AddBranchCommits records claims, which are never taken back, and queues the chats that a new one concerns.
func (s *Store) AddBranchCommits(ctx context.Context, repoID int64, commits []BranchCommit) error {
	if len(commits) == 0 {
		return nil
	}
	return s.archive.Write(ctx, func(tx *sql.Tx) error {
		list := db.JSON(commits)
		if _, err := tx.ExecContext(ctx, addCommits, repoID, list); err != nil {
			return err
		}
		claimed, err := db.Column[int64](ctx, tx, `
			INSERT INTO link_branch_commits SELECT number, value ->> 'branch', value ->> 'made'
			FROM json_each(?2) CROSS JOIN link_commits WHERE repo_id = ?1 AND hash = value ->> 'hash'
			ON CONFLICT DO UPDATE SET made = 1 WHERE excluded.made > made RETURNING number`, repoID, list)
		if err != nil || len(claimed) == 0 {
			return err
		}
		// A branch's commit is searched more thoroughly than another.
		if _, err := tx.ExecContext(ctx, `UPDATE link_commits SET doubts = doubts + 1 WHERE number IN (SELECT value FROM json_each(?))`, db.JSON(claimed)); err != nil {
			return err
		}
		return queueWritersOf(ctx, tx, repoID, claimed)
	})
}

// AddCommits records commits that no branch may claim, the oldest first.
func (s *Store) AddCommits(ctx context.Context, repoID int64, commits []BranchCommit) error {
	return s.archive.Exec(ctx, addCommits, repoID, db.JSON(commits))
}

// AddMainline is AddCommits for those of the default branch. With only, it holds no others.
func (s *Store) AddMainline(ctx context.Context, repoID int64, commits []BranchCommit, only bool) error {
	if len(commits) == 0 && !only {
		return nil
	}
	return s.archive.Write(ctx, func(tx *sql.Tx) error {
		list := db.JSON(commits)
		if _, err := tx.ExecContext(ctx, addCommits, repoID, list); err != nil {
			return err
		}
		changed, err := db.Column[int64](ctx, tx, `WITH listed AS (SELECT value ->> 'hash' FROM json_each(?2))
			UPDATE link_commits SET mainline = NOT mainline
			WHERE repo_id = ?1 AND iif(mainline, ?3 AND hash NOT IN listed, hash IN listed) RETURNING number`, repoID, list, only)
		if err != nil {
			return err
		}
		return queueWritersOf(ctx, tx, repoID, changed)
	})
}

func queueWritersOf(ctx context.Context, tx *sql.Tx, repoID int64, commits []int64) error {
	sources := map[int64]string{}
	var edit int64
	var source string
	if err := db.EachRow(ctx, tx, []any{&edit, &source}, func() { sources[edit] = source },
		`SELECT edit, source FROM link_landings WHERE number IN (SELECT value FROM json_each(?))`, db.JSON(commits)); err != nil {
		return err
	}
	return queueWriters(ctx, tx, repoID, sources)
}

// FirstEdit returns the moment before which no commit can hold a chat's lines. Without any edits, ok is false.
func (s *Store) FirstEdit(ctx context.Context, repoID int64) (at link.Moment, ok bool, err error) {
	ok, err = db.Found(s.archive.QueryRowContext(ctx, `SELECT first_edit_at FROM link_seats
		WHERE repo_id = ? AND first_edit_at IS NOT NULL ORDER BY first_edit_at LIMIT 1`, repoID).Scan(&at))
	return at, ok, err
}

// LastActivity returns the last moment known of any chat in a repository.
func (s *Store) LastActivity(ctx context.Context, repoID int64) (link.Moment, error) {
	return db.Value[link.Moment](ctx, s.archive, `SELECT last_at FROM link_seats WHERE repo_id = ? ORDER BY last_at DESC LIMIT 1`, repoID)
}

// Undiffed returns the commits since a moment whose files are not known, newest first.
func (s *Store) Undiffed(ctx context.Context, repoID int64, since link.Moment) ([]string, error) {
	return db.Column[string](ctx, s.archive, `SELECT hash FROM link_commits
		WHERE repo_id = ? AND at >= ? AND paths IS NULL AND failures < ? ORDER BY at DESC`, repoID, since, mostFailures)
}

// RetryCommits gives more tries to some commits that could not be read.
func (s *Store) RetryCommits(ctx context.Context, repoID int64, hashes []string) error {
	return s.archive.Exec(ctx, `UPDATE link_commits SET failures = 0
		WHERE repo_id = ? AND hash IN (SELECT value FROM json_each(?)) AND paths IS NULL`, repoID, db.JSON(hashes))
}

// CommitDiff is the files that a commit changes.
type CommitDiff struct {
	link.Commit
	// Renames maps new paths to old ones.
	Renames map[string]string
	// Failed means that the commit could not be read.
	Failed bool
}

// SaveDiffs stores the files of commits, which then wait to be traced.
func (s *Store) SaveDiffs(ctx context.Context, repoID int64, diffs []CommitDiff) error {
	writes := db.NewWrites()
	for _, diff := range diffs {
		if diff.Failed {
			writes.Add(`UPDATE link_commits SET failures = failures + 1 WHERE repo_id = ? AND hash = ?`, repoID, diff.Hash)
			continue
		}
		writes.Add(`UPDATE link_commits SET at = ?, paths = ?, author = ?, identity = ?, doubts = doubts + 1 WHERE repo_id = ? AND hash = ?`,
			diff.At, db.JSON(diff.Paths), diff.Author, diff.Identity, repoID, diff.Hash)
		writes.Add(`INSERT OR IGNORE INTO link_commit_files SELECT repo_id, value, at, number FROM link_commits, json_each(paths)
			WHERE repo_id = ? AND hash = ?`, repoID, diff.Hash)
		addRenames(writes, repoID, diff.Renames, true)
		for path := range diff.Renames {
			// The edits to its old name may have landed in commits that were traced without them.
			writes.Add(`UPDATE link_commits SET doubts = 1 WHERE doubts = 0 AND number IN (
				SELECT number FROM link_commit_files WHERE repo_id = ? AND path = ? AND at >= ?)`, repoID, path, diff.At)
		}
	}
	return writes.Commit(ctx, s.archive)
}

// commitColumns are those of commit c that scanCommit reads. A copy that branches only hold, as a tool that restacks
// leaves it, was made where its original was.
const commitColumns = `c.number, c.hash, c.at, c.author, c.identity, c.paths, c.mainline,
	(SELECT json_group_array(json_object('branch', branch_id, 'made', json(iif(made, 'true', 'false')))) FROM (
		SELECT branch_id, made FROM link_branch_commits WHERE number = c.number
		UNION SELECT branch_id, made FROM link_commits original JOIN link_branch_commits USING (number)
		WHERE original.identity = c.identity AND original.identity != '' AND +original.repo_id = c.repo_id AND made AND original.at <= c.at
			AND (SELECT max(made) FROM link_branch_commits WHERE number = c.number) = 0))`

func scanCommit(c *link.Commit) []any {
	return []any{&c.Number, &c.Hash, &c.At, &c.Author, &c.Identity, db.FromJSON(&c.Paths), &c.Mainline, db.FromJSON(&c.Claims)}
}

// DoubtedCommit waits to be traced.
type DoubtedCommit struct {
	link.Commit
	doubts int
}

// Doubted returns the oldest commits that wait to be traced.
func (s *Store) Doubted(ctx context.Context, repoID int64, limit int) ([]DoubtedCommit, error) {
	return db.Collect(ctx, s.archive, func(c *DoubtedCommit) []any { return append(scanCommit(&c.Commit), &c.doubts) },
		`SELECT `+commitColumns+`, doubts FROM link_commits c INDEXED BY link_commits_doubted
		WHERE repo_id = ? AND doubts > 0 AND paths IS NOT NULL ORDER BY at, number LIMIT ?`, repoID, limit)
}

// LastChange returns the last commit before a moment in which a branch that claims some commit changed a file.
func (s *Store) LastChange(ctx context.Context, repoID int64, path string, beside *link.Commit, before link.Moment) (string, error) {
	return db.Value[string](ctx, s.archive, `SELECT hash FROM link_commit_files f CROSS JOIN link_commits USING (number)
		WHERE f.repo_id = ?1 AND path = ?2 AND f.at >= ?3 AND f.at < ?4 AND EXISTS (SELECT 1 FROM link_branch_commits mine
			JOIN link_branch_commits theirs USING (branch_id) WHERE mine.number = f.number AND theirs.number = ?5)
		ORDER BY f.at DESC, number DESC LIMIT 1`, repoID, path, beside.At, before, beside.Number)
}

// MainlineCommits returns the hashes of the default branch's commits in which an edit landed.
func (s *Store) MainlineCommits(ctx context.Context, repoID int64) ([]string, error) {
	return db.Column[string](ctx, s.archive, `SELECT hash FROM link_commits c
		WHERE repo_id = ? AND mainline AND EXISTS (SELECT 1 FROM link_landings WHERE number = c.number)`, repoID)
}

func addRenames(writes *db.Writes, repoID int64, renames map[string]string, committed bool) {
	for path, old := range renames {
		writes.Add(`INSERT INTO link_renames VALUES (?1, ?2, ?3, ?4), (?1, ?3, ?2, ?4) ON CONFLICT DO UPDATE SET committed = 1 WHERE ?4`,
			repoID, path, old, committed)
	}
}
