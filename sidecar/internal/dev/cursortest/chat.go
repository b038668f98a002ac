package cursortest

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/google/uuid"
)

// Layout says where a chat's list of messages is kept.
type Layout int

// The layouts.
const (
	// Headers lists the messages in the chat's record, and keeps each in a row of its own.
	Headers Layout = iota
	// Chunks keeps the list in rows of its own too, as Cursor does since 3.26.
	Chunks
	// Inline keeps the messages in the record, as Cursor did in early 2025.
	Inline
)

const (
	chunkSize       = 256
	userBubble      = 1
	assistantBubble = 2
	model           = "gpt-5"
)

// Chat is a chat in the global store. Turn, More and Rewind save it.
type Chat struct {
	ID     string
	Layout Layout
	// Record and Bubbles may be changed freely. Save writes the one, and SaveBubble the others.
	Record  Object
	Bubbles []Object

	cursor *Cursor
	files  Object
	// clock dates the next step, and is zero in an undated turn.
	clock time.Time
}

// Chat starts a chat in a window that has folder open. Folder is a path, a URI, or empty.
func (c *Cursor) Chat(title, folder string) *Chat {
	chat := &Chat{ID: uuid.NewString(), cursor: c, files: Object{}}
	chat.Record = Object{
		"_v": 10, "name": title, "status": "completed", "unifiedMode": "agent", "text": "",
		"modelConfig": Object{"modelName": model}, "originalFileStates": chat.files,
	}
	if folder != "" {
		chat.Record["workspaceIdentifier"] = Object{"id": folderHash(folder), "uri": URIObject(folder)}
	}
	return chat
}

// In chooses the layout. Call it before the first turn.
func (c *Chat) In(layout Layout) *Chat {
	c.Layout = layout
	return c
}

// With sets a field of the record, for the next save.
func (c *Chat) With(field string, value any) *Chat {
	c.Record[field] = value
	return c
}

// Subagent starts a chat under this one, and saves this one.
func (c *Chat) Subagent(title string) *Chat {
	child := c.cursor.Chat(title, "").In(c.Layout).With("subagentInfo", Object{"parentComposerId": c.ID})
	if workspace, ok := c.Record["workspaceIdentifier"]; ok {
		child.With("workspaceIdentifier", workspace)
	}
	children, _ := c.Record["subagentComposerIds"].([]string)
	c.With("subagentComposerIds", append(children, child.ID)).Save()
	return child
}

// Fork copies the chat. Its messages get new ids, and keep their request ids and times.
func (c *Chat) Fork(title string) *Chat {
	fork := c.cursor.Chat(title, "").In(c.Layout)
	maps.Copy(fork.files, c.files)
	fork.Record = maps.Clone(c.Record)
	fork.With("name", title).With("originalFileStates", fork.files).With("createdAt", c.cursor.Now().UnixMilli())
	for i, bubble := range c.Bubbles {
		fork.Bubbles = append(fork.Bubbles, maps.Clone(bubble))
		fork.Bubbles[i]["bubbleId"] = uuid.NewString()
		fork.SaveBubble(i)
	}
	return fork.Save()
}

// Turn adds a prompt at the time that the Cursor's clock gives. With no steps, the answer is "Done."
func (c *Chat) Turn(prompt string, steps ...Step) *Chat {
	return c.TurnAt(c.cursor.Now(), prompt, steps...)
}

// TurnAt adds a prompt at a time, and its steps a second apart. The zero time leaves them undated.
func (c *Chat) TurnAt(at time.Time, prompt string, steps ...Step) *Chat {
	c.clock = at
	if at.IsZero() {
		at = c.cursor.Now()
	}
	c.created(at)
	c.Record["lastUpdatedAt"] = at.UnixMilli()
	c.add(userBubble, Say(prompt).
		With("requestId", uuid.NewString()).With("unifiedMode", 2).With("modelInfo", Object{"modelName": model}))
	if len(steps) == 0 {
		steps = []Step{Say("Done.")}
	}
	return c.More(steps...)
}

// More adds steps to the last turn. As in Cursor, lastUpdatedAt does not move.
func (c *Chat) More(steps ...Step) *Chat {
	for _, step := range steps {
		c.add(assistantBubble, step)
	}
	return c.Save()
}

