// Package check finds the tests, linters and builds among an agent's commands, and says what they prove.
package check

import (
	"encoding/json"
	"slices"
	"strings"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/lists"
)

// Outcome is what is known of how a check ended.
type Outcome int

// The outcomes.
const (
	Unknown Outcome = iota
	Passed
	Failed
)

// Run is one run of a check. Where a call failed and any of several commands may be why, it stands for all of them,
// and Name and Command join theirs with " && ".
type Run struct {
	// Name is short, such as "go test" or "npm run lint".
	Name string
	// Command is the check's own words on one line.
	Command string
	Outcome Outcome
	checks  []check
}

// RunsOf lists the checks in one shell call, in order.
func RunsOf(source chat.Source, tool *chat.Tool) (runs []Run) {
	for _, a := range actsOf(source, tool) {
		if a.effect == 0 {
			runs = append(runs, a.Run)
		}
	}
	return runs
}

// act is a run, or else an effect on the working tree.
type act struct {
	Run
	effect effect
	folder string
}

func actsOf(source chat.Source, tool *chat.Tool) (acts []act) {
	calls, background := callsOf(tool)
	blamed := false
	for _, c := range calls {
		a := act{effect: c.effect, folder: c.folder}
		switch ended := outcomeOf(source, tool, background); {
		case c.effect != 0:
		case c.check == nil:
			continue
		case ended == Passed && c.proven:
			a.Run = Run{c.name, c.text, Passed, []check{*c.check}}
		case ended != Failed || !c.suspect:
			a.Run = Run{c.name, c.text, Unknown, []check{*c.check}}
		case blamed:
			continue
		default:
			a.Run, blamed = failureOf(lists.Filter(calls, func(c call) bool { return c.suspect })), true
		}
		acts = append(acts, a)
	}
	return acts
}

func callsOf(tool *chat.Tool) (calls []call, background bool) {
	if tool == nil || !tool.Ran() {
		return nil, false
	}
	var given struct {
		IsBackground    bool `json:"isBackground"`
		IsBackgroundToo bool `json:"is_background"`
		RunInBackground bool `json:"run_in_background"`
	}
	_ = json.Unmarshal([]byte(tool.Arguments), &given) // A field of another type costs only itself.
	return callsIn(tool.Command, tool.WorkingFolder()), given.IsBackground || given.IsBackgroundToo || given.RunInBackground
}

// outcomeOf says how the call as a whole ended.
func outcomeOf(source chat.Source, tool *chat.Tool, background bool) Outcome {
	switch {
	case tool.ExitCode != nil && *tool.ExitCode != 0, tool.ExitCode == nil && tool.Status == chat.StatusError:
		return Failed
	case tool.ExitCode != nil && tool.Status != chat.StatusError:
		return Passed
	case source == chat.SourceIDE && tool.Status == chat.StatusCompleted && !background:
		return Passed // Only Cursor's editor leaves out a zero.
	default:
		return Unknown
	}
}

// mostNames keeps the Name of a long chain short.
const mostNames = 4

// failureOf also names the suspects that are no checks, so that it claims no more than is known.
func failureOf(suspects []call) Run {
	names := lists.Union(lists.Map(suspects, func(c call) string { return c.name }))
	run := Run{Outcome: Failed, Command: strings.Join(lists.Map(suspects, func(c call) string { return c.text }), " && ")}
	for _, c := range suspects {
		if c.check != nil {
			run.checks = append(run.checks, *c.check)
		}
	}
	if len(names) > mostNames {
		ofChecks := lists.Union(lists.Map(run.checks, func(c check) string { return c.name }))
		names = slices.Concat(ofChecks[:min(len(ofChecks), mostNames-1)], []string{"…"})
	}
	run.Name = strings.Join(names, " && ")
	return run
}
