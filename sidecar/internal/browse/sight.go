package browse

import (
	"context"
	"slices"
	"strings"
	"unicode/utf16"

	"backstory/protocol"
	"backstory/sidecar/internal/blame"
	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/index"
	"backstory/sidecar/internal/lists"
	"backstory/sidecar/internal/location"
)

// MarkWords says where some texts hold the words of a query.
func (b *Browser) MarkWords(ctx context.Context, params protocol.MarkWordsParams) (protocol.MarkWordsResult, error) {
	query := index.ParseQuery(params.Query)
	marks, err := lists.Try(ctx, params.Texts, func(_ context.Context, text string) ([]protocol.WordMark, error) {
		return wordMarks(text, query.Marks(text)), nil
	})
	return protocol.MarkWordsResult{Marks: marks}, err
}

// wordMarks counts as JavaScript does, and drops a mark that starts within the one before.
func wordMarks(text string, marks []index.Mark) []protocol.WordMark {
	converted := []protocol.WordMark{}
	bytes, units := 0, 0
	advance := func(to int) int {
		for _, letter := range text[bytes:to] {
			units += utf16.RuneLen(letter)
		}
		bytes = to
		return units
	}
	for _, mark := range marks {
		if mark.Start >= bytes {
			converted = append(converted, protocol.WordMark{Start: advance(mark.Start), End: advance(mark.End), Word: mark.Word})
		}
	}
	return converted
}

// FindEdit says which step of a turn, or of its subagents, fits a line of a file best.
func (b *Browser) FindEdit(ctx context.Context, params protocol.FindEditParams) (result protocol.FindEditResult, err error) {
	family, err := b.family(ctx, params.ID)
	if err != nil {
		return result, err
	}
	var all routedSteps
	for _, work := range family.Work() {
		if work.Turn().ID == params.TurnID {
			all.add(work, nil)
		}
	}
	pointer, found := blame.PointAt(all.steps, blame.Sought{
		Line: params.Line, Above: params.Above, Below: params.Below,
		SameFile: func(path string) int { return sameFile(path, params.Path, family.Roots()) },
	})
	if found {
		result.Edit = &protocol.EditPlace{Route: all.routes[pointer.Step], InCommand: pointer.InCommand}
		if pointer.Line >= 0 {
			result.Edit.Line = &pointer.Line
		}
	}
	return result, nil
}

func (b *Browser) family(ctx context.Context, id string) (chat.Family, error) {
	if fetched, err := b.Catalog.Fetched(ctx, id); err != nil || fetched != nil {
		return chat.Family{fetched}, err
	}
	return b.Catalog.Family(ctx, id)
}

// routedSteps are the steps of a turn and its subagents in the order in which they ran, each with the way to it.
type routedSteps struct {
	steps  []chat.Step
	routes [][]protocol.StepPlace
}

func (r *routedSteps) add(work chat.Work, outer []protocol.StepPlace) {
	turn := work.Turn()
	routeTo := func(step *int) []protocol.StepPlace {
		return append(slices.Clip(outer), protocol.StepPlace{ChatID: work.Chat.ID, TurnID: turn.ID, Step: step})
	}
	for _, subagent := range work.StartedBy(chat.NoCall) {
		r.add(subagent, routeTo(nil))
	}
	for i, step := range turn.Steps {
		r.steps, r.routes = append(r.steps, step), append(r.routes, routeTo(&i))
		for _, subagent := range work.StartedBy(i) {
			if step.Tool.SubagentID == subagent.Chat.ID {
				r.add(subagent, routeTo(&i))
			} else {
				r.add(subagent, routeTo(nil))
			}
		}
	}
}

// sameFile falls back on the end of a path, since the edit may be from another clone or a folder within the checkout.
func sameFile(edited, file string, roots []string) int {
	const no, perhaps, surely = 0, 1, 2
	for _, root := range roots {
		if checkout := location.Parse(root); root != "" && checkout.Resolve(edited) == checkout.Join(file) {
			return surely
		}
	}
	if edited = "/" + location.Slashed(edited); strings.HasSuffix(edited, "/"+file) || strings.HasSuffix("/"+file, edited) {
		return perhaps
	}
	return no
}
