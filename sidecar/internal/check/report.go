package check

import (
	"time"

	"backstory/sidecar/internal/chat"
)

// Step names a step of a turn. Its owner is the top-level turn that it counts for: its own, unless it is a subagent's.
type Step struct {
	ChatID, TurnID, StepID   string
	OwnerChatID, OwnerTurnID string
}

// Ref names one run: the Nth, from 0, of the Of that RunsOf gives for the step.
type Ref struct {
	Step
	Nth, Of int
}

// Finding is what is known of one check. Its Ref is always a step that is shown.
type Finding struct {
	Ref
	// ExitCode is that of a failure, if it is recorded and shown.
	ExitCode *int
	// Hidden means that the failure is in a step that is not shown.
	Hidden bool
	// RanAgain means that a failed check ran later, with a result that is unknown or not shown.
	RanAgain bool
	// EditedSince means that code was edited after a failure.
	EditedSince bool
}

// UnknownFile stands for code that a command changed without saying how.
const UnknownFile = -1

// Report holds no text, since it is worked out from chats that are not redacted.
type Report struct {
	// Failed are the checks whose last known result is a failure, the latest first.
	Failed []Finding
	// Passed earned a tick. This list and the next two have one finding for each Name that no list above has.
	Passed []Finding
	// Outdated passed, but code was edited afterwards.
	Outdated []Finding
	// Unknown have no known result.
	Unknown []Finding
	// EditedAfter are the files that were edited after the last shown check, in order. It is empty without such a check.
	EditedAfter []int
}

// Evidence is what Review goes by.
type Evidence struct {
	// Work is the top-level turns that concern the branch, shown or not. Each chat's are in order; chats may overlap in time.
	Work []chat.Work
	// Shown reports whether a step's text may be quoted. One that is not shown only ever counts against a check.
	Shown func(Step) bool
	// Edited gives the caller's numbers for the code files that a step changed.
	Edited func(c *chat.Chat, step *chat.Step) []int
	// Folder spells a folder from the root of the checkout, so that `cd /repo && make` is the same check as `make`. It is given
	// where a command went, with slashes: from the chat's own folder, or starting with /, ~ or $.
	Folder func(c *chat.Chat, folder string) (fromRoot string, inside bool)
	ByHand []HandEdit
}

// HandEdit is a change to code files that no step shows.
type HandEdit struct {
	After time.Time
	Files []int
}
