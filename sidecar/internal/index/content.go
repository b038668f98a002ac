package index

import (
	"sync"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/index/linkdb"
)

// turnContent is a turn in the forms that are stored. Only the hash is worked out before it is known to be needed.
type turnContent struct {
	turn    *chat.Turn
	hash    string
	derived func() derivedForms
}

type derivedForms struct {
	body      []byte
	searchRow searchRow
	excerpt   string
	linkFacts linkdb.TurnFacts
	files     []EditedFile
}

func contentOf(turn *chat.Turn, likelyChanged bool) *turnContent {
	hash, body := encodeTurn(turn, likelyChanged)
	content := &turnContent{turn: turn, hash: hash, derived: sync.OnceValue(func() derivedForms {
		if body == nil {
			_, body = encodeTurn(turn, true)
		}
		return derivedForms{
			body: body, searchRow: searchRowOf(searchableText(turn, false)), excerpt: chat.PromptExcerpt(turn.Prompt, ExcerptLength),
			linkFacts: linkdb.FactsOf(turn), files: editedFiles(turn),
		}
	})}
	if likelyChanged {
		content.derived()
	}
	return content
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
			r.contents[turn.ID] = contentOf(&r.Chat.Turns[i], likelyChanged)
		}
	}
}

// contentOf gives a turn of the read under the id that the archive knows it by.
func (r *Read) contentOf(turn chat.Turn, id string) *turnContent {
	if prepared := r.contents[turn.ID]; prepared != nil && turn.ID == id {
		return prepared
	}
	turn.ID = id
	return contentOf(&turn, false)
}
