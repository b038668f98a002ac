package claudecode_test

import (
	"encoding/json"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/dev/claudetest"
)

func shapesOf(turns []chat.Turn) map[string]string {
	shapes := map[string]string{}
	for _, turn := range turns {
		shapes[turn.ID] = turn.Shape
	}
	return shapes
}

func TestAGrowingFileIsReadFromWhereItWasLeft(t *testing.T) {
	w := newWorld(t)
	c := w.chat().Title("Mine").Turn("One").Turn("Two").Turn("Three")
	held := shapesOf(w.read(c.ID).Turns[:2])
	got := w.result(c.Record(object{"type": "ai-title", "aiTitle": "Generated"}).Turn("Four").ID, held).Chat
	equal(t, prompts(got), []string{"", "", "Three", "Four"})
	equal(t, []any{got.Turns[1].Skipped, got.Title, got.Place.Folders}, []any{true, "", []string{folder}})

	writeFile(t, c.Path, strings.Replace(readFile(t, c.Path), "One", "Uno", 1))
	equal(t, prompts(w.result(c.ID, held).Chat), []string{"Uno", "Two", "Three", "Four"})
	writeFile(t, c.Path, "")
	equal(t, prompts(w.result(c.Turn("Anew").ID, held).Chat), []string{"Anew"})
}

func TestAResumedReadEqualsAWholeOne(t *testing.T) {
	resumed := 0
	for seed := range uint64(12) {
		random, w := rand.New(rand.NewPCG(seed, 0)), newWorld(t)
		c := w.chat().Turn("Start")
		var open, points []string
		moves := []func(){
			func() { points = append(points, c.Last); c.Turn("Go") },
			func() { points = append(points, c.Last); c.Turn("Write", claudetest.Write("/a", "x")) },
			func() { open = append(open, c.Call("Bash", object{"command": "make"})) },
			func() { queue(c, "Also", "prompt") },
			func() { c.User("<command-name>/review</command-name>") },
			func() { c.Do(say("Well.")) },
			func() { c.User("<bash-stdout>listed</bash-stdout>") },
			func() {
				if len(open) > 0 {
					c.Result(open[0], "ok", false, object{"backgroundTaskId": "b"})
					open = open[1:]
				}
			},
			func() {
				c.User(`<task-notification><task-id>b</task-id><summary>Background command "a" completed (exit code 0)</summary></task-notification>`)
			},
			func() {
				if len(points) > 0 {
					at := random.IntN(len(points))
					c.Last, points = points[at], points[:at]
					c.Turn("Again")
				}
			},
		}
		stored := w.read(c.ID).Turns
		for range 30 {
			moves[random.IntN(len(moves))]()
			got := w.result(c.ID, shapesOf(stored[:random.IntN(len(stored))])).Chat.Turns
			for i, turn := range got {
				if turn.Skipped {
					got[i], resumed = stored[i], resumed+1
				}
			}
			want := w.read(c.ID).Turns
			equal(t, asStored(t, got), asStored(t, want))
			stored = got
		}
	}
	if resumed == 0 {
		t.Fatal("no read was resumed")
	}
}

func asStored(t *testing.T, turns []chat.Turn) string {
	text, err := json.MarshalIndent(turns, "", " ")
	must(t, err)
	return string(text)
}

func FuzzRead(f *testing.F) {
	w := newWorld(f)
	c := w.chat().Turn("Go", claudetest.Write("/a", "\tx"), claudetest.Shell("make", "no", 2),
		claudetest.Tool("Edit", object{"old_string": "A", "new_string": "b"}, "", object{"originalFile": "\tA", "structuredPatch": []object{{"lines": []string{"-  A", ""}}}}))
	repeat(c, c.Call("Task", object{}), "a1", "assistant", claudetest.Text("Hm."))
	f.Add(readFile(f, queue(c, "Also", "prompt").User("Side", object{"isSidechain": true}).Path))
	f.Fuzz(func(t *testing.T, text string) {
		w := newWorld(t)
		c := w.chat().Append(text)
		if got := w.result(c.ID, nil).Chat; got != nil {
			for _, tool := range tools(got) {
				if !utf8.ValidString(tool.Output+tool.Diff+tool.Error) || tool.Arguments != "" && !json.Valid([]byte(tool.Arguments)) {
					t.Errorf("got %+v", tool)
				}
			}
		}
	})
}
