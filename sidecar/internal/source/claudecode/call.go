package claudecode

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/source/internal/rawjson"
	"backstory/sidecar/internal/source/internal/tooltext"
)

// call is a tool call that may still get its result.
type call struct {
	turn *turn
	step int
	tool *chat.Tool
	// input is nil once the result is in, or if that does not need it.
	input rawjson.Members
}

var toolKinds = func() map[string]chat.ToolKind {
	kinds := map[string]chat.ToolKind{}
	for kind, names := range map[chat.ToolKind]string{
		chat.ToolRead:   "Read NotebookRead",
		chat.ToolEdit:   "Edit MultiEdit Write NotebookEdit",
		chat.ToolShell:  "Bash PowerShell",
		chat.ToolSearch: "Grep Glob LS",
		chat.ToolWeb:    "WebFetch WebSearch",
		chat.ToolTask:   "Task Agent",
		chat.ToolMCP:    "ListMcpResourcesTool ReadMcpResourceTool",
		chat.ToolOther: `TodoWrite TodoRead TaskCreate TaskUpdate TaskList TaskGet TaskOutput TaskStop BashOutput KillBash KillShell Skill
			SlashCommand AskUserQuestion EnterPlanMode ExitPlanMode EnterWorktree ExitWorktree LSP ToolSearch SendMessage Monitor`,
	} {
		for name := range strings.FieldsSeq(names) {
			kinds[name] = kind
		}
	}
	return kinds
}()

func (c *conversation) kindOf(name string) chat.ToolKind {
	if kind, known := toolKinds[name]; known {
		return kind
	}
	if strings.HasPrefix(name, "mcp__") {
		return chat.ToolMCP
	}
	c.session.found.Meet("tool", name)
	return chat.ToolOther
}

// contentFields are left out of an edit's arguments, since its diff holds them.
var contentFields = []string{"content", "old_string", "new_string", "edits", "new_source"}

func (c *conversation) addCall(r *record, b *block, at time.Time) {
	t, id := c.last(), b.callID.Text()
	if c.calls[id] != nil && id != "" {
		return
	}
	tool := &chat.Tool{Name: cmp.Or(b.name.Text(), "unknown"), CallID: id, ModelCallID: r.message.id.Text(), Status: chat.StatusLoading}
	made := &call{turn: t, step: len(t.Steps), tool: tool}
	if tool.Kind = c.kindOf(tool.Name); tool.Kind != chat.ToolMCP { // whose arguments mean what its server likes
		tool.Path = b.input.First("file_path", "notebook_path", "path").Text()
	}
	input := b.input
	if (tool.Kind == chat.ToolShell || tool.Kind == chat.ToolSearch) && c.session.otherFolder(r) != "" {
		input = append(input, rawjson.Member{Name: "cwd", Value: r.cwd})
	}
	switch {
	case tool.Kind == chat.ToolShell:
		tool.Command = input.Get("command").Text()
	case tool.Name == "ExitPlanMode":
		t.Plan = cmp.Or(input.Get("plan").Text(), t.Plan)
	case tool.Name == "TaskUpdate":
		input = withToDo(input, input.Get("taskId").Text(), input.Get("status").Text())
	}
	if tool.Kind == chat.ToolEdit || tool.Kind == chat.ToolTask || tool.Name == "TaskCreate" {
		made.input = cloned(input)
	}
	tool.Arguments = tooltext.Arguments(input, func(name string) bool {
		return tool.Kind == chat.ToolEdit && slices.Contains(contentFields, name) || tool.Kind == chat.ToolShell && name == "command"
	})
	c.calls[id] = made
	t.Steps = append(t.Steps, chat.Step{ID: cmp.Or(id, strconv.Itoa(len(t.Steps))), Kind: chat.StepTool, Tool: tool, StartedAt: at})
}

// cloned outlives its line.
func cloned(input rawjson.Members) rawjson.Members {
	own := make(rawjson.Members, len(input))
	for i, field := range input {
		own[i] = rawjson.Member{Name: strings.Clone(field.Name), Value: rawjson.Value(strings.Clone(string(field.Value)))}
	}
	return own
}

// withToDo also spells a change to one task as a change to a list of to-dos, which is how every other tool spells it.
func withToDo(input rawjson.Members, id, status string) rawjson.Members {
	entry := `[{"id":` + rawjson.Quote(id) + `,"content":` + rawjson.Quote(input.Get("subject").Text()) + `,"status":` + rawjson.Quote(status) + `}]`
	return append(input, rawjson.Member{Name: "merge", Value: "true"}, rawjson.Member{Name: "todos", Value: entry})
}
