package opik

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/dev/opiktest"
)

func onBothServers(t *testing.T, test func(*testing.T, *rig)) {
	t.Run("self-hosted", func(t *testing.T) { test(t, newRig(t, opiktest.Options{})) })
	t.Run("cloud", func(t *testing.T) { test(t, newRig(t, opiktest.Cloud())) })
}

func TestNothingNewMakesNoRequestAndNoSave(t *testing.T) {
	onBothServers(t, func(t *testing.T, r *rig) {
		r.turn("One", 30*day, shell("ls", "a.go"), say("Listed."))
		equal(t, Result{Sent: 1}, r.sync())
		r.server.TakeRequests()
		r.loads, r.ledger.saves = 0, 0
		equal(t, Result{Unchanged: 1}, r.sync())
		equal(t, []int{0, 0, 0}, []int{len(r.server.TakeRequests()), r.loads, r.ledger.saves})
	})
}

func TestIDsCarryTheRealTimeWhereTheServerTakesIt(t *testing.T) {
	for name, c := range map[string]struct {
		window time.Duration
		want   []time.Time
	}{
		"no window":   {0, []time.Time{today.Add(-90 * day), today.Add(-3 * day), today.Add(-3*day + time.Millisecond)}},
		"a day":       {day, []time.Time{today, today.Add(time.Millisecond), today.Add(2 * time.Millisecond)}},
		"a wider one": {45 * day, []time.Time{today, today.Add(time.Millisecond), today.Add(2 * time.Millisecond)}},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, opiktest.Options{Window: c.window})
			r.turn("One", 90*day)
			r.turn("Two", 3*day)
			r.turn("Dated before Two", 4*day)
			r.sync()
			for i, trace := range r.traces() {
				equal(t, c.want[i], trace.IDTime())
				equal(t, r.chat.Turns[i].StartedAt, trace.StartTime)
			}
			r.wantPrompts("One", "Two", "Dated before Two")
		})
	}
}

func TestARefusalForOneChatLeavesRecentTurnsTheirRealTime(t *testing.T) {
	r := newRig(t, opiktest.Options{Window: 45 * day})
	sender := NewSender(r.client(), r.ledger)
	for _, age := range []time.Duration{90 * day, 40 * day} {
		r.chat = &chat.Chat{ID: age.String()}
		r.turn("One", age)
		_, err := sender.Send(t.Context(), r.thread())
		check(t, err)
	}
	equal(t, today.Add(-40*day), r.traces()[0].IDTime())
}

func TestAWrongLocalClockIsCorrectedByTheServers(t *testing.T) {
	for _, skew := range []time.Duration{-3 * day, 3 * day} {
		r := newRig(t, opiktest.Cloud())
		r.server.Change(func(o *opiktest.Options) { o.Now = func() time.Time { return today.Add(skew) } })
		r.turn("One", time.Minute)
		equal(t, Result{Sent: 1}, r.sync())
		equal(t, today.Add(skew), r.traces()[0].IDTime())
	}
}

func TestATurnThatGrewSendsOnlyWhatChanged(t *testing.T) {
	r := newRig(t, opiktest.Cloud())
	r.turn("Settled", time.Hour, say("Done."))
	turn := r.turn("Running", time.Minute, shell("ls", "first output"))
	r.sync()
	r.server.TakeRequests()
	r.more(turn, say("Second half."))
	r.chat.Title = "Renamed"
	equal(t, Result{Updated: 1, Unchanged: 1}, r.sync())
	if sent := fmt.Sprint(r.server.TakeRequests()); strings.Contains(sent, "Settled") || strings.Contains(sent, "first output") {
		t.Errorf("unchanged rows were sent again: %s", sent)
	}
	equal[any](t, "[shell]\n\nSecond half.", r.traces()[1].Output["output"])
}

