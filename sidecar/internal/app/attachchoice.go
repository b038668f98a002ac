package app

import (
	"maps"
	"slices"

	"backstory/protocol"
	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/index"
)

// candidate is a chat that may go on a pull request.
type candidate struct {
	*chat.Chat
	subagents []*chat.Chat
	// link is nil unless the chat is on the branch.
	link *chat.BranchLink
	// there means that the comment holds the chat. posted is what it holds of it, if this machine knows.
	there  bool
	posted *index.PostedChat
	// read names a file of the branch that a chat from elsewhere looked at.
	read string
}

// chooser decides which chats and turns are posted: by the user's ticks, and where there are none by the rules.
type chooser struct {
	index.AttachChoices
	branchID      int64
	defaultBranch string
	// postedFrom is the branch that the comment was last posted from.
	postedFrom int64
}

// apply takes in what a request changes. Applying it twice changes nothing more.
func (c *chooser) apply(params protocol.AttachParams, candidates map[string]*candidate) {
	if params.Mode != "" {
		c.Mode = params.Mode
	}
	if params.OpikLinks != nil {
		c.OpikLinks = params.OpikLinks
	}
	if params.IDs != nil || len(params.Choices) == 0 {
		c.WholeBranch = len(params.IDs) == 0 && len(params.Choices) == 0
	}
	for _, id := range params.IDs {
		c.TickChat(id, true)
	}
	for _, choice := range params.Choices {
		if choice.TurnID == "" {
			c.TickChat(choice.ChatID, choice.Selected)
		} else {
			c.tickTurn(candidates[choice.ChatID], choice.TurnID, choice.Selected)
		}
	}
}

func (c *chooser) tickTurn(of *candidate, turnID string, selected bool) {
	choice := c.Chats[of.ID]
	turns := map[string]bool{}
	maps.Copy(turns, choice.Turns)
	if selected && !c.takes(of) {
		choice.Selected, choice.OnlyTicked = &selected, true
		maps.DeleteFunc(turns, func(_ string, ticked bool) bool { return ticked })
	}
	turns[turnID], choice.Turns = selected, turns
	c.Set(of.ID, choice)
}

// takes reports whether a chat goes into the comment, provided that one of its turns does.
func (c *chooser) takes(of *candidate) bool {
	switch selected := c.Chats[of.ID].Selected; {
	case selected != nil:
		return *selected
	case of.there:
		leftTheBranch := of.link == nil && of.posted != nil && c.postedFrom == c.branchID
		return !c.WholeBranch || !leftTheBranch
	default:
		return c.WholeBranch && of.link != nil && !of.Removed
	}
}

// turns says of each turn whether it goes with its chat.
func (c *chooser) turns(of *candidate) []bool {
	choice := c.Chats[of.ID]
	taken := make([]bool, len(of.Turns))
	switch {
	case choice.OnlyTicked:
	case !choice.Ticked() && of.posted != nil && (of.link == nil || of.Removed): // it stays, and nothing more of it leaves
		for i, turn := range of.Turns {
			_, taken[i] = of.posted.Turns[turn.ID]
		}
	case of.link == nil || slices.Equal(of.link.Evidence, []chat.Evidence{chat.EvidenceManual}):
		taken = slices.Repeat([]bool{true}, len(of.Turns))
	default:
		taken = c.branchTurns(of)
	}
	for i, turn := range of.Turns {
		if ticked, set := choice.Turns[turn.ID]; set {
			taken[i] = ticked
		}
	}
	return taken
}

// branchTurns takes the turns that ran on the branch, wrote in it or have no known branch, and the planning:
// edit-free turns on the default branch that lead straight to a turn that wrote in it.
func (c *chooser) branchTurns(of *candidate) []bool {
	taken := make([]bool, len(of.Turns))
	leadsToWriting := false
	for i, turn := range slices.Backward(of.Turns) {
		ranHere, edits := turn.Links.BranchID == c.branchID, hasEdits(&turn, of.subagents)
		wroteHere := slices.Contains(turn.Links.WroteIn, c.branchID) || ranHere && edits
		plans := leadsToWriting && !edits && turn.Links.Branch != "" && turn.Links.Branch == c.defaultBranch
		taken[i] = ranHere || wroteHere || plans || turn.Links.Branch == ""
		leadsToWriting = wroteHere || plans
	}
	return taken
}

