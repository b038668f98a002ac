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
	"syscall"

	"backstory/sidecar/internal/advice"
	"backstory/sidecar/internal/bug"
	"backstory/sidecar/internal/index/linkdb"
)

// Index is safe for concurrent use.
type Index struct {
	Links *linkdb.Store

	dir     string
	archive *database
	state   *database
	// readOnly means that there was no room even to open the files for writing.
	readOnly bool
}

// Options adjust Open.
type Options struct {
	// Verify checks every page, to find damage that opening alone does not show.
	Verify bool
	// Rebuild makes the archive anew, for damage that Verify does not find.
	Rebuild bool
	// Repaired is told of each damaged file that was set aside, and of any other loss.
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
			if err = x.fallBack(ctx, options, err); err != nil {
				return nil, errors.Join(err, x.Close())
			}
		}
	}
	x.Links = x.newLinks()
	// An erasure that a crash cut short is tried again on every open, so it need not stop this one.
	_ = x.erase(ctx)
	return x, nil
}

// idsPerGeneration keeps a rebuilt state file from handing out the id of a row that was lost, which others may still name.
const idsPerGeneration = 1 << 24

func (x *Index) newLinks() *linkdb.Store {
	return linkdb.New(x.archive, x.state, x.Listed, int64(stateFile.generation(x.state.path)-1)*idsPerGeneration)
}

// openSound is the everyday case, which needs no lock: both files are there, current, sealed, and belong together.
func (x *Index) openSound(ctx context.Context) bool {
	open := func(file **database, kind fileKind) func() error {
		return func() (err error) {
			if *file, err = openCurrent(ctx, x.dir, kind, readWrite); err == nil && (*file).inDoubt(ctx) {
				return errInDoubt
			}
			return err
		}
	}
	if bug.Together(open(&x.state, stateFile), open(&x.archive, archiveFile)) == nil && x.checkPaired(ctx) == nil {
		return true
	}
	x.letGo()
	return false
}

func (x *Index) letGo() {
	_ = x.Close()
	x.state, x.archive = nil, nil
}

var (
	errInDoubt    = errors.New("the file must be checked")
	errOtherState = errors.New("the archive belongs to another state file")
	errOlderState = errors.New("the archive names rows that the state file has lost")
)

// checkPaired makes sure that the ids in the archive are those of the state file. That may have gone back in time, to a
// backup or with a damaged log, and would then hand out the same ids again.
func (x *Index) checkPaired(ctx context.Context) error {
	var expected, stateID string
	var repoNamed, branchNamed, lastRepo, lastBranch int64
	// The archive is read first, since it is written last.
	err := x.archive.QueryRowContext(ctx, `SELECT state_id, coalesce((SELECT max(repo_id) FROM link_seats), 0),
		coalesce((SELECT max(progress ->> 'lastBranch') FROM link_progress), 0) FROM meta`).Scan(&expected, &repoNamed, &branchNamed)
	if err == nil {
		err = x.state.QueryRowContext(ctx, `SELECT id, coalesce((SELECT max(id) FROM repos), 0),
			coalesce((SELECT max(id) FROM branches), 0) FROM identity`).Scan(&stateID, &lastRepo, &lastBranch)
	}
	switch {
	case err != nil:
		return err
	case stateID != expected:
		return errOtherState
	case repoNamed > lastRepo || branchNamed > lastBranch:
		return errOlderState
	}
	return nil
}

func makePrivateDir(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	if info, err := os.Stat(dir); err != nil || info.Mode().Perm() == 0o700 || info.Mode()&os.ModeSticky != 0 {
		return err // a sticky folder, such as /tmp, belongs to everyone; the files in it are still private
	}
	if err := os.Chmod(dir, 0o700); !errors.Is(err, syscall.EROFS) {
		return err
	}
	return nil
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
