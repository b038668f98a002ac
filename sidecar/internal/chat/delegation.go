package chat

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"time"
)

// Delegation is a call that hands out work, and the subagent that did it.
type Delegation struct {
	Chat *Chat
	Turn *Turn
	Call *Tool
}

// HandsOutWork reports whether the call starts a subagent without saying which.
func (t *Tool) HandsOutWork() bool { return t != nil && t.Kind == ToolTask && t.SubagentID == "" }

// task gives the prompt that a call hands out, and the subagent that it asks to go on.
func (t *Tool) task() (prompt, resumed string) {
	var arguments struct{ Prompt, Resume string }
	_ = json.Unmarshal([]byte(t.Arguments), &arguments) // a field of another type costs only itself
	return plainWords(arguments.Prompt), arguments.Resume
}

func plainWords(text string) string { return strings.Join(strings.Fields(text), " ") }

// NameSubagents sets SubagentID on the calls whose prompt is the first of a subagent that no call names, and returns them.
// Where that leaves a doubt about the turn, the call stays as it is.
func (f Family) NameSubagents() (named []Delegation) {
	callers, members, byPrompt := f.callers(), map[string]*Chat{}, map[string][]*Chat{}
	for i, c := range f {
		if members[c.ID] = c; i > 0 && len(c.Turns) > 0 && c.Turns[0].Prompt != "" {
			prompt := plainWords(c.Turns[0].Prompt)
			byPrompt[prompt] = append(byPrompt[prompt], c)
		}
	}
	for _, c := range f {
		open := map[string][]Delegation{}
		for _, call := range c.openCalls() {
			prompt, resumed := call.Call.task()
			if resumed == "" {
				open[prompt] = append(open[prompt], call)
			} else if members[resumed] != nil && resumed != c.ID {
				call.Call.SubagentID, named = resumed, append(named, call)
			}
		}
		for prompt, calls := range open {
			subagents := slices.DeleteFunc(slices.Clone(byPrompt[prompt]), func(subagent *Chat) bool {
				return callers[subagent.ID] != "" || !mayHaveStarted(c, subagent, members, callers)
			})
			for _, paired := range pair(calls, subagents) {
				callers[paired.Call.SubagentID], named = c.ID, append(named, paired)
			}
		}
	}
	return named
}

// callers maps each subagent that a call names to the chat of that call.
func (f Family) callers() map[string]string {
	callers := map[string]string{}
	for _, c := range f {
		for _, turn := range c.Turns {
			for _, step := range turn.Steps {
				if step.Tool != nil && step.Tool.SubagentID != "" {
					if _, resumed := step.Tool.task(); resumed == "" {
						callers[step.Tool.SubagentID] = c.ID
					}
				}
			}
		}
	}
	return callers
}

func (c *Chat) openCalls() (calls []Delegation) {
	for i := range c.Turns {
		for _, step := range c.Turns[i].Steps {
			if step.Tool.HandsOutWork() {
				calls = append(calls, Delegation{c, &c.Turns[i], step.Tool})
			}
		}
	}
	return calls
}

// mayHaveStarted allows for a subagent's own subagents being filed beside it, under its parent.
func mayHaveStarted(c, subagent *Chat, members map[string]*Chat, callers map[string]string) bool {
	filed := cmp.Or(subagent.Parent, &Parent{})
	isBelow := filed.ChatID == ""
	for steps := 0; c != nil && steps < len(members); steps++ {
		if c == subagent {
			return false
		}
		isBelow = isBelow || filed.ChatID == c.ID
		c = members[cmp.Or(callers[c.ID], cmp.Or(c.Parent, &Parent{}).ChatID)]
	}
	return isBelow
}

// pair matches the calls of one prompt with the subagents that got it: in order if none of either is missing, or else by
// the turn that was running.
func pair(calls []Delegation, subagents []*Chat) (paired []Delegation) {
	if len(subagents) == 0 {
		return nil
	}
	slices.SortFunc(subagents, func(a, b *Chat) int {
		return cmp.Or(a.began().Compare(b.began()), a.UpdatedAt.Compare(b.UpdatedAt), cmp.Compare(a.ID, b.ID))
	})
	inOrder := len(calls) == len(subagents) || len(calls) > len(subagents) && calls[0].Turn == calls[len(calls)-1].Turn
	for _, subagent := range subagents {
		at := slices.IndexFunc(calls, func(open Delegation) bool {
			if subagent.Parent != nil && subagent.Parent.CallID != "" && open.Call.CallID != "" {
				return open.Call.SubagentID == "" && subagent.Parent.CallID == open.Call.CallID
			}
			return open.Call.SubagentID == "" && (inOrder || open.Turn == open.Chat.runningAt(subagent.began()))
		})
		if at >= 0 {
			calls[at].Call.SubagentID, paired = subagent.ID, append(paired, calls[at])
		}
	}
	return paired
}

func (c *Chat) began() time.Time { return cmp.Or(c.CreatedAt, c.Turns[0].StartedAt) }

// runningAt is nil unless the times show one turn.
func (c *Chat) runningAt(at time.Time) *Turn {
	position, guessed := c.Outline().runningAt(Outline{CreatedAt: at})
	if guessed || at.IsZero() {
		return nil
	}
	return &c.Turns[position]
}
