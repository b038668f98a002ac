package claudecode

import (
	"strings"

	"backstory/sidecar/internal/source/internal/rawjson"
)

// record is the named fields of one line. Its values share the line's memory.
type record struct {
	kind, subtype           rawjson.Value
	id, parent, session     rawjson.Value
	timestamp, cwd, branch  rawjson.Value
	agentID, callID         rawjson.Value
	origin, mode, plan      rawjson.Value
	content, attachment     rawjson.Value
	title, leaf, relocation rawjson.Value
	// details are what Claude Code kept of a tool's result for itself.
	details rawjson.Members

	injected, sidechain, forked, failed, denied bool

	message message
	// progress is the message of a subagent that a line of its parent repeats, and task what that subagent was asked.
	progress *record
	task     rawjson.Value
}

type message struct {
	id, model, usage, stopReason rawjson.Value
	blocks                       []block
}

// block is a text, a thought, a picture, a call or a result.
type block struct {
	kind, text, callID, name rawjson.Value
	input                    rawjson.Members
	content                  rawjson.Value
	failed                   bool
}

const (
	textBlock, thinkingBlock, imageBlock, documentBlock = `"text"`, `"thinking"`, `"image"`, `"document"`
	callBlock, resultBlock                              = `"tool_use"`, `"tool_result"`
)

func (r *record) scan(s *rawjson.Scanner, nested bool) {
	for name := range s.Fields() {
		switch name {
		case "message":
			r.message.scan(s)
		case "toolUseResult":
			r.details = membersOf(s)
		case "data":
			if !nested {
				r.scanProgress(s)
			}
		case "isMeta", "isCompactSummary":
			r.injected = s.Value().IsTrue() || r.injected
		case "isSidechain":
			r.sidechain = s.Value().IsTrue()
		case "isApiErrorMessage":
			r.failed = s.Value().IsTrue()
		case "forkedFrom":
			r.forked = !s.Value().IsEmpty()
		case "toolDenialKind":
			r.denied = !s.Value().IsEmpty()
		default:
			if field := r.field(name); field != nil {
				*field = s.Value()
			}
		}
	}
}

func (r *record) field(name string) *rawjson.Value {
	switch name {
	case "type":
		return &r.kind
	case "subtype":
		return &r.subtype
	case "uuid":
		return &r.id
	case "parentUuid":
		return &r.parent
	case "sessionId":
		return &r.session
	case "timestamp":
		return &r.timestamp
	case "cwd":
		return &r.cwd
	case "gitBranch":
		return &r.branch
	case "agentId":
		return &r.agentID
	case "parentToolUseID":
		return &r.callID
	case "origin":
		return &r.origin
	case "permissionMode":
		return &r.mode
	case "planContent":
		return &r.plan
	case "content":
		return &r.content
	case "attachment":
		return &r.attachment
	case "customTitle", "aiTitle", "summary":
		return &r.title
	case "leafUuid":
		return &r.leaf
	case "relocatedCwd":
		return &r.relocation
	}
	return nil
}

func (r *record) scanProgress(s *rawjson.Scanner) {
	for name := range s.Fields() {
		switch name {
		case "message":
			r.progress = &record{}
			r.progress.scan(s, true)
		case "agentId":
			r.agentID = s.Value()
		case "prompt":
			r.task = s.Value()
		}
	}
}

func (m *message) scan(s *rawjson.Scanner) {
	for name := range s.Fields() {
		switch name {
		case "id":
			m.id = s.Value()
		case "model":
			m.model = s.Value()
		case "usage":
			m.usage = s.Value()
		case "stop_reason":
			m.stopReason = s.Value()
		case "content":
			m.blocks = scanBlocks(s, m.blocks)
		}
	}
}

// scanBlocks takes a plain string for one block of text.
func scanBlocks(s *rawjson.Scanner, blocks []block) []block {
	if !s.IsArray() {
		return append(blocks, block{kind: textBlock, text: s.Value()})
	}
	for range s.Items() {
		var b block
		for name := range s.Fields() {
			switch name {
			case "type":
				b.kind = s.Value()
			case "text", "thinking":
				b.text = s.Value()
			case "id", "tool_use_id":
				b.callID = s.Value()
			case "name":
				b.name = s.Value()
			case "input":
				b.input = membersOf(s)
			case "content":
				b.content = s.Value()
			case "is_error":
				b.failed = s.Value().IsTrue()
			}
		}
		blocks = append(blocks, b)
	}
	return blocks
}

func membersOf(s *rawjson.Scanner) rawjson.Members {
	const usualFields = 8
	members := make(rawjson.Members, 0, usualFields)
	for name := range s.Fields() {
		members = append(members, rawjson.Member{Name: name, Value: s.Value()})
	}
	return members
}

// queuedBlocks are those of a prompt that was typed during a turn.
func (r *record) queuedBlocks() (blocks []block) {
	_ = rawjson.Scan(string(r.attachment), func(s *rawjson.Scanner) { // the whole line has been checked
		for name := range s.Fields() {
			if name == "prompt" {
				blocks = scanBlocks(s, nil)
			}
		}
	})
	return blocks
}

// isMadeUp holds for a reply that Claude Code wrote itself.
func (m *message) isMadeUp() bool {
	return strings.Contains(string(m.model), "synthetic") && m.model.Text() == "<synthetic>"
}

func (m *message) has(kind rawjson.Value) bool {
	for i := range m.blocks {
		if m.blocks[i].kind == kind {
			return true
		}
	}
	return false
}
