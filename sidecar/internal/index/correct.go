package index

import (
	"context"
	"slices"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/index/internal/db"
	"backstory/sidecar/internal/lists"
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
	s.turns = slices.Clone(s.turns)
	c := newCorrection(s.turns, read)
	for i := range s.turns {
		if row := &s.turns[i]; row.live() && row.richness == read.Richness() {
			turn, err := loadTurn(ctx, q, *row)
			if err != nil {
				return s, err
			}
			c.take(row, turn)
		}
	}
	return s, nil
}

// correction goes through the stored turns in order.
type correction struct {
	read *chat.Chat
	// positions and repeats are of the read's turns, by id and by prompt. Stored has the ids of the others.
	positions, repeats map[string]int
	stored             map[string]bool
	// dropped counts the turns that were never turns, by prompt. Each raised the ids of that prompt's later turns.
	dropped map[string]int
	// above is the last stored turn that the read has too, at a position. Unmatched are those since.
	above     *chat.Turn
	at        int
	unmatched []*turnRow
}

func newCorrection(rows []turnRow, read *chat.Chat) *correction {
	c := &correction{
		read: read, positions: map[string]int{}, repeats: map[string]int{}, dropped: map[string]int{}, at: -1,
		stored: lists.Set(lists.Map(rows, func(row turnRow) string { return row.sourceID })),
	}
	for i, turn := range read.Turns {
		c.positions[turn.ID] = i
		c.repeats[turn.Prompt]++
	}
	return c
}

func (c *correction) take(row *turnRow, turn *chat.Turn) {
	position, known := c.positions[row.sourceID]
	var next chat.Turn
	if c.at+1 < len(c.read.Turns) {
		next = c.read.Turns[c.at+1]
	}
	oneTooMany := c.stored[chat.PromptID(turn.Prompt, c.repeats[turn.Prompt]+c.dropped[turn.Prompt])]
	switch {
	case !known && next.ID != "" && !c.stored[next.ID] && turn.IsMisreadingOf(&next):
		for _, piece := range c.unmatched { // of the same message, which only a transcript's text could be cut into
			piece.position.Valid = c.read.Source != chat.SourceTranscript
		}
		c.match(row, turn, c.at+1)
	case oneTooMany && c.above != nil && turn.WasCutFrom(c.above, &c.read.Turns[c.at]):
		row.position.Valid = false
		c.dropped[turn.Prompt]++
	case c.dropped[turn.Prompt] > 0 && next.Prompt == turn.Prompt && next.ID != "":
		c.match(row, turn, c.at+1)
	case known:
		c.match(row, turn, position)
	default:
		c.unmatched = append(c.unmatched, row)
	}
}

func (c *correction) match(row *turnRow, turn *chat.Turn, position int) {
	row.sourceID, c.above, c.at, c.unmatched = c.read.Turns[position].ID, turn, position, nil
}

// correctedHead leaves out what the stored head took from the first messages, where the read still has those.
func (s storedChat) correctedHead(read *chat.Chat) *chat.Chat {
	head, rows := *s.head, s.liveTurns()
	if read.Source != chat.SourceIDE && len(rows) > 0 && len(read.Turns) > 0 && rows[0].sourceID == read.Turns[0].ID {
		head.Place.Branches, head.Place.Repos, head.CreatedAt = nil, nil, read.CreatedAt
	}
	return &head
}
