// Package bug lets the process outlive a bug that one chat or one request meets.
package bug

import (
	"fmt"
	"log/slog"
	"runtime/debug"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// Catch runs work, and turns a panic into an error.
func Catch(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			slog.Error("panic", "cause", cause, "stack", string(debug.Stack()))
			err = fmt.Errorf("this failed because of a bug in Backstory (%v); please report it", cause)
		}
	}()
	return work()
}

// Together runs two parts of a request at once.
func Together(first, second func() error) error {
	var group errgroup.Group
	group.Go(func() error { return Catch(first) })
	group.Go(func() error { return Catch(second) })
	return group.Wait()
}

// MapTogether converts items on two cores.
func MapTogether[T, R any](items []T, convert func(T) R) ([]R, error) {
	results := make([]R, len(items))
	var next atomic.Int64
	work := func() error {
		for i := next.Add(1) - 1; i < int64(len(items)); i = next.Add(1) - 1 {
			results[i] = convert(items[i])
		}
		return nil
	}
	if len(items) < 2 {
		return results, Catch(work)
	}
	return results, Together(work, work)
}
