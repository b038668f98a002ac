package chat

import (
	"cmp"
	"slices"
	"time"
)

// Outline is all that it takes to tell which turn a subagent belongs to. It holds no text, so the linker can have one
// without unpacking a chat.
type Outline struct {
	// CallID names the parent's call that started a subagent.
	ID, CallID           string
	Source               Source
	CreatedAt, UpdatedAt time.Time
	Turns                []TurnOutline
}

// TurnOutline is one turn of an Outline.
type TurnOutline struct {
	StartedAt time.Time
	Spawns    []string
}

// Spawns lists the ids of the subagents that a turn called, and of the calls that may have started one.
// A call that names no subagent gives "" for it.
func (t *Turn) Spawns() (ids []string) {
	for _, step := range t.Steps {
		tool := step.Tool
		if tool == nil {
			continue
		}
		if tool.Kind == ToolTask || tool.SubagentID != "" {
			ids = append(ids, tool.SubagentID)
		}
		if (tool.Kind == ToolTask || tool.Kind == ToolOther) && tool.CallID != "" {
			ids = append(ids, tool.CallID)
		}
	}
	return ids
}

// Outline leaves out a chat's text.
func (c *Chat) Outline() Outline {
	outline := Outline{ID: c.ID, Source: c.Source, CreatedAt: c.CreatedAt, UpdatedAt: c.UpdatedAt}
	if c.Parent != nil {
		outline.CallID = c.Parent.CallID
	}
	for _, turn := range c.Turns {
		outline.Turns = append(outline.Turns, TurnOutline{turn.StartedAt, turn.Spawns()})
	}
	return outline
}

// Owners gives, for each turn of a subagent, the position of the parent's turn that it belongs to:
//
//  1. that of the call which names it. A subagent that is called again gains one turn for each call;
//  2. none, if its call was recorded and the user has since edited that away;
//  3. else the turn that was running. Where the times leave several, it is guessed.
func (parent Outline) Owners(subagent Outline) (positions []int, guessed bool) {
	callers := parent.callers(subagent)
	if len(callers) == 0 {
		// A transcript gives its calls no ids, so there the lack of one proves nothing.
		if len(parent.Turns) == 0 || subagent.CallID != "" && parent.Source != SourceTranscript {
			return nil, false
		}
		callers = make([]int, 1)
		callers[0], guessed = parent.runningAt(subagent)
	}
	for i := range subagent.Turns {
		positions = append(positions, callers[min(i, len(callers)-1)])
	}
	return positions, guessed
}

// CalledFirst orders subagents for the parent to claim. One that it does not call may be a subagent of one that it does.
func (parent Outline) CalledFirst(subagents []string) []string {
	called := map[string]bool{}
	for _, turn := range parent.Turns {
		for _, id := range turn.Spawns {
			called[id] = true
		}
	}
	return slices.Concat(slices.DeleteFunc(slices.Clone(subagents), func(id string) bool { return !called[id] }),
		slices.DeleteFunc(slices.Clone(subagents), func(id string) bool { return called[id] }))
}

// callers has a turn's position once for each of its calls of a subagent.
func (parent Outline) callers(subagent Outline) (positions []int) {
	for position, turn := range parent.Turns {
		var byID, byCall int
		for _, id := range turn.Spawns {
			if id == subagent.ID {
				byID++
			} else if id == subagent.CallID && id != "" {
				byCall++
			}
		}
		for range max(byID, byCall) {
			positions = append(positions, position)
		}
	}
	return positions
}

// runningAt guesses the first turn that handed out work without naming to whom, or else the first that may have run.
func (parent Outline) runningAt(subagent Outline) (position int, guessed bool) {
	began := subagent.CreatedAt
	if len(subagent.Turns) > 0 {
		began = cmp.Or(began, subagent.Turns[0].StartedAt)
	}
	from, to, at := 0, len(parent.Turns), cmp.Or(began, subagent.UpdatedAt)
	for i := 1; i < to && !at.IsZero(); i++ {
		if start := parent.Turns[i].StartedAt; start.After(at) {
			to = i
		} else if !start.IsZero() {
			from = i
		}
	}
	calling := slices.IndexFunc(parent.Turns[from:to], func(turn TurnOutline) bool { return slices.Contains(turn.Spawns, "") })
	return from + max(calling, 0), to-from > 1 || began.IsZero() && len(parent.Turns) > 1
}
