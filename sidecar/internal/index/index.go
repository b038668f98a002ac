// Package index keeps Backstory's own two SQLite files, and holds the only SQL that writes.
//
// The archive has the chats, and all that can be worked out again. The state file has what no re-read can bring back.
// Any number of processes share both, in short transactions.
package index

import (
	"context"
	"errors"
	"fmt"
	"os"

	"backstory/sidecar/internal/advice"
	"backstory/sidecar/internal/index/linkdb"
)

// Index is safe for concurrent use.
type Index struct {
	Links *linkdb.Store

	dir     string
	archive *database
	state   *database
}

// Options adjust Open.
type Options struct {
	// Verify checks every page, to find damage that opening alone does not show.
	Verify bool
	// Repaired is told of each damaged file that was set aside.
	Repaired func(Repair)
}

// Open opens the index in dir, and creates, migrates or repairs it as needed.
func Open(ctx context.Context, dir string, options Options) (*Index, error) {
	if err := makePrivateDir(dir); err != nil {
		return nil, fmt.Errorf("cannot use Backstory's data folder: %w; "+advice.MoveDataDir, err)
	}
	x := &Index{dir: dir}
	if options.Verify || !x.openSound(ctx) {
		if err := x.openUnderLock(ctx, options); err != nil {
			return nil, errors.Join(err, x.Close())
		}
	}
	x.Links = linkdb.New(x.archive, x.state, x.Listed)
	// An erasure that a crash cut short is tried again on every open, so it need not stop this one.
	_ = x.erase(ctx)
	return x, nil
}

// openSound is the everyday case, which needs no lock: both files are there, current, and belong together.
func (x *Index) openSound(ctx context.Context) bool {
	var err error
	if x.state, err = openCurrent(ctx, x.dir, stateFile); err == nil {
		x.archive, err = openCurrent(ctx, x.dir, archiveFile)
	}
	if err == nil {
		if paired, err := x.paired(ctx); err == nil && paired {
			return true
		}
	}
	_ = x.Close()
	x.state, x.archive = nil, nil
	return false
}

func (x *Index) paired(ctx context.Context) (bool, error) {
	var stateID, expected string
	err := errors.Join(
		x.state.QueryRowContext(ctx, `SELECT id FROM identity`).Scan(&stateID),
		x.archive.QueryRowContext(ctx, `SELECT state_id FROM meta`).Scan(&expected))
	return stateID == expected, err
}

func makePrivateDir(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	if info, err := os.Stat(dir); err != nil || info.Mode().Perm() == 0o700 || info.Mode()&os.ModeSticky != 0 {
		return err // a sticky folder, such as /tmp, belongs to everyone; the files in it are still private
	}
	return os.Chmod(dir, 0o700)
}

// Version changes when any connection, in any process, has committed to either file.
// It fails with ErrReplaced or a newer-index problem when this process must let go of the files.
func (x *Index) Version(ctx context.Context) (string, error) {
	archive, err := x.archive.dataVersion(ctx)
	if err != nil {
		return "", err
	}
	state, err := x.state.dataVersion(ctx)
	return fmt.Sprint(archive, ":", state), err
}

// Close closes both files.
func (x *Index) Close() error {
	return errors.Join(x.archive.close(), x.state.close())
}
