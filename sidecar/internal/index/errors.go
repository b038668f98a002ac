package index

import (
	"errors"
	"fmt"
	"slices"

	"backstory/protocol"
	"backstory/sidecar/internal/index/internal/db"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// ErrReplaced means that a file was deleted or rebuilt by another process. Open the index again.
var ErrReplaced = errors.New("the index was replaced by another process; try again")

// IsDamaged reports whether err calls for opening the index again with Options.Verify.
func IsDamaged(err error) bool {
	code := sqliteCode(err)
	return errors.Is(err, db.ErrDamaged) || code == sqlite3.SQLITE_CORRUPT || code == sqlite3.SQLITE_NOTADB
}

// IsFull reports whether a write failed for lack of room. What was stored before is intact.
func IsFull(err error) bool {
	var failure *sqlite.Error
	return errors.As(err, &failure) && slices.Contains(fullCodes, failure.Code())
}

var fullCodes = []int{sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_WRITE, sqlite3.SQLITE_IOERR_SHMOPEN, sqlite3.SQLITE_IOERR_SHMSIZE}

func sqliteCode(err error) int {
	var failure *sqlite.Error
	if !errors.As(err, &failure) {
		return sqlite3.SQLITE_OK
	}
	return failure.Code() & 0xff
}

func (d *database) explain(err error) error {
	switch {
	case sqliteCode(err) == sqlite3.SQLITE_CANTOPEN && d.replaced():
		return ErrReplaced
	case IsFull(err):
		return fmt.Errorf("cannot write %s: %w; free some disk space, and nothing will be lost", d.path, err)
	case sqliteCode(err) == sqlite3.SQLITE_BUSY:
		return fmt.Errorf("another process is holding %s: %w; try again", d.path, err)
	default:
		return err
	}
}

// isBadRow reports whether an insert failed because of its values.
func isBadRow(err error) bool {
	code := sqliteCode(err)
	return code == sqlite3.SQLITE_MISMATCH || code == sqlite3.SQLITE_CONSTRAINT
}

// MustReopen reports whether a failure shows that the open files are of no more use.
func MustReopen(err error) bool {
	return IsDamaged(err) || errors.Is(err, ErrReplaced) || protocol.IsProblem(err, protocol.ProblemNewerIndex)
}
