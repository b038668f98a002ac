package linkdb

import (
	"context"
	"database/sql"

	"backstory/sidecar/internal/blame"
	"backstory/sidecar/internal/index/internal/db"
)

// WorkingFile is a file that a chat edited, as a checkout has it.
type WorkingFile struct {
	// Stamp changes with the file. It is "" for a file that does not exist.
	Stamp string
	// Blob is the hash of the file in HEAD, if it is there.
	Blob string
	// Lines are uncommitted, on the branch that the checkout has out.
	Lines  blame.Lines
	Branch int64
}

// EditedPaths returns every name of every file in which a chat wrote lines.
func (s *Store) EditedPaths(ctx context.Context, repoID int64) ([]string, error) {
	return db.Column[string](ctx, s.archive, `
		WITH RECURSIVE edited (path) AS (
			SELECT path FROM link_files WHERE repo_id = ?1
			UNION SELECT other FROM edited CROSS JOIN link_renames r ON r.repo_id = ?1 AND r.path = edited.path)
		SELECT path FROM edited`, repoID)
}

// Aliases returns the paths with every other name that those files have had.
func (s *Store) Aliases(ctx context.Context, repoID int64, paths []string) ([]string, error) {
	return db.Column[string](ctx, s.archive, aliases+`SELECT DISTINCT path FROM alias`, repoID, db.JSON(paths))
}

// AddRenames records the renames of files that are not committed yet, as old paths by new ones.
func (s *Store) AddRenames(ctx context.Context, repoID int64, renames map[string]string) error {
	writes := db.NewWrites()
	addRenames(writes, repoID, renames)
	return writes.Commit(ctx, s.archive)
}

// WatchedPaths returns the files that hold uncommitted lines, and those that the latest chats edited last.
func (s *Store) WatchedPaths(ctx context.Context, repoID int64, chats int) ([]string, error) {
	return db.Column[string](ctx, s.archive, `
		SELECT path FROM link_working_files WHERE repo_id = ?1 AND branch_id != 0
		UNION SELECT value FROM (SELECT recent_paths FROM link_seats WHERE repo_id = ?1 ORDER BY last_at DESC LIMIT ?2),
			json_each(recent_paths)`, repoID, chats)
}

// WorkingFiles returns what was last seen of these files in a checkout.
func (s *Store) WorkingFiles(ctx context.Context, checkoutID int64, paths []string) (map[string]WorkingFile, error) {
	files := map[string]WorkingFile{}
	var path string
	var file WorkingFile
	return files, db.EachRow(ctx, s.archive, []any{&path, &file.Stamp, &file.Blob, (*[]byte)(&file.Lines), &file.Branch},
		func() { files[path] = file }, `SELECT path, stamp, blob, lines, branch_id FROM link_working_files
		WHERE checkout_id = ? AND path IN (SELECT value FROM json_each(?))`, checkoutID, db.JSON(paths))
}

// WorkingChange is a file before and after.
type WorkingChange struct {
	Path     string
	Old, New WorkingFile
}

// SaveWorkingChanges stores a checkout's files, and queues the chats whose lines came, went or changed branch.
func (s *Store) SaveWorkingChanges(ctx context.Context, repoID, checkoutID int64, changes []WorkingChange) error {
	if len(changes) == 0 {
		return nil
	}
	writes, touched := db.NewWrites(), map[string]blame.Lines{}
	for _, c := range changes {
		if c.New.Stamp == "" {
			writes.Add(`DELETE FROM link_working_files WHERE checkout_id = ? AND path = ?`, checkoutID, c.Path)
		} else {
			writes.Add(`INSERT OR REPLACE INTO link_working_files VALUES (?, ?, ?, ?, ?, ?, ?)`,
				checkoutID, c.Path, repoID, c.New.Stamp, c.New.Blob, c.New.Branch, []byte(c.New.Lines))
		}
		lines := c.Old.Lines.Difference(c.New.Lines)
		if c.Old.Branch != c.New.Branch {
			lines = c.Old.Lines.Union(c.New.Lines)
		}
		if len(lines) > 0 {
			touched[c.Path] = lines
		}
	}
	return s.archive.Write(ctx, func(tx *sql.Tx) error {
		if err := writes.Run(ctx, tx); err != nil {
			return err
		}
		return markWriters(ctx, tx, repoID, touched)
	})
}
