package codex_test

import (
	"strings"
	"testing"
	"time"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/dev/codextest"
	"backstory/sidecar/internal/lists"
)

func TestAChatAndItsTurns(t *testing.T) {
	inBothModes(t, func(t *testing.T, w *world, s *session) {
		s.Start().Message("developer", "Be good.").Message("user", "# AGENTS.md instructions for /code/app\n<INSTRUCTIONS>x</INSTRUCTIONS>").Say("Add tips")
		first := s.TurnID
		s.Event("agent_reasoning", object{"text": "Hmm."}).Item("reasoning", object{"summary": codextest.Blocks("Hmm."), "encrypted_content": "AAAA"})
		s.Reply("Ok.").Spend(100, 10).Reply("Ok.").Spend(300, 20).End().Ask("<div>Why?</div>")

		c := w.read(s)
		equal(t, []any{c.ID, c.Agent, c.Source, c.Model, c.Mode}, []any{s.ID, chat.AgentCodex, chat.SourceCLI, "gpt-test", "agent"})
		equal(t, c.Place, chat.Place{Folders: []string{app}})
		equal(t, c.Context, &chat.ContextUsage{Model: "gpt-test", Used: 320, Window: 1000})
		equal(t, prompts(c), []string{"Add tips", "<div>Why?</div>"})
		equal(t, branches(c), []string{"main", ""})
		equal(t, ofTurns(c, func(turn chat.Turn) bool { return turn.Finished }), []bool{true, false})
		turn := c.Turns[0]
		equal(t, []string{turn.ID, turn.RequestID, turn.Model}, []string{first, first, "gpt-test"})
		equal(t, story(turn), []string{"thinking: Hmm.", "text: Ok.", "text: Ok."})
		equal(t, turn.Tokens, &chat.Tokens{Input: 400, Output: 30, CacheRead: new(200)})
		equal(t, c.CreatedAt.Before(turn.StartedAt) && turn.StartedAt.Before(turn.EndedAt) && turn.EndedAt.Before(c.UpdatedAt), true)
	})
}

func TestWhatTheEditorPutsBeforeAPromptIsTakenOff(t *testing.T) {
	w := newWorld(t)
	c := w.read(w.Legacy(app, nil).Start().Event("user_message", object{"local_images": []string{"/tmp/a b.png"}, "message": `
# Files mentioned by the user:

## a b.png: /tmp/a b.png

## tax.go: /code/app/tax.go

## My request for Codex:
Match the picture
`}))
	equal(t, prompts(c), []string{"Match the picture"})
	equal(t, c.Turns[0].Attachments, []chat.Attachment{{Kind: chat.AttachedImage, Path: "/tmp/a b.png"}, {Kind: chat.AttachedFile, Path: "/code/app/tax.go"}})
}

func TestAPromptTypedMeanwhileIsATurnOfItsOwn(t *testing.T) {
	inBothModes(t, func(t *testing.T, w *world, s *session) {
		c := w.read(s.Ask("One").Reply("Working.").Spend(100, 1).Say("Two").Reply("Both done.").Spend(200, 1).End())
		equal(t, prompts(c), []string{"One", "Two"})
		equal(t, inputs(c), []int{100, 200})
		equal(t, ofTurns(c, func(turn chat.Turn) string { return turn.RequestID }), []string{s.TurnID, s.TurnID + "-2"})
	})
}

func TestATurnThatNobodyAskedForIsSimulated(t *testing.T) {
	inBothModes(t, func(t *testing.T, w *world, s *session) {
		const news = "<subagent_notification>done</subagent_notification>"
		c := w.read(s.Turn("One").Start().Message("user", news).Reply("It is done.").End().Turn(news))
		equal(t, ofTurns(c, func(turn chat.Turn) bool { return turn.Simulated }), []bool{false, true, true})
	})
}

func TestACompactionOnlyCostsTokens(t *testing.T) {
	inBothModes(t, func(t *testing.T, w *world, s *session) {
		compact := func() {
			s.Message("assistant", "So far: tips.").Spend(50, 5)
			s.Add("compacted", object{"message": "A summary:\nSo far: tips.", "replacement_history": []object{{"type": "message", "role": "user", "content": codextest.Blocks("One")}}})
		}
		s.Turn("One").Start()
		compact()
		s.End().Ask("Two")
		compact()
		c := w.read(s.Abort())
		equal(t, prompts(c), []string{"One", "Two"})
		equal(t, ofTurns(c, story), [][]string{{"text: Done."}, nil})
		equal(t, inputs(c), []int{150, 50})
	})
}

