package cursortest

import (
	"crypto/md5"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"time"
)

// Workspace writes the store of a window that had a folder or a .code-workspace file open, and returns its path.
func (c *Cursor) Workspace(opened string, items Object) string {
	dir, field := filepath.Join(c.UserDir, "workspaceStorage", folderHash(opened)), "folder"
	if strings.HasSuffix(opened, ".code-workspace") {
		field = "workspace"
	}
	c.WriteFile(filepath.Join(dir, "workspace.json"), JSON(Object{field: FileURI(opened)}))
	path := filepath.Join(dir, "state.vscdb")
	db := c.open(path, "PRAGMA synchronous=OFF;"+keyValueTables)
	for key, value := range items {
		c.exec(db, upsert("ItemTable"), key, c.stored(value))
	}
	c.check(db.Close())
	return path
}

// Tracking runs SQL on the database in which Cursor counts AI code.
func (c *Cursor) Tracking(script string) {
	path := filepath.Join(c.Home, ".cursor", "ai-tracking", "ai-code-tracking.db")
	c.check(c.open(path, "PRAGMA synchronous=OFF;"+script).Close())
}

// Message is a message as the model sees it, in a transcript or a CLI store.
type Message struct {
	Role    string `json:"role"`
	Content any    `json:"content"`
}

// User is a prompt, in its wrapper.
func User(prompt string) Message {
	return Message{"user", []Object{{"type": "text", "text": "<user_query>\n" + prompt + "\n</user_query>"}}}
}

// Assistant is a reply.
func Assistant(text string) Message {
	return Message{"assistant", []Object{{"type": "text", "text": text}}}
}

// ToolUse is a tool call in a transcript.
func ToolUse(name string, input any) Message {
	return Message{"assistant", []Object{{"type": "tool_use", "name": name, "input": input}}}
}

// ToolCall is a tool call in a CLI store.
func ToolCall(id, name string, args any) Message {
	return Message{"assistant", []Object{{"type": "tool-call", "toolCallId": id, "toolName": name, "args": args}}}
}

// ToolResult answers a ToolCall.
func ToolResult(id string, result any) Message {
	return Message{"tool", []Object{{"type": "tool-result", "toolCallId": id, "result": result}}}
}

var notAlphanumeric = regexp.MustCompile(`[^a-zA-Z0-9]`)

// ProjectDir holds the transcripts and canvases of a folder.
func (c *Cursor) ProjectDir(folder string) string {
	return filepath.Join(c.Home, ".cursor", "projects", notAlphanumeric.ReplaceAllString(strings.TrimPrefix(folder, "/"), "-"))
}

// Transcript writes a chat's transcript, and returns its path.
func (c *Cursor) Transcript(folder, id string, messages ...Message) string {
	path := filepath.Join(c.ProjectDir(folder), "agent-transcripts", id, id+".jsonl")
	c.WriteFile(path, TranscriptText(messages...))
	return path
}

// SubagentTranscript writes a subagent's transcript in the folder of a chat that the user started.
func (c *Cursor) SubagentTranscript(folder, parent, id string, messages ...Message) {
	c.WriteFile(filepath.Join(c.ProjectDir(folder), "agent-transcripts", parent, "subagents", id+".jsonl"), TranscriptText(messages...))
}

// Trust writes the file that names the folder of a project.
func (c *Cursor) Trust(folder string) {
	c.WriteFile(filepath.Join(c.ProjectDir(folder), ".workspace-trusted"), JSON(Object{"workspacePath": folder}))
}

// TranscriptText is the content of a .jsonl transcript.
func TranscriptText(messages ...Message) string {
	var text strings.Builder
	for _, message := range messages {
		text.WriteString(JSON(Object{"role": message.Role, "message": Object{"content": message.Content}}) + "\n")
	}
	return text.String()
}

// CLIChat is a chat of the Cursor CLI.
type CLIChat struct {
	ID, Title, Folder string
	// At defaults to the Cursor's clock.
	At       time.Time
	Messages []Message
	// State holds further protobuf fields of the root, and Blobs what they refer to.
	State []byte
	Blobs [][]byte
}

// CLI writes a CLI chat's store, or brings it up to date, and returns its path.
func (c *Cursor) CLI(chat CLIChat) string {
	if chat.At.IsZero() {
		chat.At = c.Now()
	}
	dir := filepath.Join(c.Home, ".cursor", "chats", folderHash(chat.Folder), chat.ID)
	path := filepath.Join(dir, "store.db")
	db := c.open(path, `PRAGMA synchronous=OFF; PRAGMA journal_mode=WAL;
		CREATE TABLE IF NOT EXISTS blobs (id TEXT PRIMARY KEY, data BLOB);
		CREATE TABLE IF NOT EXISTS meta (key TEXT PRIMARY KEY, value TEXT)`)
	put := func(blob []byte) []byte {
		id := sha256.Sum256(blob)
		c.exec(db, "INSERT OR IGNORE INTO blobs VALUES (?, ?)", hex.EncodeToString(id[:]), blob)
		return id[:]
	}
	for _, blob := range chat.Blobs {
		put(blob)
	}
	var root []byte
	for _, message := range chat.Messages {
		root = append(append(root, 0x0a, sha256.Size), put([]byte(JSON(message)))...)
	}
	rootID := hex.EncodeToString(put(append(root, chat.State...)))
	meta := Object{"agentId": chat.ID, "latestRootBlobId": rootID, "name": chat.Title, "createdAt": chat.At.UnixMilli()}
	c.exec(db, "INSERT OR REPLACE INTO meta VALUES ('0', ?)", hex.EncodeToString([]byte(JSON(meta))))
	c.check(db.Close())
	c.WriteFile(filepath.Join(dir, "meta.json"), JSON(Object{
		"schemaVersion": 1, "title": chat.Title, "cwd": chat.Folder, "hasConversation": true,
		"createdAtMs": chat.At.UnixMilli(), "updatedAtMs": chat.At.UnixMilli() + int64(len(chat.Messages))*1000,
	}))
	return path
}

func folderHash(folder string) string {
	return fmt.Sprintf("%x", md5.Sum([]byte(folder)))
}
