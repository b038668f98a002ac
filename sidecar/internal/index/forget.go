package index

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"backstory/sidecar/internal/index/internal/db"
	"backstory/sidecar/internal/index/linkdb"
	"backstory/sidecar/internal/lists"
)

// Forget erases chats and their subagents from the archive's bytes, and keeps them out.
func (x *Index) Forget(ctx context.Context, ids []string) error {
	family, err := x.Family(ctx, ids)
	if err != nil {
		return err
	}
	along, err := db.Column[string](ctx, x.archive, `SELECT child_id FROM subagents WHERE parent_id IN (SELECT value FROM json_each(?))`, db.JSON(family))
	if err != nil {
		return err
	}
	// Recorded first, so that after a crash the next Open finishes the erasure.
	if err := x.chooseBy(ctx, `
		INSERT INTO forgotten (chat_id, named) SELECT value, value IN (SELECT value FROM json_each(?2)) FROM json_each(?1) WHERE true
		ON CONFLICT DO UPDATE SET erased = 0, named = max(named, excluded.named)`, db.JSON(family), db.JSON(lists.Without(ids, along))); err != nil {
		return err
	}
	return x.erase(ctx)
}

func (x *Index) forgotten(ctx context.Context) (map[string]bool, error) {
	ids, err := db.Column[string](ctx, x.state, `SELECT chat_id FROM forgotten`)
	return lists.Set(ids), err
}

func (x *Index) erase(ctx context.Context) error {
	ids, err := db.Column[string](ctx, x.state, `SELECT chat_id FROM forgotten WHERE NOT erased`)
	if err != nil || len(ids) == 0 {
		return err
	}
	// Deleting from the search index only hides words; merging its segments drops them.
	if err := x.archive.Write(ctx, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, `
			DELETE FROM search WHERE rowid IN (
				SELECT number FROM turns WHERE chat_id IN (SELECT value FROM json_each(?1))
				UNION ALL SELECT -number FROM chats WHERE id IN (SELECT value FROM json_each(?1)));
			DELETE FROM chats WHERE id IN (SELECT value FROM json_each(?1));
			DELETE FROM fetched_chats WHERE id IN (SELECT value FROM json_each(?1));
			DELETE FROM notes WHERE chat_id IN (SELECT value FROM json_each(?1));
			UPDATE entries SET place = NULL, findings = NULL, unreadable = 0, changes_read = changes
				WHERE chat_id IN (SELECT value FROM json_each(?1));
			UPDATE meta SET revision = revision + 1;
			INSERT INTO search (search) VALUES ('optimize')`, db.JSON(ids))
		if err == nil {
			err = linkdb.ForgetNames(ctx, tx, ids)
		}
		return err
	}); err != nil {
		return err
	}
	// A damaged archive that was set aside holds the same text.
	if err := errors.Join(x.archive.emptyLog(ctx), archiveFile.removeBefore(x.dir, archiveFile.generation(x.archive.path))); err != nil {
		return fmt.Errorf("the chat is hidden, but not yet erased from the disk, which the next start will do: %w", err)
	}
	return x.state.Exec(ctx, `UPDATE forgotten SET erased = 1 WHERE chat_id IN (SELECT value FROM json_each(?))`, db.JSON(ids))
}

// emptyLog moves the write-ahead log, with its old pages, out of existence.
func (d *database) emptyLog(ctx context.Context) error {
	d.checkpointing.Lock()
	defer d.checkpointing.Unlock()
	return d.keepingSeal(func() error { return d.truncateLog(ctx) })
}

func (d *database) truncateLog(ctx context.Context) error {
	// SQLite waits for readers, but gives up at once while another connection is making a checkpoint.
	for deadline := time.Now().Add(busyTimeoutMillis * time.Millisecond); time.Now().Before(deadline); time.Sleep(lockRetry) {
		var busy, pages, moved int
		if err := d.QueryRowContext(ctx, `PRAGMA wal_checkpoint(TRUNCATE)`).Scan(&busy, &pages, &moved); err != nil || busy == 0 {
			return d.explain(err)
		}
	}
	return errors.New("another process is reading the index")
}
