package cursor

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/clock"
	"backstory/sidecar/internal/source/cursor/internal/agent"
	"backstory/sidecar/internal/source/internal/guestdb"
	"backstory/sidecar/internal/source/internal/rawjson"
)

// openTurns is how many of a chat's last turns are read even when the caller holds them.
const openTurns = 2

// turnReader turns the messages of one chat of the editor into turns.
type turnReader struct {
	*fetcher
	rec    record
	blocks codeBlocks
	turns  []chat.Turn
	// firstRowID is the lowest of the rows that were read.
	firstRowID int64
	// earlyTools and earlyBodies are what the first layouts kept in the record, by message id.
	earlyTools, earlyBodies rawjson.Object
}

// readTurns reads the messages that the caller does not hold.
func readTurns(f *fetcher, rec record, held map[string]string) (turns []chat.Turn, degraded bool) {
	list := listOf(f, rec)
	groups := groupByPrompt(list.headers)
	r := &turnReader{
		fetcher: f, rec: rec, blocks: codeBlocksOf(rec), turns: make([]chat.Turn, len(groups)),
		earlyTools: rec.earlyTools(), earlyBodies: rec.fields["conversationMap"].Object(),
	}
	for i, group := range groups {
		turn := &r.turns[i]
		turn.ID = group[0].id
		if !list.inline && !list.degraded {
			turn.Shape = r.shapeOf(group)
			turn.Skipped = i < len(groups)-openTurns && held[turn.ID] == turn.Shape
		}
	}
	if list.inline {
		r.readInline(groups)
		return r.turns, false
	}
	r.readRows(groups)
	if !list.degraded && len(groups) > 0 {
		r.addUnlistedErrors(list.headers)
	}
	return r.turns, list.degraded
}

// groupByPrompt starts a group at each prompt. Answers before the first one are a group too.
func groupByPrompt(headers []header) [][]header {
	var groups [][]header
	start := 0
	for i := 1; i <= len(headers); i++ {
		if i == len(headers) || headers[i].role == userRole {
			groups, start = append(groups, headers[start:i]), i
		}
	}
	return groups
}

// shapeOf also covers the fate of the turn's edits, which the record tells without a look at its messages.
// It starts with the reader's version, so that a better reader skips no turn.
func (r *turnReader) shapeOf(group []header) string {
	sum := newDigest()
	for _, h := range group {
		sum.add(h.id)
		for _, block := range r.blocks.byMessage[h.id] {
			sum.add(string(block.fields["status"]))
		}
	}
	sum.add(r.blocks.versionFates)
	return strconv.Itoa(ReaderVersion) + ":" + sum.String()
}

func (r *turnReader) readInline(groups [][]header) {
	prompts := map[string]int{}
	for i, group := range groups {
		turn := &r.turns[i]
		for position, h := range group {
			h.id = cmp.Or(h.id, strconv.Itoa(position))
			r.addMessage(turn, header{id: h.id, role: h.role}, guestdb.Row{Text: string(h.fields)})
		}
		turn.ID = cmp.Or(turn.ID, chat.PromptID(turn.Prompt, prompts[turn.Prompt]))
		prompts[turn.Prompt]++
	}
}

// readRows fetches each turn's messages, and what was sent along with its prompt, in one go.
func (r *turnReader) readRows(groups [][]header) {
	type wanted struct {
		turn   *chat.Turn
		header *header // nil for the prompt's context
	}
	var keys []string
	var wants []wanted
	for i, group := range groups {
		if turn := &r.turns[i]; !turn.Skipped {
			turn.Steps = slices.Grow(turn.Steps, len(group)-1)
			for j, h := range group {
				keys, wants = append(keys, r.rec.bubbleKey(h.id)), append(wants, wanted{turn, &group[j]})
			}
			keys, wants = append(keys, contextPrefix+r.rec.id+":"+turn.ID), append(wants, wanted{turn: turn})
		}
	}
	r.borrow(r.table, keys, func(i int, row guestdb.Row) {
		want := wants[i]
		if want.header == nil {
			addPromptContext(want.turn, r.object("prompt context", row))
			return
		}
		if row.ID != 0 {
			r.firstRowID = min(cmp.Or(r.firstRowID, row.ID), row.ID)
		} else if body := r.earlyBodies[want.header.id]; body != "" {
			row = guestdb.Row{Text: string(body)}
		}
		r.addMessage(want.turn, *want.header, row)
	})
}