func TestAnAgedTraceIsPatchedAndGetsNewSpans(t *testing.T) {
	r := newRig(t, opiktest.Cloud())
	turn := r.turn("One", time.Minute, say("Half."))
	turn.Tokens, turn.Links.Branch = &chat.Tokens{Input: 5}, "old-name"
	r.sync()
	before := r.traces()[0]
	before.Tags = append(before.Tags, "added-by-a-person")
	r.server.Put(before)

	r.clock.Advance(5 * day)
	r.more(turn, shell("ls", "a.go"))
	turn.Copied, turn.Links.Branch = true, "new-name"
	equal(t, Result{Updated: 1}, r.sync())
	after, spans := r.traces()[0], r.server.Spans(before.ID)
	equal(t, []any{before.ID, before.StartTime, "Half.\n\n[shell]"}, []any{after.ID, after.StartTime, after.Output["output"]})
	equal(t, []string{"new-name", "cursor:fork-copy", "cursor:cost-excluded", "agent:cursor", "recent", "added-by-a-person"}, after.Tags)
	equal(t, []any{3, spans[0].ID, r.clock.Now()}, []any{len(spans), spans[2].ParentSpanID, spans[2].IDTime()})
	equal(t, int32(0), spans[0].Usage["total_tokens"])
}

func TestAForksCopyGainsNoUsageWhenItsOriginalIsForgotten(t *testing.T) {
	r := newRig(t, opiktest.Cloud())
	turn := r.turn("One", time.Minute, say("Done."))
	turn.Tokens, turn.Copied = &chat.Tokens{Input: 5}, true
	r.sync()
	turn.Copied, r.ledger = false, newLedger()
	equal(t, 0, r.sync().Updated)
	equal(t, 0, len(r.server.Spans(r.traces()[0].ID)[0].Usage))
}

func TestATraceDeletedInOpikIsNeverPatchedIntoAStub(t *testing.T) {
	r := newRig(t, opiktest.Cloud())
	r.turn("Grows", time.Hour)
	r.turn("Edited away", time.Minute)
	r.sync()
	for _, trace := range r.traces() {
		r.server.Delete(trace.ID)
	}
	r.clock.Advance(5 * day)
	r.chat.Turns = r.chat.Turns[:1]
	r.more(&r.chat.Turns[0], say("More."))
	r.turn("Instead", 0)
	r.sync()
	r.wantPrompts("Grows", "Instead")
	equal(t, 2, len(r.server.Traces()))
}

func TestIDsAreSavedBeforeSendingAndReplacedOnlyIfTheyNeverArrived(t *testing.T) {
	for name, arrived := range map[string]bool{"arrived": true, "never arrived": false} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, opiktest.Cloud())
			r.turn("One", time.Minute, shell("ls", "a.go"))
			fault := opiktest.Fault{Match: "traces/batch", Status: map[bool]int{false: 503}[arrived]}
			r.server.SetFaults(repeat(fault, maxRetries+1)...)
			r.ledger.killAfter = 1
			if _, err := r.trySync(); err == nil {
				t.Fatal("the sync should have failed")
			}
			record, _ := r.ledger.Record(t.Context(), r.chat.ID)
			r.ledger.killAfter = -1
			r.clock.Advance(4 * day)
			r.sync()
			r.wantPrompts("One")
			equal(t, arrived, r.traces()[0].ID == record.Turns["turn-1"].TraceID)
			equal(t, 3, len(r.server.Spans("")))
		})
	}
}

func TestALostLedgerIsRebuiltWithoutAWrite(t *testing.T) {
	onBothServers(t, func(t *testing.T, r *rig) {
		for i := range pageSize + 5 {
			r.turn(fmt.Sprint("Turn ", i), 30*day, say("Done."))
		}
		r.sync()
		r.writes()
		r.ledger = newLedger()
		r.clock.Advance(3 * day)
		equal(t, Result{Unchanged: pageSize + 5}, r.sync())
		equal(t, nil, r.writes())
	})
}

func TestATurnThatCursorLostIsNotSupersededUntilAnotherTakesItsPlace(t *testing.T) {
	r := newRig(t, opiktest.Options{})
	r.turn("One", time.Hour)
	r.turn("Lost", time.Minute)
	r.sync()
	r.ledger, r.chat.Turns = newLedger(), r.chat.Turns[:1]
	r.sync()
	r.wantPrompts("One", "Lost")
	r.turn("Instead", 0)
	r.sync()
	r.wantPrompts("One", "Instead")
}

