package agent

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"slices"
	"strings"
	"time"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/lists"
	"backstory/sidecar/internal/source"
	"backstory/sidecar/internal/source/internal/rawjson"
)

// The fields of a state.
const (
	stateMessages     = 1
	statePending      = 4
	stateTurns        = 8
	stateTimings      = 14
	stateActiveBranch = 19
	stateRepos        = 21
)

// State is the root of a conversation: of a CLI store, or a chat record's conversationState.
type State struct{ fields message }

// Blobs visits the blob of each id in order, or tells why it has none.
type Blobs func(ids []string, visit func(id, data string, err error))

// ParseState reads a state. After a fault it still gives the fields before it.
func ParseState(data []byte) (State, error) {
	fields, err := decode(data)
	return State{fields}, err
}

// Unarmour decodes protobuf that is stored as text: hex, or base64 with or without a leading tilde.
func Unarmour(text string) []byte {
	if data, err := hex.DecodeString(text); err == nil {
		return data
	}
	data, _ := base64.RawStdEncoding.DecodeString(strings.TrimRight(strings.TrimPrefix(text, "~"), "="))
	return data
}

// IsEmpty reports whether the state lists no message and no turn.
func (s State) IsEmpty() bool { return !s.fields.has(stateMessages) && !s.fields.has(stateTurns) }

// Place gives the branches that the state records.
func (s State) Place() chat.Place {
	var place chat.Place
	for _, data := range s.fields.all(stateRepos) {
		fields := nested(data)
		repo := chat.TrackedRepo{Path: fields.text(1)}
		if name := branchName(fields.text(2)); name != "" {
			repo.Branches = []chat.RecordedBranch{{Name: name}}
		}
		if repo.Path != "" {
			place.Repos = append(place.Repos, repo)
		}
	}
	if name := branchName(s.fields.text(stateActiveBranch)); name != "" {
		place.Branches = []chat.RecordedBranch{{Name: name}}
	}
	return place
}

// StartingPlace reads the first few messages, in which Cursor tells the model where it is.
func (s State) StartingPlace(blobs Blobs) chat.Place {
	const opening = 3
	c, ids := NewConversation(&source.Findings{}), s.fields.refs(stateMessages)
	c.readMessages(ids[:min(len(ids), opening)], blobs)
	return c.Place
}

// ReadState reads the messages in the state's order. Those that a summary replaced come from its list of turns.
func (c *Conversation) ReadState(state State, blobs Blobs) {
	c.readMessages(state.fields.refs(stateMessages), blobs)
	if ids := state.fields.refs(stateTurns); len(ids) > 0 {
		c.addListedTurns(ids, blobs)
	}
	for _, message := range state.fields.all(statePending) {
		c.addPending(message, state.fields.refs(stateMessages))
	}
	if timings := state.fields.all(stateTimings); len(timings) == len(c.turns) {
		for i, timing := range timings {
			setTiming(&c.turns[i], nested(timing))
		}
	}
}

const messageIDLength = 12

// addPending adds a reply that the root holds itself until it gets a blob, whose id is a hash of the same text.
func (c *Conversation) addPending(message []byte, listed []string) {
	sum := sha256.Sum256(message)
	id := hex.EncodeToString(sum[:])
	if len(c.turns) == 0 || slices.Contains(listed, id) {
		return
	}
	pending := NewConversation(c.found)
	pending.messageID = id[:messageIDLength]
	if err := pending.AddRecord(strings.ToValidUTF8(string(message), "\ufffd")); err != nil {
		c.found.Skip("pending message", err)
	}
	turn := c.current()
	for _, step := range pending.current().Steps {
		if !slices.ContainsFunc(turn.Steps, func(known chat.Step) bool { return isSameStep(known, step) }) {
			turn.Steps = append(turn.Steps, step)
		}
	}
	turn.Model = cmp.Or(turn.Model, pending.current().Model)
}

func isSameStep(a, b chat.Step) bool {
	if a.Tool != nil && b.Tool != nil {
		return a.Tool.CallID == b.Tool.CallID
	}
	return a.Kind == b.Kind && a.Text == b.Text
}

func (c *Conversation) readMessages(ids []string, blobs Blobs) {
	blobs(ids, func(id, data string, err error) {
		c.messageID = id[:messageIDLength]
		if err == nil {
			err = c.AddRecord(data)
		}
		if err != nil {
			c.found.Skip("message", err)
			c.AddPlaceholder(err)
		}
	})
}

// addListedTurns adds the turns that only the list of turns has: those that a summary replaced, and one just begun.
func (c *Conversation) addListedTurns(ids []string, blobs Blobs) {
	listed := listedPrompts(ids, blobs)
	prompts := lists.Map(listed, func(turn chat.Turn) string { return turn.Prompt })
	kept := c.turns
	if len(kept) > 0 && kept[0].Prompt == "" && slices.ContainsFunc(prompts, func(prompt string) bool { return prompt != "" }) {
		kept = kept[1:] // the summary cut that turn in two
	}
	start, ok := align(prompts, kept)
	if !ok {
		return
	}
	for i := range min(len(kept), len(listed)-start) {
		kept[i].Simulated = kept[i].Simulated || listed[start+i].Simulated
	}
	before, after := NewConversation(c.found), NewConversation(c.found)
	before.readTurns(ids[:start], blobs)
	after.readTurns(ids[min(start+len(kept), len(ids)):], blobs)
	c.turns = slices.Concat(before.turns, kept, after.turns)
}

// align finds where in the prompts the turns start: at the longest match, and of those at the last.
func align(prompts []string, turns []chat.Turn) (start int, ok bool) {
	best := 0
	for at := range prompts {
		length := 0
		for length < len(turns) && at+length < len(prompts) && turns[length].Prompt == prompts[at+length] {
			length++
		}
		if length >= best {
			start, best = at, length
		}
	}
	if len(turns) == 0 {
		return len(prompts), true
	}
	return start, best > 0 && best == min(len(turns), len(prompts)-start)
}

// setTiming leaves alone a turn whose own timestamp disagrees.
func setTiming(turn *chat.Turn, timing message) {
	start := rawjson.Milliseconds(timing.int(2))
	if start.IsZero() || !turn.StartedAt.IsZero() && !start.Truncate(time.Minute).Equal(turn.StartedAt) {
		return
	}
	turn.StartedAt = start
	if duration := timing.int(1); duration > 0 {
		turn.EndedAt, turn.Finished = rawjson.Milliseconds(start.UnixMilli()+duration), true
	}
}
