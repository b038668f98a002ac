// Package clock waits, and paces recurring work.
package clock

import (
	"context"
	"slices"
	"time"
)

// Clock tells the time and waits. Clients that wait out rate limits take one, so that their tests need not wait.
type Clock interface {
	Now() time.Time
	Sleep(ctx context.Context, d time.Duration) error
}

// Real sleeps in earnest, and reads the time from a function such as time.Now.
type Real func() time.Time

// Now is the present time.
func (now Real) Now() time.Time { return now() }

// Sleep is Pause.
func (Real) Sleep(ctx context.Context, d time.Duration) error {
	Pause(ctx, d)
	return ctx.Err()
}

// Pause waits for a time, or until ctx ends.
func Pause(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}

// Latest returns the latest of one or more times.
func Latest(times ...time.Time) time.Time { return slices.MaxFunc(times, time.Time.Compare) }