func TestATurnEditedAwayIsTaggedAndMayComeBack(t *testing.T) {
	onBothServers(t, func(t *testing.T, r *rig) {
		r.turn("One", 9*day)
		r.turn("Two", 8*day)
		r.sync()
		original := slices.Clone(r.chat.Turns)
		r.chat.Turns = r.chat.Turns[:1]
		r.turn("Instead", 7*day)
		equal(t, Result{Sent: 1, Updated: 1, Unchanged: 1}, r.sync())
		r.wantPrompts("One", "Instead")
		equal(t, "Two", r.traces()[1].Prompt())

		r.clock.Advance(2 * day)
		r.chat.Turns = original
		r.sync()
		r.wantPrompts("One", "Two")
		equal(t, 3, len(r.traces()))
	})
}

func TestOlderTurnsAreFittedInFrontOfThoseAlreadySent(t *testing.T) {
	for name, c := range map[string]struct {
		wait      time.Duration
		commented bool
		want      []string
		kept      bool
	}{
		"there is room in the window":     {time.Hour, false, []string{"Old", "Older", "New"}, true},
		"the later trace is sent again":   {3 * day, false, []string{"Old", "Older", "New"}, false},
		"a trace with comments is spared": {3 * day, true, []string{"New", "Old", "Older"}, true},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, opiktest.Cloud())
			r.held[r.turn("Old", 30*day).ID], r.held[r.turn("Older", 31*day).ID] = true, true
			r.turn("New", time.Minute, say("Done."))
			r.sync()
			first := r.traces()[0]
			if c.commented {
				first.Comments = []opiktest.Comment{{Text: "Look at this"}}
				r.server.Put(first)
			}
			r.clock.Advance(c.wait)
			clear(r.held)
			equal(t, 2, r.sync().Sent)
			r.wantPrompts(c.want...)
			equal(t, c.kept, len(r.server.Spans(first.ID)) == 2)
			equal(t, 4, len(r.server.Spans("")))
			r.server.TakeRequests()
			r.sync()
			equal(t, 0, len(r.server.TakeRequests()))
		})
	}
}

func TestTracesOfOpiksOwnExtensionAreLeftAsTheyAre(t *testing.T) {
	r := newRig(t, opiktest.Options{})
	for i, metadata := range []object{{"request_id": "request-1"}, nil} {
		turn := r.turn("Ours", time.Duration(3-i)*time.Hour)
		r.server.Put(opiktest.Row{
			ID: mint(turn.StartedAt.UnixMilli(), "theirs"), ProjectName: "cursor", ThreadID: r.chat.ID, Name: names{}.trace(),
			StartTime: turn.StartedAt, Metadata: metadata, Input: object{"input": "Theirs"},
		})
	}
	r.turn("Ours", time.Hour)
	equal(t, Result{Sent: 1, Unchanged: 2}, r.sync())
	r.wantPrompts("Theirs", "Theirs", "Ours")
}

func TestATurnFirstSentFromATranscriptKeepsItsTrace(t *testing.T) {
	r := newRig(t, opiktest.Options{})
	turn := r.turn("One", time.Hour, say("Short."))
	turn.ID = chat.PromptID("One", 0)
	r.sync()
	turn.ID, turn.Steps, r.ledger = "bubble", nil, newLedger()
	r.more(turn, say("Long."))
	equal(t, Result{Updated: 1}, r.sync())
	equal(t, 1, len(r.traces()))
}

func TestEachProjectGetsItsOwnIDs(t *testing.T) {
	r := newRig(t, opiktest.Options{})
	r.turn("One", time.Hour)
	r.sync()
	r.config.Project, r.ledger = "other", newLedger()
	equal(t, Result{Sent: 1}, r.sync())
	if traces := r.traces(); traces[0].ID == traces[1].ID {
		t.Errorf("both projects have the trace %s", traces[0].ID)
	}
}
