package linkdb

import (
	"context"
	"database/sql"
	"maps"
	"slices"

	"backstory/sidecar/internal/index/internal/db"
	"backstory/sidecar/internal/link"
	"backstory/sidecar/internal/lists"
)

// WorkingFile is a file that a chat edited, as a checkout has it.
type WorkingFile struct {
	// Stamp changes with the file. It is "" for a file that does not exist.
	Stamp string
	// Blob is the hash of the file in HEAD, if it is there.
	Blob string
	// Branch is the one that the checkout has out, if the file differs from HEAD.
	Branch int64
	// Edits are uncommitted in it. They come by id, with their sources.
	Edits map[int64]string
}

// EditedPaths returns every name of every file that a chat edited, and the other files that hold uncommitted edits.
func (s *Store) EditedPaths(ctx context.Context, repoID int64) ([]string, error) {
	paths, err := db.Column[string](ctx, s.archive, `
		WITH RECURSIVE edited (path) AS (
			SELECT path FROM link_files WHERE repo_id = ?1 AND path != ?2
			UNION SELECT path FROM link_working_files WHERE repo_id = ?1 AND branch_id != 0
			UNION SELECT other FROM edited CROSS JOIN link_renames r ON r.repo_id = ?1 AND r.path = edited.path)
		SELECT path FROM edited`, repoID, link.CommitsPath)
	return slices.Concat(lists.Map(paths, spellingsOf)...), err
}

// AddRenames records the renames of files that are not committed yet, as old paths by new ones.
func (s *Store) AddRenames(ctx context.Context, repoID int64, renames map[string]string) error {
	writes := db.NewWrites()
	addRenames(writes, repoID, renames, false)
	return writes.Commit(ctx, s.archive)
}

// WatchedPaths returns the edited files that differ from HEAD, and those that the latest chats edited last.
func (s *Store) WatchedPaths(ctx context.Context, repoID int64, chats int) ([]string, error) {
	return db.Column[string](ctx, s.archive, `
		SELECT path FROM link_working_files WHERE repo_id = ?1 AND branch_id != 0
		UNION SELECT value FROM (SELECT recent_paths FROM link_seats WHERE repo_id = ?1 ORDER BY last_at DESC LIMIT ?2),
			json_each(recent_paths)`, repoID, chats)
}

// WorkingFiles returns what was last seen of these files in a checkout.
func (s *Store) WorkingFiles(ctx context.Context, checkoutID int64, paths []string) (map[string]WorkingFile, error) {
	query, args := `SELECT path, stamp, blob, edits, branch_id FROM link_working_files WHERE checkout_id = ?`, []any{checkoutID}
	// One of many worktrees has few of the files, and is read whole sooner than asked about each.
	hasMore, err := db.Value[bool](ctx, s.archive, `SELECT EXISTS (SELECT 1 FROM link_working_files WHERE checkout_id = ? LIMIT 1 OFFSET ?)`, checkoutID, len(paths))
	if err != nil {
		return nil, err
	}
	if hasMore {
		query, args = query+` AND path IN (SELECT value FROM json_each(?))`, append(args, db.JSON(paths))
	}
	stored, files := map[string]WorkingFile{}, map[string]WorkingFile{}
	var path string
	var file WorkingFile
	err = db.EachRow(ctx, s.archive, []any{&path, &file.Stamp, &file.Blob, db.FromJSON(&file.Edits), &file.Branch},
		func() { stored[path], file = file, WorkingFile{} }, query, args...)
	for _, path := range paths {
		if file, seen := stored[path]; seen {
			files[path] = file
		}
	}
	return files, err
}

// WorkingChange is a file before and after.
type WorkingChange struct {
	Path     string
	Old, New WorkingFile
}

// SaveWorkingChanges stores a checkout's files, and queues the chats whose edits came, went or changed branch.
func (s *Store) SaveWorkingChanges(ctx context.Context, repoID, checkoutID int64, changes []WorkingChange) error {
	if len(changes) == 0 {
		return nil
	}
	writes, touched := db.NewWrites(), map[int64]string{}
	for _, c := range changes {
		if c.New.Stamp == "" && c.New.Branch == 0 {
			writes.Add(`DELETE FROM link_working_files WHERE checkout_id = ? AND path = ?`, checkoutID, c.Path)
		} else {
			writes.Add(`INSERT OR REPLACE INTO link_working_files VALUES (?, ?, ?, ?, ?, ?, ?)`,
				checkoutID, c.Path, repoID, c.New.Stamp, c.New.Blob, c.New.Branch, db.JSON(c.New.Edits))
		}
		if c.Old.Branch != c.New.Branch || !maps.Equal(c.Old.Edits, c.New.Edits) {
			maps.Copy(touched, c.Old.Edits)
			maps.Copy(touched, c.New.Edits)
		}
	}
	return s.archive.Write(ctx, func(tx *sql.Tx) error {
		if err := writes.Run(ctx, tx); err != nil {
			return err
		}
		return queueWriters(ctx, tx, repoID, touched)
	})
}

// Uncommitted returns, for each edit that waits to be committed, the branches that it waits on.
func (s *Store) Uncommitted(ctx context.Context, repoID int64) (map[int64][]int64, error) {
	branches := map[int64][]int64{}
	var edit, branch int64
	return branches, db.EachRow(ctx, s.archive, []any{&edit, &branch}, func() { branches[edit] = append(branches[edit], branch) },
		`SELECT DISTINCT key, branch_id FROM link_working_files, json_each(edits) WHERE repo_id = ? AND branch_id != 0 AND key IS NOT NULL`, repoID)
}
