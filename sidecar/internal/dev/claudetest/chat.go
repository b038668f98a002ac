// Package claudetest writes chats as Claude Code does, a line at a time.
package claudetest

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/google/uuid"
)

// Model answers every prompt. Each of its replies uses the tokens below.
const (
	Model                                                        = "claude-opus-4-8"
	FreshTokens, CacheReadTokens, CacheWriteTokens, OutputTokens = 10, 200, 30, 50
)

// Object is a JSON object.
type Object = map[string]any

// Chat is one file. Its methods panic if it cannot be written. A change to a field holds for the lines after it.
type Chat struct {
	// ID is the one that Backstory gives the chat.
	ID, Path       string
	Folder, Branch string
	Now            func() time.Time
	// Last is the id of the line that the next one follows.
	Last string
	// Prompts are the ids of its turns.
	Prompts []string

	session, agentID string
}

var notAlphanumeric = regexp.MustCompile(`[^A-Za-z0-9]`)

// New starts a chat in a folder. Root is Claude Code's own, such as ~/.claude.
func New(root, folder string, now func() time.Time) *Chat {
	id := uuid.NewString()
	path := filepath.Join(root, "projects", notAlphanumeric.ReplaceAllString(folder, "-"), id+".jsonl")
	return &Chat{ID: id, Path: path, Folder: folder, Now: now, session: id}
}

// Append adds text to the file as it is.
func (c *Chat) Append(text string) *Chat {
	must(os.MkdirAll(filepath.Dir(c.Path), 0o700))
	file, err := os.OpenFile(c.Path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	must(err)
	_, err = file.WriteString(text)
	must(err)
	must(file.Close())
	return c
}

// Record adds a line that is no part of the conversation, such as a title.
func (c *Chat) Record(record Object) *Chat {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	must(encoder.Encode(record))
	return c.Append(text.String())
}

// Line adds a line of the conversation, with fields beside or in place of the usual ones.
func (c *Chat) Line(kind string, fields ...Object) *Chat {
	record := Object{
		"type": kind, "uuid": uuid.NewString(), "parentUuid": nil, "sessionId": c.session, "isSidechain": c.agentID != "",
		"timestamp": c.Now().UTC().Format(time.RFC3339Nano), "cwd": c.Folder, "gitBranch": c.Branch,
	}
	if c.Last != "" {
		record["parentUuid"] = c.Last
	}
	if c.agentID != "" {
		record["agentId"] = c.agentID
	}
	for _, more := range fields {
		maps.Copy(record, more)
	}
	c.Last, _ = record["uuid"].(string)
	return c.Record(record)
}

// User adds a message in the user's name. Its content is a text, or a list of blocks.
func (c *Chat) User(content any, fields ...Object) *Chat {
	return c.Line("user", append([]Object{{"message": Object{"role": "user", "content": content}}}, fields...)...)
}

// Reply adds one reply of the model's, with a line for each block.
func (c *Chat) Reply(blocks ...Object) *Chat {
	id := "msg_" + uuid.NewString()
	for i, block := range blocks {
		usage := Object{"input_tokens": FreshTokens, "cache_read_input_tokens": CacheReadTokens, "cache_creation_input_tokens": CacheWriteTokens, "output_tokens": 1}
		message := Object{"id": id, "role": "assistant", "model": Model, "content": []Object{block}, "usage": usage}
		if i == len(blocks)-1 {
			usage["output_tokens"], message["stop_reason"] = OutputTokens, map[bool]string{true: "tool_use", false: "end_turn"}[block["type"] == "tool_use"]
		}
		c.Line("assistant", Object{"message": message})
	}
	return c
}

// Turn adds a prompt and the steps that answer it. Without steps, the reply is "Done."
func (c *Chat) Turn(prompt string, steps ...Step) *Chat {
	c.User(prompt)
	c.Prompts = append(c.Prompts, c.Last)
	if len(steps) == 0 {
		steps = []Step{Say("Done.")}
	}
	return c.Do(steps...)
}

// Do adds steps to the last turn.
func (c *Chat) Do(steps ...Step) *Chat {
	for _, step := range steps {
		step(c)
	}
	return c
}

// Title names the chat, as the user can.
func (c *Chat) Title(title string) *Chat {
	return c.Record(Object{"type": "custom-title", "customTitle": title})
}

// Subagent has the last turn hand a task to a subagent, which does these steps in a file of its own.
func (c *Chat) Subagent(task string, steps ...Step) *Chat {
	agentID := "a" + notAlphanumeric.ReplaceAllString(uuid.NewString(), "")[:16]
	sessionDir := filepath.Join(filepath.Dir(c.Path), c.session, "subagents")
	if c.agentID != "" {
		sessionDir = filepath.Dir(c.Path)
	}
	child := &Chat{
		ID: "agent-" + agentID, Path: filepath.Join(sessionDir, "agent-"+agentID+".jsonl"),
		Folder: c.Folder, Branch: c.Branch, Now: c.Now, session: c.session, agentID: agentID,
	}
	call := c.Call("Agent", Object{"prompt": task})
	child.Turn(task, steps...)
	c.Result(call, "It is done.", false, Object{"status": "completed", "agentId": agentID})
	return child
}

// Fork copies the chat so far into a new one.
func (c *Chat) Fork() *Chat {
	text, err := os.ReadFile(c.Path)
	must(err)
	fork := New(filepath.Dir(filepath.Dir(filepath.Dir(c.Path))), c.Folder, c.Now)
	fork.Branch, fork.Last = c.Branch, c.Last
	return fork.Append(string(text))
}

// Delete removes the file, as Claude Code does after 30 days.
func (c *Chat) Delete() { must(os.Remove(c.Path)) }

func must(err error) {
	if err != nil {
		panic(err)
	}
}
