package chat

import "slices"

// Family is a chat, followed by its subagents at any depth.
type Family []*Chat

// Work is a turn, with the subagents' turns that belong to it.
type Work struct {
	Chat *Chat
	// Position is the turn's in Chat.
	Position int
	// Call is the position of the step that handed a subagent this work, or else NoCall.
	Call int
	// Guessed means that nothing recorded shows which turn the subagent belongs to.
	Guessed   bool
	Subagents []Work
}

// NoCall stands for the call of a subagent of which only the turn is known.
const NoCall = -1

// StartedBy lists the subagents' turns that have one Call.
func (w Work) StartedBy(call int) []Work {
	return slices.DeleteFunc(slices.Clone(w.Subagents), func(subagent Work) bool { return subagent.Call != call })
}

// Turn is the turn itself.
func (w Work) Turn() *Turn { return &w.Chat.Turns[w.Position] }

// All lists the turn, and after it those of its subagents at any depth.
func (w Work) All() []Work {
	all := []Work{w}
	for _, subagent := range w.Subagents {
		all = append(all, subagent.All()...)
	}
	return all
}

// Work has an entry for each of the first chat's turns. A subagent that belongs to none is left out.
func (f Family) Work() []Work {
	unclaimed := map[string]*Chat{}
	for _, subagent := range f[1:] {
		unclaimed[subagent.ID] = subagent
	}
	return workOf(f[0], unclaimed)
}

func workOf(parent *Chat, unclaimed map[string]*Chat) []Work {
	work := make([]Work, len(parent.Turns))
	for i := range work {
		work[i] = Work{Chat: parent, Position: i, Call: NoCall}
	}
	outline := parent.Outline()
	for _, id := range outline.CalledFirst(parent.Subagents) {
		subagent := unclaimed[id]
		if subagent == nil {
			continue
		}
		delete(unclaimed, id)
		its, handed := subagent.Outline(), workOf(subagent, unclaimed)
		owners, guessed := outline.Owners(its)
		for i, owner := range owners {
			calls := parent.Turns[owner].callsOf(its)
			handed[i].Call, handed[i].Guessed = calls[min(i-slices.Index(owners, owner), len(calls)-1)], guessed
			work[owner].Subagents = append(work[owner].Subagents, handed[i])
		}
	}
	return work
}

// callsOf gives the steps that name a subagent, or else the one call that names none, or else NoCall.
func (t *Turn) callsOf(subagent Outline) []int {
	var naming, unnamed []int
	for i, step := range t.Steps {
		switch tool := step.Tool; {
		case tool == nil:
		case tool.SubagentID == subagent.ID || tool.CallID != "" && tool.CallID == subagent.CallID:
			naming = append(naming, i)
		case tool.HandsOutWork():
			unnamed = append(unnamed, i)
		}
	}
	switch {
	case len(naming) > 0:
		return naming
	case len(unnamed) == 1:
		return unnamed
	default:
		return []int{NoCall}
	}
}

// Only copies the family with the work that keep allows. A turn that is left out takes its subagents' with it.
func (f Family) Only(keep func(Work) bool) (part Family) {
	kept := map[*Turn]bool{}
	for queue := f.Work(); len(queue) > 0; queue = queue[1:] {
		if kept[queue[0].Turn()] = keep(queue[0]); kept[queue[0].Turn()] {
			queue = append(queue, queue[0].Subagents...)
		}
	}
	for _, c := range f {
		head := *c
		head.Turns = nil
		for i, turn := range c.Turns {
			if kept[&c.Turns[i]] {
				head.Turns = append(head.Turns, turn)
			}
		}
		if c == f[0] || len(head.Turns) > 0 {
			part = append(part, &head)
		}
	}
	return part
}

// Roots are the checkouts that the chats belong to or are on a branch of. Some may be repeated or empty.
func (f Family) Roots() (roots []string) {
	for _, c := range f {
		roots = append(roots, c.Links.Repo)
		for _, branch := range c.Links.Branches {
			roots = append(roots, branch.Repo)
		}
	}
	return roots
}
