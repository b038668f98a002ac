package opik

import (
	"context"
	"slices"

	"backstory/sidecar/internal/lists"
)

// Ledger remembers what was sent to one destination. It holds no chat text.
// Whoever uses it holds a lock on the destination's server during each call to a Sender.
type Ledger interface {
	// Record returns the zero Record for a chat that it does not know.
	Record(ctx context.Context, chatID string) (Record, error)
	// SaveRecord returns once the record would outlive a crash.
	SaveRecord(ctx context.Context, chatID string, record Record) error
	Pace(ctx context.Context) (Pace, error)
	SavePace(ctx context.Context, pace Pace) error
}

// Record is what is known of one thread. The JSON names here are a storage format.
type Record struct {
	// Generation rises when the thread is deleted, so that it never gets the ids of rows that are still being purged.
	Generation int `json:"generation,omitempty"`
	// Turns are by turn id.
	Turns map[string]Entry `json:"turns,omitempty"`
	// Undeleted holds the ids of traces whose removal has not been confirmed.
	Undeleted []string `json:"undeleted,omitempty"`
}

// Entry is what is known of one turn.
type Entry struct {
	State State `json:"state"`
	// TraceID and SpanTime settle the ids of the trace and of any span that the server lacks.
	// They are saved before anything is sent.
	TraceID  string `json:"traceId,omitempty"`
	SpanTime int64  `json:"spanTime,omitempty"`
	// Fingerprint is that of the turn as it was sent, or refused.
	Fingerprint string `json:"fingerprint,omitempty"`
	// Body is that of the turn when it was last asked for.
	Body string `json:"body,omitempty"`
	// NoToolSpans means that the user chose to send the turn without them.
	NoToolSpans bool `json:"noToolSpans,omitempty"`
	// Pinned marks a trace that stays where it is, even out of order.
	Pinned bool `json:"pinned,omitempty"`
}

// State is how far a turn has come.
type State string

// The states.
const (
	// Pending is a turn of which anything from nothing to all may have arrived.
	Pending    State = "pending"
	Sent       State = "sent"
	Refused    State = "refused"
	Superseded State = "superseded"
)

// Arrived reports whether any turn has ever reached the thread.
func (r Record) Arrived() bool { return len(r.ArrivedTurns()) > 0 }

// ArrivedTurns lists the ids of those that have.
func (r Record) ArrivedTurns() (ids []string) {
	for id, entry := range r.Turns {
		if entry.State == Sent || entry.State == Pending && entry.Fingerprint != "" {
			ids = append(ids, id)
		}
	}
	return ids
}

// MayBeThere reports whether the server may hold any trace of the thread, even one whose reply was lost.
func (r Record) MayBeThere() bool { return len(r.traceIDs()) > 0 }

func (r Record) traceIDs() []string {
	ids := slices.Clone(r.Undeleted)
	for _, entry := range r.Turns {
		ids = append(ids, entry.TraceID)
	}
	return lists.Distinct(ids)
}

// Settled reports whether sending the thread would make no request.
func (r Record) Settled(thread Thread) bool {
	return len(r.Due(thread)) == 0 && len(r.gone(thread)) == 0
}

// Due lists the positions of the turns that the server may lack, in whole or in part.
func (r Record) Due(thread Thread) []int {
	var due []int
	lastID := ""
	for position, turn := range thread.Turns {
		entry := r.Turns[turn.ID]
		misplaced := entry.State == Sent && entry.TraceID < lastID && !entry.Pinned
		if !turn.Hold && (entry.State != Sent || entry.Fingerprint != turn.Fingerprint || misplaced) {
			due = append(due, position)
		}
		if entry.State == Sent {
			lastID = max(lastID, entry.TraceID)
		}
	}
	return due
}

// Doubt makes every turn due again, so that the next delivery compares all of it, tool spans too, with the server.
func (r Record) Doubt() {
	for id, entry := range r.Turns {
		if entry.State == Sent {
			entry.State = Pending
		}
		entry.NoToolSpans = false
		r.Turns[id] = entry
	}
}

// gone lists the turns that have left the chat, and whose traces may not say so yet.
func (r Record) gone(thread Thread) []string {
	live := thread.turnIDs()
	var gone []string
	for id, entry := range r.Turns {
		if !live[id] && entry.State != Superseded {
			gone = append(gone, id)
		}
	}
	return gone
}

func (t Thread) turnIDs() map[string]bool {
	return lists.Set(lists.Map(t.Turns, func(turn Turn) string { return turn.ID }))
}
