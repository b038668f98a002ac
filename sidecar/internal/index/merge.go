package index

import (
	"context"
	"slices"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/index/internal/db"
	"backstory/sidecar/internal/lists"
)

// merge works out what a read makes of the stored chat. It returns nil when the read has nothing to add.
func (s storedChat) merge(ctx context.Context, q db.Querier, read Read) (*chatUpdate, error) {
	notes, err := loadNotes(ctx, q, read.ChatID)
	if err != nil {
		return nil, err
	}
	oldHead, corrects := s.head, s.isCorrectedBy(read)
	if read, err = s.realigned(ctx, q, read); err == nil && corrects {
		if s, err = s.lessMisreadings(ctx, q, read.Chat); err == nil {
			oldHead = s.correctedHead(read.Chat)
		}
	}
	if err != nil {
		return nil, err
	}
	update := &chatUpdate{head: chat.MergeHead(oldHead, read.Chat), store: read.Store, readAt: read.At.UnixNano()}
	for _, note := range notes {
		fill(update.head, note)
	}
	turns := read.Chat.Turns
	if !s.yieldsTo(read) {
		update = &chatUpdate{head: s.head, store: s.store, readAt: s.readAt, removed: s.removed && s.store != read.Store}
		turns = s.extendedBy(read.Chat)
	}
	rows := s.match(read.Chat.Source, turns)

	var fresh []turnUpdate
	taken := map[string]bool{}
	for i := range turns {
		row, turn := rows[i], &turns[i]
		if taken[row.id] {
			continue // a list that names a prompt twice
		}
		taken[row.id] = true
		if turn.Skipped {
			if row.number != 0 {
				fresh = append(fresh, turnUpdate{row: row})
			}
			continue
		}
		rewound := !read.NotRewound && i+1 < len(turns) && !rows[i+1].live()
		merged, err := mergeTurn(ctx, q, row, read.contentOf(*turn, row.id), read.Chat, rewound, corrects)
		if err != nil {
			return nil, err
		}
		if fresh = append(fresh, merged); row.number == 0 {
			update.grownAt = read.At.UnixMilli()
		}
	}
	held := lists.Map(s.liveTurns(), func(row turnRow) turnUpdate { return turnUpdate{row: row} })
	update.turns = chat.Weave(held, fresh, func(turn turnUpdate) string { return turn.row.id }, !read.NotRewound)
	if len(update.turns) == 0 {
		return nil, nil
	}
	for i := range update.turns {
		// A poorer store speaks only for the turns that nothing richer has given.
		if row := &update.turns[i].row; s.yieldsTo(read) || row.richness == read.Chat.Richness() && row.richness < s.head.Richness() {
			row.removed = !taken[row.id]
		}
	}
	return update, nil
}

// emptied is the update for a record that has no message left, as when its first prompt was taken back.
func (s storedChat) emptied(read Read) *chatUpdate {
	return &chatUpdate{head: s.head, store: s.store, readAt: read.At.UnixNano(), removed: s.removed, turns: lists.Map(s.liveTurns(), func(row turnRow) turnUpdate {
		row.removed = true
		return turnUpdate{row: row}
	})}
}

// yieldsTo reports whether a read becomes the chat's source. Between equal stores, the later copy wins.
func (s storedChat) yieldsTo(read Read) bool {
	switch {
	case s.head == nil:
		return true
	case read.Chat.Richness() != s.head.Richness():
		return read.Chat.Richness() > s.head.Richness()
	case read.Store == s.store || s.removed || s.store == "":
		return true
	case read.Chat.UpdatedAt.Equal(s.head.UpdatedAt):
		return len(read.Chat.Turns) > len(s.liveTurns())
	default:
		return read.Chat.UpdatedAt.After(s.head.UpdatedAt)
	}
}

// extendedBy keeps the stored turns, and takes from a poorer read only those that come after them,
// as a transcript's do while the CLI keeps its database shut.
func (s storedChat) extendedBy(poorer *chat.Chat) []chat.Turn {
	var turns []chat.Turn
	for _, row := range s.liveTurns() {
		if row.richness >= s.head.Richness() {
			turns = append(turns, chat.Turn{ID: row.sourceID, Skipped: true})
		}
	}
	if len(turns) == 0 {
		return nil
	}
	last := turns[len(turns)-1].ID
	if at := slices.IndexFunc(poorer.Turns, func(turn chat.Turn) bool { return turn.ID == last }); at >= 0 {
		turns = append(turns, poorer.Turns[at+1:]...)
	}
	return turns
}

// match finds the stored row of each turn, or makes a new one. A turn that was first read from a store without ids
// is recognised by its prompt, and keeps the id that it was given then.
func (s storedChat) match(source chat.Source, turns []chat.Turn) []turnRow {
	bySource := make(map[string]turnRow, len(s.turns))
	for _, row := range s.turns {
		bySource[row.sourceID] = row
	}
	upgrade := s.head != nil && s.head.Source != source
	occurrences := map[string]int{}
	rows := make([]turnRow, len(turns))
	for i, turn := range turns {
		row, ok := bySource[turn.ID]
		if upgrade && !turn.Skipped {
			if !ok {
				row, ok = bySource[chat.PromptID(turn.Prompt, occurrences[turn.Prompt])]
			}
			occurrences[turn.Prompt]++
		}
		if !ok {
			row = turnRow{id: turn.ID}
		}
		row.sourceID = turn.ID
		rows[i] = row
	}
	return rows
}

func mergeTurn(ctx context.Context, q db.Querier, row turnRow, content *turnContent, read *chat.Chat, rewound, corrects bool) (turnUpdate, error) {
	richness := read.Richness()
	if row.richness > richness {
		return turnUpdate{row: row}, nil
	}
	if row.number != 0 && content.hash != row.hash && row.richness == richness {
		old, err := loadTurn(ctx, q, row)
		if err != nil {
			return turnUpdate{}, err
		}
		if corrects {
			old = old.Corrected(content.turn, read.Source)
		}
		content = contentOf(chat.MergeTurn(old, content.turn, rewound), false)
	}
	update := newTurnUpdate(row, content, richness)
	if content.hash == row.hash {
		update.content = nil
	}
	return update, nil
}
