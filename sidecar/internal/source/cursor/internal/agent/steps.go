package agent

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/source"
	"backstory/sidecar/internal/source/cursor/internal/toolcall"
	"backstory/sidecar/internal/source/internal/rawjson"
)

// readTurns reads turns from their protobuf nodes.
func (c *Conversation) readTurns(ids []string, blobs Blobs) {
	c.eachNode(ids, blobs, func(node message) {
		turn := node.child(1) // the other kind is a command that the user ran
		c.addPromptNode(turn, blobs)
		c.eachNode(turn.refs(2), blobs, c.addStepNode)
	})
}

func (c *Conversation) addPromptNode(turn message, blobs Blobs) {
	c.eachNode(turn.refs(1), blobs, func(user message) {
		text := user.text(1)
		blobs(user.refs(18), func(_, long string, _ error) { text = cmp.Or(text, strings.ToValidUTF8(long, "\ufffd")) })
		c.addPrompt(text, nil)
		c.current().Simulated, c.current().RequestID = c.current().Simulated || user.int(5) != 0, turn.text(3)
	})
}

// listedPrompts gives each turn without its steps. One that cannot be read is empty.
func listedPrompts(ids []string, blobs Blobs) []chat.Turn {
	var prompts []chat.Turn
	blobs(ids, func(_, data string, _ error) {
		one := NewConversation(&source.Findings{})
		one.addPromptNode(nested([]byte(data)).child(1), blobs)
		prompts = append(prompts, *one.current())
	})
	return prompts
}

func (c *Conversation) eachNode(ids []string, blobs Blobs, visit func(message)) {
	blobs(ids, func(_, data string, err error) {
		var node message
		if err == nil {
			node, err = decode([]byte(data))
		}
		if err != nil {
			c.found.Skip("conversation node", err)
			c.AddPlaceholder(err)
			return
		}
		visit(node)
	})
}

func (c *Conversation) addStepNode(step message) {
	c.addReply(step.child(1).text(1))
	c.addText(chat.StepThinking, step.child(3).text(1))
	if step.has(2) {
		call := step.child(2)
		c.addCall(binaryCall(call))
		added := &c.current().Steps[len(c.current().Steps)-1]
		added.StartedAt, added.EndedAt = rawjson.Milliseconds(call.int(59)), rawjson.Milliseconds(call.int(60))
	}
}

const (
	shellCase  = 1
	deleteCase = 3
	readCase   = 8
	editCase   = 12
	// firstCommonField follows the fields that each stand for one tool.
	firstCommonField = 54
)

var caseNames = map[protowire.Number]string{
	shellCase: "Shell", deleteCase: "Delete", 4: "Glob", 5: "Grep", readCase: "Read", 9: "TodoWrite", editCase: "Edit",
	13: "LS", 15: "mcp", 19: "Task", 40: "ManagePullRequest", 46: "SetActiveBranch",
}

// BinaryCall reads a tool call that is stored as protobuf in text.
func BinaryCall(text string) toolcall.Call { return binaryCall(nested(Unarmour(text))) }

func binaryCall(node message) toolcall.Call {
	call := toolcall.Call{ID: node.text(57)}
	for _, field := range node {
		if field.number >= firstCommonField || field.bytes == nil {
			continue
		}
		call.Name = cmp.Or(caseNames[field.number], "case"+strconv.Itoa(int(field.number)))
		args, result := nested(field.bytes).child(1), nested(field.bytes).child(2)
		switch field.number {
		case shellCase:
			call.Arguments = jsonObject("command", args.text(1), "cwd", args.text(2))
			call.Status, call.Result = shellResult(result)
		case editCase:
			call.Arguments = jsonObject("path", args.text(1))
			call.Status, call.Result = editResult(result)
		case readCase, deleteCase:
			call.Arguments = jsonObject("path", args.text(1))
		}
	}
	return call
}

func shellResult(result message) (status string, fields rawjson.Value) {
	if !result.has(1) && !result.has(2) {
		return "", ""
	}
	ended := append(result.child(1), result.child(2)...)
	return chat.StatusCompleted,
		jsonObject("exitCode", strconv.FormatInt(ended.int(3), 10), "stdout", ended.text(5), "stderr", ended.text(6))
}

func editResult(result message) (status string, fields rawjson.Value) {
	switch {
	case result.has(1):
		return chat.StatusCompleted, jsonObject("diffString", result.child(1).text(5))
	case len(result) > 0:
		return chat.StatusError, ""
	default:
		return "", ""
	}
}

// jsonObject takes names and values in turn, and leaves out the empty values.
func jsonObject(pairs ...string) rawjson.Value {
	var fields []string
	for pair := range slices.Chunk(pairs, 2) {
		if pair[1] != "" {
			fields = append(fields, string(rawjson.Quote(pair[0])+":"+rawjson.Quote(pair[1])))
		}
	}
	return rawjson.Value("{" + strings.Join(fields, ",") + "}")
}
