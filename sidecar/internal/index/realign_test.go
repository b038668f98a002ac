package index

import (
	"slices"
	"strings"
	"testing"
	"time"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/source"
)

// Each word is a turn: its first letter is the prompt, and the whole of it the reply.
func chatWithoutIDs(words string) *chat.Chat {
	c, seen := &chat.Chat{ID: "c", Source: chat.SourceCLI}, map[string]int{}
	for word := range strings.FieldsSeq(words) {
		prompt := word[:1]
		c.Turns = append(c.Turns, chat.Turn{ID: chat.PromptID(prompt, seen[prompt]), Prompt: prompt, Steps: []chat.Step{reply("only", word)}})
		seen[prompt]++
	}
	return c
}

func TestRepeatedPromptsKeepTheirTurnsWhenTheFirstAreLost(t *testing.T) {
	for name, reads := range map[string][]string{
		"summarised":                         {"g1 a g2", "a g2 b", "g1 a g2 b"},
		"from a repeat":                      {"g1 a g2 b", "g2 b g3", "g1 a g2 b g3"},
		"summarised twice":                   {"g1 a g2", "a g2 b g3", "b g3 g4", "g1 a g2 b g3 g4"},
		"edited after a summary":             {"g1 a g2 b", "a g2 b", "a g2 c", "g1 a g2 c"},
		"cut after a summary":                {"g1 a g2 b", "a g2", "g1 a g2 b"},
		"down to the last turn":              {"g1 a g2", "g2 b", "g1 a g2 b"},
		"nothing but repeats":                {"g1 g2", "g2 g3", "g1 g2 g3"},
		"a rewind that looks like a summary": {"g1 a g2 b1", "g1 b1", "g1 a g2 b1"},
		"growth":                             {"g1 g2", "g1 g2 g3", "g1 g2 g3"},
		"rewound to the start":               {"g1 a g2", "g1 x", "g1 x"},
		"the end lost for good":              {"g1 a g2", "g1", "g1 a g2"},
	} {
		t.Run(name, func(t *testing.T) {
			x := newIndex(t)
			for _, words := range reads[:len(reads)-1] {
				for range 2 {
					read := Read{Store: "store.db", ChatID: "c", At: time.Now(), Result: source.Result{Chat: chatWithoutIDs(words)}}
					read.Prepare(true)
					must(t, x.SaveReads(t.Context(), []Read{read}))
				}
			}
			want, lastRead := chatWithoutIDs(reads[len(reads)-1]).Turns, strings.Fields(reads[len(reads)-2])
			for i := range want {
				want[i].Removed = !slices.Contains(lastRead, want[i].Steps[0].Text)
			}
			equal(t, load(t, x, "c").Turns, want)
		})
	}
}
