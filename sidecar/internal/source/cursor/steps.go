package cursor

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/source/cursor/internal/toolcall"
	"backstory/sidecar/internal/source/internal/guestdb"
	"backstory/sidecar/internal/source/internal/markdown"
	"backstory/sidecar/internal/source/internal/rawjson"
)

// The values of capabilityType that are known.
const (
	toolCapability     = 15
	thinkingCapability = 30
)

const contentPrefix = "composer.content."

// stepsOf gives the steps of one message: usually one, and none for a message that shows nothing.
func (r *turnReader) stepsOf(turn *chat.Turn, id string, message *bubble) []chat.Step {
	var steps []chat.Step
	addText := func(kind chat.StepKind, text string) {
		if strings.TrimSpace(text) != "" {
			steps = append(steps, chat.Step{Kind: kind, Text: text})
		}
	}
	blocks := r.blocks.of(id, message.codeBlocks)
	tools, calledAt := r.toolsOf(turn, id, message, blocks)
	addText(chat.StepThinking, cmp.Or(message.thinking.Get("text"), message.thinking).Text())
	addText(chat.StepText, message.reply(len(tools) > 0))
	if len(tools) == 0 {
		tools = r.appliedBlocks(blocks)
	}
	for _, tool := range tools {
		steps = append(steps, chat.Step{Kind: chat.StepTool, Tool: tool})
	}
	if !message.failure.IsEmpty() {
		addText(chat.StepError, cmp.Or(toolcall.ErrorText(message.failure), "Cursor reported an error."))
	}
	if len(steps) == 0 {
		r.noteUnknown(message)
	}
	start, end := cmp.Or(calledAt, message.startedAt()), message.completedAtMs.Time()
	for i := range steps {
		step := &steps[i]
		step.ID, step.StartedAt, step.EndedAt = id, start, end
		if i > 0 {
			step.ID += "#" + strconv.Itoa(i)
		}
		if step.Kind == chat.StepThinking {
			step.EndedAt = cmp.Or(end, later(start, message.thinkingMs))
		}
	}
	if at := slices.IndexFunc(steps, func(step chat.Step) bool { return step.Kind == chat.StepText }); at >= 0 {
		return slices.Replace(steps, at, at+1, markdown.WithThinkingApart(steps[at])...)
	}
	return steps
}

func (r *turnReader) noteUnknown(message *bubble) {
	if capability := message.capability.Int(); capability != 0 && capability != toolCapability && capability != thinkingCapability {
		r.found.Meet("message of capability", strconv.Itoa(capability))
	} else if message.role == unknownRole {
		r.found.Meet("message of type", "unknown")
	}
}

// toolsOf reads toolFormerData. With neither a number nor a name it is a stub that Cursor puts on plain messages.
func (r *turnReader) toolsOf(turn *chat.Turn, id string, message *bubble, blocks []codeBlock) (tools []*chat.Tool, startedAt time.Time) {
	fields := message.call
	if !fields.any {
		for name, value := range cmp.Or(message.tool, r.earlyTools[id]).Inner().Fields() {
			fields.set(name, value)
		}
	}
	call := fields.decode()
	if call.Number == 0 && call.Name == "" {
		return nil, time.Time{}
	}
	call.Content = r.content
	converted := call.Convert(&r.found)
	turn.Plan = cmp.Or(converted.Plan, turn.Plan)
	for _, tool := range converted.Tools {
		if tool.Kind == chat.ToolEdit {
			r.completeEdit(tool, blocks, call)
		}
		if tool.Kind == chat.ToolTask && tool.SubagentID == "" {
			if early := earlySubagentPrefix + tool.CallID; r.getIn(r.table.UpTo(0), recordPrefix+early).Size > 0 {
				tool.SubagentID = early
			}
		}
	}
	return converted.Tools, converted.StartedAt
}

// content fetches a file's text. The key comes from a row, so it is held to the one kind that it may name.
func (r *turnReader) content(key string) (string, bool) {
	row := r.get(contentPrefix + strings.TrimPrefix(key, contentPrefix))
	return row.Text, row.Err == nil || errors.Is(row.Err, guestdb.ErrEmpty)
}

// earlyTools gives the tool calls that the first versions with an agent kept in the record.
func (r record) earlyTools() rawjson.Object {
	for capability := range r.fields["capabilities"].Items() {
		if capability.Get("type").Int() == toolCapability {
			return capability.Get("data", "bubbleDataMap").Inner().Object()
		}
	}
	return nil
}
