package index

import (
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"backstory/protocol"
	"backstory/sidecar/internal/advice"
	"backstory/sidecar/internal/index/internal/db"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// ErrReplaced means that a file was deleted or rebuilt by another process. Open the index again.
var ErrReplaced = errors.New("the index was replaced by another process; try again")

// IsDamaged reports whether err proves that a file is damaged.
func IsDamaged(err error) bool {
	code := sqliteCode(err)
	return errors.Is(err, db.ErrDamaged) || code == sqlite3.SQLITE_CORRUPT || code == sqlite3.SQLITE_NOTADB
}

// MayBeDamaged reports whether err calls for opening the index again with Options.Verify. SQLite passes over much
// damage, which then shows as a row that is missing, of the wrong type or in the way.
func MayBeDamaged(err error) bool {
	return IsDamaged(err) || slices.Contains(oddCodes, sqliteCode(err)) || errors.Is(err, sql.ErrNoRows) ||
		err != nil && strings.Contains(err.Error(), "sql: Scan error") // which has no type
}

var oddCodes = []int{sqlite3.SQLITE_ERROR, sqlite3.SQLITE_CONSTRAINT, sqlite3.SQLITE_MISMATCH, sqlite3.SQLITE_TOOBIG, sqlite3.SQLITE_NOMEM}

// UnwritableError means that the disk is full or the folder is read-only. What was stored before is intact.
type UnwritableError struct {
	Dir   string
	full  bool
	cause error
}

// Reason and Remedy are parts of a sentence.
func (e *UnwritableError) Reason() string {
	if e.full {
		return fmt.Sprintf("cannot write to %s, since the disk is full or refuses writes", e.Dir)
	}
	return fmt.Sprintf("cannot write to %s, since it is read-only", e.Dir)
}

func (e *UnwritableError) Remedy() string {
	if e.full {
		return "free some disk space"
	}
	return advice.MoveDataDir
}

func (e *UnwritableError) Error() string {
	return e.Reason() + "; nothing that was saved is lost. To go on, " + e.Remedy()
}

func (e *UnwritableError) Unwrap() error { return e.cause }

// Unwritable returns the UnwritableError in err, or nil.
func Unwritable(err error) *UnwritableError {
	failure, _ := errors.AsType[*UnwritableError](err)
	return failure
}

var fullCodes = []int{
	sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_WRITE, sqlite3.SQLITE_IOERR_FSYNC, sqlite3.SQLITE_IOERR_TRUNCATE,
	sqlite3.SQLITE_IOERR_SHMOPEN, sqlite3.SQLITE_IOERR_SHMSIZE,
}

func isFull(err error) bool {
	if failure, ok := errors.AsType[*sqlite.Error](err); ok {
		return slices.Contains(fullCodes, failure.Code())
	}
	full := []syscall.Errno{syscall.ENOSPC, syscall.EDQUOT, syscall.EFBIG}
	if runtime.GOOS == "windows" {
		full = []syscall.Errno{39, 112} // ERROR_HANDLE_DISK_FULL and ERROR_DISK_FULL
	}
	code, _ := errors.AsType[syscall.Errno](err)
	return slices.Contains(full, code)
}

// explainWrite marks a failure to write in a folder with its cause, if that is the disk or the folder.
func explainWrite(dir string, err error) error {
	code := sqliteCode(err)
	switch {
	case err == nil || Unwritable(err) != nil:
		return err
	case isFull(err):
		return &UnwritableError{Dir: dir, full: true, cause: err}
	case code == sqlite3.SQLITE_READONLY || code == sqlite3.SQLITE_CANTOPEN:
		// SQLite does not say why it could not make a log, or opened a file for reading only.
		if failure := probe(dir); failure != nil || code == sqlite3.SQLITE_READONLY {
			return &UnwritableError{Dir: dir, full: isFull(failure), cause: err}
		}
	case errors.Is(err, syscall.EROFS) || errors.Is(err, fs.ErrPermission):
		return &UnwritableError{Dir: dir, cause: err}
	}
	return err
}

func sqliteCode(err error) int {
	var failure *sqlite.Error
	if !errors.As(err, &failure) {
		return sqlite3.SQLITE_OK
	}
	return failure.Code() & 0xff
}

func (d *database) explain(err error) error {
	switch code := sqliteCode(err); {
	case code == sqlite3.SQLITE_CANTOPEN && d.replaced():
		return ErrReplaced
	case code == sqlite3.SQLITE_BUSY:
		return fmt.Errorf("another process is holding %s: %w; try again", d.path, err)
	case code == sqlite3.SQLITE_OK:
		return err
	default:
		return explainWrite(filepath.Dir(d.path), err)
	}
}

// isBadRow reports whether an insert failed because of its values.
func isBadRow(err error) bool {
	code := sqliteCode(err)
	return code == sqlite3.SQLITE_MISMATCH || code == sqlite3.SQLITE_CONSTRAINT
}

// MustReopen reports whether a failure shows that the open files may be of no more use.
func MustReopen(err error) bool {
	return MayBeDamaged(err) || errors.Is(err, ErrReplaced) || protocol.IsProblem(err, protocol.ProblemNewerIndex)
}
