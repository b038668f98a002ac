package codex_test

import (
	"os"
	"strings"
	"testing"
	"time"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/dev/codextest"
	"backstory/sidecar/internal/lists"
)

func TestAForkSharesTheTurnsBeforeIt(t *testing.T) {
	inBothModes(t, func(t *testing.T, w *world, s *session) {
		child := s.Turn("One").Turn("Two").Fork(object{"git": object{"branch": "tips"}}).Turn("Three").Save()
		original := w.read(s.Turn("Later"))
		c := w.read(child.Fork(object{"git": object{"branch": "HEAD"}}).Turn("Four").Turn("Five"))

		equal(t, prompts(c), []string{"One", "Two", "Three", "Four", "Five"})
		equal(t, branches(c), []string{"main", "", "tips", "", ""})
		equal(t, inputs(c), []int{100, 100, 100, 100, 100})
		identity := func(turn chat.Turn) []any { return []any{turn.RequestID, turn.StartedAt} }
		equal(t, ofTurns(c, identity)[:2], ofTurns(original, identity)[:2])
		equal(t, c.Parent, nil)
		equal(t, c.Turns[0].Steps[0].StartedAt.After(original.Turns[0].EndedAt), false)
	})
}

func TestAForkOfTurnsWithoutIDsSharesTheirRequests(t *testing.T) {
	w := newWorld(t)
	requests := func(s *session) []string {
		return ofTurns(w.read(s), func(turn chat.Turn) string { return turn.RequestID })
	}
	s := w.Legacy(app, nil).Say("One").Reply("Done.").Spend(100, 10)
	fork, twin := s.Fork(nil).Say("Two").Spend(200, 10), w.Legacy(app, nil).Say("One").Reply("Done.").Spend(100, 10)
	equal(t, requests(fork)[0], requests(s)[0])
	equal(t, len(lists.Union(requests(s.Say("Two").Spend(200, 11)), requests(fork), requests(twin))), 4)
}

func TestARewindOfAPaginatedChat(t *testing.T) {
	w := newWorld(t)
	s := w.Paginated(app, nil).Turn("One")
	kept := len(s.Lines)
	created := w.read(s.Turn("Taken back")).CreatedAt
	second := s.Rewind(kept).Turn("Two")
	kept = len(second.Lines)
	second.Turn("Taken back too").Save()
	third := second.Rewind(kept).Turn("Three")
	third.Name = strings.Replace(third.Name, "T12-", "T11-", 1) // the clocks went back

	c := w.read(third)
	equal(t, prompts(c), []string{"One", "Two", "Three"})
	equal(t, branches(c), []string{"main", "", ""})
	equal(t, c.CreatedAt, created)
	equal(t, prompts(w.read(third.Fork(nil).Turn("Four"))), []string{"One", "Two", "Three", "Four"})
	equal(t, w.result(third.Rewind(0).Rewind(0).Save().ID, nil).Chat, nil)
}

func TestARollbackOfALegacyChat(t *testing.T) {
	w := newWorld(t)
	s := w.Legacy(app, nil).Turn("One").Turn("Two").Turn("Three").Start().End().Event("thread_rolled_back", object{"num_turns": 2})
	equal(t, prompts(w.read(s.Turn("Four"))), []string{"One", "Four"})
	result := w.result(s.Event("thread_rolled_back", object{"num_turns": 1 << 40}).Save().ID, nil)
	equal(t, result.Emptied && result.Chat == nil, true)
}

func TestOnlyARecordedRewindMayReplaceTurns(t *testing.T) {
	w := newWorld(t)
	legacy, paginated := w.Legacy(app, nil).Turn("One").Turn("Two"), w.Paginated(app, nil).Turn("One")
	afterOne := len(paginated.Lines)
	notRewound := func(s *session) bool { return w.result(s.Save().ID, nil).NotRewound }
	equal(t, []bool{notRewound(legacy), notRewound(paginated.Turn("Two"))}, []bool{true, true})
	legacy.Event("thread_rolled_back", object{"num_turns": 1})
	equal(t, []bool{notRewound(legacy.Turn("Again")), notRewound(paginated.Rewind(afterOne).Turn("Again"))}, []bool{false, false})
}

func TestAnOrdinalThatIsUsedAgainDoesNotWidenAFork(t *testing.T) {
	w := newWorld(t)
	s := w.Paginated(app, nil).Turn("One")
	fork := s.Fork(nil).Turn("Two")
	s.Raw(codextest.JSON(object{"ordinal": len(s.Lines) - 1, "type": "event_msg", "payload": object{"type": "user_message", "message": "Later"}}))
	equal(t, prompts(w.read(s)), []string{"One", "Later"})
	equal(t, prompts(w.read(fork)), []string{"One", "Two"})
}

