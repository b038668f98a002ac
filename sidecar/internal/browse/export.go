package browse

import (
	"context"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"backstory/protocol"
	"backstory/sidecar/internal/advice"
	"backstory/sidecar/internal/lists"
	"backstory/sidecar/internal/outbound"
	"backstory/sidecar/internal/render"
)

// Export gives chats as redacted Markdown, each followed by its subagents.
func (b *Browser) Export(ctx context.Context, params protocol.ChatsParams) (result protocol.ExportResult, err error) {
	if len(params.IDs) == 0 {
		return result, protocol.NewProblem(protocol.ProblemNoChats, "there is no chat to export; "+advice.ChooseExport)
	}
	ids, err := lists.Try(ctx, params.IDs, b.Catalog.Reread)
	if err != nil {
		return result, err
	}
	families, err := lists.Try(ctx, ids, b.Catalog.Family)
	if err != nil {
		return result, err
	}
	gate, roots, exported := b.Gate.ForBatch(ctx), slices.Concat(families...).Roots(), map[string]bool{}
	var documents []string
	for _, family := range families {
		released, _, err := gate.Release(ctx, outbound.Request{Family: family, Roots: roots, Asked: outbound.Asked{ByName: true, ForUser: true}})
		if err != nil {
			return result, err
		}
		if held := len(family[0].Turns) - len(released.Get().Turns); held > 0 {
			b.Catalog.Warn(*protocol.NewProblem(protocol.ProblemOther,
				"The export leaves out %s that %s no longer has; "+advice.ShowChat+".", english.Plural(held, "turn", ""), family[0].Agent.Name(), family[0].ID))
		}
		for _, c := range released.Family() {
			if !exported[c.ID] {
				exported[c.ID], documents = true, append(documents, render.Markdown(c))
			}
		}
	}
	result.Markdown = strings.Join(documents, "\n")
	result.Redactions = outbound.Redactions(result.Markdown)
	return result, nil
}
