package browse

import (
	"context"
	"encoding/json"
	"strings"

	"backstory/protocol"
	"backstory/sidecar/internal/advice"
	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/lists"
	"backstory/sidecar/internal/render"
	"backstory/sidecar/internal/wire"
)

// turnsBytes leaves room in a message for its envelope.
const turnsBytes = protocol.MaxMessageBytes * 3 / 4

// GetTurns gives as many of the turns as fit in one message, with their replies rendered.
func (b *Browser) GetTurns(ctx context.Context, params protocol.TurnsParams) (protocol.TurnsResult, error) {
	result := protocol.TurnsResult{Turns: []protocol.Turn{}}
	links, err := b.Store.Links.TurnLinks(ctx, params.ID)
	if err != nil {
		return result, err
	}
	load := b.Store.Turn
	if fetched, err := b.Catalog.Fetched(ctx, params.ID); err != nil {
		return result, err
	} else if fetched != nil {
		load = func(_ context.Context, _, id string) (*chat.Turn, error) {
			return lists.Find(lists.Map(fetched.Turns, func(turn chat.Turn) *chat.Turn { return &turn }), func(turn *chat.Turn) bool { return turn.ID == id }), nil
		}
	} else if rows, err := b.Store.Rows(ctx, []string{params.ID}); len(rows) == 0 {
		return result, err
	}
	room := turnsBytes
	for _, id := range params.TurnIDs {
		turn, err := load(ctx, params.ID, id)
		if err != nil {
			return result, err
		}
		if turn == nil {
			continue
		}
		turn.Links = links[id]
		view, size := fittingView(turn)
		if room -= size; room < 0 && len(result.Turns) > 0 {
			break
		}
		result.Turns = append(result.Turns, view)
	}
	return result, nil
}

// fittingView shortens a turn's longest texts until it fits in a message by itself.
func fittingView(turn *chat.Turn) (view protocol.Turn, size int) {
	for limit := turnsBytes / 8; ; limit /= 4 {
		shortenTurn(turn, limit)
		view = wire.Turn(*turn)
		view.PromptHTML = render.PlainHTML(strings.TrimSpace(turn.Prompt))
		view.Plan, view.PlanHTML = protocol.Known(turn.PlanApart()), render.HTML(turn.PlanApart())
		for i, step := range turn.Steps {
			if step.Kind == chat.StepText || step.Kind == chat.StepThinking {
				view.Steps[i].HTML = render.HTML(step.Text)
			}
		}
		encoded, _ := json.Marshal(view)
		if len(encoded) <= turnsBytes || limit < len(shortenedNote) {
			return view, len(encoded)
		}
	}
}

const shortenedNote = "\n[Too long for this view. " + advice.ReadInTerminal + ".]"

func shortenTurn(turn *chat.Turn, limit int) {
	texts := []*string{&turn.Prompt, &turn.Plan}
	for i := range turn.Steps {
		texts = append(texts, &turn.Steps[i].Text)
		if tool := turn.Steps[i].Tool; tool != nil {
			texts = append(texts, &tool.Command, &tool.Arguments, &tool.Output, &tool.Error, &tool.Diff)
		}
	}
	for _, text := range texts {
		if len(*text) > limit+len(shortenedNote) {
			*text = strings.ToValidUTF8((*text)[:limit], "") + shortenedNote
		}
	}
}
