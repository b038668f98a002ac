package check

import (
	"cmp"
	"slices"
	"time"

	"backstory/sidecar/internal/chat"
)

// event is an edit to some code files, or else a run.
type event struct {
	Ref
	at       time.Time
	shown    bool
	files    []int
	run      Run
	exitCode *int
}

// clock gives a chat's steps times that never go back.
type clock struct {
	now time.Time
	// passed is a time that a step without one must be after, such as the end of a subagent's work.
	passed time.Time
	// turns is how many of the chat's have been seen.
	turns int
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

func (k *clock) advance(recorded time.Time) { k.now = later(k.now, cmp.Or(recorded, k.passed)) }

type timeline struct {
	Evidence
	clocks map[string]*clock
	events []event
	// away means that the turn has left the work for other code.
	away bool
}

func eventsOf(evidence Evidence) []event {
	t := timeline{Evidence: evidence, clocks: map[string]*clock{}}
	for _, work := range evidence.Work {
		t.away = false
		t.add(work, work, time.Time{}, time.Time{})
	}
	for _, edit := range evidence.ByHand {
		t.events = append(t.events, event{at: edit.After, files: edit.Files})
	}
	slices.SortStableFunc(t.events, func(a, b event) int { return a.at.Compare(b.at) })
	return t.events
}

// add takes in a turn that began no earlier than floor, and after passed unless it says otherwise. It returns its end.
func (t *timeline) add(work, owner chat.Work, floor, passed time.Time) time.Time {
	c, turn := work.Chat, work.Turn()
	k := cmp.Or(t.clocks[c.ID], new(clock))
	t.clocks[c.ID] = k
	for ; k.turns < work.Position; k.turns++ {
		k.passed = later(k.passed, cmp.Or(c.Turns[k.turns].EndedAt, c.Turns[k.turns].StartedAt))
	}
	k.now, k.passed = later(k.now, floor), later(k.passed, passed)
	if !turn.StartedAt.IsZero() {
		k.passed = turn.StartedAt
	}
	k.passed = cmp.Or(k.passed, k.now, c.CreatedAt)
	began := later(k.now, turn.StartedAt)
	addSubagents := func(call int, floor time.Time) {
		for _, subagent := range work.StartedBy(call) {
			k.passed = later(k.passed, t.add(subagent, owner, floor, later(k.now, k.passed)))
		}
	}
	for i := range turn.Steps {
		step := &turn.Steps[i]
		k.advance(cmp.Or(step.StartedAt, step.EndedAt))
		if step.Tool != nil {
			t.note(c, step, Step{c.ID, turn.ID, step.ID, owner.Chat.ID, owner.Turn().ID}, k.now)
			addSubagents(i, k.now)
		}
	}
	addSubagents(chat.NoCall, began)
	return later(k.now, k.passed)
}

func (t *timeline) note(c *chat.Chat, step *chat.Step, id Step, at time.Time) {
	acts, files := actsOf(c.Source, step.Tool), t.Edited(c, step)
	e := event{Ref: Ref{Step: id}, at: at, shown: t.Shown(id), exitCode: step.Tool.ExitCode}
	edit := func(files ...int) {
		if len(files) > 0 {
			t.events, t.away = append(t.events, event{at: at, files: files}), false
		}
	}
	// The step's own edits are made where it last spells text out.
	edited := -1
	for i, a := range acts {
		if a.effect == 0 {
			e.Of++
		}
		if a.effect == spells {
			edited = i
		}
	}
	if edited < 0 {
		edit(files...)
	}
	for i, a := range acts {
		switch _, inside := t.Folder(c, a.folder); {
		case i == edited:
			edit(files...)
		case !inside, a.effect == spells:
		case a.effect == rewrites:
			edit(UnknownFile)
		case a.effect != 0:
			t.away = a.effect == leaves
		case !t.away:
			for j := range a.checks {
				a.checks[j].folder, _ = t.Folder(c, a.checks[j].folder)
			}
			e.run = a.Run
			t.events = append(t.events, e)
		}
		if a.effect == 0 {
			e.Nth++
		}
	}
}
