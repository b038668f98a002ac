package opik

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"time"

	"backstory/sidecar/internal/dev/opiktest"
	"backstory/sidecar/internal/lists"
)

func isListRead(request opiktest.Request) bool {
	return request.Call == "GET /traces" || request.Call == "GET /spans"
}

// listReads counts those since the last look.
func (r *rig) listReads() int { return len(lists.Filter(r.server.TakeRequests(), isListRead)) }

// threads makes chats of one turn each, too old for Cloud's window, so that a second sending would get other ids.
func (r *rig) threads(count int) (threads []Thread) {
	for number := range count {
		r.chat.ID, r.chat.Turns = fmt.Sprint("chat-", number), nil
		r.turn("Go", 30*day, say("Done."))
		threads = append(threads, r.thread())
	}
	return threads
}

func (r *rig) sendAll(sender *Sender, threads []Thread) (sent int) {
	r.t.Helper()
	for _, thread := range threads {
		result, err := sender.Send(context.Background(), thread)
		check(r.t, err)
		equal(r.t, 1, len(r.server.Thread(thread.ID)))
		sent += result.Sent
	}
	r.clock.Advance(time.Second)
	return sent
}

func (r *rig) addTeammatesTraces(count int) {
	for number := range count {
		id := mint(r.clock.Now().UnixMilli(), fmt.Sprint(number))
		r.server.Put(opiktest.Row{ID: id, ProjectName: defaultProject, ThreadID: id, Name: names{}.trace()})
	}
}

func TestAFirstSyncOfManyChatsMakesFewListReads(t *testing.T) {
	for _, others := range []int{0, 3 * censusSize} {
		t.Run(fmt.Sprint(others, " traces of others"), func(t *testing.T) {
			r := newRig(t, opiktest.Cloud())
			r.addTeammatesTraces(others)
			equal(t, 40, r.sendAll(NewSender(r.client(), r.ledger), r.threads(40)))
			equal(t, 4, r.listReads()) // one follows the refusal of an old id
		})
	}
}

func TestTheCensusNeverHidesAThreadThatIsThere(t *testing.T) {
	for name, c := range map[string]struct {
		newer int
		older bool
	}{"a small project": {}, "a large one": {newer: censusSize}, "a large one on an older server": {censusSize, true}} {
		t.Run(name, func(t *testing.T) {
			options := opiktest.Cloud()
			options.NoThreadCalls = c.older
			r := newRig(t, options)
			threads := r.threads(8)
			r.sendAll(NewSender(r.client(), r.ledger), threads[:6])
			r.addTeammatesTraces(c.newer)
			equal(t, 2, r.sendAll(NewSender(r.client(), newLedger()), threads))
		})
	}
}

func TestWhatIsSentAfterTheCensusIsNotSentAgain(t *testing.T) {
	r := newRig(t, opiktest.Cloud())
	threads, first := r.threads(4), NewSender(r.client(), r.ledger)
	r.sendAll(first, threads[:3])
	r.server.SetFaults(opiktest.Fault{Match: "spans/batch", Status: 402})
	if _, err := NewSender(r.client(), r.ledger).Send(t.Context(), threads[3]); err == nil {
		t.Fatal("the other process was to stop half way")
	}
	r.clock.Advance(3 * day)
	equal(t, 0, r.sendAll(first, threads))
	equal(t, 8, len(r.server.Spans("")))
}

func TestChatsThatOpiksExtensionSentCostNoListReadEach(t *testing.T) {
	r := newRig(t, opiktest.Cloud())
	threads := r.threads(40)
	for _, thread := range threads {
		r.server.Put(opiktest.Row{ID: mint(1, thread.ID), ProjectName: defaultProject, ThreadID: thread.ID, Name: names{}.trace(), StartTime: thread.Turns[0].Start})
	}
	equal(t, []int{0, 3}, []int{r.sendAll(NewSender(r.client(), r.ledger), threads), r.listReads()})
}

func TestHalfOfTheListReadsAreLeftToTheTeam(t *testing.T) {
	r := newRig(t, opiktest.Options{ListLimit: 30})
	for range 20 {
		r.turn("Go", time.Hour)
	}
	r.sync()
	for process := range 20 {
		for i := range r.chat.Turns[:max(1, 20-process*20)] {
			r.chat.Turns[i].Links.Branch = fmt.Sprint("branch-", process)
		}
		r.sync()
	}
	perMinute := map[string]int{}
	for _, request := range lists.Filter(r.server.TakeRequests(), isListRead) {
		perMinute[request.Call+request.Time.Format(" 15:04")]++
	}
	equal(t, map[string]int{"GET /traces 12:00": 2, "GET /traces 12:01": 11, "GET /traces 12:02": 8, "GET /spans 12:00": 15, "GET /spans 12:01": 15, "GET /spans 12:02": 9}, perMinute)

	r.clock.Advance(time.Minute)
	start := r.clock.Now()
	for _, thread := range r.threads(16) {
		_, err := NewSender(r.client(), r.ledger).Send(t.Context(), thread)
		check(t, err)
	}
	equal(t, time.Minute, r.clock.Now().Sub(start))
}

func TestATurnSentWithoutToolSpansStaysSoUntilItIsDoubted(t *testing.T) {
	r := newRig(t, opiktest.Options{})
	tools := func() []string {
		spans := slices.DeleteFunc(r.server.Spans(""), func(span opiktest.Row) bool { return span.Type != typeTool || span.Superseded() })
		return lists.Map(spans, func(span opiktest.Row) string { return fmt.Sprint(span.Output["output"]) })
	}
	r.turn("Whole", 2*time.Hour, shell("ls", "secret"))
	r.sync()
	r.chat.Turns[0].Steps[0].Tool.Output = "hidden"
	lean := r.turn("Lean", time.Hour, shell("ls", "a.go"), say("Done."))
	thread := r.thread()
	thread.NoToolSpans = true
	_, err := NewSender(r.client(), r.ledger).Send(t.Context(), thread)
	check(t, err)
	equal(t, []any{[]string{"hidden"}, 3}, []any{tools(), len(r.server.Spans(r.traces()[1].ID))})

	r.more(lean, shell("ls", "b.go"))
	equal(t, []any{1, []string{"hidden"}}, []any{r.sync().Updated, tools()})

	record := r.record()
	record.Doubt()
	check(t, r.ledger.SaveRecord(t.Context(), r.chat.ID, record))
	r.sync()
	equal(t, []string{"hidden", "a.go", "b.go"}, tools())
}
