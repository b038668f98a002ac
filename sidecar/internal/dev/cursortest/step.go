package cursortest

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"strings"

	"github.com/google/uuid"

	"backstory/sidecar/internal/location"
)

// Step is one message of an answer.
type Step struct {
	// Bubble holds the fields that set the message apart.
	Bubble Object

	editedFile string
	rows       map[string]string
}

// With returns the step with one more field.
func (s Step) With(field string, value any) Step {
	s.Bubble = maps.Clone(s.Bubble)
	s.Bubble[field] = value
	return s
}

// WithTool returns the step with one more field in its tool call.
func (s Step) WithTool(field string, value any) Step {
	call := Object{}
	if old, ok := s.Bubble["toolFormerData"].(Object); ok {
		maps.Copy(call, old)
	}
	call[field] = value
	return s.With("toolFormerData", call)
}

// Tokens records the turn's usage on this step.
func (s Step) Tokens(input, output int) Step {
	return s.With("tokenCount", Object{"inputTokens": input, "outputTokens": output})
}

// Rejected marks a tool call that the user turned down.
func (s Step) Rejected() Step { return s.WithTool("userDecision", "rejected") }

// Say is a reply.
func Say(text string) Step { return Step{Bubble: Object{"text": text}} }

// Think is the model's reasoning.
func Think(text string) Step {
	return Step{Bubble: Object{"capabilityType": 30, "thinking": Object{"text": text}, "thinkingDurationMs": 900}}
}

// Fail is an error in place of a reply.
func Fail(message string) Step {
	return Step{Bubble: Object{"errorDetails": Object{"message": message}}}
}

// Tool is any completed tool call.
func Tool(number int, name string, params, result any) Step {
	return Step{Bubble: Object{"capabilityType": 15, "toolFormerData": Object{
		"tool": number, "name": name, "toolCallId": "call_" + uuid.NewString(), "status": "completed",
		"rawArgs": "", "params": JSON(params), "result": JSON(result),
	}}}
}

// Shell is a command that succeeded.
func Shell(command, output string) Step {
	return Tool(15, "run_terminal_command_v2", Object{"command": command}, Object{"output": output})
}

// FailedShell is a command that ended with an exit code.
func FailedShell(command, output string, exitCode int) Step {
	return Tool(15, "run_terminal_command_v2", Object{"command": command}, Object{"output": output, "exitCode": exitCode})
}

// Read is a look at a file.
func Read(path, contents string) Step {
	return Tool(40, "read_file_v2", Object{"targetFile": path}, Object{"contents": contents})
}

// Task starts a subagent.
func Task(description, subagentID string) Step {
	return Tool(48, "task_v2", Object{"description": description, "prompt": description}, Object{}).
		WithTool("additionalData", Object{"subagentComposerId": subagentID})
}

// Plan is a plan in Markdown.
func Plan(text string) Step { return Tool(43, "create_plan", Object{"plan": text}, Object{}) }

// Edit records that lines were added to a file. The file itself is left alone.
func Edit(path string, lines ...string) Step {
	chunk := Object{"diffString": "+ " + strings.Join(lines, "\n+ "), "oldStart": 1, "newStart": 1, "linesAdded": len(lines)}
	return edit("search_replace", path, Object{"diff": Object{"chunks": []Object{chunk}}}).
		WithTool("rawArgs", JSON(Object{"file_path": path, "old_string": "", "new_string": strings.Join(lines, "\n")}))
}

// Rewrite records an edit as newer versions do: by references to the whole file before and after.
func Rewrite(path, before, after string) Step {
	step := edit("edit_file_v2", path, Object{"beforeContentId": ContentKey(before), "afterContentId": ContentKey(after)})
	step.rows = map[string]string{ContentKey(before): before, ContentKey(after): after}
	return step
}

// ContentKey is that of the row in which Rewrite keeps a file's text.
func ContentKey(text string) string {
	return fmt.Sprintf("composer.content.%x", sha256.Sum256([]byte(text)))
}

func edit(name, path string, result Object) Step {
	step := Tool(38, name, Object{"relativeWorkspacePath": path}, result).WithTool("userDecision", "accepted")
	if location.IsAbs(path) {
		step.editedFile = path
	}
	return step
}
