package codex

import (
	"slices"
	"strconv"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/lists"
)

// script is the JavaScript with which a model in code mode makes its calls. Events report those, but a legacy file has
// none for commands, and no file has one for a patch that did not fit. So the calls that it spells out count as well.
type script struct {
	calls []*call
	// plain means that it does nothing but make those calls, each once.
	plain bool
	// reports counts the other calls that events have shown it to make.
	reports int
	// printed is all that it has, and unexplained means that it failed, and not plainly in one of its calls.
	printed     []string
	unexplained bool
}

func (s *session) startScript(c *call, code string) {
	spelled, plain := callsInScript(code)
	c.script, s.script = &script{plain: plain}, c
	for i, each := range spelled {
		inner := s.newCall(c.id+"."+strconv.Itoa(i), s.newTool("", each.name))
		s.describe(inner, each.input)
		key := "command " + inner.Command
		if inner.Kind == chat.ToolEdit {
			key = patchKey(inner.files)
		}
		key = c.turn.codexID + key
		c.script.calls, s.foreseen[key] = append(c.script.calls, inner), append(s.foreseen[key], inner)
	}
}

// takeForeseen gives the first call with a key that may still be reported. A patch does not outlast its script.
func (s *session) takeForeseen(key string) *call {
	for len(s.foreseen[key]) > 0 {
		c := s.foreseen[key][0]
		s.foreseen[key] = s.foreseen[key][1:]
		if !c.returned || c.Kind == chat.ToolShell && c.ExitCode == nil && c.Status != chat.StatusError && (c.Status != chat.StatusCancelled || len(s.foreseen[key]) == 0) {
			return c
		}
	}
	return nil
}

// isShown reports whether the script needs a step of its own, which is not known before it has ended.
func (p *script) isShown(c *call, turnIsOver bool) bool {
	ended := c.Status != chat.StatusLoading || turnIsOver
	return ended && (p.unexplained || p.reports == 0 && (len(p.calls) == 0 || !p.plain && !slices.ContainsFunc(p.calls, isReported)))
}

func isReported(c *call) bool { return c.reported }

// settleScript tells from a script's output what became of the calls that no event has reported.
func (s *session) settleScript(c *call, out output) {
	p := c.script
	if p.printed = append(p.printed, out.blocks...); out.running != "" {
		return
	}
	commands := lists.Filter(p.calls, func(inner *call) bool { return inner.Kind == chat.ToolShell })
	results := lists.Filter(lists.Map(p.printed, parseResult), func(result output) bool { return result.framed })
	if p.printed = nil; len(results) == len(commands) && (p.plain || len(commands) == 1 && p.reports == 0) {
		for i, command := range commands {
			s.take(command, results[i])
		}
	}
	open := lists.Filter(p.calls, func(inner *call) bool { return !inner.reported && !inner.returned })
	culprit := -1
	if c.Status != chat.StatusCompleted {
		if culprit = slices.IndexFunc(open, func(inner *call) bool { return inner.Kind == chat.ToolEdit }); culprit < 0 && len(open) == 1 && p.plain {
			culprit = 0
		}
		p.unexplained = culprit < 0 && c.Status == chat.StatusError && !slices.ContainsFunc(p.calls, func(inner *call) bool { return inner.reported && inner.Status != chat.StatusCompleted })
	}
	for i, inner := range open {
		inner.returned, inner.endedAt = true, c.endedAt
		switch {
		case i == culprit:
			inner.Status, inner.Decision, inner.Error = c.Status, c.Decision, c.Error
		case culprit >= 0 && i > culprit:
			inner.Status = chat.StatusCancelled
		case inner.Kind == chat.ToolShell:
			if inner.Status = ""; len(p.calls) == 1 && p.reports == 0 {
				inner.print(out.text)
			}
		case p.plain:
			inner.Status = chat.StatusCompleted
		default: // the script may have caught its failure
			inner.Status = chat.StatusError
		}
	}
}
