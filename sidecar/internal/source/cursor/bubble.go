package cursor

import (
	"cmp"
	"strings"
	"time"

	"backstory/sidecar/internal/source/internal/guestdb"
	"backstory/sidecar/internal/source/internal/rawjson"
	"backstory/sidecar/internal/source/internal/tooltext"
)

type role int

const (
	unknownRole role = iota
	userRole
	assistantRole
)

// roleOf reads a message's type: a number, or a word in the chats of 2024.
func roleOf(value rawjson.Value) role {
	switch value {
	case "1", `"1"`, `"user"`:
		return userRole
	case "2", `"2"`, `"ai"`:
		return assistantRole
	default:
		return unknownRole
	}
}

// bubble is one message, with its fields not yet decoded.
type bubble struct {
	role role
	// call is filled from an object, and tool holds any other form.
	call callFields

	text, rawText, richText, thinking, codeBlocks, tool, failure rawjson.Value
	createdAt, startedAtMs, completedAtMs, timing                rawjson.Value
	thinkingMs, turnMs, simulated                                rawjson.Value
	mode, model, requestID, tokens, capability                   rawjson.Value

	// started saves parsing a time again.
	started time.Time
}

const toolField = "toolFormerData"

// parseBubble is the one pass over a message. Most of its hundred fields are of no use.
func parseBubble(text string) (b bubble, err error) {
	if err := rawjson.WalkInto(text, toolField, b.set, b.call.setScanned); err != nil {
		return bubble{}, err
	}
	return b, nil
}

func parseRow(row guestdb.Row) (bubble, error) {
	if row.Err != nil {
		return bubble{}, row.Err
	}
	return parseBubble(row.Text)
}

// set keeps the first value that a field is given, so that a header can fill in after its message.
func (b *bubble) set(name string, value rawjson.Value) {
	if name == "type" {
		b.role = cmp.Or(b.role, roleOf(value))
	} else if field := b.field(name); field != nil && field.IsEmpty() {
		*field = value
	}
}

func (b *bubble) field(name string) *rawjson.Value {
	switch name {
	case "text":
		return &b.text
	case "rawText":
		return &b.rawText
	case "richText", "initText":
		return &b.richText
	case "thinking":
		return &b.thinking
	case "codeBlocks":
		return &b.codeBlocks
	case toolField:
		return &b.tool
	case "errorDetails":
		return &b.failure
	case "createdAt":
		return &b.createdAt
	case "startedAtMs":
		return &b.startedAtMs
	case "completedAtMs":
		return &b.completedAtMs
	case "timingInfo":
		return &b.timing
	case "thinkingDurationMs":
		return &b.thinkingMs
	case "turnDurationMs":
		return &b.turnMs
	case "isSimulatedMsg":
		return &b.simulated
	case "unifiedMode":
		return &b.mode
	case "modelInfo", "modelType":
		return &b.model
	case "requestId":
		return &b.requestID
	case "tokenCount":
		return &b.tokens
	case "capabilityType":
		return &b.capability
	default:
		return nil
	}
}

// fillFrom adds the times and marks that newer versions keep in the list of messages.
func (b *bubble) fillFrom(h header) {
	for name, value := range h.fields.Fields() {
		if name != "grouping" {
			b.set(name, value)
			continue
		}
		for name, value := range value.Fields() {
			b.set(name, value)
		}
	}
}

func (b *bubble) startedAt() time.Time {
	if b.started.IsZero() {
		b.started = cmp.Or(b.startedAtMs.Time(), b.createdAt.Time(), b.requestedAt())
	}
	return b.started
}

// requestedAt is when the turn's request left. Its clientStartTime may be an uptime, which reads as no time.
func (b *bubble) requestedAt() time.Time {
	return cmp.Or(b.timing.Get("clientRpcSendTime").Time(), b.timing.Get("clientStartTime").Time())
}

func (b *bubble) modelName() string { return cmp.Or(b.model.Get("modelName"), b.model).Text() }

// reply is the message's text, with any code that was stored beside it and not in it.
func (b *bubble) reply(isTool bool) string {
	text := b.text.Text()
	if raw := b.rawText.Text(); len(raw) > len(text) {
		text = raw
	}
	if isTool { // whose code block is the whole edited file
		return text
	}
	for block := range b.codeBlocks.Items() {
		if code := block.Get("content").Text(); !containsLines(text, code) {
			fence := "```"
			for strings.Contains(code, fence) {
				fence += "`"
			}
			text = tooltext.JoinLines(text, "\n"+fence+block.Get("languageId").Text()+"\n"+tooltext.JoinLines(code, fence))
		}
	}
	return strings.TrimLeft(text, "\n")
}

// containsLines allows for code that is indented inside a list.
func containsLines(text, code string) bool {
	for line := range strings.Lines(code) {
		_, rest, found := strings.Cut(text, strings.TrimSpace(line))
		if !found {
			return false
		}
		text = rest
	}
	return true
}

// typed is what the user sent, which some versions keep only as the state of the input box.
func (b *bubble) typed() string {
	if text := cmp.Or(b.text.Text(), b.rawText.Text()); text != "" {
		return text
	}
	root := b.richText.Inner().Get("root")
	if root == "" {
		return b.richText.Text()
	}
	return strings.TrimSpace(lexicalText(root, 0))
}

func lexicalText(node rawjson.Value, depth int) string {
	const deepest = 16
	fields := node.Object()
	var text strings.Builder
	text.WriteString(fields["text"].Text())
	for child := range fields["children"].Items() {
		if depth < deepest {
			text.WriteString(lexicalText(child, depth+1))
		}
	}
	if fields["type"] == `"linebreak"` || depth == 1 {
		text.WriteByte('\n')
	}
	return text.String()
}
