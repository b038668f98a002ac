package opik

import (
	"slices"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/lists"
)

const typeTool = "tool"

// CountSpans tells how many spans a turn makes, which is what a plan's monthly quota counts, and how many of those
// are tool calls.
func CountSpans(work chat.Work) (all, tools int) {
	b := spanBuilder{keys: map[string]int{}}
	b.addTurn(rootKey, work)
	return 1 + len(b.spans), len(lists.Filter(b.spans, func(span *row) bool { return span.Type == typeTool }))
}

// withoutNewTools leaves out the tool spans that the server lacks, and hangs their subagents a level higher.
// Those that it has are still kept up to date, so that a new redaction pattern reaches them.
func withoutNewTools(spans []*row, there map[string]*stored) []*row {
	parentOfDropped := map[string]string{}
	for _, span := range spans {
		if parent, dropped := parentOfDropped[span.parentKey]; dropped {
			span.parentKey = parent
		}
		if span.Type == typeTool && there[span.key] == nil {
			parentOfDropped[span.key] = span.parentKey
		}
	}
	return slices.DeleteFunc(spans, func(span *row) bool { return parentOfDropped[span.key] != "" })
}
