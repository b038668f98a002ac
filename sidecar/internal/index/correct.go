package index

import (
	"context"
	"slices"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/index/internal/db"
)

// isCorrectedBy reports whether a better reader has read the chat's own store again.
func (s storedChat) isCorrectedBy(read Read) bool {
	return s.head != nil && s.store == read.Store && s.head.ReaderVersion < read.Chat.ReaderVersion
}

// lessMisreadings returns the stored chat without the turns that were never turns, for the update to supersede. A turn
// whose prompt was misread, and whose id was made from that, is matched with the right one, and so keeps its id.
func (s storedChat) lessMisreadings(ctx context.Context, q db.Querier, read *chat.Chat) (storedChat, error) {
	if read.Source == chat.SourceIDE { // whose turns have ids of their own
		return s, nil
	}
	positions, stored := map[string]int{}, map[string]bool{}
	for i, turn := range read.Turns {
		positions[turn.ID] = i
	}
	for _, row := range s.turns {
		stored[row.sourceID] = true
	}
	s.turns = slices.Clone(s.turns)
	// Above is the last stored turn that the read has too, at a position.
	var above *chat.Turn
	at := -1
	for i := range s.turns {
		row := &s.turns[i]
		if !row.live() || row.richness != read.Richness() {
			continue
		}
		turn, err := loadTurn(ctx, q, *row)
		if err != nil {
			return s, err
		}
		position, known := positions[row.sourceID]
		switch next := at + 1; {
		case known:
			above, at = turn, position
		case next < len(read.Turns) && !stored[read.Turns[next].ID] && turn.IsMisreadingOf(&read.Turns[next]):
			row.sourceID, above, at = read.Turns[next].ID, turn, next
		case above != nil && turn.WasCutFrom(above, &read.Turns[at]):
			row.position.Valid = false
		}
	}
	return s, nil
}

// correctedHead leaves out the branches of the stored head where the read has the messages that they were taken from.
func (s storedChat) correctedHead(read *chat.Chat) *chat.Chat {
	head, rows := *s.head, s.liveTurns()
	if read.Source != chat.SourceIDE && len(rows) > 0 && len(read.Turns) > 0 && rows[0].sourceID == read.Turns[0].ID {
		head.Place.Branches, head.Place.Repos = nil, nil
	}
	return &head
}
