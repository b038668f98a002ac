package claudecode

import (
	"cmp"
	"strings"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/clock"
)

// inlineSubagents are those whose messages lie in their parent's file. Version 1 kept them nowhere else. Later ones
// repeat their calls there, which is all that is left of a subagent whose own file is missing.
type inlineSubagents struct {
	all    []*inlineSubagent
	byID   map[string]*inlineSubagent
	byLine map[lineID]*inlineSubagent
	// looksBack is that of a conversation.
	looksBack bool
}

type inlineSubagent struct {
	*conversation
	id, callID string
	repeated   bool
}

func (s *session) inlineSubagent(id string) *inlineSubagent {
	if s.inline.byID == nil {
		s.inline.byID, s.inline.byLine = map[string]*inlineSubagent{}, map[lineID]*inlineSubagent{}
	}
	if s.inline.byID[id] == nil {
		s.inline.byID[id] = &inlineSubagent{conversation: newConversation(s, false), id: id}
		s.inline.all = append(s.inline.all, s.inline.byID[id])
	}
	return s.inline.byID[id]
}

// addSidechain follows a line's parents, since subagents that run at once write in turns.
func (s *session) addSidechain(r *record) {
	subagent := s.inline.byLine[idOf(r.parent)]
	if subagent == nil {
		id := s.subagentID(cmp.Or(r.agentID.Text(), r.id.Text()))
		if len(s.files.Of(id)) > 0 {
			return
		}
		subagent = s.inlineSubagent(id)
	}
	if id := idOf(r.id); id != 0 {
		s.inline.byLine[id] = subagent
	}
	if subagent.add(r); subagent.callID == "" && len(subagent.turns) > 0 {
		s.claim(subagent, s.main.callAsking(subagent.turns[0].Prompt))
	}
}

// callAsking finds the first open call for a subagent that gave it this task.
func (c *conversation) callAsking(task string) *call {
	if t := c.last(); t != nil {
		for _, step := range t.Steps {
			if tool := step.Tool; tool != nil && tool.Kind == chat.ToolTask && tool.SubagentID == "" &&
				strings.TrimSpace(c.calls[tool.CallID].input.Get("prompt").Text()) == task {
				return c.calls[tool.CallID]
			}
		}
	}
	return nil
}

func (s *session) claim(subagent *inlineSubagent, by *call) {
	if by == nil || !by.input.Get("resume").IsEmpty() {
		s.inline.looksBack = s.resumed
	}
	if by != nil {
		subagent.callID, by.tool.SubagentID = cmp.Or(subagent.callID, by.tool.CallID), subagent.id
	}
}

func (s *session) addProgress(r *record) {
	if r.agentID.IsEmpty() {
		return
	}
	id, by := s.subagentID(r.agentID.Text()), s.main.calls[r.callID.Text()]
	if len(s.files.Of(id)) > 0 {
		if by != nil {
			by.tool.SubagentID = id
		}
		return
	}
	subagent, line := s.inlineSubagent(id), r.progress
	subagent.repeated, line.cwd, line.session, line.forked = true, r.cwd, r.session, r.forked
	s.claim(subagent, by)
	if len(subagent.turns) == 0 && line.kind != `"user"` {
		subagent.add(&record{
			kind: `"user"`, id: r.id, session: r.session, forked: r.forked, timestamp: r.timestamp,
			message: message{blocks: []block{{kind: textBlock, text: r.task}}},
		})
	}
	subagent.add(line)
}

func (s *session) inlineChats(parent *chat.Chat) (chats []*chat.Chat) {
	for _, subagent := range s.inline.all {
		if turns := subagent.finish(); len(turns) > 0 {
			last := turns[len(turns)-1]
			chats = append(chats, &chat.Chat{
				ID: subagent.id, Agent: parent.Agent, Source: parent.Source, Degraded: subagent.repeated, Place: parent.Place,
				Parent:    &chat.Parent{ChatID: parent.ID, CallID: subagent.callID},
				UpdatedAt: cmp.Or(last.EndedAt, last.StartedAt), Model: last.Model, Turns: turns,
				CreatedAt: clock.Latest(turns[0].StartedAt, parent.CreatedAt), // so that a fork's copy is the younger
			})
		}
	}
	return chats
}
