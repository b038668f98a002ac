package codex

import (
	"cmp"
	"strings"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/source/internal/rawjson"
	"backstory/sidecar/internal/source/internal/tooltext"
)

func (s *session) addOutput(fields rawjson.Members) {
	c := s.calls[fields.Get("call_id").Text()]
	if c == nil {
		s.missEarlier()
		return
	}
	value := fields.Get("output")
	switch {
	case c.reported && (c.Output != "" || c.Kind == chat.ToolEdit && c.Status == chat.StatusCompleted):
		c.returned = true
	case c.continues != nil:
		s.takeMore(c, parseOutput(value))
	case c.Kind == chat.ToolShell || c.Kind == chat.ToolEdit || c.script != nil || c.Name == toolStdin:
		s.take(c, parseOutput(value))
	default:
		s.take(c, output{text: textOfOutput(value)})
		if c.Name == toolSpawn {
			c.SubagentID = cmp.Or(c.SubagentID, value.Inner().Get("agent_id").Text())
		}
	}
}

// takeMore gives what a call waited for to the command or script that it came from.
func (s *session) takeMore(c *call, out output) {
	if !out.framed {
		s.take(c, out)
		return
	}
	c.returned, c.Status, c.endedAt = true, chat.StatusCompleted, s.now(c.turn)
	if !c.continues.reported || c.continues.Output == "" {
		s.take(c.continues, out)
	}
}

func (s *session) take(c *call, out output) {
	if c.returned = true; out.running != "" {
		s.running[out.running] = c
	}
	if !c.reported && out.running == "" {
		c.endedAt = s.now(c.turn)
		c.judge(out)
	}
	c.ExitCode = cmp.Or(c.ExitCode, out.exitCode)
	switch {
	case c.Decision == chat.DecisionRejected:
		c.ExitCode = nil
	case c.Status == chat.StatusCancelled && !out.framed:
	case c.Status == chat.StatusError && (!out.framed || c.script != nil):
		c.Error, _ = tooltext.Cut(out.text, tooltext.Limit(c.Kind))
	default:
		c.print(out.text)
	}
	if c.script != nil {
		s.settleScript(c, out)
	}
}

// judge sets the status of a call that no event has reported.
func (c *call) judge(out output) {
	succeeded := out.exitCode != nil && *out.exitCode == 0
	codexSpeaks := !out.framed || c.Kind == chat.ToolEdit && !succeeded || out.scriptEnd == "failed"
	switch {
	case codexSpeaks && declined.MatchString(out.text):
		c.Status, c.Decision = chat.StatusCancelled, chat.DecisionRejected
	case codexSpeaks && (aborted.MatchString(out.text) || blocked.MatchString(out.text)), out.scriptEnd == "terminated":
		c.Status = chat.StatusCancelled
	case out.exitCode != nil:
		c.Status = statusOfExit(*out.exitCode)
	case out.scriptEnd == "failed", c.Kind == chat.ToolEdit && out.text != "" && !strings.Contains(out.text, patchSuccess):
		c.Status = chat.StatusError
	case !out.framed && failed.MatchString(out.text):
		c.Status, c.ExitCode = chat.StatusError, sandboxedExitCode(out.text)
	default:
		c.Status = chat.StatusCompleted
	}
}

func statusOfExit(code int) string {
	if code != 0 {
		return chat.StatusError
	}
	return chat.StatusCompleted
}
