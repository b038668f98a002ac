package opik

import (
	"context"
	"net/http"
	"strconv"
	"time"

	"backstory/sidecar/internal/clock"
)

// A workspace takes 5,000 rows and 800 single-row calls a minute, and the team's production traffic needs most of
// that. So a burst passes at once, and after it 1,200 rows or 200 single-row calls go each minute.
const (
	burstEvents  = 1000
	eventTime    = time.Minute / 1200
	singleEvents = 6
	longestWait  = 2 * time.Minute
)

// spareListReads is half of the 30 a minute that a workspace has for traces, and again for spans. Opik's own pages
// draw on the same ones, and fail when they are spent.
const spareListReads = 15

// Pace is what has been taken from a workspace's rate limit. Processes share it through the Ledger.
type Pace struct {
	// Limited means that the server has shown a rate limiter. Cloud is taken to have one.
	Limited bool `json:"limited,omitempty"`
	// PaidOff is when the budget is whole again.
	PaidOff time.Time `json:"paidOff,omitzero"`
	// PausedUntil is the end of a wait that the server asked for.
	PausedUntil time.Time `json:"pausedUntil,omitzero"`
	// ListTracesAt and ListSpansAt are when the server has list reads to spare again.
	ListTracesAt time.Time `json:"listTracesAt,omitzero"`
	ListSpansAt  time.Time `json:"listSpansAt,omitzero"`
}

func (p *Pace) pause(until time.Time) { p.PausedUntil = clock.Latest(p.PausedUntil, until) }

// take books events, and returns how long to wait before sending them.
func (p *Pace) take(events int, now time.Time) time.Duration {
	// A time further ahead than any wait of ours means that the clock was set back.
	horizon := now.Add(longestWait)
	if p.PausedUntil.After(horizon) || p.PaidOff.After(horizon) {
		*p = Pace{Limited: p.Limited}
	}
	ready := clock.Latest(now, p.PausedUntil)
	if p.Limited {
		p.PaidOff = clock.Latest(p.PaidOff, ready).Add(time.Duration(events) * eventTime)
		ready = clock.Latest(ready, p.PaidOff.Add(-burstEvents*eventTime))
	}
	return ready.Sub(now)
}

// observe gives way when others have left the limit nearly used up.
func (p *Pace) observe(header http.Header, events int, now time.Time) {
	for _, bucket := range []string{"User", "Workspace", "Single-Tracing-Ops"} {
		remaining, refill, shown := limitIn(header, bucket)
		if !shown {
			continue
		}
		if !p.Limited {
			p.Limited = true
			p.take(events, now)
		}
		if remaining < 2*events {
			p.pause(now.Add(refill))
		}
	}
	for bucket, at := range map[string]*time.Time{"Get-Traces": &p.ListTracesAt, "Get-Spans": &p.ListSpansAt} {
		if remaining, refill, shown := limitIn(header, bucket); shown && remaining <= spareListReads {
			*at = now.Add(refill)
		}
	}
}

// limitIn reads what is left of a limit, and how soon it is whole again: in a minute, unless the server says.
func limitIn(header http.Header, bucket string) (remaining int, refill time.Duration, shown bool) {
	name := "Opik-" + bucket + "-Remaining-Limit"
	remaining, err := strconv.Atoi(header.Get(name))
	if err != nil {
		return 0, 0, false
	}
	millis, err := strconv.ParseInt(header.Get(name+"-TTL-Millis"), 10, 32)
	if err != nil {
		return remaining, time.Minute, true
	}
	return remaining, min(time.Duration(millis)*time.Millisecond, longestWait), true
}

func (c *Client) waitToList(ctx context.Context, path string) error {
	at := c.pace.ListTracesAt
	if path == "/spans" {
		at = c.pace.ListSpansAt
	}
	// A longer wait means that the clock was set back.
	if wait := at.Sub(c.clock.Now()); wait > 0 && wait <= longestWait {
		return c.clock.Sleep(ctx, wait)
	}
	return nil
}

func (c *Client) waitForBudget(ctx context.Context, events int) error {
	if events == 0 {
		return nil
	}
	c.pace.Limited = c.pace.Limited || c.config.Cloud()
	if wait := c.pace.take(events, c.clock.Now()); wait > 0 {
		return c.clock.Sleep(ctx, wait)
	}
	return nil
}
