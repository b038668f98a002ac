package cursor

import (
	"cmp"
	"slices"
	"time"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/lists"
	"backstory/sidecar/internal/source/internal/guestdb"
)

// unlisted is a message that has a row and no place in the list.
type unlisted struct {
	id      string
	message bubble
}

// addUnlistedErrors adds the errors that Cursor shows without listing them.
// Every other unlisted message was edited away, and so was an error that answers one.
func (r *turnReader) addUnlistedErrors(headers []header) {
	const maxErrorBytes = 1 << 20
	prefix, fromID := r.rec.bubbleKey(""), r.firstRowID
	if !slices.ContainsFunc(r.turns, func(turn chat.Turn) bool { return turn.Skipped }) {
		if r.count(prefix) <= len(headers)-r.found.Skips["message: "+guestdb.ErrMissing.Error()] {
			return
		}
		fromID = 0
	}
	listed := lists.Set(lists.Map(headers, func(h header) string { return h.id }))
	keys := slices.DeleteFunc(r.keys(prefix, fromID), func(key string) bool { return listed[key[len(prefix):]] })
	var failures []unlisted
	var rewound []time.Time
	r.eachIn(r.table.UpTo(maxErrorBytes), keys, func(_ int, row guestdb.Row) {
		message, _ := parseRow(row)
		if message.role == userRole {
			rewound = append(rewound, message.startedAt())
		} else if !message.failure.IsEmpty() {
			failures = append(failures, unlisted{row.Key[len(prefix):], message})
		}
	})
	slices.SortStableFunc(failures, func(a, b unlisted) int { return a.message.startedAt().Compare(b.message.startedAt()) })
	for _, failure := range failures {
		if turn := r.turnOf(&failure.message, rewound); turn != nil {
			only := bubble{failure: failure.message.failure, createdAt: failure.message.createdAt}
			turn.Steps = slices.Insert(turn.Steps, placeByTime(turn.Steps, only.startedAt()), r.stepsOf(turn, failure.id, &only)...)
		}
	}
}

// turnOf finds the turn by its request, or else by time.
func (r *turnReader) turnOf(failure *bubble, rewound []time.Time) *chat.Turn {
	request := cmp.Or(failure.requestID.Text(), failure.failure.Get("requestId").Text())
	if i := slices.IndexFunc(r.turns, func(turn chat.Turn) bool { return request != "" && turn.RequestID == request }); i >= 0 {
		return &r.turns[i]
	}
	at := failure.startedAt()
	if at.IsZero() && len(r.turns) == 1 && len(rewound) == 0 {
		return &r.turns[0]
	}
	for i, turn := range slices.Backward(r.turns) {
		if turn.StartedAt.IsZero() || turn.StartedAt.After(at) {
			continue
		}
		if slices.ContainsFunc(rewound, func(prompt time.Time) bool { return prompt.After(turn.StartedAt) && !prompt.After(at) }) {
			return nil
		}
		return &r.turns[i]
	}
	return nil
}

func placeByTime(steps []chat.Step, at time.Time) int {
	i := len(steps)
	for i > 0 && !at.IsZero() && steps[i-1].StartedAt.After(at) {
		i--
	}
	return i
}
