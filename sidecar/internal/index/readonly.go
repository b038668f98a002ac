package index

import (
	"context"
	"errors"
	"fmt"
	"os"

	"backstory/protocol"
)

// access is how a file is opened.
type access int

const (
	readWrite access = iota
	// readOnly keeps in memory what SQLite would share through a file, for which there is no room.
	readOnly
	// frozen is for a file with no log, where none can be made. It takes no locks, so a change to it means reopening.
	frozen
)

// fallBack opens the files for reading, after a failure that a full disk or a read-only folder explains.
func (x *Index) fallBack(ctx context.Context, options Options, failure error) error {
	unwritable := Unwritable(explainWrite(x.dir, failure))
	if unwritable == nil {
		return failure
	}
	x.letGo()
	switch err := x.openReadOnly(ctx, options); {
	case err == nil || protocol.IsProblem(err, protocol.ProblemNewerIndex):
		return err
	case MayBeDamaged(err) || errors.Is(err, errOtherState) || errors.Is(err, errOlderState):
		return fmt.Errorf("the index is damaged, and its repair %w", unwritable)
	default:
		return unwritable
	}
}

// openReadOnly needs files that call for no migration or repair.
func (x *Index) openReadOnly(ctx context.Context, options Options) (err error) {
	open := func(kind fileKind) (*database, error) {
		how, path := readOnly, kind.current(x.dir)
		if log, err := os.Stat(path + "-wal"); (err != nil || log.Size() == 0) && !exists(path+"-shm") {
			how = frozen
		}
		d, err := openCurrent(ctx, x.dir, kind, how)
		if err == nil && (options.Verify || d.inDoubt(ctx)) {
			err = d.verifyAfresh(ctx)
		}
		return d, err
	}
	x.readOnly = true
	if x.state, err = open(stateFile); err == nil {
		x.archive, err = open(archiveFile)
	}
	if err == nil {
		err = x.checkPaired(ctx)
	}
	return err
}

// HasRoomAgain reports whether an index that could be opened only for reading should now be opened anew.
func (x *Index) HasRoomAgain() bool { return x.readOnly && probe(x.dir) == nil }

// probeBytes is several times what opening the files takes.
const probeBytes = 256 << 10

func probe(dir string) error {
	file, err := os.CreateTemp(dir, "probe")
	if err != nil {
		return err
	}
	_, err = file.Write(make([]byte, probeBytes))
	return errors.Join(err, file.Close(), os.Remove(file.Name()))
}
