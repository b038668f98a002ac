package codex

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/source/internal/rawjson"
	"backstory/sidecar/internal/source/internal/tooltext"
	"backstory/sidecar/internal/source/internal/unified"
)

// call is one use of a tool, pieced together from the model's call, its output and the event that reports it.
type call struct {
	chat.Tool
	turn               *turn
	id                 string
	startedAt, endedAt time.Time
	// files are those of its patch. A shell call that has some does other things too.
	files []unified.FilePatch
	// returned means that its output has come. reported means that an event has, whose word counts for more.
	returned, reported bool
	// continues is the command or script that this call waits for, and silent means that it does nothing else.
	continues *call
	silent    bool
	script    *script
	// passedOver marks a call that its script did not get to.
	passedOver bool
}

func (s *session) newCall(id string, tool chat.Tool) *call {
	t := s.current()
	c := &call{Tool: tool, turn: t, id: id, startedAt: s.now(t)}
	if c.CallID, c.Status = id, chat.StatusLoading; id == "" || t.ids[id] > 0 {
		c.id = t.newID(id + " " + tool.Name)
	}
	if t.ids[id]++; id != "" {
		s.calls[id] = c
	}
	t.entries, t.called = append(t.entries, entry{call: c}), true
	return c
}

func (s *session) addCall(fields rawjson.Members) {
	name := cmp.Or(fields.Get("name").Text(), strings.TrimSuffix(fields.Get("type").Text(), "_call"))
	id := fields.First("call_id", "id").Text()
	tool := s.newTool(fields.Get("namespace").Text(), name)
	// Older versions write a call down only when it is over, after the event that reports it.
	if c := s.calls[id]; c != nil && c.reported && !c.returned && c.turn == s.last() {
		return
	}
	s.describe(s.newCall(id, tool), fields.First("arguments", "input", "action"))
}

// describe takes a call's input: an object, a string that holds one, or plain text.
func (s *session) describe(c *call, input rawjson.Value) {
	arguments := input.Inner().Members()
	if arguments == nil && input.IsString() {
		arguments = rawjson.Members{{Name: "input", Value: input}}
	}
	if c.Kind == chat.ToolShell {
		s.describeCommand(c, arguments)
		return
	}
	if c.Kind == chat.ToolEdit {
		if c.files = parsePatch(arguments.First("input", "patch").Text(), s.Folder); len(c.files) > 0 {
			return
		}
	}
	c.Arguments = tooltext.Arguments(arguments, func(string) bool { return false })
	switch {
	case c.Kind == chat.ToolRead || c.Kind == chat.ToolSearch:
		c.Path = resolve(s.Folder, pathOf(arguments.First("path", "file_path", "dir_path")))
	case c.Name == toolToDos:
		c.turn.setToDos(arguments.Get("plan"))
	case c.Name == toolScript:
		s.startScript(c, arguments.First("input", "code").Text())
	case c.Name == toolStdin:
		s.continueRun(c, processKey(arguments.Get("session_id")), arguments.Get("chars").IsEmpty())
	case c.Name == toolWait && arguments.Get("cell_id") != "":
		s.continueRun(c, cellKey(arguments.Get("cell_id")), !arguments.Get("terminate").IsTrue())
	case c.Name == toolSend:
		if target := arguments.First("target", "id").Text(); !timeInID(target).IsZero() { // and not a nickname
			c.SubagentID = target
		}
	}
}

func processKey(id rawjson.Value) string { return "process " + strings.Trim(string(id), `"`) }
func cellKey(id rawjson.Value) string    { return "cell " + strings.Trim(string(id), `"`) }

func (s *session) continueRun(c *call, key string, onlyWaits bool) {
	if c.continues = s.running[key]; c.continues == nil {
		s.missEarlier()
	} else {
		c.silent = onlyWaits
	}
}

// addHostedCall takes a call that the model's own service carried out, and that has no output.
func (s *session) addHostedCall(fields rawjson.Members) {
	c := s.newCall("", s.newTool("", strings.TrimSuffix(fields.Get("type").Text(), "_call")))
	s.describe(c, fields.Get("action"))
	c.Status, c.returned = cmp.Or(statusOf(fields), chat.StatusCompleted), true
}

// steps is told whether the call's turn is over, and whether the model went on after the call.
func (c *call) steps(over, wentOn bool) (steps []chat.Step) {
	if c.silent || c.script != nil && !c.script.isShown(c, over) {
		return nil
	}
	tool := c.Tool
	if tool.Status == chat.StatusLoading && over {
		// An output that was lost, or a command that was left running, has no known outcome.
		if tool.Status = ""; !wentOn && !c.returned {
			tool.Status = chat.StatusCancelled
		}
	}
	add := func(id string, tool *chat.Tool) {
		steps = append(steps, chat.Step{ID: id, Kind: chat.StepTool, Tool: tool, StartedAt: c.startedAt, EndedAt: c.endedAt})
	}
	for i, part := range editsOf(tool, c.files) {
		add(c.id+"#"+strconv.Itoa(i), part)
	}
	if len(steps) == 0 || tool.Kind == chat.ToolShell {
		add(c.id, &tool)
	}
	return steps
}

// print appends to what a call has printed.
func (c *call) print(text string) {
	length := cmp.Or(c.OutputLength, len(c.Output)) + len(text)
	if c.Output, _ = tooltext.Cut(c.Output+text, tooltext.Limit(c.Kind)); length > len(c.Output) {
		c.Output, c.OutputLength = strings.Clone(c.Output), length
	}
}
