package attach

import (
	"slices"
	"time"

	"backstory/protocol"
	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/index"
	"backstory/sidecar/internal/link"
)

// candidate is a chat that may go on a pull request.
type candidate struct {
	*chat.Chat
	// family is whole. Of postable, no subagent has a turn that is guessed: a wrong guess could post another branch's work.
	family, postable chat.Family
	// link is nil unless the chat is on the branch.
	link *chat.BranchLink
	// there means that the comment holds the chat. posted is what it holds of it, if this machine knows.
	there  bool
	posted *index.PostedChat
	// unplaced means that it may have run in a local-only repository.
	unplaced bool
	// merged are the turns whose work the pull request's base already holds.
	merged map[string]bool
	// idle means that it touched nothing in the repository, while another chat wrote lines of the branch.
	idle bool
	// read names a file of the branch that a chat from elsewhere looked at.
	read string
}

func newCandidate(family chat.Family) *candidate {
	for i := range family[0].Turns {
		family[0].Turns[i].Number = i + 1
	}
	return &candidate{Chat: family[0], family: family, postable: family.Only(func(work chat.Work) bool { return !work.Guessed })}
}

// chooser decides which chats and turns are posted: by the user's ticks, and where there are none by the rules.
type chooser struct {
	index.AttachChoices
	branchID      int64
	defaultBranch string
	managed       bool
	// postedFrom is the branch that the comment was last posted from.
	postedFrom int64
	// candidates are those of the draft, if there is one.
	candidates map[string]*candidate
	// arrivals are as in link.BranchScope.
	arrivals []time.Time
}

// apply takes in what a request changes. Applying it twice changes nothing more.
func (c *chooser) apply(params protocol.AttachParams, candidates map[string]*candidate) {
	if params.IDs != nil || len(params.Choices) == 0 || params.TickedOnly {
		c.WholeBranch = len(params.IDs) == 0 && len(params.Choices) == 0 && !params.TickedOnly
	}
	applyTicks(&c.AttachChoices, params, func(id string) bool { return c.takesByRule(candidates[id]) },
		func(id string) []string { return candidates[id].removedTurns() })
}

// takes reports whether a chat goes into the comment, provided that one of its turns does.
func (c *chooser) takes(of *candidate) bool {
	if selected := c.Chats[of.ID].Selected; selected != nil {
		return *selected
	}
	return c.takesByRule(of)
}

func (c *chooser) takesByRule(of *candidate) bool {
	if of.there {
		leftTheBranch := of.link == nil && of.posted != nil && c.postedFrom == c.branchID
		return !c.WholeBranch || !leftTheBranch
	}
	return c.WholeBranch && of.link != nil && !of.needsNaming() && (!of.isMerged(c.branchID) && !of.idle || of.isLinkedByHand())
}

// turns says of each turn whether it goes with its chat.
func (c *chooser) turns(of *candidate) []bool {
	choice := c.Chats[of.ID]
	taken := make([]bool, len(of.Turns))
	switch {
	case choice.OnlyTicked:
	case !choice.Ticked() && of.posted != nil && (of.link == nil || of.needsNaming()): // it stays, and nothing more of it leaves
		for i, turn := range of.Turns {
			_, taken[i] = of.posted.Turns[turn.ID]
		}
	case of.link == nil || slices.Equal(of.link.Evidence, []chat.Evidence{chat.EvidenceManual}):
		taken = slices.Repeat([]bool{true}, len(of.Turns))
	default:
		taken = c.branchTurns(of)
	}
	asked := c.asked(of)
	asked.ByName = true // whether the chat is taken is another question
	for i, turn := range of.Turns {
		if ticked, set := choice.Turns[turn.ID]; set {
			taken[i] = ticked
		} else if turn.Copied && c.untickedInAnother(turn) {
			taken[i] = false
		}
		taken[i] = taken[i] && asked.Admits(of.Chat, &turn)
	}
	return taken
}

// untickedInAnother reports whether the user held back a fork's turn in the chat that it was copied from.
func (c *chooser) untickedInAnother(copied chat.Turn) bool {
	for id, other := range c.candidates {
		for turnID, ticked := range c.Chats[id].Turns {
			if !ticked && slices.ContainsFunc(other.Turns, func(turn chat.Turn) bool { return turn.ID == turnID && turn.RequestID == copied.RequestID }) {
				return true
			}
		}
	}
	return false
}

// branchTurns leaves merged work out, unless the user asks for a chat that has no other.
func (c *chooser) branchTurns(of *candidate) []bool {
	scope := link.BranchScope{ID: c.branchID, Default: c.defaultBranch, Merged: of.merged, Arrivals: c.arrivals, Managed: c.managed}
	if (c.Chats[of.ID].Ticked() || of.isLinkedByHand()) && of.isMerged(c.branchID) {
		scope.Merged = nil
	}
	return scope.Turns(of.postable.Work())
}

// chosenChat is a chat with only the turns to post.
type chosenChat struct {
	*chat.Chat
	// part is that chat and its subagents, and whole the same with nothing left out.
	part, whole chat.Family
}

// only keeps the chat's turns that are taken, with their subagents'.
func (c *candidate) only(taken []bool) chosenChat {
	return c.keeping(func(work chat.Work) bool { return work.Chat.ID != c.ID || taken[work.Position] })
}

func (c *candidate) keeping(keep func(chat.Work) bool) chosenChat {
	part := c.postable.Only(keep)
	return chosenChat{Chat: part[0], part: part, whole: c.family}
}

const offeredPromptLength = 120

func (c *chooser) offer(of *candidate) protocol.OfferedChat {
	taken := c.turns(of)
	offered := protocol.OfferedChat{
		ID: of.ID, Title: of.DisplayTitle(), Agent: of.Agent.ID(), Reason: of.reason(c.branchID), Turns: make([]protocol.OfferedTurn, len(of.Turns)),
		Selected: c.takes(of),
	}
	for i, turn := range of.Turns {
		offered.Turns[i] = protocol.OfferedTurn{
			ID: turn.ID, Prompt: chat.PromptExcerpt(turn.Prompt, offeredPromptLength), Branch: protocol.Known(turn.Links.Branch),
			Selected: offered.Selected && taken[i], Removed: turn.Removed,
		}
	}
	return offered
}

func (c *candidate) reason(branchID int64) string {
	switch {
	case c.Removed:
		return c.Agent.Name() + " no longer has this chat"
	case c.unplaced:
		return "It may have run in a local-only repository"
	case c.isMerged(branchID):
		return "The pull request's base already holds its work"
	case c.idle:
		return "It ran while the branch was checked out, and touched nothing in the repository"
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
