package attach

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"backstory/protocol"
	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/index"
)

const taxBranch = 2

// candidateOf has a turn for each word. Its letter is the branch (m for main, t for tax, o for another, ? for none).
// Then e stands for an edit, r for a rejected one, s for a subagent's, and w for lines that are in tax.
func candidateOf(turns string, evidence ...chat.Evidence) *candidate {
	edit := func(decision string) []chat.Step {
		return []chat.Step{{Tool: &chat.Tool{Kind: chat.ToolEdit, Decision: decision}}}
	}
	c := &chat.Chat{ID: "chat", Subagents: []string{"helper"}}
	for i, word := range strings.Fields(turns) {
		turn := chat.Turn{ID: fmt.Sprint(i), Links: map[byte]chat.TurnLinks{
			'm': {Branch: "main", BranchID: 1}, 't': {Branch: "tax", BranchID: taxBranch}, 'o': {Branch: "other", BranchID: 3},
		}[word[0]]}
		for _, letter := range word[1:] {
			switch letter {
			case 'e':
				turn.Steps = edit("")
			case 'r':
				turn.Steps = edit(chat.DecisionRejected)
			case 's':
				turn.Steps = []chat.Step{{Tool: &chat.Tool{Kind: chat.ToolTask, SubagentID: "helper"}}}
			case 'w':
				turn.Links.WroteIn = []int64{taxBranch}
			}
		}
		c.Turns = append(c.Turns, turn)
	}
	of := newCandidate(chat.Family{c, {ID: "helper", Turns: []chat.Turn{{Steps: edit("")}}}})
	if len(evidence) > 0 {
		of.link = &chat.BranchLink{BranchID: taxBranch, Evidence: evidence}
	}
	return of
}

func taxChooser() *chooser {
	return &chooser{branchID: taxBranch, defaultBranch: "main", postedFrom: taxBranch}
}

// ticks draws the offered turns as x and dots.
func ticks(c *chooser, of *candidate) string {
	var drawn strings.Builder
	for _, turn := range c.offer(of).Turns {
		drawn.WriteString(map[bool]string{true: "x", false: "."}[turn.Selected])
	}
	return drawn.String()
}

func TestWhichTurnsBelongToABranch(t *testing.T) {
	for turns, want := range map[string]string{
		"t o ? m":        "x.x.",
		"me m m mew m":   ".xxxx",
		"m tew":          "xx",
		"m te":           "xx",
		"m t":            ".x",
		"m o m oew oe":   "xxxx.",
		"m t tew":        "xxx",
		"m o mew":        "..x",
		"m mr mew":       "xxx",
		"m ms mew":       "..x",
		"m msw":          "xx",
		"m mew m me mew": "xxx.x",
	} {
		c, of := taxChooser(), candidateOf(turns, chat.EvidenceEdits, chat.EvidenceManual)
		c.WholeBranch = true
		if got := ticks(c, of); got != want {
			t.Errorf("%q: got %s; want %s", turns, got, want)
		}
	}
}

