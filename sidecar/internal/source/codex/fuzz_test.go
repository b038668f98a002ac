package codex_test

import (
	"testing"
	"unicode/utf8"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/dev/codextest"
	"backstory/sidecar/internal/lists"
)

func FuzzSession(f *testing.F) {
	w := newWorld(f)
	f.Add(bareFile)
	f.Add(eventful(w.Legacy(app, nil)).Text())
	f.Add(eventful(w.Paginated(app, nil)).Text())
	f.Fuzz(func(t *testing.T, text string) {
		w := newWorld(t)
		w.Write(bareName, text)
		if c := w.result("bare", nil).Chat; c != nil {
			checkSound(t, c)
		}
	})
}

func FuzzCall(f *testing.F) {
	f.Add("cd a && apply_patch <<E\n"+patch("*** Update File: a", "*** Move to: b", "+x")+"\nE", exited(0, "ok"))
	f.Add("await tools.exec_command({cmd: 'ls', n: 1}); tools.apply_patch(`x`)", `{"output":"","session_id":1}`)
	f.Fuzz(func(t *testing.T, input, output string) {
		w := newWorld(t)
		s := w.Legacy(app, nil).Ask("Go").Call("a", "exec", input).Call("b", "apply_patch", input).Call("c", "shell", object{"command": input})
		checkSound(t, w.read(s.Output("a", output).Output("b", output).Output("c", codextest.Blocks(output))))
	})
}

// checkSound checks what the archive relies on.
func checkSound(t *testing.T, c *chat.Chat) {
	t.Helper()
	distinct := func(ids []string) {
		if len(lists.Without(lists.Union(ids), []string{""})) != len(ids) {
			t.Errorf("ids are missing or repeated: %q", ids)
		}
	}
	distinct(ofTurns(c, func(turn chat.Turn) string { return turn.ID }))
	for _, turn := range c.Turns {
		distinct(lists.Map(turn.Steps, func(step chat.Step) string { return step.ID }))
		for _, text := range append(story(turn), turn.Prompt) {
			if !utf8.ValidString(text) {
				t.Errorf("%q is not UTF-8", text)
			}
		}
	}
}
