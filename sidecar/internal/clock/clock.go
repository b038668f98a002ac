// Package clock is the time of the clients that wait out rate limits, so that their tests need not wait.
package clock

import (
	"context"
	"time"
)

// Clock tells the time and waits.
type Clock interface {
	Now() time.Time
	Sleep(ctx context.Context, d time.Duration) error
}

// Real sleeps in earnest, and reads the time from a function such as time.Now.
type Real func() time.Time

// Now is the present time.
func (now Real) Now() time.Time { return now() }

// Sleep waits for d, or until ctx ends.
func (Real) Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}
