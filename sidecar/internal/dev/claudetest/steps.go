package claudetest

import (
	"fmt"
	"strings"

	"github.com/google/uuid"
)

// Step writes a part of an answer.
type Step func(*Chat)

// Text is a block of text.
func Text(text string) Object { return Object{"type": "text", "text": text} }

// Say is a reply.
func Say(text string) Step { return func(c *Chat) { c.Reply(Text(text)) } }

// Call adds a call that has no result yet, and gives its id.
func (c *Chat) Call(name string, input Object) string {
	id := "toolu_" + uuid.NewString()
	c.Reply(Object{"type": "tool_use", "id": id, "name": name, "input": input})
	return id
}

// Result answers a call. Details are what Claude Code keeps for itself.
func (c *Chat) Result(call, text string, failed bool, details any) *Chat {
	return c.User([]Object{{"type": "tool_result", "tool_use_id": call, "content": text, "is_error": failed}}, Object{"toolUseResult": details})
}

// Tool is a call that succeeded.
func Tool(name string, input Object, text string, details any) Step {
	return func(c *Chat) { c.Result(c.Call(name, input), text, false, details) }
}

// Failed is a call that did not.
func Failed(name string, input Object, text string) Step {
	return func(c *Chat) { c.Result(c.Call(name, input), text, true, "Error: "+text) }
}

// Rejected is a call that the user turned down.
func Rejected(name string, input Object) Step {
	return Failed(name, input, "The user doesn't want to proceed with this tool use.")
}

// Write makes a new file of these lines. It does not touch the disk.
func Write(path string, lines ...string) Step {
	content := strings.Join(lines, "\n") + "\n"
	return Tool("Write", Object{"file_path": path, "content": content}, "Created.",
		Object{"type": "create", "filePath": path, "content": content, "structuredPatch": []Object{}, "originalFile": nil})
}

// Shell is a command that ended with an exit code.
func Shell(command, output string, exitCode int) Step {
	if exitCode != 0 {
		return Failed("Bash", Object{"command": command}, fmt.Sprintf("Exit code %d\n%s", exitCode, output))
	}
	return Tool("Bash", Object{"command": command}, output, Object{"stdout": output, "stderr": "", "interrupted": false})
}
