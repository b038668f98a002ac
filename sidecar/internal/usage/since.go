package usage

import (
	"cmp"
	"slices"
	"time"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/index"
)

// side says how a turn, or all that a cost covers, lies to the date from which usage is counted.
type side int

const (
	inside side = iota
	before
	// either is an undated turn that may lie on each side, or a cost that lies on both.
	either
)

// sideOf places the time between two moments, of which any may be unknown.
func sideOf(earliest, latest, since time.Time) side {
	switch {
	case since.IsZero() || !earliest.Before(since):
		return inside
	case !latest.IsZero() && latest.Before(since):
		return before
	default:
		return either
	}
}

// turnSides places each turn by its start. An undated one began between its dated neighbours, or the ends of its chat.
func turnSides(c *chat.Chat, turns []index.TurnUsage, since time.Time) []side {
	latest, next := make([]time.Time, len(turns)), c.UpdatedAt
	for i, turn := range slices.Backward(turns) {
		next = cmp.Or(turn.StartedAt, next)
		latest[i] = next
	}
	sides, earliest := make([]side, len(turns)), c.CreatedAt
	for i, turn := range turns {
		earliest = cmp.Or(turn.StartedAt, earliest)
		sides[i] = sideOf(earliest, latest[i], since)
	}
	return sides
}

// sideOfCost is that of all the turns that a cost covers. One that covers none may be for any of the chat's.
func sideOfCost(used chatUsage, covered []int) side {
	var sides []side
	for i, turn := range used.turns {
		if len(covered) == 0 || slices.Contains(covered, i) {
			sides = append(sides, turn.side)
		}
	}
	switch sides = slices.Compact(sides); len(sides) {
	case 0:
		return used.side
	case 1:
		return sides[0]
	default:
		return either
	}
}
