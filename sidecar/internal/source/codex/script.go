package codex

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/lists"
	"backstory/sidecar/internal/source/internal/unified"
)

// script is the JavaScript with which a model in code mode makes its calls. Events report those, but a legacy file has
// none for commands, and no file has one for a patch that did not fit. So the calls that it spells out count as well.
type script struct {
	// calls are in order, and those before next have been reported.
	calls []*call
	next  int
	// plain means that it does nothing but make those calls, each once.
	plain bool
	// reports counts the other calls that events have shown it to make.
	reports int
	// printed gathers its output until it has ended, and its calls are settled.
	printed []string
	settled bool
	// unexplained means that it failed, and not plainly in one of its calls.
	unexplained bool
}

func (s *session) startScript(c *call, code string) {
	spelled, plain := callsInScript(code)
	c.script, s.script = &script{plain: plain}, c
	for i, each := range spelled {
		inner := s.newCall(c.id+"."+strconv.Itoa(i), s.newTool("", each.name))
		s.describe(inner, each.input)
		key := c.turn.codexID + inner.key()
		c.script.calls, s.foreseen[key] = append(c.script.calls, inner), append(s.foreseen[key], inner)
	}
}

const commandMark, patchMark = "command ", "patch "

func commandKey(command string) string { return commandMark + command }

// patchKey is the same for a patch and the event that reports it.
func patchKey(files []unified.FilePatch) string {
	return fmt.Sprint(patchMark, slices.Compact(lists.Map(files, pathKey)))
}

func (c *call) key() string {
	if c.Kind == chat.ToolEdit {
		return patchKey(c.files)
	}
	return commandKey(c.Command)
}

// nextInScript is the next call of a plain script that runs, if an event can be about it in another spelling:
// a path may go through a link, and Codex puts a line of its own before a command for PowerShell.
func (s *session) nextInScript(t *turn, key string) *call {
	if s.script == nil || s.script.turn != t || !s.script.script.plain || s.script.script.settled {
		return nil
	}
	p := s.script.script
	for ; p.next < len(p.calls); p.next++ {
		switch c := p.calls[p.next]; {
		case c.reported:
		case c.Kind == chat.ToolEdit && strings.HasPrefix(key, patchMark), c.Kind == chat.ToolShell && strings.HasSuffix(key, "\n"+c.Command):
			return c
		default:
			return nil
		}
	}
	return nil
}

// takeForeseen gives the first call with a key that may still be reported.
func (s *session) takeForeseen(key string) *call {
	for len(s.foreseen[key]) > 0 {
		c := s.foreseen[key][0]
		s.foreseen[key] = s.foreseen[key][1:]
		// Only a command outlasts its script, even an interrupted one.
		mayRun := c.Kind == chat.ToolShell && c.ExitCode == nil && c.Status != chat.StatusError && !c.passedOver
		if !c.reported && (!c.returned || mayRun) {
			return c
		}
	}
	return nil
}

// isShown reports whether the script needs a step of its own, which is not known before it has ended.
func (p *script) isShown(c *call, turnIsOver bool) bool {
	if c.Status == chat.StatusLoading && !turnIsOver {
		return false
	}
	toldByCalls := p.reports > 0 || p.plain && len(p.calls) > 0 || slices.ContainsFunc(p.calls, func(inner *call) bool { return inner.reported })
	return p.unexplained || !toldByCalls
}

// settleScript tells from a script's output what became of the calls that no event has reported.
func (s *session) settleScript(c *call, out output) {
	p := c.script
	if p.settled {
		return
	}
	if p.printed = append(p.printed, out.blocks...); out.running != "" {
		return
	}
	commands := lists.Filter(p.calls, func(inner *call) bool { return inner.Kind == chat.ToolShell })
	results := lists.Filter(lists.Map(p.printed, parseResult), func(result output) bool { return result.framed })
	p.printed, p.settled = nil, true
	// With other calls about, a result could be any one's.
	if p.plain && len(results) == len(commands) {
		for i, command := range commands {
			if !command.reported {
				s.take(command, results[i])
			}
		}
	}
	p.settleOpenCalls(c, out.text)
}

// settleOpenCalls takes a script's failure for that of the first patch that left no event, or of its only call.
func (p *script) settleOpenCalls(c *call, printed string) {
	open := lists.Filter(p.calls, func(inner *call) bool { return !inner.reported && !inner.returned })
	alone := p.plain && len(p.calls) == 1
	stopped := slices.ContainsFunc(p.calls, func(inner *call) bool { return inner.reported && inner.Status == chat.StatusCancelled })
	for _, inner := range open {
		inner.returned, inner.endedAt = true, c.endedAt
		switch {
		case stopped:
			inner.Status, inner.passedOver = chat.StatusCancelled, true
		case c.Status != chat.StatusCompleted && (inner.Kind == chat.ToolEdit || alone):
			inner.Status, inner.Decision, inner.Error, stopped = c.Status, c.Decision, c.Error, true
		case inner.Kind == chat.ToolShell:
			if inner.Status = ""; alone {
				inner.print(printed)
			}
		case p.plain:
			inner.Status = chat.StatusCompleted
		default: // the script may have caught its failure
			inner.Status = chat.StatusError
		}
	}
	p.unexplained = c.Status == chat.StatusError && !stopped
}
