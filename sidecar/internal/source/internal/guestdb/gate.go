package guestdb

import (
	"context"
	"sync"
	"time"
)

// gap is how long a database is left alone after statementTime of reading.
const gap = 5 * time.Millisecond

// gate lets one statement at a time read a database. The connections of one process share their lock, so
// statements that overlap would hold it without end, and never notice the writer that waits for it.
type gate struct {
	slot chan struct{}
	// busySince is the end of the last gap.
	busySince, lastLeft time.Time
}

var gates sync.Map

func gateFor(path string) *gate {
	found, _ := gates.LoadOrStore(path, &gate{slot: make(chan struct{}, 1)})
	shared, _ := found.(*gate)
	return shared
}

func (g *gate) enter(ctx context.Context) error {
	select {
	case g.slot <- struct{}{}:
	case <-ctx.Done():
		return ctx.Err()
	}
	if g.lastLeft.Sub(g.busySince) >= statementTime {
		time.Sleep(gap - time.Since(g.lastLeft))
	}
	if time.Since(g.lastLeft) >= gap {
		g.busySince = time.Now()
	}
	return nil
}

func (g *gate) leave() {
	g.lastLeft = time.Now()
	<-g.slot
}
