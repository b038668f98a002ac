package linkdb

import (
	"context"
	"database/sql"

	"backstory/sidecar/internal/index/internal/db"
)

// ForgetNames follows the erasure of some chats, and drops the names of files that were kept only for their sake.
// What else goes with those is worked out again.
func ForgetNames(ctx context.Context, tx *sql.Tx, ids []string) error {
	// A parent's placements hold the edits of its subagents.
	parents, err := db.Column[string](ctx, tx, `WITH RECURSIVE above (id) AS (
		SELECT value FROM json_each(?) UNION SELECT parent_id FROM subagents JOIN above ON child_id = id)
		SELECT id FROM above`, db.JSON(ids))
	if err != nil {
		return err
	}
	writes := db.NewWrites()
	for _, table := range []string{"link_files", "link_lookups", "link_seats", "link_stale", "link_ties", "link_verdicts"} {
		writes.Add(`DELETE FROM `+table+` WHERE chat_id IN (SELECT value FROM json_each(?))`, db.JSON(parents))
	}
	for _, id := range parents {
		writes.Add(QueueChat, id)
	}
	if err := writes.Run(ctx, tx); err != nil {
		return err
	}
	_, err = tx.ExecContext(ctx, `
		DELETE FROM link_working_files WHERE edits IN ('null', '{}');
		WITH RECURSIVE edited (repo_id, path) AS (
			SELECT repo_id, path FROM link_files UNION SELECT repo_id, other FROM edited JOIN link_renames USING (repo_id, path))
		DELETE FROM link_renames WHERE NOT committed AND (repo_id, path) NOT IN edited;
		UPDATE link_progress SET progress = json_set(progress, '$.scans', json((
			SELECT json_group_object(key, json(json_set(value, '$.head', 'doubted'))) FROM json_each(progress, '$.scans'))))`)
	return err
}
