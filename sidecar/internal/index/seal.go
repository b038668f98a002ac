package index

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
)

// SQLite reads many a damaged page as one with fewer rows, and checking them all takes too long for every command.
// So a file is checked when something other than Backstory has written to it. Its seal, a small file beside it, has
// the size and time that it had when it was last closed or checked.
const sealSuffix = ".seal"

// stamp has a fixed length, so that a seal is overwritten in place, even on a full disk. It is "" for a missing file.
func (d *database) stamp() string {
	info, err := os.Stat(d.path)
	if err != nil {
		return ""
	}
	return fmt.Sprintf("%020d %020d\n", info.Size(), info.ModTime().UnixNano())
}

// sealBroken reports whether the file has changed in a way that no checkpoint explains.
func (d *database) sealBroken() bool {
	stamp := d.stamp()
	if known := d.sealed.Load(); known != nil && *known == stamp {
		return false
	}
	if seal, _ := os.ReadFile(d.path + sealSuffix); string(seal) == stamp {
		d.sealed.Store(&stamp)
		return false
	}
	// A log that has called for a checkpoint keeps this size until the last process closes the file.
	log, err := os.Stat(d.path + "-wal")
	return err != nil || log.Size() < walLimitBytes
}

// seal may fail, which only costs another check.
func (d *database) seal(stamp string) {
	if before := d.sealed.Swap(&stamp); stamp == "" || before != nil && *before == stamp {
		return
	}
	if file, err := os.OpenFile(d.path+sealSuffix, os.O_CREATE|os.O_WRONLY, 0o600); err == nil {
		_, _ = file.WriteString(stamp)
		_ = file.Close()
	}
}

// keepingSeal runs what may move the log into the file.
func (d *database) keepingSeal(checkpoint func() error) error {
	sound := d.inUse && !d.sealBroken()
	err := checkpoint()
	if sound {
		d.seal(d.stamp())
	}
	return err
}

// checkSeal is for a file that has been open for a while.
func (d *database) checkSeal(ctx context.Context) error {
	if !d.checkpointing.TryLock() {
		return nil
	}
	defer d.checkpointing.Unlock()
	if !d.sealBroken() {
		return nil
	}
	return d.verifyAfresh(ctx)
}

// verifyAfresh uses a new connection, since an old one remembers pages as they were.
func (d *database) verifyAfresh(ctx context.Context) error {
	stamp := d.stamp()
	fresh, err := connect(d.path, d.kind, d.access)
	if err != nil {
		return err
	}
	if err = errors.Join(fresh.verify(ctx), fresh.close()); err == nil {
		d.seal(stamp)
	}
	return d.explain(err)
}

// Verify checks every page and value of both files.
func (x *Index) Verify(ctx context.Context) error {
	return cmp.Or(x.state.verifyAfresh(ctx), x.archive.verifyAfresh(ctx))
}
