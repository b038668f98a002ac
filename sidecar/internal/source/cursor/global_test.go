package cursor_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"backstory/sidecar/internal/chat"
	ct "backstory/sidecar/internal/dev/cursortest"
	"backstory/sidecar/internal/source"
	"backstory/sidecar/internal/source/cursor"
)

var global = cursor.KindGlobal

var layouts = map[string]ct.Layout{"inline": ct.Inline, "headers": ct.Headers, "chunks": ct.Chunks}

func manySteps(count int) []ct.Step {
	steps := make([]ct.Step, count)
	for i := range steps {
		steps[i] = ct.Say(fmt.Sprint("step ", i))
	}
	return steps
}

func TestLayoutsReadAlike(t *testing.T) {
	for name, layout := range layouts {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			written := w.Chat("Tax", w.app).In(layout).
				TurnAt(noon, "Größe 税 🙂", ct.Think("Hm"), ct.Shell("ls", "a.go"), ct.Say("One").Tokens(120, 7)).
				TurnAt(noon.Add(time.Hour), "Second", ct.Fail("Out of credit"))
			got := w.read(written)
			equal(t, prompts(got), []string{"Größe 税 🙂", "Second"})
			equal(t, mapped(got.Turns, func(turn chat.Turn) string { return turn.ID }), written.TurnIDs())
			equal(t, outline(got.Turns[0]), []string{"thinking Hm", "tool run_terminal_command_v2", "text One"})
			equal(t, outline(got.Turns[1]), []string{"error Out of credit"})
			equal(t, []*chat.Tokens{got.Turns[0].Tokens, got.Turns[1].Tokens}, []*chat.Tokens{{Input: 120, Output: 7}, nil})
			equal(t, []time.Time{got.CreatedAt, got.UpdatedAt}, []time.Time{noon, noon.Add(time.Hour + time.Second)})
			equal(t, []string{got.Title, got.Turns[0].Mode, got.Turns[0].Model}, []string{"Tax", "agent", "gpt-5"})
			equal(t, got.Degraded, false)
			equal(t, w.peek(global, written.ID).Place, chat.Place{Folders: []string{w.app}})
		})
	}
}

func TestRewoundTurnsAndStaleChunksDoNotCount(t *testing.T) {
	w := newWorld(t)
	written := w.Chat("long", w.app).In(ct.Chunks).Turn("Kept", manySteps(200)...).Turn("Rewound", manySteps(400)...)
	written.Rewind(1).Turn("Instead")
	equal(t, prompts(w.read(written)), []string{"Kept", "Instead"})

	written.With("headerLog", object{"chunkSize": 256, "chunkCount": 1, "count": 201})
	w.Put(written.Key(), written.Record)
	equal(t, prompts(w.read(written)), []string{"Kept"})

	written.Rewind(0)
	equal(t, w.result(global, written.ID), source.Result{Emptied: true})
}

func TestTheRecordsListServesUntilChunksAreWritten(t *testing.T) {
	w := newWorld(t)
	written := w.Chat("converting", w.app).With("headerLog", object{"chunkCount": 1, "count": 2}).Turn("Hi")
	got := w.read(written)
	equal(t, prompts(got), []string{"Hi"})
	equal(t, got.Degraded, false)
}

func TestALostListIsRebuiltFromTimes(t *testing.T) {
	for name, lose := range map[string]func(*world, *ct.Chat){
		"no list":         func(w *world, c *ct.Chat) { w.Put(c.Key(), object{"name": "lost"}) },
		"a damaged chunk": func(w *world, c *ct.Chat) { w.Put("composerConvHeaders:"+c.ID+":000000", `[{"bubb`) },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			written := w.Chat("lost", w.app).In(ct.Chunks).TurnAt(noon.Add(time.Hour), "Later", ct.Say("b")).TurnAt(noon, "Earlier", ct.Say("a"))
			lose(w, written)
			got := w.read(written)
			equal(t, prompts(got), []string{"Earlier", "Later"})
			equal(t, outline(got.Turns[0]), []string{"text a"})
			equal(t, got.Degraded, true)
		})
	}
}

func TestMessageIDsMayHoldColonsAndNewlines(t *testing.T) {
	w := newWorld(t)
	written := w.Chat("ids", w.app).Turn("Go", ct.Say("a").With("bubbleId", "b/s:1"), ct.Say("b").With("bubbleId", "b/t:call\n\"fc"))
	equal(t, outline(w.read(written).Turns[0]), []string{"text a", "text b"})
	equal(t, ids(w.list(global)), []string{written.ID})
}

