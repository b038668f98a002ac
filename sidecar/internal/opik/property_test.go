package opik

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/dev/opiktest"
)

// TestMain seeds the property test. Flags on the command line still win.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "60", "rapid.steps": "40", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

// history edits a chat and troubles its delivery at random.
type history struct {
	*rig
	earlier [][]chat.Turn
}

func TestTheServerEndsUpHoldingTheChatWhateverHappens(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		options := opiktest.Cloud()
		options.Window = rapid.SampledFrom([]time.Duration{0, day, day}).Draw(t, "window")
		h := &history{rig: newRig(t, options)}
		h.addTurn(t)
		t.Repeat(map[string]func(*rapid.T){
			"add a turn": h.addTurn, "grow": h.grow, "answer again": h.answerAgain, "rewind": h.rewind, "restore": h.restore,
			"commit": h.commit, "wait": h.wait, "sync": h.troubledSync, "sync again": h.troubledSync,
			"lose the ledger": func(*rapid.T) { h.ledger = newLedger() },
			"":                h.checkNoDuplicates,
		})
		// A turn that is gone is known to be superseded only once another follows.
		h.addTurn(t)
		equal(t, nil, h.sync().Refused)
		h.checkNoDuplicates(t)
		h.checkMatchesChat(t)
		h.server.TakeRequests()
		h.sync()
		equal(t, 0, len(h.server.TakeRequests()))
	})
}

func (h *history) pick(t *rapid.T) *chat.Turn {
	return &h.chat.Turns[rapid.IntRange(0, len(h.chat.Turns)-1).Draw(t, "turn")]
}

func (h *history) addTurn(t *rapid.T) {
	ago := rapid.SampledFrom([]time.Duration{0, time.Hour, 23 * time.Hour, 30 * day}).Draw(t, "age")
	h.turn(fmt.Sprint("Prompt ", h.serial), ago, shell("ls", fmt.Sprint("output ", h.serial))).Tokens = &chat.Tokens{Input: 7}
}

func (h *history) grow(t *rapid.T) {
	turn := h.pick(t)
	turn.Steps = slices.Clip(turn.Steps)
	h.more(turn, say("And more."), shell("ls", fmt.Sprint("output ", h.serial)))
}

func (h *history) answerAgain(t *rapid.T) {
	turn := h.pick(t)
	turn.Steps = nil
	h.more(turn, shell("ls", fmt.Sprint("output ", h.serial)))
}

func (h *history) rewind(t *rapid.T) {
	h.earlier = append(h.earlier, h.chat.Turns)
	h.chat.Turns = slices.Clone(h.chat.Turns[:rapid.IntRange(0, len(h.chat.Turns)-1).Draw(t, "kept")])
	h.addTurn(t)
}

func (h *history) restore(t *rapid.T) {
	if len(h.earlier) == 0 {
		t.Skip("nothing to go back to")
	}
	h.chat.Turns = slices.Clone(rapid.SampledFrom(h.earlier).Draw(t, "version"))
}

func (h *history) commit(t *rapid.T) {
	h.pick(t).Links = chat.TurnLinks{Branch: rapid.SampledFrom([]string{"main", "tax"}).Draw(t, "branch")}
}

func (h *history) wait(t *rapid.T) {
	h.clock.Advance(rapid.SampledFrom([]time.Duration{time.Minute, 13 * time.Hour, 4 * day}).Draw(t, "time"))
}

// troubledSync may hold turns back, meet faults, have rows refused, and be killed.
func (h *history) troubledSync(t *rapid.T) {
	var faults []opiktest.Fault
	for range rapid.IntRange(0, 2).Draw(t, "faults") {
		faults = append(faults, repeat(opiktest.Fault{
			Match:  rapid.SampledFrom([]string{"GET", "traces/batch", "spans/batch", "PATCH /traces", "PATCH /spans", "delete"}).Draw(t, "call"),
			Status: rapid.SampledFrom([]int{0, 0, 0, 402, 413, 422, 429, 500, 503}).Draw(t, "status"),
		}, rapid.SampledFrom([]int{1, 10}).Draw(t, "times"))...)
	}
	for _, turn := range h.chat.Turns[:rapid.SampledFrom([]int{0, 0, len(h.chat.Turns) / 2}).Draw(t, "held")] {
		h.held[turn.ID] = true
	}
	h.server.SetFaults(faults...)
	h.ledger.killAfter = rapid.SampledFrom([]int{-1, -1, -1, 1, 2, 3}).Draw(t, "saves before the kill")
	_, _ = h.trySync() // it may well fail
	h.server.SetFaults()
	h.ledger.killAfter = -1
	clear(h.held)
}

func (h *history) checkNoDuplicates(t *rapid.T) {
	seen := map[string]bool{}
	traceIDs := map[string]bool{"": true}
	for _, row := range slices.Concat(h.server.Traces(), h.server.Spans("")) {
		key := fmt.Sprint(row.TraceID, row.Metadata[fieldTurnID], row.Metadata[fieldSpanKey])
		if seen[key] || row.StartTime.Unix() == 0 || !traceIDs[row.TraceID] {
			t.Fatalf("a duplicate, a stub or an orphan: %+v", row)
		}
		seen[key], traceIDs[row.ID] = true, true
	}
}

func (h *history) checkMatchesChat(t *rapid.T) {
	var want, got []string
	for _, turn := range h.chat.Turns {
		outputs := []any{}
		for _, step := range turn.Steps {
			if step.Tool != nil {
				outputs = append(outputs, step.Tool.Output)
			}
		}
		want = append(want, fmt.Sprint(turn.Prompt, turn.StartedAt, []string{turn.Links.Branch}, outputs, turn.Tokens.Input))
	}
	for _, trace := range slices.DeleteFunc(h.traces(), opiktest.Row.Superseded) {
		spans := slices.DeleteFunc(h.server.Spans(trace.ID), opiktest.Row.Superseded)
		outputs, tokens := []any{}, int32(0)
		for _, span := range spans {
			tokens += span.Usage["total_tokens"]
			if span.Type == "tool" {
				outputs = append(outputs, span.Output["output"])
				equal(t, spans[0].ID, span.ParentSpanID)
			}
		}
		branches := slices.DeleteFunc(slices.Clone(trace.Tags), func(tag string) bool { return tag != "main" && tag != "tax" })
		got = append(got, fmt.Sprint(trace.Prompt(), trace.StartTime, branches, outputs, tokens))
	}
	equal(t, want, got)
}
