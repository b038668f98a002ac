package linkdb

import (
	"context"
	"database/sql"
	"slices"

	"backstory/sidecar/internal/link"
	"backstory/sidecar/internal/lists"
)

// TurnRef names a turn, or with no TurnID a whole chat.
type TurnRef struct{ ChatID, TurnID string }

// familiesPerRead bounds the facts that are held at once.
const familiesPerRead = 128

// OwningTurns takes families, each of which starts with its eldest chat, and answers by that chat's id. It gives, for each
// subagent and each of its turns, the id of the eldest's turn that it worked for. That is what chat.Family.Work says,
// without unpacking a turn.
func (s *Store) OwningTurns(ctx context.Context, families [][]string) (map[string]map[TurnRef]string, error) {
	owners := map[string]map[TurnRef]string{}
	for some := range slices.Chunk(families, familiesPerRead) {
		var chats map[string]*ChatToPlace
		if err := s.archive.Read(ctx, func(tx *sql.Tx) (err error) {
			ids := slices.Concat(some...)
			if chats, err = loadLinkHeads(ctx, tx, ids); err != nil {
				return err
			}
			return loadLinkTurns(ctx, tx, ids, chats)
		}); err != nil {
			return nil, err
		}
		for _, family := range some {
			if eldest := chats[family[0]]; eldest != nil {
				owners[eldest.ID] = owningTurns(eldest, chats)
			}
		}
	}
	return owners, nil
}

func owningTurns(eldest *ChatToPlace, chats map[string]*ChatToPlace) map[TurnRef]string {
	owners, claimed := map[TurnRef]string{}, map[string]bool{}
	// served has the owner of each of the parent's turns, and is empty if they have none.
	var claim func(parent *ChatToPlace, served []string)
	claim = func(parent *ChatToPlace, served []string) {
		claimed[parent.ID] = true
		ownersOf := parent.Owners()
		for _, id := range parent.CalledFirst(parent.Subagents) {
			subagent := chats[id]
			if subagent == nil || claimed[id] {
				continue
			}
			var its []string
			if len(served) > 0 {
				its = lists.Map(ownersOf(&subagent.Chat), func(position int) string { return served[position] })
			}
			for i, owner := range its {
				owners[TurnRef{id, subagent.Turns[i].ID}], owners[TurnRef{ChatID: id}] = owner, its[0]
			}
			claim(subagent, its)
		}
	}
	claim(eldest, lists.Map(eldest.Turns, func(turn link.Turn) string { return turn.ID }))
	return owners
}
