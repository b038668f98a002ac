package ingest

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"
)

// Two readers keep the one writer busy. More would only take the user's other cores.
const workers = 2

// A failure that took this long was a wait for a lock, and the next chat would wait as long.
const slowFailure = 500 * time.Millisecond

// eachInParallel returns the first failure. It goes on past a quick one, so that a damaged page costs only its chat.
func eachInParallel[T any](ctx context.Context, items []T, work func(T) error) error {
	var (
		group    sync.WaitGroup
		next     atomic.Int64
		failures [workers]error
	)
	for worker := range workers {
		group.Go(func() {
			for i := next.Add(1) - 1; i < int64(len(items)) && ctx.Err() == nil; i = next.Add(1) - 1 {
				start := time.Now()
				if err := surviving(func() error { return work(items[i]) }); err != nil {
					failures[worker] = cmp.Or(failures[worker], err)
					if time.Since(start) > slowFailure {
						return
					}
				}
			}
		})
	}
	group.Wait()
	return cmp.Or(cmp.Or(failures[:]...), ctx.Err())
}

// surviving turns a panic into an error, so that a bug met in one chat does not end the process.
func surviving(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("a chat could not be read or linked because of a bug in Backstory (%v); please report it", cause)
		}
	}()
	return work()
}