func TestTokensThatAreSentAgainCountOnce(t *testing.T) {
	inBothModes(t, func(t *testing.T, w *world, s *session) {
		s.Ask("One").Event("token_count", object{"info": nil})
		from := len(s.Lines)
		spent := s.Spend(100, 10).Lines[from:]
		s.Lines = append(s.Lines, spent...)
		s.End().Ask("Two").Raw(strings.TrimSpace(spent[len(spent)-1]))
		equal(t, inputs(w.read(s)), []int{100, 0})
	})
}

func TestPlansAndErrors(t *testing.T) {
	inBothModes(t, func(t *testing.T, w *world, s *session) {
		toDos := object{"plan": []object{{"step": "Read", "status": "completed"}, {"step": "Write", "status": "pending"}}}
		s.Ask("One").Call("p", "update_plan", toDos).Output("p", "Plan updated").End()
		s.Ask("Two").Completed("Plan", object{"text": "Do it well."}).Message("assistant", "<proposed_plan>Do it well.</proposed_plan>")
		c := w.read(s.Event("error", object{"message": "Limit reached"}).Event("task_complete", object{"turn_id": s.TurnID, "error": object{"message": "Limit reached"}}))
		equal(t, ofTurns(c, func(turn chat.Turn) string { return turn.Plan }), []string{"- [x] Read\n- [ ] Write", "Do it well."})
		equal(t, story(c.Turns[1]), []string{"error: Limit reached"})
	})
}

const bareName = "sessions/2025/08/01/rollout-2025-08-01T10-00-00-bare.jsonl"

const bareFile = `{"id":"bare","timestamp":"2025-08-01T10:00:00Z","git":{"branch":"tips"}}
{"record_type":"state"}
{"type":"message","role":"user","content":[{"type":"input_text","text":"<environment_context>\n<cwd>/code/app</cwd>\n</environment_context>"}]}
{"type":"message","role":"user","content":[{"type":"input_text","text":"Go"}]}
{"type":"message","role":"user","content":[{"type":"input_text","text":"Go"}]}
{"type":"reasoning","summary":[{"type":"summary_text","text":"Look first."}]}
{"type":"function_call","name":"shell","call_id":"a","arguments":"{\"command\":[\"bash\",\"-lc\",\"ls x\"]}"}
{"type":"function_call_output","call_id":"a","output":"{\"output\":\"no x\",\"metadata\":{\"exit_code\":2}}"}
{"type":"message","role":"assistant","content":[{"type":"output_text","text":"None."}]}
`

func TestTheOldestFilesHaveBareItems(t *testing.T) {
	w := newWorld(t)
	w.Write(bareName, bareFile)
	result := w.result("bare", nil)
	c := result.Chat
	equal(t, result.Unknown, nil)
	equal(t, c.CreatedAt, time.Date(2025, 8, 1, 10, 0, 0, 0, time.UTC))
	equal(t, ofTurns(c, func(turn chat.Turn) string { return turn.ID }), []string{chat.PromptID("Go", 0), chat.PromptID("Go", 1)})
	equal(t, branches(c), []string{"tips", ""})
	equal(t, story(c.Turns[1]), []string{"thinking: Look first.", "shell: ls x error 2", "text: None."})
	equal(t, c.Turns[1].StartedAt, time.Time{})
	equal(t, must(w.pass().Peek(t.Context(), "bare")).Place.Folders, []string{app})
}

func TestAMigrationKeepsTheIDsOfTurnsAndSteps(t *testing.T) {
	w := newWorld(t)
	old, migrated := w.Legacy(app, nil), w.Paginated(app, nil)
	for _, line := range []string{"rollout-2", "rollout-9"} {
		old.Say("Go").Event("agent_reasoning", object{"text": "Hmm."})
		migrated.TurnID = line
		migrated.Message("user", "Go").Event("task_started", object{"turn_id": line}).Completed("UserMessage", object{"content": codextest.Blocks("Go")})
		migrated.Completed("Reasoning", object{"summary_text": []string{"Hmm."}})
		for _, s := range []*session{old, migrated} {
			s.Call(line, "shell", object{"command": []string{"ls"}}).Output(line, exited(0, "")).Reply("Done.")
		}
		migrated.End()
	}
	ids := func(turn chat.Turn) []string {
		return append(lists.Map(turn.Steps, func(step chat.Step) string { return step.ID }), turn.ID)
	}
	before := ofTurns(w.read(old), ids)
	equal(t, []int{len(before), len(before[1])}, []int{2, 4})
	equal(t, ofTurns(w.read(migrated), ids), before)
}
