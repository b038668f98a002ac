// Package bug lets the process outlive a bug that one chat or one request meets.
package bug

import (
	"fmt"
	"log/slog"
	"runtime/debug"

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
