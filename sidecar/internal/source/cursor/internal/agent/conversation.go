// Package agent reads a conversation as the model sees it: the messages of transcripts and CLI stores, the wrappers
// around prompts, and the protobuf state that lists them.
package agent

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/source"
	"backstory/sidecar/internal/source/cursor/internal/toolcall"
	"backstory/sidecar/internal/source/internal/markdown"
	"backstory/sidecar/internal/source/internal/rawjson"
	"backstory/sidecar/internal/source/internal/tooltext"
)

// Conversation gathers messages into turns.
type Conversation struct {
	// Place is what Cursor told the model about where it is.
	Place chat.Place

	found *source.Findings
	turns []chat.Turn
	// messageID starts the ids of the steps being added, so that the loss of one message renames no other's.
	messageID string
	// unmarkedThinking is set for the transcripts in which thinking may follow a reply with no mark.
	unmarkedThinking bool
	// calls holds the tools of each call that waits for its result.
	calls map[string][]*chat.Tool
}

// NewConversation starts an empty one.
func NewConversation(found *source.Findings) *Conversation {
	return &Conversation{found: found, calls: map[string][]*chat.Tool{}}
}

// Turns gives the turns, with ids that depend only on their prompts and order.
func (c *Conversation) Turns() []chat.Turn {
	seen := map[string]int{}
	for i := range c.turns {
		turn := &c.turns[i]
		turn.ID = chat.PromptID(turn.Prompt, seen[turn.Prompt])
		seen[turn.Prompt]++
		fromMessage, whole, pieces := map[string]int{}, "", 0
		for j, step := range turn.Steps {
			if step.ID == furtherPiece {
				pieces++
			} else {
				whole, pieces = step.ID+"-"+strconv.Itoa(fromMessage[step.ID]), 0
				fromMessage[step.ID]++
			}
			turn.Steps[j].ID = markdown.PieceID(whole, pieces)
		}
	}
	return c.turns
}

// furtherPiece stands for the id of a step that was cut from the same text as the one before.
const furtherPiece = "piece"

// AddRecord adds a line of a transcript, or a message of a store.
func (c *Conversation) AddRecord(text string) error {
	record, err := rawjson.ParseObject(text)
	if err != nil {
		return err
	}
	content := cmp.Or(record["content"], record["message"].Get("content"))
	options := record["providerOptions"].Get("cursor")
	switch role := cmp.Or(record["role"].Text(), record["type"].Text()); role {
	case "system":
	case "user":
		if !options.Get("isSummary").IsTrue() {
			c.addUser(content)
		}
	case "assistant", "tool":
		c.addParts(content, options)
	case "turn_ended":
		c.endTurn(toolcall.ErrorText(record["error"]))
	default:
		c.found.Meet("message role", role)
	}
	return nil
}

// AddPlaceholder stands in for a message that could not be read.
func (c *Conversation) AddPlaceholder(why error) {
	if len(c.turns) > 0 {
		c.addStep(chat.Placeholder("", why))
	}
}

func (c *Conversation) addUser(content rawjson.Value) {
	text := content.Text()
	var images []chat.Attachment
	for part := range content.Items() {
		switch fields := part.Object(); fields["type"].Text() {
		case "text":
			text = tooltext.JoinLines(text, fields["text"].Text())
		case "image", "image_url":
			images = append(images, chat.Attachment{Kind: chat.AttachedImage})
		default:
			c.addPart(fields, "")
		}
	}
	c.addPrompt(text, images)
}

// addPrompt starts a turn, unless the message is all Cursor's own.
func (c *Conversation) addPrompt(message string, images []chat.Attachment) {
	prompt := Unwrap(message)
	c.Place = c.Place.Merge(prompt.Place())
	attachments := prompt.Attachments()
	if len(images) > 0 {
		attachments = append(slices.DeleteFunc(attachments, func(a chat.Attachment) bool { return a == images[0] }), images...)
	}
	if text := strings.TrimSpace(prompt.Text); text != "" || len(attachments) > 0 {
		c.turns = append(c.turns, chat.Turn{Prompt: text, Attachments: attachments, StartedAt: prompt.Time(), Simulated: prompt.Simulated})
	}
}

func (c *Conversation) addParts(content, options rawjson.Value) {
	c.addReply(content.Text())
	for part := range content.Items() {
		fields := part.Object()
		c.addPart(fields, options.Get("highLevelToolCallResult"))
		c.setModel(fields["providerOptions"].Get("cursor"))
	}
	c.setModel(options)
}