func TestABadMessageCostsOnlyItself(t *testing.T) {
	for reason, value := range map[string]any{
		"empty value":                        nil,
		"malformed JSON":                     `{"type": 2, "text": "cut`,
		"not a JSON object":                  "[]",
		"JSON nested deeper than 512 levels": `{"type": 2, "text": ` + strings.Repeat("[", 1_000_000),
		"larger than 64 MiB":                 make([]byte, 64<<20+1),
	} {
		t.Run(reason, func(t *testing.T) {
			w := newWorld(t)
			written := w.Chat("bad", w.app).Turn("First", ct.Say("lost"), ct.Say("kept")).Turn("Second")
			w.Put(written.BubbleKey(1), value)
			w.Put(written.BubbleKey(2), []byte(ct.JSON(written.Bubbles[2])))
			result := w.result(global, written.ID)
			first := result.Chat.Turns[0]
			equal(t, prompts(result.Chat), []string{"First", "Second"})
			equal(t, outline(first), []string{"placeholder", "text kept"})
			equal(t, []any{first.Steps[0].ID, first.Shape}, []any{written.Bubbles[1]["bubbleId"], ""})
			equal(t, result.Skips, map[string]int{"message: " + reason: 1})
		})
	}
}

func TestAMissingPromptKeepsItsTurn(t *testing.T) {
	w := newWorld(t)
	written := w.Chat("early header", w.app).Turn("First").Turn("Second", ct.Say("answer"))
	w.Delete(written.BubbleKey(2))
	got := w.read(written)
	equal(t, prompts(got), []string{"First", ""})
	equal(t, []string{got.Turns[1].ID, got.Turns[1].Shape}, []string{written.TurnIDs()[1], ""})
	equal(t, outline(got.Turns[1]), []string{"text answer"})
}

func TestRecordsThatAreNotChats(t *testing.T) {
	type outcome struct{ Gone, Unreadable, Counted bool }
	used := `"name": "Used", "lastUpdatedAt": 1790000000000`
	for id, test := range map[string]struct {
		record any
		want   outcome
	}{
		"tombstone":    {nil, outcome{Gone: true, Counted: true}},
		"zero length":  {"", outcome{Gone: true, Counted: true}},
		"null":         {"null", outcome{Gone: true, Counted: true}},
		"array":        {"[]", outcome{Counted: true}},
		"cut":          {`{"composerId": "x", "fullConv`, outcome{Unreadable: true, Counted: true}},
		"binary":       {[]byte{0xff, 0, 0xfe}, outcome{Unreadable: true, Counted: true}},
		"never used":   {`{"name": "New", "fullConversationHeadersOnly": []}`, outcome{}},
		"only renamed": {`{` + used + `, "status": "none", "fullConversationHeadersOnly": []}`, outcome{}},
		"draft":        {`{"isDraft": true, "conversation": [{"type": 1, "text": "unsent"}]}`, outcome{}},
		"bc-cloud":     {`{` + used + `, "fullConversationHeadersOnly": []}`, outcome{Counted: true}},
		"a new layout": {`{` + used + `, "fullConversationHeadersOnly": [], "journal": {"count": 9}}`, outcome{Unreadable: true, Counted: true}},
		"moved rows":   {`{"fullConversationHeadersOnly": [{"bubbleId": "a", "type": 1}]}`, outcome{Unreadable: true, Counted: true}},
	} {
		t.Run(id, func(t *testing.T) {
			w := newWorld(t)
			w.Put("composerData:"+id, test.record)
			result := w.result(global, id)
			equal(t, result.Chat, nil)
			equal(t, outcome{result.Gone, result.Unreadable, len(result.Skips) > 0}, test.want)
			equal(t, w.fingerprint(global, id) == "", test.want.Gone)
		})
	}
}

func TestTimesAreRealOrAbsent(t *testing.T) {
	w := newWorld(t)
	sent := ct.Say("a").With("timingInfo", object{"clientStartTime": 43416880.6, "clientRpcSendTime": noon.UnixMilli()})
	uptime := ct.Say("b").With("timingInfo", object{"clientStartTime": 43416880.6}).With("createdAt", 0)
	got := w.read(w.Chat("old", w.app).TurnAt(time.Time{}, "Sent", sent).TurnAt(time.Time{}, "Uptime", uptime).TurnAt(time.Time{}, "None"))
	equal(t, mapped(got.Turns, func(turn chat.Turn) time.Time { return turn.StartedAt }), []time.Time{noon, {}, {}})
}

func TestHeadersAddTimesAndMarks(t *testing.T) {
	w := newWorld(t)
	w.Put("bubbleId:c:p", object{"type": 1, "text": "Carry on", "unifiedMode": 5})
	w.Put("bubbleId:c:a", object{"type": 2, "text": "Done"})
	w.Put("composerData:c", object{"fullConversationHeadersOnly": []object{
		{"bubbleId": "p", "createdAt": noon, "grouping": object{"isSimulatedMsg": true}},
		{"bubbleId": "a", "type": 2, "startedAtMs": noon.UnixMilli() + 1000, "completedAtMs": noon.UnixMilli() + 2000,
			"grouping": object{"turnDurationMs": 3000}},
	}})
	turn := w.readFrom(global, "c").Turns[0]
	turn.Shape = ""
	equal(t, turn, chat.Turn{
		ID: "p", Prompt: "Carry on", Simulated: true, Mode: "plan", StartedAt: noon, EndedAt: noon.Add(3 * time.Second), Finished: true,
		Steps: []chat.Step{{ID: "a", Kind: chat.StepText, Text: "Done", StartedAt: noon.Add(time.Second), EndedAt: noon.Add(2 * time.Second)}},
	})
}