// OnBranch records, as git's status, the branch that the last prompt was sent on.
func (c *Chat) OnBranch(branch string) *Chat {
	ids := c.TurnIDs()
	status := "On branch " + branch + "\nnothing to commit, working tree clean\n"
	c.cursor.Put("messageRequestContext:"+c.ID+":"+ids[len(ids)-1], Object{"gitStatusRaw": status})
	return c
}

// Rewind keeps only the first turns. The rows of the others stay behind, unlisted.
func (c *Chat) Rewind(turns int) *Chat {
	first := c.TurnIDs()[turns]
	c.Bubbles = c.Bubbles[:slices.IndexFunc(c.Bubbles, func(bubble Object) bool { return bubble["bubbleId"] == first })]
	return c.Save()
}

// TurnIDs lists the ids of the prompts.
func (c *Chat) TurnIDs() []string {
	var ids []string
	for _, bubble := range c.Bubbles {
		if bubble["type"] == userBubble {
			ids = append(ids, fmt.Sprint(bubble["bubbleId"]))
		}
	}
	return ids
}

// Key is that of the chat's record.
func (c *Chat) Key() string { return "composerData:" + c.ID }

// BubbleKey is that of the row of Bubbles[i].
func (c *Chat) BubbleKey(i int) string {
	return fmt.Sprintf("bubbleId:%s:%s", c.ID, c.Bubbles[i]["bubbleId"])
}

// SaveBubble writes Bubbles[i] again, as Cursor does while a reply streams in.
func (c *Chat) SaveBubble(i int) {
	if c.Layout != Inline {
		c.cursor.Put(c.BubbleKey(i), c.Bubbles[i])
	}
}

// Save writes the record and the list of messages.
func (c *Chat) Save() *Chat {
	if c.Record["createdAt"] == nil {
		c.created(c.cursor.Now())
	}
	c.Record["composerId"] = c.ID
	headers := make([]Object, len(c.Bubbles))
	for i, bubble := range c.Bubbles {
		headers[i] = Object{"bubbleId": bubble["bubbleId"], "type": bubble["type"]}
	}
	switch c.Layout {
	case Inline:
		c.Record["conversation"] = c.Bubbles
	case Headers:
		c.Record["fullConversationHeadersOnly"] = headers
	case Chunks:
		c.saveChunks(headers)
	}
	c.cursor.Put(c.Key(), c.Record)
	return c
}

// Delete removes every row of the chat.
func (c *Chat) Delete() {
	c.cursor.Exec("DELETE FROM cursorDiskKV WHERE instr(key, ?)", c.ID)
}

func (c *Chat) created(at time.Time) {
	if c.Record["createdAt"] == nil {
		c.Record["createdAt"] = at.UnixMilli()
	}
}

func (c *Chat) saveChunks(headers []Object) {
	count := 0
	for chunk := range slices.Chunk(headers, chunkSize) {
		c.cursor.Put(fmt.Sprintf("composerConvHeaders:%s:%06d", c.ID, count), chunk)
		count++
	}
	c.Record["fullConversationHeadersOnly"] = []Object{}
	c.Record["headerLog"] = Object{"chunkSize": chunkSize, "chunkCount": count, "count": len(headers), "generation": 1}
}

func (c *Chat) add(bubbleType int, step Step) {
	bubble := Object{
		"_v": 3, "type": bubbleType, "bubbleId": uuid.NewString(), "text": "",
		"tokenCount": Object{"inputTokens": 0, "outputTokens": 0},
	}
	if !c.clock.IsZero() {
		bubble["createdAt"] = c.clock.UTC().Format("2006-01-02T15:04:05.000Z")
		c.clock = c.clock.Add(time.Second)
	}
	maps.Copy(bubble, step.Bubble)
	if step.editedFile != "" {
		c.files[FileURI(step.editedFile)] = Object{"content": ""}
	}
	for key, value := range step.rows {
		c.cursor.Put(key, value)
	}
	c.Bubbles = append(c.Bubbles, bubble)
	c.SaveBubble(len(c.Bubbles) - 1)
}