func (r *turnReader) addMessage(turn *chat.Turn, h header, row guestdb.Row) {
	message, err := parseRow(row)
	message.fillFrom(h)
	switch {
	case err != nil:
		r.found.Skip("message", err)
		turn.Shape = ""
		if h.role != userRole || isOverLimit(err) {
			turn.Steps = append(turn.Steps, chat.Placeholder(h.id, err))
		}
	case h.role == userRole:
		addPrompt(turn, &message, rawjson.Value(strings.TrimSpace(row.Text)).Object())
	default:
		turn.Steps = append(turn.Steps, r.stepsOf(turn, h.id, &message)...)
	}
	addFacts(turn, h.role, &message)
}

func isOverLimit(err error) bool {
	return errors.Is(err, guestdb.ErrTooLarge) || errors.Is(err, rawjson.ErrTooDeep)
}

func addPrompt(turn *chat.Turn, message *bubble, fields rawjson.Object) {
	prompt := agent.Unwrap(message.typed())
	turn.Prompt, turn.Simulated = prompt.Text, prompt.Simulated || message.simulated.IsTrue()
	turn.StartedAt = cmp.Or(message.startedAt(), prompt.Time())
	addPromptContext(turn, fields["context"].Object())
	addPromptContext(turn, fields)
	attach(turn, prompt.Attachments()...)
}

// addFacts takes what any message may tell of its turn.
func addFacts(turn *chat.Turn, role role, message *bubble) {
	if turn.Mode == "" {
		turn.Mode = modeOf(message.mode)
	}
	if turn.Model == "" || turn.Model == "default" {
		turn.Model = cmp.Or(message.modelName(), turn.Model)
	}
	if turn.RequestID == "" {
		turn.RequestID = message.requestID.Text()
	}
	if input, output := message.tokens.Get("inputTokens").Int(), message.tokens.Get("outputTokens").Int(); input > 0 || output > 0 {
		turn.Tokens = cmp.Or(turn.Tokens, &chat.Tokens{})
		turn.Tokens.Input += max(input, 0)
		turn.Tokens.Output += max(output, 0)
	}
	if role == userRole {
		turn.StartedAt = cmp.Or(turn.StartedAt, message.startedAt())
	} else {
		turn.StartedAt = cmp.Or(turn.StartedAt, message.requestedAt())
		turn.EndedAt = clock.Latest(turn.EndedAt, message.startedAt(), message.completedAtMs.Time())
	}
	end := cmp.Or(later(turn.StartedAt, message.turnMs), message.timing.Get("clientEndTime").Time())
	turn.EndedAt = clock.Latest(turn.EndedAt, end)
	turn.Finished = turn.Finished || !end.IsZero() || message.turnMs.Int() > 0
}

// later adds a duration in milliseconds to a time, when both are known.
func later(start time.Time, duration rawjson.Value) time.Time {
	if start.IsZero() || duration.Int() <= 0 {
		return time.Time{}
	}
	return rawjson.Milliseconds(start.UnixMilli() + int64(duration.Int()))
}

// hasContent reports whether any message could be read. The placeholder of a prompt that is over a limit counts too.
func hasContent(turns []chat.Turn) bool {
	return slices.ContainsFunc(turns, func(turn chat.Turn) bool {
		return turn.Skipped || turn.Prompt != "" || len(turn.Attachments) > 0 ||
			slices.ContainsFunc(turn.Steps, func(step chat.Step) bool { return !step.Placeholder || step.ID == turn.ID })
	})
}
