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

// Pace is what has been taken from a workspace's rate limit. Processes share it through the Ledger.
type Pace struct {
	// Limited means that the server has shown a rate limiter. Cloud is taken to have one.
	Limited bool `json:"limited,omitempty"`
	// PaidOff is when the budget is whole again.
	PaidOff time.Time `json:"paidOff,omitzero"`
	// PausedUntil is the end of a wait that the server asked for.
	PausedUntil time.Time `json:"pausedUntil,omitzero"`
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
		remaining, err := strconv.Atoi(header.Get("Opik-" + bucket + "-Remaining-Limit"))
		if err != nil {
			continue
		}
		if !p.Limited {
			p.Limited = true
			p.take(events, now)
		}
		millis, err := strconv.ParseInt(header.Get("Opik-"+bucket+"-Remaining-Limit-TTL-Millis"), 10, 32)
		if err == nil && remaining < 2*events {
			p.pause(now.Add(min(time.Duration(millis)*time.Millisecond, longestWait)))
		}
	}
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
