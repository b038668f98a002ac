package codex

import (
	"cmp"
	"slices"
	"strconv"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/clock"
	"backstory/sidecar/internal/lists"
	"backstory/sidecar/internal/source"
	"backstory/sidecar/internal/source/internal/sessionlog"
)

func (s *session) result(log *sessionlog.Log) source.Result {
	turns, starts := s.finishTurns()
	if len(starts) == 0 {
		s.missEarlier()
		return source.Result{Emptied: s.rewound, Findings: s.found}
	}
	setShapes(log, turns, len(s.skipped), starts)
	c := s.thread.head()
	c.Turns, c.Title, c.Model, c.Mode, c.Place.Folders = turns, s.title, s.Model, s.Mode, s.Folders
	c.UpdatedAt, c.Subagents = clock.Latest(s.updatedAt, c.CreatedAt), s.subagents(turns)
	if s.ContextUsed > 0 && s.ContextWindow > 0 {
		c.Context = &chat.ContextUsage{Model: s.Model, Used: s.ContextUsed, Window: s.ContextWindow}
	}
	return source.Result{Chat: c, NotRewound: !s.rewound, Findings: s.found}
}

// finishTurns gives the skipped turns and the new ones, and where each new one starts.
// A turn in which nothing was asked or done, such as a compaction, only adds its cost and asides to the one before it.
func (s *session) finishTurns() (turns []chat.Turn, starts []mark) {
	turns = slices.Clone(s.skipped)
	var early chat.Turn
	for i, t := range s.turns {
		done := t.finish(i < len(s.turns)-1)
		switch {
		case t.isShown():
			if done.ID == "" {
				done.ID = chat.PromptID("", s.prompts[""])
				s.prompts[""]++
			}
			done.Tokens, done.Asides, early = sum(early.Tokens, done.Tokens), append(early.Asides, done.Asides...), chat.Turn{}
			turns, starts = append(turns, done), append(starts, t.start)
		case len(starts) == 0:
			s.missEarlier()
			early.Tokens, early.Asides = sum(early.Tokens, done.Tokens), append(early.Asides, done.Asides...)
		default:
			before := &turns[len(turns)-1]
			before.Tokens, before.Asides = sum(before.Tokens, done.Tokens), slices.Concat(before.Asides, done.Asides)
			for _, step := range lists.Filter(done.Steps, func(step chat.Step) bool { return step.Placeholder }) {
				step.ID += "-" + strconv.Itoa(len(before.Steps))
				before.Steps = append(before.Steps, step)
			}
		}
	}
	return turns, starts
}

func (t *turn) isShown() bool {
	return t.prompted || t.Prompt != "" && len(t.entries) > 0 || t.hasWork()
}

// hasWork reports whether the model has done more than a compaction makes it do.
func (t *turn) hasWork() bool { return t.answered || t.called }

// finish is told whether another turn has begun since.
func (t *turn) finish(followed bool) chat.Turn {
	done := t.Turn
	done.Tokens = t.usage.tokens()
	over, entries := followed || t.hasEnded(), t.entries
	// It may be a summary whose record is still to come, and the archive keeps any step that it has seen.
	if !over && t.codexID != "" && len(entries) > 0 && entries[len(entries)-1].echo {
		entries = entries[:len(entries)-1]
	}
	lastReply := -1
	for i, e := range entries {
		if e.Kind == chat.StepText {
			lastReply = i
		}
	}
	for i, e := range entries {
		if e.call == nil {
			done.Steps = append(done.Steps, e.Step)
		} else {
			done.Steps = append(done.Steps, e.call.steps(over, t.completed || i < lastReply)...)
		}
	}
	if !t.placed {
		done.Simulated = !slices.ContainsFunc(entries, func(e entry) bool { return e.Placeholder })
	}
	if len(done.Steps) > 0 && over {
		last := done.Steps[len(done.Steps)-1]
		done.EndedAt = cmp.Or(done.EndedAt, last.EndedAt, last.StartedAt)
	}
	return done
}

// subagents leaves out those that a fork only inherited the calls of.
func (s *session) subagents(turns []chat.Turn) (ids []string) {
	for _, turn := range turns {
		for _, step := range turn.Steps {
			if tool := step.Tool; tool != nil && tool.Name == toolSpawn && tool.SubagentID != "" &&
				(s.thread.forkedFrom == "" || compareAges(tool.SubagentID, s.thread.current.ChatID) > 0) {
				ids = append(ids, tool.SubagentID)
			}
		}
	}
	return lists.Union(ids)
}
