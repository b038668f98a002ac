package index

import (
	"testing"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/lists"
)

// readBy makes a transcript of prompts and replies in turn, as one version of a reader gave it.
func readBy(version int, texts ...string) *chat.Chat {
	c, seen := &chat.Chat{ID: "id", Source: chat.SourceTranscript, ReaderVersion: version}, map[string]int{}
	for i := 0; i < len(texts); i += 2 {
		prompt := texts[i]
		c.Turns = append(c.Turns, chat.Turn{ID: chat.PromptID(prompt, seen[prompt]), Prompt: prompt, Steps: []chat.Step{reply("-0", texts[i+1])}})
		seen[prompt]++
	}
	return c
}

func TestWhichStoredTurnsABetterReaderKeeps(t *testing.T) {
	for name, test := range map[string]struct {
		old, read *chat.Chat
		// kept are positions in old.
		kept []int
	}{
		"one cut from another goes": {readBy(1, "A", "a", "quoted", "rest"), readBy(2, "A", "a\nquoted\nrest"), []int{0}},
		"even with a later turn's prompt": {
			readBy(1, "A", "a", "Go on", "rest", "Go on", "b"), readBy(2, "A", "a\nGo on\nrest", "Go on", "b"), []int{0, 2},
		},
		"but not for the same reader":   {readBy(2, "A", "a", "quoted", "rest"), readBy(2, "A", "a\nquoted\nrest"), []int{0, 1}},
		"one that the file lost stays":  {readBy(1, "A", "<think>B</think>a", "B", "b"), readBy(2, "A", "B a"), []int{0, 1}},
		"a misread prompt keeps its id": {readBy(1, "x</a>\n<query>\nA", "a", "B", "b"), readBy(2, "A", "a", "B", "b"), []int{0, 1}},
	} {
		t.Run(name, func(t *testing.T) {
			x := newIndex(t)
			save(t, x, test.old)
			for range 2 {
				save(t, x, test.read)
				got := load(t, x, "id")
				equal(t, lists.Map(got.Turns, func(turn chat.Turn) string { return turn.ID }),
					lists.Map(test.kept, func(at int) string { return test.old.Turns[at].ID }))
				equal(t, promptsOf(got)[:len(test.read.Turns)], promptsOf(test.read))
			}
		})
	}
}
