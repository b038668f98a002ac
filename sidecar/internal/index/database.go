package index

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"sync"
	"sync/atomic"

	"backstory/sidecar/internal/index/internal/db"
	"backstory/sidecar/internal/sqlfile"

	_ "modernc.org/sqlite" // the driver
)

// database is a db.File.
type database struct {
	kind   fileKind
	path   string
	access access
	opened os.FileInfo
	pool   *sql.DB
	// Prepared is for reading. Changes go through Write.
	*sqlfile.Prepared

	// inUse is false for a draft or a copy, which gets no seal. sealed is the last stamp that was known to be good.
	inUse  bool
	sealed atomic.Pointer[string]

	writing       sync.Mutex
	checkpointing sync.Mutex

	watching sync.Mutex
	watcher  *sql.Conn // data_version means something only on one connection
	// checkedVersion is the last at which the file's format was read.
	checkedVersion int64
}

const (
	busyTimeoutMillis = 30_000
	idleConnections   = 6
	// A save that changes more pages than this writes some of them twice.
	unwrittenPages = (32 << 20) / pageSize
	// A write-ahead log is moved into its file in the background from the first size, and by the writer from the second.
	walLimitBytes = 4 << 20
	walMostPages  = (96 << 20) / pageSize
)

// connect opens a file that exists. It changes nothing in it.
func connect(path string, kind fileKind, how access) (*database, error) {
	opened, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	options := url.Values{"mode": {"rw"}, "_txlock": {"immediate"}, "_pragma": {
		fmt.Sprintf("busy_timeout(%d)", busyTimeoutMillis),
		fmt.Sprintf("journal_size_limit(%d)", walLimitBytes),
		fmt.Sprintf("wal_autocheckpoint(%d)", walMostPages),
		fmt.Sprintf("cache_spill(%d)", unwrittenPages),
		"foreign_keys(1)",
		"secure_delete(1)",
		"temp_store(memory)",
		"synchronous(" + kind.synchronous + ")",
	}}
	switch how {
	case readWrite:
	case readOnly:
		options["mode"], options["readonly_shm"] = []string{"ro"}, []string{"1"}
	case frozen:
		options["mode"], options["immutable"] = []string{"ro"}, []string{"1"}
	}
	connections, err := sqlfile.Open(path, options)
	if err != nil {
		return nil, err
	}
	connections.SetMaxIdleConns(idleConnections)
	return &database{kind: kind, path: path, access: how, opened: opened, pool: connections, Prepared: &sqlfile.Prepared{On: connections}}, nil
}

func (d *database) Write(ctx context.Context, change func(*sql.Tx) error) error {
	d.writing.Lock()
	defer d.writing.Unlock()
	defer d.startCheckpoint()
	return d.explain(d.transact(ctx, nil, func(tx *sql.Tx) error {
		if err := d.checkStillOurs(ctx, tx); err != nil {
			return err
		}
		return change(tx)
	}))
}

func (d *database) WriteThrough(ctx context.Context, change func(*sql.Tx) error) error {
	err := d.Write(ctx, change)
	if err == nil {
		_ = d.emptyLog(ctx) // the change is saved either way
	}
	return err
}

// startCheckpoint spares the writer the wait for the disk.
func (d *database) startCheckpoint() {
	if log, err := os.Stat(d.path + "-wal"); err != nil || log.Size() <= walLimitBytes || !d.checkpointing.TryLock() {
		return
	}
	go func() {
		defer d.checkpointing.Unlock()
		_, _ = d.pool.ExecContext(context.Background(), `PRAGMA wal_checkpoint(PASSIVE)`) // the next write tries again
	}()
}

func (d *database) Read(ctx context.Context, look func(*sql.Tx) error) error {
	return d.transact(ctx, &sql.TxOptions{ReadOnly: true}, look)
}

func (d *database) transact(ctx context.Context, options *sql.TxOptions, work func(*sql.Tx) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	// The statements carry ctx. The transaction does not, so that it is never rolled back behind our back.
	tx, err := d.pool.BeginTx(context.WithoutCancel(ctx), options)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	if err := work(tx); err != nil {
		return err
	}
	return tx.Commit()
}

func (d *database) Exec(ctx context.Context, statement string, args ...any) error {
	return d.Write(ctx, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, statement, args...)
		return err
	})
}

// checkStillOurs fails once another process has replaced or removed the file, or moved it to a newer format.
func (d *database) checkStillOurs(ctx context.Context, q db.Querier) error {
	_, err := d.format(ctx, q)
	if !errors.Is(err, ErrRemoved) && d.replaced() {
		return ErrReplaced
	}
	return err
}

func (d *database) replaced() bool {
	now, err := os.Stat(d.path)
	return err != nil || !os.SameFile(d.opened, now) || exists(d.kind.successor(d.path)) ||
		d.access == frozen && (!now.ModTime().Equal(d.opened.ModTime()) || exists(d.path+"-shm"))
}

func (d *database) dataVersion(ctx context.Context) (version int64, err error) {
	d.watching.Lock()
	defer d.watching.Unlock()
	ctx = context.WithoutCancel(ctx) // an interrupted connection is discarded, and its count with it
	if d.watcher == nil {
		if d.watcher, err = d.pool.Conn(ctx); err != nil {
			return 0, d.explain(err)
		}
	}
	err = d.watcher.QueryRowContext(ctx, `PRAGMA data_version`).Scan(&version)
	if err != nil || version != d.checkedVersion || d.replaced() {
		if err := cmp.Or(d.checkStillOurs(ctx, d.watcher), err); err != nil {
			return 0, err
		}
		d.checkedVersion = version
	}
	return version, d.checkSeal(ctx)
}

func (d *database) close() error {
	if d == nil {
		return nil
	}
	d.checkpointing.Lock()
	defer d.checkpointing.Unlock()
	d.watching.Lock()
	defer d.watching.Unlock()
	return d.keepingSeal(func() (err error) {
		if d.watcher != nil {
			err, d.watcher = d.watcher.Close(), nil
		}
		return errors.Join(err, d.pool.Close())
	})
}
