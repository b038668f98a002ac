package opiksync_test

import (
	"fmt"
	"slices"
	"testing"

	"backstory/protocol"
	"backstory/sidecar/internal/dev/apptest"
	"backstory/sidecar/internal/dev/cursortest"
	"backstory/sidecar/internal/dev/opiktest"
	"backstory/sidecar/internal/lists"
)

func (w *opikWorld) plan(params protocol.SyncParams) protocol.SyncPlan {
	w.t.Helper()
	params.Folder = w.Repo.Root
	plan, err := w.app.PlanSync(w.t.Context(), params)
	apptest.Must(w.t, err)
	return plan
}

func TestThePlanCountsTheSpansThatAreThenSent(t *testing.T) {
	w := newOpikWorld(t)
	c := w.Chat("parent")
	child := c.Subagent("child").Turn("Look around", cursortest.Shell("ls", "a.go"))
	c.Turn("Explore", cursortest.Task("Look around", child.ID), cursortest.Say("Explored."))
	whole, lean := w.plan(protocol.SyncParams{}), w.plan(protocol.SyncParams{NoToolSpans: true})
	apptest.Equal(t, []any{whole.ToolSpans, whole.Large, lean.Spans, lean.ToolSpans}, []any{2, false, whole.Spans - 2, 0})

	w.sync(protocol.SyncParams{NoToolSpans: true})
	spans := w.server.Spans("")
	named := func(name string) opiktest.Row {
		return lists.Find(spans, func(span opiktest.Row) bool { return span.Name == name })
	}
	apptest.Equal(t, []any{len(spans), named("subagent").ParentSpanID}, []any{lean.Spans, named("llm_turn").ID})
	apptest.Equal(t, w.plan(protocol.SyncParams{}).Spans, 0)

	apptest.Equal(t, w.plan(protocol.SyncParams{Recheck: true}).Spans, whole.Spans)
	w.sync(protocol.SyncParams{Recheck: true})
	apptest.Equal(t, len(w.server.Spans("")), whole.Spans)

	c.Turn("Work hard", slices.Repeat([]cursortest.Step{cursortest.Shell("ls", "a.go")}, 1000)...)
	apptest.Equal(t, w.plan(protocol.SyncParams{}).Large, true)
}

func TestASpentQuotaStopsTheSyncAtOnce(t *testing.T) {
	w := newOpikWorld(t)
	for number := range 5 {
		w.Chat(fmt.Sprint("chat ", number)).Turn("Go", cursortest.Say("Done."))
	}
	w.server.Change(func(o *opiktest.Options) { o.SpanQuota = 4 })
	_, err := w.app.Sync(t.Context(), protocol.SyncParams{All: true})
	wantProblemKind(t, err, protocol.ProblemOpikQuota)
	wantWords(t, err, "after 2 of 5 chats", "monthly quota of spans", "exceeded the usage limit", "production")
	writes := lists.Filter(w.server.TakeRequests(), func(request opiktest.Request) bool { return request.Call == "POST /traces/batch" })
	apptest.Equal(t, len(writes), 3)

	w.server.Change(func(o *opiktest.Options) { o.SpanQuota = 0 })
	apptest.Equal(t, []int{w.sync(protocol.SyncParams{}).Sent, len(w.server.Traces())}, []int{3, 5})
}
