package opik

import (
	"context"
	"slices"

	"backstory/sidecar/internal/chat"
)

// survey is a thread as the server holds it.
type survey struct {
	// traces holds the trace of each turn, by the turn's position. It is nil where there is none.
	traces []*stored
	// orphans are traces of ours whose turns are no longer in the chat.
	orphans []*stored
	// lastID is the time in the highest id of the thread.
	lastID int64
}

func (d *delivery) survey(ctx context.Context) (survey, error) {
	all, err := d.traces(ctx, d.thread.ID, d.thread.names(), d.record)
	if err != nil {
		return survey{}, err
	}
	s := survey{traces: make([]*stored, len(d.thread.Turns))}
	ours := map[string]*stored{}
	var others []*stored
	for _, trace := range all {
		s.lastID = idTime(trace.ID)
		switch turnID := trace.field(fieldTurnID); {
		case turnID == "":
			others = append(others, trace)
		case ours[turnID] == nil || d.record.Turns[turnID].TraceID == trace.ID:
			ours[turnID] = trace
		}
	}
	live := d.thread.turnIDs()
	for position, turn := range d.thread.Turns {
		id := turn.ID
		if ours[id] == nil && !live[turn.FormerID] {
			id = turn.FormerID
		}
		if s.traces[position] = ours[id]; ours[id] == nil {
			s.traces[position], others = claim(others, turn)
		}
		delete(ours, id)
	}
	for _, trace := range ours {
		s.orphans = append(s.orphans, trace)
	}
	slices.SortFunc(s.orphans, byID)
	return s, nil
}

// claim finds the trace that Opik's own extension made of a turn, and returns the others too.
func claim(traces []*stored, turn Turn) (*stored, []*stored) {
	at := slices.IndexFunc(traces, func(trace *stored) bool {
		if requestID := trace.field("request_id"); requestID != "" && turn.RequestID != "" {
			return requestID == turn.RequestID
		}
		return trace.Name == names{chat.AgentCursor}.trace() && trace.StartTime.UnixMilli() == turn.Start.UnixMilli()
	})
	if at < 0 {
		return nil, traces
	}
	found := traces[at]
	return found, slices.Delete(traces, at, at+1)
}

func (s *stored) foreign() bool { return s.field(fieldTurnID) == "" }

// supersede tags the traces of turns that the user edited away.
func (d *delivery) supersede(ctx context.Context, there survey) error {
	gone := d.record.gone(d.thread)
	if len(gone) == 0 && len(there.orphans) == 0 {
		return nil
	}
	for _, trace := range there.orphans {
		turnID := trace.field(fieldTurnID)
		if _, recorded := d.record.Turns[turnID]; !recorded && there.endsBefore(trace) {
			continue // the agent lost the turn and we lost our copy; nothing has taken its place
		}
		if !trace.superseded() && d.refused[turnID] == nil {
			if err := d.tagSuperseded(ctx, trace); err != nil {
				return err
			}
		}
		if d.refused[turnID] == nil {
			d.record.Turns[turnID] = Entry{State: Superseded, TraceID: trace.ID}
		}
	}
	for _, turnID := range gone {
		if d.refused[turnID] == nil {
			d.setState(turnID, Superseded)
		}
	}
	return d.save(ctx)
}

func (d *delivery) tagSuperseded(ctx context.Context, trace *stored) error {
	turnID := trace.field(fieldTurnID)
	// Should the reply be lost and the turn come back, the ledger must not take it to be as it was sent.
	d.record.Turns[turnID] = Entry{State: Pending, TraceID: trace.ID}
	if err := d.save(ctx); err != nil {
		return err
	}
	d.written[turnID] = true
	err := d.client.call(ctx, d.patch(supersededRow(trace)), nil)
	if r := refusalIn(err); r.aboutRows() {
		d.refused[turnID] = r
		return nil
	}
	return err
}

func supersededRow(s *stored) *row {
	return &row{ID: s.ID, TraceID: s.TraceID, ParentSpanID: s.ParentSpanID, Tags: validTags(append([]string{tagSuperseded}, s.Tags...)...)}
}

// endsBefore reports whether every turn of the chat was in the thread before trace.
func (s survey) endsBefore(trace *stored) bool {
	return !slices.ContainsFunc(s.traces, func(live *stored) bool { return live == nil || live.ID > trace.ID })
}
