package claudecode

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/clock"
	"backstory/sidecar/internal/source/internal/markdown"
)

func (c *conversation) addReply(r *record) {
	m := &r.message
	madeUp := m.isMadeUp()
	if madeUp && !r.failed {
		return
	}
	if c.unanswered != nil {
		c.start(c.unanswered)
	} else if len(c.turns) == 0 { // its prompt is lost, or was summarised
		c.start(c.newTurn(r, prompt{kind: simulated}, nil, false))
		c.last().promptless = true
	}
	t, at := c.last(), r.timestamp.Time()
	c.session.hear(r, at)
	t.EndedAt, t.Finished, c.working = clock.Latest(t.EndedAt, at), m.stopReason == `"end_turn"` && m.has(textBlock), m.has(callBlock)
	if !madeUp {
		t.Model = cmp.Or(m.model.Text(), t.Model)
		if t.RequestID == "" {
			t.RequestID = m.id.Text()
		}
		// Without its first reply, nothing would match a fork's copy of a turn with the original.
		if !t.promptless || !c.session.isCopied(r) {
			c.count(m)
		}
	}
	for i := range m.blocks {
		switch b := &m.blocks[i]; {
		case b.kind == callBlock:
			c.addCall(r, b, at)
		case b.kind == textBlock && r.failed:
			t.addText(chat.StepError, r, i, at)
		case b.kind == textBlock:
			t.addText(chat.StepText, r, i, at)
		case b.kind == thinkingBlock:
			t.addText(chat.StepThinking, r, i, at)
		}
	}
}

// addText dates a step by its end, since a line is written when its block is complete.
func (t *turn) addText(kind chat.StepKind, r *record, position int, at time.Time) {
	if text := strings.TrimSpace(r.message.blocks[position].text.Text()); text != "" {
		id := cmp.Or(r.id.Text(), strconv.Itoa(len(t.Steps))) + "/" + strconv.Itoa(position)
		t.Steps = append(t.Steps, markdown.WithThinkingApart(chat.Step{ID: id, Kind: kind, Text: text, StartedAt: at, EndedAt: at})...)
	}
}

// usage is that of one reply, which each of its lines repeats.
type usage struct{ fresh, cacheRead, cacheWrite, output int }

func (u *usage) figure(name string) *int {
	switch name {
	case "input_tokens":
		return &u.fresh
	case "cache_read_input_tokens":
		return &u.cacheRead
	case "cache_creation_input_tokens":
		return &u.cacheWrite
	case "output_tokens":
		return &u.output
	}
	return nil
}

// count takes a reply's usage once. The last of its lines has the whole output, and the others only a start.
func (c *conversation) count(m *message) {
	if !m.usage.IsObject() || len(c.turns) == 0 || m.isMadeUp() {
		return
	}
	var used usage
	for name, value := range m.usage.Fields() {
		if figure := used.figure(name); figure != nil {
			*figure = max(value.Int(), 0)
		}
	}
	if counted := c.usage[idOf(m.id)]; counted == nil || idOf(m.id) == 0 {
		c.usage[idOf(m.id)], c.last().replies = &used, append(c.last().replies, &used)
	} else if used.output >= counted.output {
		*counted = used
	}
}

func tokensOf(replies []*usage) *chat.Tokens {
	var sum usage
	for _, used := range replies {
		sum = usage{sum.fresh + used.fresh, sum.cacheRead + used.cacheRead, sum.cacheWrite + used.cacheWrite, sum.output + used.output}
	}
	if sum == (usage{}) {
		return nil
	}
	return &chat.Tokens{Input: sum.fresh + sum.cacheRead + sum.cacheWrite, Output: sum.output, CacheRead: &sum.cacheRead, CacheWrite: &sum.cacheWrite}
}
