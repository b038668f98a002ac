package opik

import (
	"context"
	"slices"
	"testing"
	"time"

	"backstory/protocol"
	"backstory/sidecar/internal/dev/opiktest"
)

func (r *rig) tryRemove() (bool, error) {
	return NewSender(r.client(), r.ledger).Remove(context.Background(), r.chat.ID)
}

func (r *rig) remove() bool {
	r.t.Helper()
	wasThere, err := r.tryRemove()
	check(r.t, err)
	return wasThere
}

func (r *rig) record() Record {
	record, err := r.ledger.Record(context.Background(), r.chat.ID)
	check(r.t, err)
	return record
}

func TestRemoveDeletesTheWholeThreadByEitherRoute(t *testing.T) {
	for name, c := range map[string]struct {
		older bool
		lists int
	}{"the thread route": {false, 0}, "the fallback": {true, 1}} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, opiktest.Options{NoThreadCalls: c.older})
			equal(t, false, r.remove())
			r.turn("One", time.Hour, say("Done."))
			r.sync()
			first := r.traces()[0].ID
			// The ledger knows neither of these, so deleting by its ids would not do.
			r.server.Put(opiktest.Row{ID: mint(1, "theirs"), ProjectName: defaultProject, ThreadID: r.chat.ID})
			r.server.Put(opiktest.Row{ID: mint(2, "another"), ProjectName: defaultProject, ThreadID: "another"})
			r.server.TakeRequests()

			equal(t, true, r.remove())
			equal(t, []int{c.lists, 0, 0, 1}, []int{r.listReads(), len(r.traces()), len(r.server.Spans("")), len(r.server.Traces())})
			equal(t, []bool{false, false}, []bool{r.record().MayBeThere(), r.remove()})
			equal(t, Result{Sent: 1}, r.sync())
			if r.traces()[0].ID == first {
				t.Error("the id of a deleted trace was used again")
			}

			r.ledger = newLedger()
			equal(t, []any{true, 0}, []any{r.remove(), len(r.traces())})
		})
	}
}

func TestAFailedRemovalIsRememberedAndMakesNoDuplicate(t *testing.T) {
	r := newRig(t, opiktest.Cloud())
	r.turn("One", time.Hour)
	r.sync()
	r.server.SetFaults(slices.Repeat([]opiktest.Fault{{Match: "delete", Status: 503}}, 5)...)
	_, err := r.tryRemove()
	wantProblem(t, err, protocol.ProblemNetwork, "failing")
	equal(t, true, r.record().MayBeThere())
	equal(t, Result{Unchanged: 1}, r.sync())
	equal(t, []any{true, 0, false}, []any{r.remove(), len(r.traces()), r.record().MayBeThere()})
}

func TestRemoveFindsTheTracesOfARenamedProject(t *testing.T) {
	r := newRig(t, opiktest.Options{})
	r.turn("One", time.Hour)
	r.sync()
	trace := r.traces()[0]
	r.server.Delete(trace.ID)
	trace.ProjectName = "renamed"
	r.server.Put(trace)
	equal(t, []any{true, 0}, []any{r.remove(), len(r.traces())})
}

func TestAWrongWorkspaceIsNotTakenForAnEmptyOne(t *testing.T) {
	r := newRig(t, opiktest.Options{})
	r.config.Workspace = "nowhere"
	_, err := r.tryRemove()
	wantProblem(t, err, protocol.ProblemOpikNotConnected, "no Opik workspace")
}
