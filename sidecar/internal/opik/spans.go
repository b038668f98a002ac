package opik

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/clock"
)

// maxCallChars bounds the arguments that a model call repeats from a tool's own span.
const maxCallChars = 1000

// spanBuilder makes the spans below a turn's root.
type spanBuilder struct {
	names names
	spans []*row
	// at is when the last span started, and end when the work so far ended.
	at, end time.Time
	tokens  chat.Tokens
	keys    map[string]int
}

// addTurn adds a turn's steps under a parent.
func (b *spanBuilder) addTurn(parentKey string, work chat.Work) {
	turn := work.Turn()
	if turn.Tokens != nil {
		b.tokens.Add(*turn.Tokens)
	}
	callEnd := 0
	for i, step := range turn.Steps {
		switch {
		case step.Placeholder:
		case step.Kind == chat.StepError:
			b.addError(parentKey, step)
		default:
			if i >= callEnd {
				callEnd = i + modelCallLength(turn.Steps[i:])
				b.addModelCall(parentKey, turn.Model, turn.Steps[i:callEnd])
			}
			if step.Tool != nil {
				b.addSubagents(b.addTool(parentKey, step).key, work.StartedBy(i))
			}
		}
	}
	b.addSubagents(parentKey, work.StartedBy(chat.NoCall))
}

// modelCallLength counts the steps of one answer of the model: its thinking and text, then the tools that it called.
func modelCallLength(steps []chat.Step) int {
	var last *chat.Tool
	for i, step := range steps {
		switch {
		case step.Kind == chat.StepError:
			return i
		case last != nil && (step.Tool == nil || step.Tool.ModelCallID != last.ModelCallID):
			return i
		}
		last = step.Tool
	}
	return len(steps)
}

// add starts a span. Its key holds its parent's, so that no span ever changes parent.
func (b *spanBuilder) add(parentKey, name, kind, id string, start, end time.Time) *row {
	key := shortHash(parentKey, kind, name, id)
	if b.keys[key]++; b.keys[key] > 1 {
		key = fmt.Sprintf("%s-%d", key, b.keys[key])
	}
	span := &row{key: key, parentKey: parentKey, Name: name, Type: kind, Metadata: object{fieldSpanKey: key}}
	if start.IsZero() {
		// Opik orders spans by their start, so undated ones are a millisecond apart.
		start = b.at.Add(time.Millisecond)
		span.Metadata["time_estimated"] = true
	}
	end = clock.Latest(start, end)
	b.at, b.end = start, clock.Latest(b.end, end)
	span.StartTime, span.EndTime = timestamp(start), timestamp(end)
	b.spans = append(b.spans, span)
	return span
}

func (b *spanBuilder) addModelCall(parentKey, model string, steps []chat.Step) {
	var thinking, text []string
	var calls []any
	var end time.Time
	var thought time.Duration
	for _, step := range steps {
		end = clock.Latest(end, step.StartedAt)
		switch {
		case step.Tool != nil:
			call := cutter{limit: maxCallChars}
			calls = append(calls, object{"name": toolName(step.Tool), "arguments": call.walk(arguments(step.Tool))})
			continue
		case step.Kind == chat.StepThinking:
			thinking = append(thinking, step.Text)
			if !step.StartedAt.IsZero() && step.EndedAt.After(step.StartedAt) {
				thought += step.EndedAt.Sub(step.StartedAt)
			}
		default:
			text = append(text, step.Text)
		}
		end = clock.Latest(end, step.EndedAt)
	}
	span := b.add(parentKey, "assistant", "llm", steps[0].ID, steps[0].StartedAt, end)
	span.Tags, span.Model, span.Provider = []string{"assistant"}, model, b.names.provider(model)
	output := known(object{"thinking": strings.Join(thinking, "\n\n"), "text": strings.Join(text, "\n\n")})
	if calls != nil {
		output["tool_calls"] = calls
	}
	span.Output = span.fit("output", output, maxStepChars)
	span.note(object{"thinking_duration_ms": thought.Milliseconds()})
	span.Metadata["tool_call_count"] = len(calls)
}

func (b *spanBuilder) addTool(parentKey string, step chat.Step) *row {
	tool := step.Tool
	span := b.add(parentKey, toolName(tool), typeTool, step.ID, step.StartedAt, step.EndedAt)
	span.Tags = validTags("tool", span.Name, tool.Status)
	span.Input = span.fit("input", arguments(tool), maxStepChars)
	span.Output = span.fit("output", known(object{"output": tool.Output, "diff": tool.Diff, "error": tool.Error}), maxStepChars)
	if tool.OutputLength > 0 {
		span.markCut("output", tool.OutputLength)
	}
	span.note(object{
		"status": tool.Status, "tool_id": tool.Number, "tool_kind": string(tool.Kind), "tool_call_id": tool.CallID,
		"model_call_id": tool.ModelCallID, "user_decision": tool.Decision, "exit_code": tool.ExitCode,
		"subagent_id": tool.SubagentID,
	})
	switch tool.Status {
	case chat.StatusError:
		span.ErrorInfo = failure(b.names.of("tool-error"), tool.Error)
	case chat.StatusCancelled:
		span.ErrorInfo = failure(b.names.of("tool-cancelled"), tool.Error)
	}
	return span
}

func (b *spanBuilder) addError(parentKey string, step chat.Step) {
	span := b.add(parentKey, b.names.of("error"), "general", step.ID, step.StartedAt, step.EndedAt)
	span.Tags, span.ErrorInfo = []string{"error"}, failure(b.names.requestError(), step.Text)
	span.Output = span.fit("output", known(object{"error": step.Text}), maxStepChars)
}

func (b *spanBuilder) addSubagents(parentKey string, subagents []chat.Work) {
	for _, subagent := range subagents {
		turn := subagent.Turn()
		span := b.add(parentKey, "subagent", "general", turn.ID, turn.StartedAt, turn.EndedAt)
		span.Tags = []string{"subagent"}
		span.exchange(turn)
		span.note(object{"model": turn.Model})
		b.addTurn(span.key, subagent)
	}
}

func toolName(tool *chat.Tool) string {
	return cmp.Or(prefix(strings.TrimSpace(tool.Name), maxTagLength), "tool")
}

// arguments falls back on the command and the path, where the agent kept nothing else.
func arguments(tool *chat.Tool) object {
	if parsed := parseArguments(tool.Arguments); len(parsed) > 0 {
		return parsed
	}
	return known(object{"command": tool.Command, "path": tool.Path})
}

// failure fills in the traceback too, which the server wants and no agent has.
func failure(kind, message string) *errorInfo {
	message = cmp.Or(strings.TrimSpace(headAndTail(dropBase64(message), maxStepChars)), kind)
	return &errorInfo{ExceptionType: kind, Message: message, Traceback: message}
}
