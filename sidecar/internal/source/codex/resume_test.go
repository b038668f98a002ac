package codex_test

import (
	"slices"
	"strings"
	"testing"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/dev/codextest"
	"backstory/sidecar/internal/lists"
)

// eventful goes on with all that can reach across a bookmark.
func eventful(s *session) *session {
	s.Turn("One").Ask("Two").Call("a", "exec_command", object{"cmd": "go test"}).Output("a", running(7, "")).Spend(10, 1).End()
	second := s.TurnID
	s.Event("thread_name_updated", object{"thread_name": "Tips"}).Start().Message("assistant", "Summary").Spend(5, 1).Add("compacted", object{"message": "Summary"}).End()
	s.Ask("Three").Call("p", "apply_patch", patch("*** Add File: a.go", "+a")).Output("p", codextest.Patched).Say("And four").Reply("Ok.").End()
	s.Ask("Five").Call("b", "write_stdin", object{"session_id": 7}).Output("b", exited(1, "FAIL")).End()
	s.Ask("Six").Add("turn_context", object{"cwd": "/code/lib", "model": "gpt-next"}).Call("s", "exec", `await tools.exec_command({cmd: "ls"})`)
	s.Completed("CommandExecution", object{"id": "exec-1", "command": []string{"ls"}, "exit_code": 0}).Output("s", scriptOutput("completed")).End()
	s.Event("exec_command_end", object{"turn_id": second, "call_id": "late", "command": []string{"make"}, "exit_code": 0})
	return s.Turn("Seven").Turn("Taken back").Event("thread_rolled_back", object{"num_turns": 1}).Turn("Eight").Turn("Nine")
}

func shapesOf(turns []chat.Turn) map[string]string {
	shapes := map[string]string{}
	for _, turn := range turns {
		shapes[turn.ID] = turn.Shape
	}
	return shapes
}

// growLineByLine reads a file after each line, whole and from each bookmark of the read before.
// It counts the reads that did go on from one.
func growLineByLine(w *world, name, id string, lines []string) (resumed int) {
	w.t.Helper()
	before := &chat.Chat{}
	for cut := range lines {
		w.Write(name, strings.Join(lines[:cut], "")+lines[cut][:len(lines[cut])*(1+cut%2)/2])
		pass := w.pass()
		whole := must(pass.Read(w.t.Context(), id, nil)).Chat
		if whole == nil {
			continue
		}
		for count := 1; count < len(before.Turns); count++ {
			read := must(pass.Read(w.t.Context(), id, shapesOf(before.Turns[:count]))).Chat
			if read.Turns[0].Skipped {
				resumed++
				read.Turns = slices.Concat(before.Turns[:count], read.Turns[count:])
			}
			equal(w.t, read.Turns, whole.Turns)
			equal(w.t, chat.MergeHead(before, read), chat.MergeHead(before, whole))
		}
		// The archive keeps any step that it has seen.
		for _, old := range before.Turns {
			if turn := lists.Find(whole.Turns, func(turn chat.Turn) bool { return turn.ID == old.ID }); turn.ID != "" {
				equal(w.t, story(*chat.MergeTurn(&old, &turn, false)), story(turn))
			}
		}
		if before = whole; w.t.Failed() {
			w.t.Fatalf("after line %d", cut+1)
		}
	}
	return resumed
}

func TestAReadThatGoesOnEqualsAWholeOne(t *testing.T) {
	inBothModes(t, func(t *testing.T, w *world, s *session) {
		fork := eventful(s.Turn("Before").Turn("The fork").Save().Fork(object{"git": object{"branch": "tips"}}))
		if resumed := growLineByLine(w, fork.Name, fork.ID, fork.Lines); resumed < len(fork.Lines) {
			t.Errorf("only %d reads went on from a bookmark", resumed)
		}
	})
}

func TestOnlyTheTailOfAGrowingFileIsRead(t *testing.T) {
	w := newWorld(t)
	s := w.Legacy(app, nil).Ask("One").Raw("bad").End().Turn("Two").Turn("Three").Save()
	held := shapesOf(w.result(s.ID, nil).Chat.Turns[:2])
	result := w.result(s.Turn("Four").Save().ID, held)
	equal(t, prompts(result.Chat), []string{"", "", "Three", "Four"})
	equal(t, result.Skips, nil)

	w.Write(s.Name, strings.ReplaceAll(s.Text(), "One", "Uno"))
	equal(t, prompts(w.result(s.ID, held).Chat), []string{"Uno", "Two", "Three", "Four"})
}