func TestAHistoryThatIsGoneOrGoesInACircle(t *testing.T) {
	w := newWorld(t)
	s := w.Paginated(app, object{"history_base": object{"thread_id": "FORK"}}).Turn("One")
	fork := s.Fork(nil).Turn("Two").Save()
	w.Write(s.Name, strings.Replace(s.Text(), "FORK", fork.ID, 1))
	result := w.result(fork.ID, nil)
	equal(t, prompts(result.Chat), []string{"One", "Two"})
	equal(t, result.Skips, map[string]int{"history before a fork or rewind: it leads back to itself": 1})

	equal(t, os.Remove(s.Path()), nil)
	result = w.result(fork.ID, nil)
	equal(t, prompts(result.Chat), []string{"Two"})
	equal(t, result.Skips, map[string]int{"history before a fork or rewind: its file is gone": 1})
}

func spawnedBy(parent *session) object {
	return object{"source": object{"subagent": object{"thread_spawn": object{"parent_thread_id": parent.ID}}}, "session_id": parent.ID}
}

func TestASubagentHasOnlyItsOwnTurns(t *testing.T) {
	inBothModes(t, func(t *testing.T, w *world, s *session) {
		s.Turn("One").Ask("Delegate").Call("a", "spawn_agent", object{"message": "Review"}).Spend(100, 10)
		repeated := strings.TrimSpace(s.Lines[len(s.Lines)-1])
		child := s.Fork(spawnedBy(s)).Ask("Review").Raw(repeated).Spend(7, 1).End().Turn("Once more")
		s.Output("a", codextest.JSON(object{"agent_id": child.ID})).Call("b", "wait_agent", object{}).Output("b", "{}").End()
		parent := w.read(s.Ask("Again").Call("c", "send_input", object{"target": child.ID}).Output("c", "{}"))

		c := w.read(child)
		equal(t, c.Parent, &chat.Parent{ChatID: s.ID})
		equal(t, prompts(c), []string{"Review", "Once more"})
		equal(t, inputs(c), []int{7, 100})
		equal(t, parent.Subagents, []string{child.ID})
		equal(t, lists.Map(chat.Family{parent, c}.Work(), func(work chat.Work) int { return len(work.StartedBy(0)) }), []int{0, 1, 1})
		equal(t, w.read(s.Fork(nil).Turn("Aside")).Subagents, nil)
	})
}

func TestWhereIDsTellNoAgeTheParentTellsWhatWasCopied(t *testing.T) {
	w := newWorld(t)
	w.Now = func() time.Time { return noon }
	s := w.Legacy(app, nil).Turn("One").Save()
	equal(t, prompts(w.read(s.Fork(spawnedBy(s)).Turn("Review"))), []string{"Review"})
}

func TestASubagentWhoseTaskIsMail(t *testing.T) {
	const header = "Message Type: NEW_TASK\nTask name: /root/a"
	for sealed, want := range map[string]string{"Tidy up.": "Tidy up.", strings.Repeat("gA1_", 30): header} {
		w := newWorld(t)
		s := w.Paginated(app, nil).Ask("Delegate").Call("a", "spawn_agent", object{})
		child := w.Paginated(app, object{"parent_thread_id": s.ID, "subagent_history_start_ordinal": 5}).Ask("Delegate").Start()
		child.Item("agent_message", object{"content": []object{{"text": header + "\nPayload:\n"}, {"encrypted_content": sealed}}})
		s.Completed("SubAgentActivity", object{"id": "a", "kind": "started", "agent_thread_id": child.ID})
		s.Completed("SubAgentActivity", object{"id": "other", "kind": "completed", "agent_thread_id": child.ID})
		equal(t, prompts(w.read(child)), []string{want})
		equal(t, w.read(s).Turns[0].Spawns(), []string{child.ID, "a"})
	}
}

func TestAReviewerOfApprovalsIsNoChat(t *testing.T) {
	w := newWorld(t)
	s := w.Legacy(app, object{"source": object{"subagent": object{"other": "guardian"}}}).Turn("May it?").Save()
	result := w.result(s.ID, nil)
	equal(t, result.Chat == nil && !result.Unreadable, true)
	equal(t, must(w.pass().Peek(t.Context(), s.ID)), nil)
}
