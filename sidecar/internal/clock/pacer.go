package clock

import "time"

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