func (c *Conversation) setModel(options rawjson.Value) {
	if model := options.Get("modelName").Text(); model != "" && len(c.turns) > 0 {
		c.current().Model = cmp.Or(c.current().Model, model)
	}
}

func (c *Conversation) addPart(part rawjson.Object, outcome rawjson.Value) {
	switch kind := part["type"].Text(); kind {
	case "text":
		c.addReply(part["text"].Text())
	case "reasoning", "thinking":
		c.addText(chat.StepThinking, part.First("text", "thinking").Text())
	case "image":
		c.addText(chat.StepText, "[image]")
	case "tool-call", "tool_use":
		c.addCall(toolcall.Call{
			Name: part.First("toolName", "name").Text(), ID: part.First("toolCallId", "id").Text(),
			Arguments: part.First("args", "input"),
		})
	case "tool-result", "tool_result":
		c.addResult(part, outcome)
	case "redacted-reasoning":
	default:
		c.found.Meet("message part", kind)
	}
}

// withheld is what a transcript has in place of the model's reasoning.
const withheld = "[REDACTED]"

func withoutWithheld(text string) string {
	if !strings.Contains(text, withheld) {
		return text
	}
	return strings.Join(slices.DeleteFunc(strings.Split(text, "\n"), func(line string) bool { return strings.TrimSpace(line) == withheld }), "\n")
}

func (c *Conversation) addText(kind chat.StepKind, text string) {
	c.addPieces(markdown.AppendText(nil, kind, withoutWithheld(text)))
}

// addReply sets apart any thinking that the text holds.
func (c *Conversation) addReply(text string) {
	reply, thinking := withoutWithheld(text), ""
	pieces, tagged := markdown.SplitThinking(reply)
	if !tagged {
		if c.unmarkedThinking && reply == text {
			reply, thinking = cutUnmarkedThinking(reply)
		}
		pieces = markdown.AppendText(markdown.AppendText(nil, chat.StepText, reply), chat.StepThinking, thinking)
	}
	c.addPieces(pieces)
}

func (c *Conversation) addPieces(pieces []chat.Step) {
	for i, piece := range pieces {
		if c.addStep(piece); i > 0 {
			steps := c.current().Steps
			steps[len(steps)-1].ID = furtherPiece
		}
	}
}

func (c *Conversation) addCall(call toolcall.Call) []*chat.Tool {
	converted := call.Convert(c.found)
	for _, tool := range converted.Tools {
		if tool.Kind == chat.ToolEdit && tool.Diff == "" {
			tool.Diff = toolcall.SketchDiff(tool.Path, call.Arguments)
		}
		c.addStep(chat.Step{Kind: chat.StepTool, Tool: tool})
	}
	c.current().Plan = cmp.Or(converted.Plan, c.current().Plan)
	c.calls[call.ID] = converted.Tools
	return converted.Tools
}

func (c *Conversation) addResult(part rawjson.Object, outcome rawjson.Value) {
	id := part.First("toolCallId", "tool_use_id").Text()
	for _, tool := range c.calls[id] {
		tool.Status = chat.StatusCompleted
		if result := part.First("result", "output", "content"); result.IsString() { // words for the model, even if they are JSON
			toolcall.AnswerText(tool, result.Text())
		} else {
			toolcall.Answer(tool, result)
		}
		if part.First("isError", "is_error").IsTrue() || outcome.Get("isError").IsTrue() {
			tool.Status = chat.StatusError
		}
		if outcome.Get("output", "rejected").IsObject() {
			tool.Decision = chat.DecisionRejected
		}
	}
	delete(c.calls, id)
}

func (c *Conversation) endTurn(failure string) {
	if len(c.turns) == 0 {
		return
	}
	if failure != "" {
		c.addStep(chat.Step{Kind: chat.StepError, Text: failure})
	}
	c.current().Finished = true
}

func (c *Conversation) addStep(step chat.Step) {
	turn := c.current()
	step.ID = c.messageID
	turn.Steps = append(turn.Steps, step)
}

// current is the last turn. An answer whose prompt is lost gets one with an empty prompt.
func (c *Conversation) current() *chat.Turn {
	if len(c.turns) == 0 {
		c.turns = append(c.turns, chat.Turn{})
	}
	return &c.turns[len(c.turns)-1]
}