func TestWhichChatsAreTaken(t *testing.T) {
	tick := func(turn string, selected bool) protocol.Choice {
		return protocol.Choice{ChatID: "chat", TurnID: turn, Selected: selected}
	}
	choose := func(choices ...protocol.Choice) protocol.AttachParams { return protocol.AttachParams{Choices: choices} }
	type requests = []protocol.AttachParams
	branch, named := protocol.AttachParams{}, protocol.AttachParams{IDs: []string{"chat"}}
	another := protocol.AttachParams{IDs: []string{"another"}}
	oneTurn := protocol.AttachParams{IDs: []string{}, Choices: []protocol.Choice{tick("2", true)}}
	posted := func(c *candidate) {
		c.there, c.posted = true, &index.PostedChat{Turns: map[string]index.PostedTurn{"0": {}}}
	}
	for name, test := range map[string]struct {
		change   func(*candidate)
		requests requests
		want     string
	}{
		"the branch's":                         {nil, requests{branch}, "xx."},
		"not named":                            {nil, requests{branch, another}, "..."},
		"already there":                        {posted, requests{another}, "xx."},
		"named by a marker alone":              {func(c *candidate) { c.there, c.link = true, nil }, requests{branch}, "xxx"},
		"unticked for good":                    {posted, requests{choose(tick("", false)), branch}, "..."},
		"named again":                          {nil, requests{choose(tick("", false)), named}, "xx."},
		"single turns":                         {nil, requests{branch, choose(tick("0", false), tick("2", true)), branch}, ".xx"},
		"one turn alone":                       {nil, requests{branch, oneTurn, branch}, "..x"},
		"one turn more":                        {posted, requests{oneTurn}, "xxx"},
		"one turn, then the chat":              {nil, requests{oneTurn, choose(tick("", true))}, "xxx"},
		"one turn, then the chat named":        {nil, requests{oneTurn, named}, "..x"},
		"one turn, detached and named":         {nil, requests{oneTurn, choose(tick("", false)), named}, "..x"},
		"only what is ticked":                  {nil, requests{branch, {TickedOnly: true}}, "..."},
		"a turn unticked, then the chat named": {nil, requests{branch, choose(tick("0", false)), named}, ".x."},
		"only on the user's word":              {func(c *candidate) { c.link.Evidence = []chat.Evidence{chat.EvidenceManual} }, requests{branch}, "xxx"},
		"not linked":                           {func(c *candidate) { c.link = nil }, requests{branch}, "..."},
		"not linked, but named":                {func(c *candidate) { c.link = nil }, requests{named, branch}, "xxx"},
		"removed":                              {func(c *candidate) { c.Removed = true }, requests{branch}, "..."},
		"removed, but named":                   {func(c *candidate) { c.Removed = true }, requests{named}, "xx."},
		"removed once posted":                  {func(c *candidate) { posted(c); c.Removed = true }, requests{branch}, "x.."},
		"unlinked once posted":                 {func(c *candidate) { posted(c); c.link = nil }, requests{branch}, "..."},
		"unlinked, and another named":          {func(c *candidate) { posted(c); c.link = nil }, requests{another}, "x.."},
	} {
		c, of := taxChooser(), candidateOf("t t o", chat.EvidenceCheckout)
		if test.change != nil {
			test.change(of)
		}
		for _, params := range test.requests {
			c.apply(params, map[string]*candidate{"chat": of, "another": {Chat: &chat.Chat{ID: "another"}}})
		}
		if got := ticks(c, of); got != test.want {
			t.Errorf("%s: got %s; want %s", name, got, test.want)
		}
	}
}

// A client may send all of its ticks with each preview, the latest last. This tries every series of six clicks.
func TestAClickChangesOnlyItsOwnTickAndARepeatedRequestNothing(t *testing.T) {
	const boxes, clicks = 4, 6
	for series := range 2 << (2 * clicks) {
		c, of := taxChooser(), candidateOf("t t o", chat.EvidenceCheckout)
		candidates := map[string]*candidate{"chat": of}
		params := protocol.AttachParams{IDs: [][]string{nil, {"chat"}}[series>>(2*clicks)]}
		c.apply(params, candidates)
		for i := range clicks {
			turn, want := series>>(2*i)%boxes-1, []byte(ticks(c, of))
			click := protocol.Choice{ChatID: "chat", Selected: !c.takes(of)}
			if turn >= 0 {
				click.TurnID, click.Selected = fmt.Sprint(turn), want[turn] == '.'
				want[turn] ^= 'x' ^ '.'
			}
			params.Choices = append(slices.DeleteFunc(params.Choices, func(earlier protocol.Choice) bool { return earlier.TurnID == click.TurnID }), click)
			for range 2 {
				c.apply(params, candidates)
				if turn >= 0 && ticks(c, of) != string(want) || turn < 0 && c.takes(of) != click.Selected {
					t.Fatalf("%+v gives %s", params, ticks(c, of))
				}
			}
		}
	}
}
