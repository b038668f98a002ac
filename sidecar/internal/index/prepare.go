package index

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"

	"github.com/rogpeppe/go-internal/robustio"
)

const pageSize = 8192

// openUnderLock creates, migrates and repairs the files, one process at a time.
func (x *Index) openUnderLock(ctx context.Context, options Options) error {
	unlock, err := x.Lock(ctx, "migrate")
	if err != nil {
		return err
	}
	defer unlock()

	// Both are looked at before either is changed, so that a newer index is left as it is.
	var stateDamaged, archiveDamaged bool
	if x.state, stateDamaged, err = inspect(ctx, x.dir, stateFile, options.Verify); err != nil {
		return err
	}
	if x.archive, archiveDamaged, err = inspect(ctx, x.dir, archiveFile, options.Verify); err != nil {
		return err
	}
	// A file that is rebuilt is read in the format that it has.
	archiveDamaged = archiveDamaged || x.archive != nil && options.Rebuild && !stateDamaged
	if x.state != nil && !stateDamaged {
		err = x.state.migrate(ctx)
	}
	if x.archive != nil && !archiveDamaged && err == nil {
		err = x.archive.migrate(ctx)
	}
	if err != nil {
		return err
	}
	if x.state == nil || stateDamaged {
		if err := x.replace(ctx, &x.state, stateFile, stateDamaged, options, x.salvageState); err != nil {
			return err
		}
	}
	if x.archive != nil && !archiveDamaged {
		switch err := x.checkPaired(ctx); {
		case errors.Is(err, errOlderState):
			if err := x.noteOlderState(ctx, options); err != nil {
				return err
			}
		case MayBeDamaged(err):
			archiveDamaged = true
		case !errors.Is(err, errOtherState):
			return err
		}
	}
	return x.replace(ctx, &x.archive, archiveFile, archiveDamaged, options, x.salvageArchive)
}

func (o Options) report(repair Repair) {
	if o.Repaired != nil {
		o.Repaired(repair)
	}
}

// inspect opens the file in use, if there is one, and reports whether it is damaged.
func inspect(ctx context.Context, dir string, kind fileKind, thorough bool) (d *database, isDamaged bool, err error) {
	d, err = connect(kind.current(dir), kind, readWrite)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, false, nil
	}
	if err != nil {
		return nil, false, err
	}
	format, err := d.format(ctx, d)
	if errors.Is(err, ErrRemoved) { // a removal that was cut short
		return nil, false, errors.Join(d.close(), kind.removeBefore(dir, math.MaxInt), os.RemoveAll(filepath.Join(dir, choicesMarker)))
	}
	if MayBeDamaged(err) {
		return d, true, nil
	}
	if err == nil && (thorough || kind == stateFile || format < Format || d.inDoubt(ctx)) {
		err = d.verifyAfresh(ctx)
	}
	if IsDamaged(err) {
		return d, true, nil
	}
	d.inUse = true
	return d, false, d.explain(err)
}

// filler puts into a new file what can be saved of the old one, which may be nil, and notes what cannot.
type filler func(ctx context.Context, tx *sql.Tx, old *database, repair *Repair) error

// replace builds the next generation of a file beside the old one, so that a crash on the way loses nothing.
func (x *Index) replace(ctx context.Context, slot **database, kind fileKind, isDamaged bool, options Options, fill filler) error {
	old, path := *slot, kind.current(x.dir)
	if old != nil {
		path = kind.successor(path)
	}
	repair := Repair{Archive: kind == archiveFile}
	if err := build(ctx, path, kind, func(tx *sql.Tx) error { return fill(ctx, tx, old, &repair) }); err != nil {
		return fmt.Errorf("cannot create %s: %w", path, err)
	}
	_ = old.close()
	switch {
	case isDamaged:
		repair.SetAside = setAside(old.path)
	case old != nil:
		_ = removeDatabase(old.path)
	}
	if isDamaged || len(repair.Lost) > 0 {
		options.report(repair)
	}
	fresh, err := connect(path, kind, readWrite)
	if *slot = fresh; err != nil {
		return err
	}
	fresh.inUse = true
	fresh.seal(fresh.stamp())
	_, err = fresh.format(ctx, fresh) // there may be no room left to open it
	return err
}

func build(ctx context.Context, path string, kind fileKind, fill func(*sql.Tx) error) error {
	draft := path + draftSuffix
	if err := errors.Join(removeDatabase(draft), removeDatabase(path), os.WriteFile(draft, nil, 0o600)); err != nil {
		return err
	}
	d, err := connect(draft, kind, readWrite)
	if err != nil {
		return err
	}
	d.pool.SetMaxOpenConns(1)
	if err = errors.Join(d.fillDraft(ctx, fill), d.close()); err != nil {
		return errors.Join(err, removeDatabase(draft))
	}
	return robustio.Rename(draft, path) // Windows refuses while a virus scanner looks at it
}

func (d *database) fillDraft(ctx context.Context, fill func(*sql.Tx) error) error {
	// A draft that fails is thrown away, so it needs no journal on disk. Salvaged rows come in any order.
	if _, err := d.pool.ExecContext(ctx, fmt.Sprintf(`PRAGMA page_size = %d; PRAGMA journal_mode = MEMORY; PRAGMA foreign_keys = 0`, pageSize)); err != nil {
		return err
	}
	if err := d.migrate(ctx); err != nil {
		return err
	}
	if err := d.Write(ctx, fill); err != nil {
		return err
	}
	_, err := d.pool.ExecContext(ctx, `PRAGMA journal_mode = WAL`)
	return err
}
