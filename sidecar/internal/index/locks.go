package index

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

const (
	locksDir  = "locks"
	lockRetry = 15 * time.Millisecond
)

// Lock waits until no other goroutine or process holds the named lock. The system frees it if this process dies.
func (x *Index) Lock(ctx context.Context, name string) (unlock func(), err error) {
	lock, err := x.lockFile(name)
	if err == nil {
		_, err = lock.TryLockContext(ctx, lockRetry)
	}
	if failure := Unwritable(explainWrite(x.dir, err)); failure != nil {
		if x.readOnly { // which changes nothing that a lock guards
			return func() {}, nil
		}
		return nil, failure
	}
	if err != nil {
		return nil, fmt.Errorf("cannot take a lock in %s: %w", x.dir, err)
	}
	return func() { _ = lock.Close() }, nil
}

// TryLock is Lock without the wait. If another holds the lock, ok is false.
func (x *Index) TryLock(name string) (unlock func(), ok bool, err error) {
	lock, err := x.lockFile(name)
	if err == nil {
		ok, err = lock.TryLock()
	}
	if !ok {
		return nil, false, explainWrite(x.dir, err)
	}
	return func() { _ = lock.Close() }, true, nil
}

func (x *Index) lockFile(name string) (*flock.Flock, error) {
	dir := filepath.Join(x.dir, locksDir)
	sum := sha256.Sum256([]byte(name)) // a name may hold a URL
	return flock.New(filepath.Join(dir, fmt.Sprintf("%x.lock", sum[:12]))), os.MkdirAll(dir, 0o700)
}
