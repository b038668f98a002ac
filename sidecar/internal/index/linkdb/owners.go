package linkdb

import (
	"context"
	"database/sql"

	"backstory/sidecar/internal/link"
	"backstory/sidecar/internal/lists"
)

// TurnRef names a turn, or with no TurnID a whole chat.
type TurnRef struct{ ChatID, TurnID string }

// OwningTurns gives, for each subagent of the first chat and each of its turns, the id of that chat's turn which it
// worked for. It is what chat.Family.Work says, without unpacking a turn.
func (s *Store) OwningTurns(ctx context.Context, family []string) (map[TurnRef]string, error) {
	var unclaimed map[string]*ChatToPlace
	if err := s.archive.Read(ctx, func(tx *sql.Tx) (err error) {
		if unclaimed, err = loadLinkHeads(ctx, tx, family); err != nil {
			return err
		}
		return loadLinkTurns(ctx, tx, family, unclaimed)
	}); err != nil || unclaimed[family[0]] == nil {
		return nil, err
	}
	owners := map[TurnRef]string{}
	// served has the owner of each of the parent's turns, and is empty if they have none.
	var claim func(parent *ChatToPlace, served []string)
	claim = func(parent *ChatToPlace, served []string) {
		delete(unclaimed, parent.ID)
		for _, id := range parent.CalledFirst(parent.Subagents) {
			subagent := unclaimed[id]
			if subagent == nil {
				continue
			}
			var its []string
			if len(served) > 0 {
				its = lists.Map(parent.Owners(&subagent.Chat), func(position int) string { return served[position] })
			}
			for i, owner := range its {
				owners[TurnRef{id, subagent.Turns[i].ID}], owners[TurnRef{ChatID: id}] = owner, its[0]
			}
			claim(subagent, its)
		}
	}
	eldest := unclaimed[family[0]]
	claim(eldest, lists.Map(eldest.Turns, func(turn link.Turn) string { return turn.ID }))
	return owners, nil
}
