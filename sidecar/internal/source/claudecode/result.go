package claudecode

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/clock"
	"backstory/sidecar/internal/source/internal/rawjson"
	"backstory/sidecar/internal/source/internal/tooltext"
	"backstory/sidecar/internal/source/internal/unified"
)

func (c *conversation) addResults(r *record) {
	var answered *call
	at := r.timestamp.Time()
	c.session.hear(r, at)
	for i := range r.message.blocks {
		switch b := &r.message.blocks[i]; {
		case b.kind == resultBlock:
			if answered = c.calls[b.callID.Text()]; answered == nil {
				c.looksBack = c.resumed
			} else if answered.turn.Steps[answered.step].EndedAt.IsZero() {
				answered.turn.Steps[answered.step].EndedAt, answered.turn.EndedAt = at, clock.Latest(answered.turn.EndedAt, at)
				c.settle(answered, r, b)
			}
		case b.kind == textBlock && answered != nil:
			if said := readPrompt(r.message.blocks[i:i+1], false, ""); said.kind == typed {
				answered.tool.Output = tooltext.JoinLines(answered.tool.Output, "The user added: "+said.text)
			}
		}
	}
}

func (c *conversation) settle(made *call, r *record, result *block) {
	tool, details := made.tool, r.details
	var text string
	var length int
	if tool.Kind != chat.ToolEdit || result.failed || len(details) == 0 {
		text, length = outputOf(result.content, tool.Kind)
	}
	tool.Status = chat.StatusCompleted
	if result.failed || r.denied || len(details) == 0 && strings.HasPrefix(text, refusal+"proceed") {
		fail(tool, text, length, r.denied)
		details = nil
	} else if tool.Kind != chat.ToolEdit { // whose diff says it all
		tool.Output, tool.OutputLength = text, length
	}
	switch {
	case tool.Kind == chat.ToolEdit && made.input != nil:
		tool.Diff = unified.Diff(tool.Path, editHunks(tool.Path, made.input, details))
	case tool.Status != chat.StatusCompleted:
	case tool.Kind == chat.ToolShell:
		c.settleCommand(made, details)
	case tool.Kind == chat.ToolTask:
		if agentID := cmp.Or(details.Get("agentId").Text(), wordAfter("\n"+text, "\nagentId: ")); agentID != "" && tool.SubagentID == "" {
			tool.SubagentID = c.session.subagentID(agentID)
		}
	case tool.Name == "ExitPlanMode":
		made.turn.Plan = cmp.Or(details.Get("plan").Text(), made.turn.Plan)
	case tool.Name == "TaskCreate":
		tool.Arguments = tooltext.Arguments(withToDo(made.input, submatch(createdTask, text), "pending"), func(string) bool { return false })
	case tool.Name == "TaskOutput":
		c.settleBackground(text)
	}
	made.input = nil
}

func outputOf(content rawjson.Value, kind chat.ToolKind) (text string, length int) {
	if content.IsString() {
		return tooltext.CutString(withoutReminder(content), tooltext.Limit(kind))
	}
	return tooltext.Cut(tooltext.Flatten(content), tooltext.Limit(kind))
}

const refusal = "The user doesn't want to "

var (
	exitCodeLine = regexp.MustCompile(`^(?:Error: )?Exit code (-?\d{1,10})\b\n?`)
	createdTask  = regexp.MustCompile(`^Task #(\w+)`)
)

// wordAfter gives the word after the last such label.
func wordAfter(text, label string) string {
	at := strings.LastIndex(text, label)
	if at < 0 {
		return ""
	}
	word, _, _ := strings.Cut(text[at+len(label):], " ")
	return strings.TrimSpace(word)
}

func submatch(pattern *regexp.Regexp, text string) string {
	if match := pattern.FindStringSubmatch(text); match != nil {
		return match[1]
	}
	return ""
}

// fail tells a call that went wrong from one that was never let run.
func fail(tool *chat.Tool, text string, length int, denied bool) {
	text = cmp.Or(element(text, "tool_use_error"), text)
	exit := exitCodeLine.FindStringSubmatch(text)
	switch {
	case exit != nil && tool.Kind == chat.ToolShell:
		tool.Status, tool.Output, tool.OutputLength = chat.StatusError, text[len(exit[0]):], length
		if strings.HasPrefix(tool.Output, "[Request interrupted") {
			tool.Status = chat.StatusCancelled
		} else {
			tool.ExitCode = exitCode(exit[1])
		}
	case denied || strings.HasPrefix(text, refusal) || strings.HasPrefix(text, "Permission to use ") || strings.HasPrefix(text, "Permission for this "):
		tool.Status, tool.Decision = chat.StatusCancelled, chat.DecisionRejected
		if _, feedback, found := strings.Cut(text, "the user said:"); found {
			tool.Error = "The user said: " + strings.TrimSpace(feedback)
		}
	case strings.HasPrefix(text, "[Request interrupted") || neverRan.MatchString(text):
		tool.Status, tool.Error = chat.StatusCancelled, text
	default:
		tool.Status, tool.Error = chat.StatusError, text
	}
}

var neverRan = regexp.MustCompile(`^(Sibling tool call errored|Cancelled: parallel tool call|InputValidationError|Blocked: |(Hook )?PreToolUse:|This command requires approval|Claude requested permissions)`)

func exitCode(digits string) *int {
	if code, err := strconv.Atoi(digits); err == nil {
		return &code
	}
	return nil
}

var (
	backgroundLine = regexp.MustCompile(`^Command (?:running in background|was manually backgrounded by user) with ID: (\w+)`)
	// lenient are the programs whose status of 1 Claude Code reports as a success.
	lenient = regexp.MustCompile(`(^|[|;&\n])\s*(grep|rg|find|diff|test|\[)\s`)
)

// settleCommand gives a command that did not fail the exit code of 0, unless there is a reason to doubt that.
func (c *conversation) settleCommand(made *call, details rawjson.Members) {
	tool := made.tool
	switch task := cmp.Or(details.Get("backgroundTaskId").Text(), submatch(backgroundLine, tool.Output)); {
	case task != "":
		c.background[task] = made
	case details.Get("interrupted").IsTrue():
		tool.Status = chat.StatusCancelled
	case rawjson.Value(tool.Arguments).Get("run_in_background").IsTrue():
	case !details.Get("returnCodeInterpretation").IsEmpty() || len(details) == 0 && lenient.MatchString(tool.Command):
	default:
		tool.ExitCode = new(0)
	}
}

var notifiedExit = regexp.MustCompile(`^Background command .* \(?(?:with )?exit code (-?\d+)\)?$`)

// settleBackground takes a command's exit code from a later report of its end.
func (c *conversation) settleBackground(report string) {
	about, _, _ := strings.Cut(report, "<output>")
	code := exitCode(cmp.Or(element(about, "exit_code"), submatch(notifiedExit, element(about, "summary"))))
	if made := c.background[cmp.Or(element(about, "task-id"), element(about, "task_id"))]; code != nil && made == nil {
		c.looksBack = c.resumed
	} else if code != nil {
		if made.tool.ExitCode = code; *code != 0 {
			made.tool.Status = chat.StatusError
		}
	}
}
