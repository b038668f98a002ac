package app

import (
	"context"
	"slices"

	"backstory/protocol"
	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/opik"
)

// family is a chat with its subagents' turns after its own, so that all are redacted together.
type family struct {
	chat *chat.Chat
	// subagents has an entry for each of the chat's own turns.
	subagents [][]opik.Subagent
}

// callSite is where in a chat a subagent was given work. A step of -1 means that only the turn is known.
type callSite struct{ turn, step int }

func (a *App) loadFamily(ctx context.Context, id string) (f family, err error) {
	if f.chat, err = a.storedChat(ctx, id); err != nil {
		return f, err
	}
	parent := *f.chat
	f.subagents, err = a.adoptSubagents(ctx, f.chat, &parent, map[string]bool{id: true})
	return f, err
}

// adoptSubagents appends the turns of parent's subagents to whole, and says under which of parent's turns each goes.
func (a *App) adoptSubagents(ctx context.Context, whole, parent *chat.Chat, adopted map[string]bool) ([][]opik.Subagent, error) {
	byTurn := make([][]opik.Subagent, len(parent.Turns))
	for _, id := range subagentIDs(parent) {
		if adopted[id] {
			continue
		}
		adopted[id] = true
		child, err := a.index.Chat(ctx, id)
		if protocol.IsProblem(err, protocol.ProblemNotFound) {
			continue
		}
		if err != nil {
			return nil, err
		}
		sites := callSites(parent, child)
		if len(sites) == 0 {
			continue
		}
		nested, err := a.adoptSubagents(ctx, whole, child, adopted)
		if err != nil {
			return nil, err
		}
		// A subagent that is called again gets one more turn for each call.
		for i, turn := range child.Turns {
			site := sites[min(i, len(sites)-1)]
			byTurn[site.turn] = append(byTurn[site.turn], opik.Subagent{Step: site.step, Turn: len(whole.Turns), Subagents: nested[i]})
			whole.Turns = append(whole.Turns, turn)
		}
	}
	return byTurn, nil
}

func subagentIDs(parent *chat.Chat) []string {
	ids := slices.Clone(parent.Subagents)
	for _, site := range toolCalls(parent, func(tool *chat.Tool) bool { return tool.SubagentID != "" }) {
		ids = append(ids, parent.Turns[site.turn].Steps[site.step].Tool.SubagentID)
	}
	return ids
}

func toolCalls(c *chat.Chat, match func(*chat.Tool) bool) []callSite {
	var sites []callSite
	for turn := range c.Turns {
		for step, candidate := range c.Turns[turn].Steps {
			if candidate.Tool != nil && match(candidate.Tool) {
				sites = append(sites, callSite{turn, step})
			}
		}
	}
	return sites
}

// callSites is empty for a subagent whose call the user has edited away.
func callSites(parent, child *chat.Chat) []callSite {
	callID := ""
	if child.Parent != nil {
		callID = child.Parent.CallID
	}
	sites := toolCalls(parent, func(tool *chat.Tool) bool {
		return tool.SubagentID == child.ID || callID != "" && tool.CallID == callID
	})
	if len(sites) > 0 || callID != "" {
		return sites
	}
	// Early versions of Cursor did not record the call, which leaves the turn that was running.
	turn := len(parent.Turns) - 1
	for turn > 0 && !child.CreatedAt.IsZero() && parent.Turns[turn].StartedAt.After(child.CreatedAt) {
		turn--
	}
	if turn < 0 {
		return nil
	}
	sites = toolCalls(parent, func(tool *chat.Tool) bool { return tool.Kind == chat.ToolTask && tool.SubagentID == "" })
	if sites = slices.DeleteFunc(sites, func(site callSite) bool { return site.turn != turn }); len(sites) == 1 {
		return sites
	}
	return []callSite{{turn, -1}}
}

// work lists what subagents did, at any depth.
func (f family) work(subagents []opik.Subagent) []*chat.Turn {
	var turns []*chat.Turn
	for _, subagent := range subagents {
		turns = append(append(turns, &f.chat.Turns[subagent.Turn]), f.work(subagent.Subagents)...)
	}
	return turns
}
