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

// Pacer spaces out recurring work. The zero value is due.
type Pacer struct{ next time.Time }

// restFactor keeps each paced job to an eighth of one percent of a core.
const restFactor = 800

// Due reports whether the rest is over.
func (p *Pacer) Due() bool { return !time.Now().Before(p.next) }

// Rest puts off the next run. A rest of 0 makes it due.
func (p *Pacer) Rest(d time.Duration) { p.next = time.Now().Add(d) }

// Every reports whether a run is due, and if so puts off the next.
func (p *Pacer) Every(interval time.Duration) bool {
	due := p.Due()
	if due {
		p.Rest(interval)
	}
	return due
}

// Ran rests in proportion to a run that began at start, so that it takes a fixed share of the time at any size.
func (p *Pacer) Ran(start time.Time, shortest, longest time.Duration) {
	p.Rest(min(max(time.Since(start)*restFactor, shortest), longest))
}
