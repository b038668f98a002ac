package chat_test

import (
	"strings"
	"testing"

	"backstory/sidecar/internal/chat"
)

func TestOnlyAgrees(t *testing.T) {
	for want, prompts := range map[bool][]string{
		true: {"yes", "Yes!", "ok, go ahead", "let's do option 2 please", "1 and 3", "LGTM 👍", "👍", "continue", "はい", "да, давай"},
		false: {
			"", " \n", "no", "don't do it", "yes, but round down", "fix #123", "implement 4711", "Add tax", "税を足して",
			"yes do this and then do that and then the next one",
		},
	} {
		for _, prompt := range prompts {
			if got := (&chat.Turn{Prompt: prompt}).OnlyAgrees(); got != want {
				t.Errorf("%q only agrees: %t, want %t", prompt, got, want)
			}
		}
	}
	if (&chat.Turn{Prompt: "fix this", Attachments: []chat.Attachment{{Kind: chat.AttachedImage}}}).OnlyAgrees() {
		t.Error("a prompt that points at a picture asks for something")
	}
	if !(&chat.Turn{Prompt: "A background command has ended", Simulated: true}).OnlyAgrees() {
		t.Error("a prompt that no person typed asks for nothing")
	}
}

func exchange(prompt, reply string) *chat.Turn {
	return &chat.Turn{Prompt: prompt, Steps: []chat.Step{{Kind: chat.StepText, Text: reply}}}
}

func TestRequestOf(t *testing.T) {
	ask, yes := exchange("Add tax", "Per state?"), exchange("yes", "Done.")
	lines := strings.Repeat("税の話です。\n", 200)
	for name, test := range map[string]struct {
		turns             []*chat.Turn
		request, proposal string
	}{
		"its own":            {[]*chat.Turn{ask, exchange("Add tips", "Done.")}, "Add tips", ""},
		"accepted":           {[]*chat.Turn{exchange("Older", "Old."), ask, yes}, "Add tax", "Per state?"},
		"accepted twice":     {[]*chat.Turn{ask, exchange("ok", "And round?"), yes}, "Add tax", "And round?"},
		"after no reply":     {[]*chat.Turn{ask, {Prompt: "yes"}, exchange("continue", "")}, "Add tax", "Per state?"},
		"nothing before":     {[]*chat.Turn{yes}, "yes", ""},
		"the turn is gone":   {[]*chat.Turn{ask, nil, yes}, "yes", ""},
		"cut at a line":      {[]*chat.Turn{exchange("Add tax", lines+"Shall I?"), yes}, "Add tax", "…" + strings.Repeat("税の話です。\n", 84) + "Shall I?"},
		"cut in a long line": {[]*chat.Turn{exchange("Add tax", strings.Repeat("税", 900)), yes}, "Add tax", "…" + strings.Repeat("税", 600)},
	} {
		request, proposal := chat.RequestOf(len(test.turns)-1, func(at int) *chat.Turn { return test.turns[at] })
		if request != test.request || proposal != test.proposal {
			t.Errorf("%s: got %q and %q, want %q and %q", name, request, proposal, test.request, test.proposal)
		}
	}
}
