package ingest

import "time"

// pacer spaces out recurring work, so that it takes a fixed share of the time however large the store is.
type pacer struct{ next time.Time }

// restFactor keeps each paced job to an eighth of one percent of a core.
const restFactor = 800

// longestRest keeps one slow run, such as on a cold disk or across a sleep, from putting off the next for long.
const longestRest = 30 * time.Second

func (p *pacer) due() bool { return !time.Now().Before(p.next) }

// ran records a run that began at start, and puts off the next by at least shortestRest.
func (p *pacer) ran(start time.Time, shortestRest time.Duration) {
	p.ranWithin(start, shortestRest, longestRest)
}

func (p *pacer) ranWithin(start time.Time, shortest, longest time.Duration) {
	p.next = time.Now().Add(min(max(time.Since(start)*restFactor, shortest), longest))
}
