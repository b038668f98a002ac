package opik

import (
	"context"
	"math"
	"strconv"
	"strings"

	"backstory/sidecar/internal/lists"
)

// job is a turn to write.
type job struct {
	position int
	// there is the trace to update, and replaces the one to delete because it is out of order. Both may be nil.
	there, replaces *stored
}

// plan settles the ids of the turns that are due, in the record.
//
// Opik orders a thread by id, so a new trace is fitted between its neighbours. Where no id that the server takes
// fits, it goes last, and once it has arrived the next pass sends the later turns again behind it.
func (d *delivery) plan(ctx context.Context, there survey) ([]job, error) {
	if err := d.findStragglers(ctx, there); err != nil {
		return nil, err
	}
	jobs := d.jobs(there)
	unplaced := map[int]bool{}
	for _, job := range jobs {
		unplaced[job.position] = job.there == nil
	}
	ceilings := ceilings(there.traces, unplaced)
	var floor int64
	for position, turn := range d.thread.Turns {
		if trace := there.traces[position]; trace != nil {
			floor = max(floor, idTime(trace.ID))
		}
		if unplaced[position] {
			if ceilings[position] == math.MaxInt64 {
				floor = max(floor, there.lastID) // behind superseded turns too
			}
			floor = d.place(turn, floor, ceilings[position])
		}
	}
	for _, job := range jobs {
		turn := d.thread.Turns[job.position]
		entry := d.record.Turns[turn.ID]
		entry.SpanTime = d.window.firstAccepted(entry.SpanTime, idTime(entry.TraceID))
		d.record.Turns[turn.ID] = entry
		d.ask(turn)
	}
	return jobs, nil
}

// findStragglers asks for each trace that an earlier run may have sent, that the listing lacks, and whose id can no
// longer be used. Only one that never arrived may be given a new id.
func (d *delivery) findStragglers(ctx context.Context, there survey) error {
	for _, position := range d.due() {
		id := d.record.Turns[d.thread.Turns[position].ID].TraceID
		if there.traces[position] != nil || id == "" || d.minted[id] || d.window.accepts(idTime(id)) {
			continue
		}
		trace, err := d.client.trace(ctx, id)
		if err != nil {
			return err
		}
		if trace != nil && !trace.foreign() {
			there.traces[position] = trace
		}
	}
	return nil
}

// jobs lists the turns that are due or out of order, and notes in the record the traces that the server has.
func (d *delivery) jobs(there survey) []job {
	due := lists.Set(d.due())
	var jobs []job
	lastID := ""
	for position, turn := range d.thread.Turns {
		trace, entry := there.traces[position], d.record.Turns[turn.ID]
		if trace == nil {
			if due[position] {
				jobs = append(jobs, job{position: position})
			} else if entry.State == Sent {
				// Somebody deleted it in Opik. It is not sent again for the sake of order.
				entry.Pinned = true
				d.record.Turns[turn.ID] = entry
			}
			continue
		}
		misplaced := trace.ID < lastID
		lastID = max(lastID, trace.ID)
		if turn.Hold || d.refused[turn.ID] != nil {
			continue
		}
		entry.TraceID, entry.Pinned = trace.ID, trace.foreign() || misplaced && trace.annotated()
		d.record.Turns[turn.ID] = entry
		switch {
		case trace.foreign():
			d.finish(turn, Sent)
		case misplaced && !entry.Pinned:
			jobs = append(jobs, job{position: position, replaces: trace})
		case due[position] || trace.superseded():
			jobs = append(jobs, job{position: position, there: trace})
		}
	}
	return jobs
}

// ceilings gives each unplaced turn the latest id time that leaves room for those between it and the next trace.
func ceilings(traces []*stored, unplaced map[int]bool) []int64 {
	limits := make([]int64, len(traces))
	limit := int64(math.MaxInt64)
	for position := len(traces) - 1; position >= 0; position-- {
		switch {
		case unplaced[position] && limit != math.MaxInt64:
			limit--
		case !unplaced[position] && traces[position] != nil:
			limit = idTime(traces[position].ID)
		}
		limits[position] = limit
	}
	return limits
}

// place gives a turn a trace id above floor and, if it can, not above ceiling. It returns the id's time.
func (d *delivery) place(turn Turn, floor, ceiling int64) int64 {
	entry := d.record.Turns[turn.ID]
	fits := func(ms int64) bool { return floor < ms && ms <= ceiling && d.window.accepts(ms) }
	if saved := idTime(entry.TraceID); entry.TraceID != "" && fits(saved) {
		return saved
	}
	ms := d.window.firstAccepted(turn.Start.UnixMilli())
	ms = max(ms, floor+1)
	if ms > ceiling && fits(ceiling) {
		ms = ceiling
	}
	config := d.client.config
	entry.TraceID = mint(ms, strings.ToLower(config.Workspace), strings.ToLower(config.Project), d.thread.ID, strconv.Itoa(d.record.Generation), turn.ID)
	entry.SpanTime = ms
	d.record.Turns[turn.ID], d.minted[entry.TraceID] = entry, true
	return ms
}
