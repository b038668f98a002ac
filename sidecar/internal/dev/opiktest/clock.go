package opiktest

import (
	"context"
	"sync/atomic"
	"time"
)

// Clock stands still until it is moved. Sleeping moves it, so that no test waits.
type Clock struct{ nanos atomic.Int64 }

// NewClock starts at a time.
func NewClock(start time.Time) *Clock {
	c := new(Clock)
	c.nanos.Store(start.UnixNano())
	return c
}

// Now is the clock's time.
func (c *Clock) Now() time.Time { return time.Unix(0, c.nanos.Load()).UTC() }

// Advance moves the clock.
func (c *Clock) Advance(d time.Duration) { c.nanos.Add(int64(d)) }

// Sleep moves the clock, and returns at once.
func (c *Clock) Sleep(ctx context.Context, d time.Duration) error {
	c.Advance(d)
	return ctx.Err()
}
