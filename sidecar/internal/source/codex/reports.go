package codex

import (
	"cmp"
	"strings"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/source/internal/rawjson"
	"backstory/sidecar/internal/source/internal/tooltext"
)

func callIDOf(report rawjson.Members) string { return report.First("call_id", "event_id", "id").Text() }

// isFromScript reports whether a call was made by a script, so that the model's items do not have it.
func isFromScript(id string) bool { return strings.HasPrefix(id, "exec-") }

// reportedCall finds the call that an event is about: by its id, or else among those that a script spells out.
func (s *session) reportedCall(report rawjson.Members, name, key string) (c *call, isNew bool) {
	id := callIDOf(report)
	if c = s.calls[id]; c == nil {
		t := s.current()
		if c = cmp.Or(s.takeForeseen(t.codexID+key), s.nextInScript(t, key)); c != nil {
			s.calls[id] = c
		} else {
			c, isNew = s.newCall(id, s.newTool("", name)), true
			c.startedAt = cmp.Or(s.record.payload.Get("started_at_ms").Time(), c.startedAt)
			if s.script != nil && s.script.turn == t {
				s.script.script.reports++
			}
		}
	}
	c.reported, c.endedAt = true, s.now(c.turn)
	return c, isNew
}

// statusOf is empty where an event does not say how its call ended.
func statusOf(report rawjson.Members) string {
	switch status, success := report.Get("status").Text(), report.Get("success"); {
	case status == "declined":
		return chat.StatusCancelled
	case status == "failed" || success == "false":
		return chat.StatusError
	case status == "completed" || success.IsTrue():
		return chat.StatusCompleted
	default:
		return ""
	}
}

// conclude takes an event's word for how a call ended. Without one, the call's output is left to tell.
func (c *call) conclude(report rawjson.Members, status, printed string) {
	switch {
	case status == "":
		c.reported = false
	case report.Get("status").Text() == "declined":
		c.Status, c.Decision, c.ExitCode = chat.StatusCancelled, chat.DecisionRejected, nil
		return
	case status == chat.StatusError && c.Status == chat.StatusCancelled: // it was killed by the interruption
	default:
		c.Status, c.Decision, c.Error = status, "", ""
	}
	if printed != "" && c.reported {
		c.Output, c.OutputLength = "", 0
		c.print(printed)
	}
}

func printedBy(report rawjson.Members) string {
	if all := report.Get("aggregated_output").Text(); all != "" {
		return all
	}
	return tooltext.JoinLines(report.Get("stdout").Text(), report.Get("stderr").Text())
}

func (s *session) reportCommand(report rawjson.Members) {
	switch report.Get("source").Text() {
	case "user_shell":
		t := s.current()
		t.Asides = append(t.Asides, tooltext.Aside(commandOf(report.Get("command")), "", printedBy(report)))
		return
	case "unified_exec_interaction": // a look at a command that runs
		return
	}
	c, isNew := s.reportedCall(report, toolCommand, commandKey(commandOf(report.Get("command"))))
	if isNew || c.Kind == chat.ToolShell && c.Command == "" {
		s.describeCommand(c, rawjson.Members{{Name: "command", Value: report.Get("command")}, {Name: "cwd", Value: report.Get("cwd")}})
	}
	// The model may not know yet that it has ended.
	if process := report.Get("process_id"); !process.IsEmpty() {
		s.running[processKey(process)] = c
	}
	status := statusOf(report)
	// Codex writes -1 for a command that never ended by itself.
	if code := exitCodeOf(report.Get("exit_code")); code != nil && *code != -1 {
		c.ExitCode, status = code, statusOfExit(*code)
	} else if code != nil {
		status = cmp.Or(status, chat.StatusError)
	}
	c.conclude(report, status, printedBy(report))
}

func (s *session) reportPatch(report rawjson.Members) {
	files := changedFiles(report.Get("changes"), s.Folder)
	c, _ := s.reportedCall(report, toolPatch, patchKey(files))
	if c.files = reconcile(files, c.files); len(c.files) > 0 {
		c.Name, c.Kind, c.Command, c.Arguments = toolPatch, chat.ToolEdit, "", ""
	}
	c.conclude(report, statusOf(report), printedBy(report))
}

// reportMCP also takes the tools that the app around Codex brings, which have no server.
func (s *session) reportMCP(report rawjson.Members) {
	invocation := report
	if inner := report.Get("invocation"); inner.IsObject() {
		invocation = inner.Members()
	}
	name := invocation.Get("tool").Text()
	if server := invocation.Get("server").Text(); server != "" {
		name = "mcp__" + server + "__" + name
	}
	c, isNew := s.reportedCall(report, name, "")
	if isNew {
		s.describe(c, invocation.Get("arguments"))
	}
	result, status := report.Get("result"), cmp.Or(statusOf(report), chat.StatusCompleted)
	failure := cmp.Or(report.Get("error").Get("message"), result.Get("Err"))
	if result = cmp.Or(result.Get("Ok"), result); failure.IsString() || result.Get("isError").IsTrue() {
		status = chat.StatusError
	}
	c.conclude(report, status, tooltext.Flatten(cmp.Or(result.Get("content"), report.Get("content_items"), failure)))
}

func (s *session) reportSearch(report rawjson.Members) {
	s.reportFromScript(report, toolSearch, report.Get("action"))
}

func (s *session) reportImage(report rawjson.Members) {
	s.reportFromScript(report, toolImage, rawjson.Value(`{"path":`+string(rawjson.Quote(pathOf(report.Get("path"))))+"}"))
}

// reportFromScript takes an event that says no more than the model's own call would.
func (s *session) reportFromScript(report rawjson.Members, name string, input rawjson.Value) {
	if isFromScript(callIDOf(report)) {
		c, _ := s.reportedCall(report, name, "")
		s.describe(c, input)
		c.Status = chat.StatusCompleted
	}
}

// reportSubagent names the subagent of a call that gave it work.
func (s *session) reportSubagent(report rawjson.Members) {
	subagent := report.First("new_thread_id", "receiver_thread_id", "agent_thread_id").Text()
	if receivers := report.Get("receiver_thread_ids").Texts(); len(receivers) == 1 {
		subagent = receivers[0]
	}
	c := s.calls[callIDOf(report)]
	spawned := report.Get("new_thread_id") != "" || report.Get("kind") == `"started"` || report.Get("tool").Text() == toolSpawn
	if c == nil && spawned {
		c, _ = s.reportedCall(report, toolSpawn, "")
		c.Status = cmp.Or(statusOf(report), chat.StatusCompleted)
	}
	if c != nil && c.Kind == chat.ToolTask {
		c.SubagentID = cmp.Or(subagent, c.SubagentID)
	}
}