func hasEdits(turn *chat.Turn, subagents []*chat.Chat) bool {
	return len(turn.Edits()) > 0 || slices.ContainsFunc(startedBy(turn, subagents), func(subagent *chat.Chat) bool {
		return slices.ContainsFunc(subagent.Turns, func(t chat.Turn) bool { return len(t.Edits()) > 0 })
	})
}

// startedBy gives the subagents that a turn started, at any depth.
func startedBy(turn *chat.Turn, subagents []*chat.Chat) []*chat.Chat {
	var started []*chat.Chat
	var visit func(*chat.Turn)
	visit = func(turn *chat.Turn) {
		for _, subagent := range subagents {
			called := slices.ContainsFunc(turn.Steps, func(step chat.Step) bool { return starts(step.Tool, subagent) })
			if slices.Contains(started, subagent) || !called && !subagent.StartedDuring(turn) {
				continue
			}
			started = append(started, subagent)
			for i := range subagent.Turns {
				visit(&subagent.Turns[i])
			}
		}
	}
	visit(turn)
	return started
}

// placeUncalled gives a subagent that no call names to the turn that was running. Without times that would be a guess,
// and a wrong one could post another branch's work.
func placeUncalled(parent, subagent *chat.Chat) {
	sites := callSites(parent, subagent)
	if len(sites) == 0 || !slices.Contains(parent.Subagents, subagent.ID) && (subagent.Parent == nil || subagent.Parent.ChatID != parent.ID) {
		return
	}
	turn := &parent.Turns[sites[0].turn]
	called := sites[0].step >= 0 && starts(turn.Steps[sites[0].step].Tool, subagent)
	if dated := !subagent.CreatedAt.IsZero() && !turn.StartedAt.IsZero(); !called && (dated || len(parent.Turns) == 1) {
		subagent.Parent = &chat.Parent{ChatID: parent.ID, TurnID: turn.ID}
	}
}

func starts(tool *chat.Tool, subagent *chat.Chat) bool {
	return tool != nil && (tool.SubagentID == subagent.ID || tool.CallID != "" && subagent.Parent != nil && subagent.Parent.CallID == tool.CallID)
}

// chosenChat is a chat with only the turns to post.
type chosenChat struct {
	*chat.Chat
	// numbers are the turns' places in the whole chat, from 1.
	numbers   []int
	subagents []*chat.Chat
	// whole is the chat and its subagents, with nothing left out.
	whole []*chat.Chat
}

func (c *candidate) only(taken []bool) chosenChat {
	head := *c.Chat
	head.Turns = nil
	chosen := chosenChat{Chat: &head, whole: append([]*chat.Chat{c.Chat}, c.subagents...)}
	for i, turn := range c.Turns {
		if !taken[i] {
			continue
		}
		head.Turns, chosen.numbers = append(head.Turns, turn), append(chosen.numbers, i+1)
		for _, subagent := range startedBy(&turn, c.subagents) {
			if !slices.Contains(chosen.subagents, subagent) {
				chosen.subagents = append(chosen.subagents, subagent)
			}
		}
	}
	return chosen
}

const offeredPromptLength = 120

func (c *chooser) offer(of *candidate) protocol.OfferedChat {
	taken := c.turns(of)
	offered := protocol.OfferedChat{
		ID: of.ID, Title: of.DisplayTitle(), Reason: of.reason(), Turns: make([]protocol.OfferedTurn, len(of.Turns)),
		Selected: c.takes(of),
	}
	for i, turn := range of.Turns {
		offered.Turns[i] = protocol.OfferedTurn{
			ID: turn.ID, Prompt: chat.Excerpt(turn.Prompt, offeredPromptLength), Branch: protocol.Known(turn.Links.Branch),
			Selected: offered.Selected && taken[i],
		}
	}
	return offered
}

func (c *candidate) reason() string {
	switch {
	case c.Removed:
		return "Cursor no longer has this chat"
	case c.link != nil:
		return c.link.Explanation
	case c.there:
		return "Already on the pull request"
	case c.read != "":
		return "Not on this branch, but it read " + c.read
	default:
		return "Not on this branch"
	}
}
