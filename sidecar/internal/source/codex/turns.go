package codex

import (
	"cmp"
	"strconv"
	"time"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/source/internal/rawjson"
)

// turn is one of Codex's, or the part of one that answers a prompt which was typed while it ran.
type turn struct {
	chat.Turn
	// codexID is empty in old files. part counts the earlier prompts with the same one.
	codexID string
	part    int
	start   mark
	// copied means that the times of its lines are those at which a fork copied them.
	copied bool
	// prompted means that Prompt is sure, and not just the likeliest of the messages so far.
	prompted bool
	// placed means that it has had its chance of a recorded branch.
	placed bool
	// answered means that an event has shown a reply, and called that the model has used a tool.
	answered, called bool
	// proposed means that Plan is more than a to-do list.
	proposed bool
	// completed and aborted say how it ended, if Codex did.
	completed, aborted bool

	entries []entry
	// ids counts the uses of each text that a step's id was made from.
	ids   map[string]int
	usage usage
}

// entry is a step, or a call that stands for any number of them.
type entry struct {
	chat.Step
	call *call
	// echo marks a reply as the model saw it, which an event usually shows as well.
	echo bool
}

// newID is the id of a step that has none which outlasts a migration.
func (t *turn) newID(text string) string {
	t.ids[text]++
	return chat.PromptID(text, t.ids[text]-1)
}

func (t *turn) hasEnded() bool { return t.completed || t.aborted }

// now is the time of the present line, as that of something in a turn.
func (s *session) now(t *turn) time.Time {
	if t.copied {
		return time.Time{}
	}
	return s.record.at
}

// longestStart is how long after a turn's id was made its first line may be written.
const longestStart = time.Minute

func (s *session) open(codexID string) *turn {
	t := &turn{codexID: codexID, copied: s.thread.forkedFrom != "" && compareAges(codexID, s.file.ChatID) < 0, ids: map[string]int{}}
	t.ID, t.RequestID, t.StartedAt, t.Model, t.Mode = codexID, codexID, s.now(t), s.Model, s.Mode
	s.turns = append(s.turns, t)
	if codexID == "" {
		s.missEarlier() // its id depends on all the prompts before it
		return t
	}
	// The id's time is the one that a turn shares with its copies.
	if made := timeInID(codexID); t.copied || s.record.at.Sub(made).Abs() < longestStart {
		t.StartedAt = made
	}
	t.start, s.byID[codexID] = s.mark(), t
	return t
}

// openPart ends a turn at a prompt that was typed while it ran.
func (s *session) openPart(before *turn) *turn {
	t := s.open(before.codexID)
	t.part, t.start, t.StartedAt, t.usage.responses = before.part+1, mark{}, s.now(t), before.usage.responses
	t.ID += "-" + strconv.Itoa(t.part+1)
	t.RequestID, before.Finished = t.ID, true
	return t
}

// last is nil before the first turn.
func (s *session) last() *turn {
	if len(s.turns) == 0 {
		return nil
	}
	return s.turns[len(s.turns)-1]
}

// enter gives the turn with an id, which it opens if it is new. Without an id it is last.
func (s *session) enter(codexID string) *turn {
	t, known := s.byID[codexID]
	switch {
	case codexID == "":
		return s.last()
	case !known:
		return s.open(codexID)
	case t == nil:
		s.missEarlier()
	}
	return t
}

// current is the turn that the present line belongs to. A command can report long after its own has ended.
func (s *session) current() *turn {
	if id := turnIDOf(s.record.payload); id != "" {
		if t := s.byID[id]; t != nil {
			return t
		}
		s.missEarlier()
	}
	if t := s.last(); t != nil {
		return t
	}
	return s.open("")
}

func (s *session) startTurn(fields rawjson.Members) {
	id := turnIDOf(fields)
	if id == "" {
		return
	}
	t := s.enter(id)
	s.ContextWindow = cmp.Or(fields.Get("model_context_window").Int(), s.ContextWindow)
	if s.Mode = cmp.Or(modeOf(fields.Get("collaboration_mode_kind")), s.Mode); t != nil {
		t.Mode = s.Mode
	}
}

func (s *session) completeTurn(fields rawjson.Members) {
	if failure := fields.Get("error"); failure.IsObject() {
		s.addError(failure.Members())
	}
	s.endTurn(fields).completed = true
}

func (s *session) abortTurn(fields rawjson.Members) { s.endTurn(fields).aborted = true }

func (s *session) endTurn(fields rawjson.Members) *turn {
	t := s.current()
	t.Finished = true
	// A migration ends a turn without an id only where the next one starts.
	if t.codexID != "" || fields.Get("completed_at") == "" {
		t.EndedAt = cmp.Or(s.now(t), rawjson.Milliseconds(int64(fields.Get("completed_at").Int())*1000))
	}
	return t
}

// rollBack takes back the last prompts, with all that followed them.
func (s *session) rollBack(fields rawjson.Members) {
	for count := fields.Get("num_turns").Int(); count > 0 && len(s.turns) > 0; {
		if t := s.last(); t.prompted || t.Prompt != "" && !t.Simulated {
			count--
		}
		s.turns, s.rewound = s.turns[:len(s.turns)-1], true
	}
	if len(s.turns) == 0 {
		s.missEarlier()
	}
}

// takeBranch gives the first prompt of a chat, and no other, the branch that the chat was created on.
func (s *session) takeBranch(t *turn) {
	for i, start := range s.Origins {
		switch age := compareAges(t.codexID, start.ChatID); {
		case age > 0:
			t.RecordedBranch, s.Origins = start.Branch, s.Origins[:i]
			return
		case age == 0 && i == len(s.Origins)-1, s.thread.forkedFrom == "":
			t.RecordedBranch, s.Origins = start.Branch, nil
			return
		}
	}
}
