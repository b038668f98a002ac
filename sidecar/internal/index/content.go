package index

import (
	"sync"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/link"
)

// turnContent is a turn in the forms that are stored. Only the hash is worked out before it is known to be needed.
type turnContent struct {
	turn    *chat.Turn
	hash    string
	derived func() derivedForms
}

type derivedForms struct {
	body       []byte
	searchText string
	linkFacts  string
	files      []EditedFile
}

func contentOf(turn *chat.Turn) *turnContent {
	encoded, hash := encodeTurn(turn)
	return &turnContent{turn: turn, hash: hash, derived: sync.OnceValue(func() derivedForms {
		return derivedForms{
			body: packTurn(encoded), searchText: forSearch(searchableText(turn)), linkFacts: asJSON(link.TurnOf(turn)), files: editedFiles(turn),
		}
	})}
}

// Prepare does, ahead of SaveReads, the work that needs no transaction, so that several goroutines can share it.
// Of a chat that is likely to be stored as it is, it does only enough to find that out.
func (r *Read) Prepare(likelyChanged bool) {
	if r.Chat == nil {
		return
	}
	r.contents = make(map[string]*turnContent, len(r.Chat.Turns))
	for i, turn := range r.Chat.Turns {
		if !turn.Skipped && r.contents[turn.ID] == nil {
			r.contents[turn.ID] = contentOf(&r.Chat.Turns[i])
			if likelyChanged {
				r.contents[turn.ID].derived()
			}
		}
	}
}

// contentOf gives a turn of the read under the id that the archive knows it by.
func (r *Read) contentOf(turn chat.Turn, id string) *turnContent {
	if prepared := r.contents[turn.ID]; prepared != nil && turn.ID == id {
		return prepared
	}
	turn.ID = id
	return contentOf(&turn)
}