func TestUnlistedErrorsJoinTheirTurn(t *testing.T) {
	w := newWorld(t)
	written := w.Chat("errors", w.app).TurnAt(noon, "First").TurnAt(noon.Add(time.Hour), "Rewound").Rewind(1).TurnAt(noon.Add(2*time.Hour), "Second")
	fail := func(id string, after time.Duration, details object) {
		w.Put("bubbleId:"+written.ID+":"+id, object{"type": 2, "createdAt": noon.Add(after), "errorDetails": details})
	}
	fail("e1", time.Minute, object{"error": ct.JSON(object{"error": "ERROR_X", "details": object{"title": "Slow down", "detail": "Try later"}})})
	fail("e2", time.Hour+time.Minute, object{"message": "of the rewound turn"})
	fail("e3", 3*time.Hour, object{"message": "Connection lost", "stackTrace": "at secret.js"})
	got := w.read(written)
	equal(t, outline(got.Turns[0]), []string{"text Done.", "error Slow down\nTry later"})
	equal(t, outline(got.Turns[1]), []string{"text Done.", "error Connection lost"})
}

func (w *world) shapes(written *ct.Chat) map[string]string {
	held := map[string]string{}
	for _, turn := range w.read(written).Turns {
		held[turn.ID] = turn.Shape
	}
	return held
}

func (w *world) readHolding(written *ct.Chat, held map[string]string) *chat.Chat {
	return visit(w, global, func(pass source.Pass) (source.Result, error) { return pass.Read(w.t.Context(), written.ID, held) }).Chat
}

func TestHeldTurnsAreNotReadAgain(t *testing.T) {
	w := newWorld(t)
	written := w.Chat("held", w.app).In(ct.Chunks).Turn("A").Turn("B").Turn("C").Turn("D").Turn("E")
	held := w.shapes(written)
	written.Bubbles = slices.Delete(written.Bubbles, 3, 4)
	written.Save()
	w.Put("bubbleId:"+written.ID+":e", object{"type": 2, "createdAt": w.Now(), "errorDetails": object{"message": "Late"}})
	got := w.readHolding(written, held)
	equal(t, mapped(got.Turns, func(turn chat.Turn) bool { return turn.Skipped }), []bool{true, false, true, false, false})
	equal(t, prompts(got), []string{"", "B", "", "D", "E"})
	equal(t, outline(got.Turns[4]), []string{"text Done.", "error Late"})
}

func TestSubagentsAndAttempts(t *testing.T) {
	w := newWorld(t)
	parent := w.Chat("parent", w.app)
	child := parent.Subagent("child").Turn("Explore")
	early := w.Chat("early", "")
	early.ID = "task-toolu_1"
	early.Turn("Look")
	parent.Turn("Delegate", ct.Task("explore", child.ID), ct.Tool(32, "task", object{}, object{}).WithTool("toolCallId", "toolu_1"))
	equal(t, w.read(parent).Subagents, []string{child.ID, early.ID})
	equal(t, w.read(child).Parent, &chat.Parent{ChatID: parent.ID})
	equal(t, w.read(early).Parent, &chat.Parent{CallID: "toolu_1"})

	attempt := w.Chat("attempt", w.app).With("isBestOfNSubcomposer", true).With("subagentInfo", object{"parentComposerId": "p"}).Turn("Try")
	best := w.read(w.Chat("best", w.app).With("isBestOfNParent", true).
		With("subComposerIds", []string{attempt.ID, "b"}).With("selectedSubComposerId", "b").Turn("Try"))
	equal(t, w.read(attempt).Parent, nil)
	equal(t, [][]string{best.Attempts, best.Subagents, {best.ChosenAttempt}}, [][]string{{attempt.ID, "b"}, nil, {"b"}})
}

func TestAForkKeepsItsRequestIDs(t *testing.T) {
	w := newWorld(t)
	original := w.Chat("original", w.app).Turn("A")
	before, after := w.read(original).Turns[0], w.read(original.Fork("fork")).Turns[0]
	if before.RequestID == "" || before.RequestID != after.RequestID || before.ID == after.ID {
		t.Errorf("original %+v, fork %+v", before, after)
	}
}

func TestKeysInTheRecordAreNeverRead(t *testing.T) {
	w := newWorld(t)
	w.Put("auth", "hunter2")
	written := w.Chat("keys", w.app).With("blobEncryptionKey", "hunter2").With("text", "hunter2").
		Turn("Go", ct.Tool(38, "edit_file_v2", object{"relativeWorkspacePath": "a"}, object{"afterContentId": "auth"}))
	got := w.read(written)
	if text := ct.JSON([]any{got, got.Turns}); strings.Contains(text, "hunter2") {
		t.Error(text)
	}
}
