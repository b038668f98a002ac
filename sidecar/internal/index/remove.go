package index

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
)

// ErrRemoved means that the user had another process remove the index. Do not open it again.
var ErrRemoved = errors.New("the index was removed")

// removedFormat marks a file that is about to be deleted. Other processes still read it through their open handles,
// and so can tell a removal from a loss, after which they would build the index anew.
const removedFormat = -1

// MarkRemoved tells the other processes to stop using the index. Close it, and call Remove.
func (x *Index) MarkRemoved(ctx context.Context) error {
	mark := func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, fmt.Sprintf(`PRAGMA user_version = %d`, removedFormat))
		return err
	}
	return errors.Join(x.archive.Write(ctx, mark), x.state.Write(ctx, mark))
}

// Remove deletes the index in dir, which must be closed. It leaves files that are not Backstory's.
func Remove(dir string) error {
	var err error
	for _, kind := range []fileKind{archiveFile, stateFile} {
		err = errors.Join(err, kind.removeBefore(dir, math.MaxInt))
	}
	for _, name := range []string{choicesMarker, locksDir} {
		err = errors.Join(err, os.RemoveAll(filepath.Join(dir, name)))
	}
	if err != nil && exists(dir) {
		return fmt.Errorf("cannot remove all of %s: %w; close Backstory's other windows and try again", dir, err)
	}
	_ = os.Remove(dir)
	return nil
}
