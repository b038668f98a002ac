package chat

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
)

func minute(digit byte) time.Time { return time.Date(2026, 3, 2, 12, int(digit-'0'), 0, 0, time.UTC) }

// chatOf has a turn for each word. A digit is the minute at which it started, and each letter a step: n calls the
// subagent by its name, c by the call's id alone, x does so with an unknown tool, u names nobody, and o names another.
func chatOf(id, turns string) *Chat {
	c := &Chat{ID: id, Source: SourceIDE}
	for i, word := range strings.Fields(turns) {
		turn := Turn{ID: fmt.Sprint(id, i)}
		for _, letter := range []byte(word) {
			if letter >= '0' && letter <= '9' {
				turn.StartedAt = minute(letter)
				continue
			}
			turn.Steps = append(turn.Steps, Step{Tool: map[byte]*Tool{
				'n': {Kind: ToolTask, SubagentID: "helper", CallID: fmt.Sprint("call", i)},
				'c': {Kind: ToolTask, CallID: "call"},
				'x': {Kind: ToolOther, CallID: "call"},
				'u': {Kind: ToolTask},
				'o': {Kind: ToolTask, SubagentID: "other", CallID: "other's"},
			}[letter]})
		}
		c.Turns = append(c.Turns, turn)
	}
	return c
}

// drawn gives "turn.step" for each turn of a subagent, with ? after a guess.
func drawn(f Family) string {
	var words []string
	for _, work := range f.Work() {
		for _, subagent := range work.Subagents {
			words = append(words, fmt.Sprintf("%d.%d%s", work.Position, subagent.Call, map[bool]string{true: "?"}[subagent.Guessed]))
		}
	}
	return strings.Join(words, " ")
}

func TestWhichTurnASubagentBelongsTo(t *testing.T) {
	byCall := func(_, helper *Chat) { helper.Parent = &Parent{CallID: "call"} }
	for name, test := range map[string]struct {
		parent, helper string
		change         func(parent, helper *Chat)
		want           string
	}{
		"named, whatever the times":      {"1 2-n 3", "4", nil, "1.1"},
		"by its call":                    {"o oc", "-", byCall, "1.1"},
		"by the call of an unknown tool": {"o x", "-", byCall, "1.0"},
		"by its name and its call":       {"n - n", "- -", func(_, helper *Chat) { helper.Parent = &Parent{CallID: "call0"} }, "0.0 2.0"},
		"called again":                   {"nn - n", "- - -", nil, "0.0 0.1 2.0"},
		"more turns than calls":          {"n n", "- - -", nil, "0.0 1.0 1.0"},
		"its call was edited away":       {"1 5o", "3", byCall, ""},
		"a transcript has no call ids": {"1 2u 5", "3", func(parent, helper *Chat) {
			byCall(parent, helper)
			parent.Source = SourceTranscript
		}, "1.0"},
		"while a turn ran":          {"1u 2 5u", "3 6", nil, "1.-1 1.-1"},
		"by when it was made":       {"1 2uu 5", "-", func(_, helper *Chat) { helper.CreatedAt = minute('3') }, "1.-1"},
		"before every turn":         {"2 3", "1", nil, "0.-1"},
		"the only turn":             {"u", "-", nil, "0.0"},
		"no times":                  {"- u u", "-", nil, "1.0?"},
		"no times and no calls":     {"- -", "-", nil, "0.-1?"},
		"undated turns in between":  {"1u 2 - u 5u", "3", nil, "3.0?"},
		"only when it last changed": {"1u 2u 5u", "-", func(_, helper *Chat) { helper.UpdatedAt = minute('3') }, "1.0?"},
		"a parent with no turn":     {"", "3", nil, ""},
	} {
		parent, helper := chatOf("chat", test.parent), chatOf("helper", test.helper)
		if parent.Subagents = []string{"missing", "helper"}; test.change != nil {
			test.change(parent, helper)
		}
		if got := drawn(Family{parent, helper}); got != test.want {
			t.Errorf("%s: got %q; want %q", name, got, test.want)
		}
	}
}

func turnIDs(work []Work) (ids []string) {
	for _, turn := range work {
		for _, each := range turn.All() {
			ids = append(ids, each.Turn().ID)
		}
	}
	return ids
}

func TestAPartOfAFamilyKeepsItsSubagentsWithTheirTurns(t *testing.T) {
	parent, helper, other := chatOf("chat", "n - n"), chatOf("helper", "- o"), chatOf("other", "n")
	parent.Subagents, helper.Subagents, other.Subagents = []string{"helper"}, []string{"other"}, []string{"helper", "chat"}
	whole := Family{parent, other, helper}
	for dropped, want := range map[string][]string{
		"":       {"chat0", "helper0", "chat1", "chat2", "helper1", "other0"},
		"chat0":  {"chat1", "chat2", "helper1", "other0"},
		"chat2":  {"chat0", "helper0", "chat1"},
		"other0": {"chat0", "helper0", "chat1", "chat2", "helper1"},
	} {
		part := whole.Only(func(work Work) bool { return work.Turn().ID != dropped })
		held := 0
		for _, c := range part {
			held += len(c.Turns)
		}
		if got := turnIDs(part.Work()); !slices.Equal(got, want) || held != len(want) {
			t.Errorf("without %q: got %v in %d turns; want %v", dropped, got, held, want)
		}
	}
}
