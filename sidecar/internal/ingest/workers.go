package ingest

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"
	"time"

	"backstory/sidecar/internal/bug"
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
				if err := bug.Catch(func() error { return work(items[i]) }); err != nil {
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
