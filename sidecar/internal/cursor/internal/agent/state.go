package agent

import (
	"encoding/base64"
	"encoding/hex"
	"slices"
	"strings"
	"time"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/cursor/internal/findings"
	"backstory/sidecar/internal/cursor/internal/rawjson"
)

// The fields of a state.
const (
	stateMessages     = 1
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
	c, ids := NewConversation(&findings.Findings{}), s.fields.refs(stateMessages)
	c.readMessages(ids[:min(len(ids), opening)], blobs)
	return c.Place
}

// ReadState reads the messages in the state's order. Those that a summary replaced come from its list of turns.
func (c *Conversation) ReadState(state State, blobs Blobs) {
	c.readMessages(state.fields.refs(stateMessages), blobs)
	if ids := state.fields.refs(stateTurns); len(ids) > 0 {
		c.restoreEarlyTurns(ids, blobs)
	}
	if timings := state.fields.all(stateTimings); len(timings) == len(c.turns) {
		for i, timing := range timings {
			setTiming(&c.turns[i], nested(timing))
		}
	}
}

func (c *Conversation) readMessages(ids []string, blobs Blobs) {
	blobs(ids, func(id, data string, err error) {
		c.messageID = id[:12]
		if err == nil {
			err = c.AddRecord(data)
		}
		if err != nil {
			c.found.Skip("message", err)
			c.AddPlaceholder(err)
		}
	})
}

// restoreEarlyTurns lines the two lists up at their ends, and reads the turns that only the longer one has.
func (c *Conversation) restoreEarlyTurns(ids []string, blobs Blobs) {
	kept := c.turns
	if len(kept) > 0 && kept[0].Prompt == "" && len(ids) >= len(kept) { // the summary cut that turn in two
		kept = kept[1:]
	}
	if len(ids) <= len(kept) {
		return
	}
	early := NewConversation(c.found)
	early.readTurns(ids[:len(ids)-len(kept)], blobs)
	if len(early.turns) == 0 {
		return
	}
	// A turn that is still running is in the list of turns alone, and puts the two out of step.
	if len(kept) > 0 {
		if extra := slices.IndexFunc(early.turns, samePrompt(kept[0])); extra >= 0 && !startsAt(ids, kept, blobs) {
			early.turns = early.turns[:extra]
		}
	}
	c.turns = append(early.turns, kept...)
}

func samePrompt(turn chat.Turn) func(chat.Turn) bool {
	return func(other chat.Turn) bool { return other.Prompt == turn.Prompt }
}

// startsAt reports whether the last entries of the list of turns start with the first of kept.
func startsAt(ids []string, kept []chat.Turn, blobs Blobs) bool {
	probe := NewConversation(&findings.Findings{})
	probe.readTurns(ids[len(ids)-len(kept):][:1], blobs)
	return slices.ContainsFunc(probe.turns, samePrompt(kept[0]))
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
