package check

import (
	"slices"

	"backstory/sidecar/internal/lists"
)

// occasion is a run in its place among all the events.
type occasion struct {
	Run
	Ref
	moment   int
	shown    bool
	exitCode *int
}

// tally is the shown runs of one check, or of one name.
type tally struct{ last, lastPass *occasion }

func (t tally) with(o *occasion) tally {
	if t.last = o; o.Outcome == Passed {
		t.lastPass = o
	}
	return t
}

// history is what the events come to.
type history struct {
	failures []*occasion
	byScope  map[scope]tally
	byName   map[string]tally
	// names are in the order of their first shown runs.
	names []string
	// passes are shown. Retries are the runs that neither clear a failure nor repeat it.
	passes, retries coverage
	lastEdit        int
	sinceCheck      []int
}

// Review says what the checks in some work prove.
func Review(evidence Evidence) Report {
	h := historyOf(eventsOf(evidence))
	var report Report
	var failing map[string]bool
	report.Failed, failing = h.standingFailures()
	for _, name := range h.names {
		switch t := h.byName[name]; {
		case failing[name]:
		case t.lastPass == nil:
			report.Unknown = append(report.Unknown, Finding{Ref: t.last.Ref})
		case t.lastPass.moment > h.lastEdit:
			report.Passed = append(report.Passed, Finding{Ref: t.lastPass.Ref})
		default:
			report.Outdated = append(report.Outdated, Finding{Ref: t.lastPass.Ref})
		}
	}
	if len(h.names) > 0 {
		report.EditedAfter = lists.Union(h.sinceCheck)
	}
	return report
}

func historyOf(events []event) *history {
	h := &history{byScope: map[scope]tally{}, byName: map[string]tally{}, passes: coverage{}, retries: coverage{}}
	for i, e := range events {
		if len(e.files) > 0 {
			h.sinceCheck, h.lastEdit = append(h.sinceCheck, e.files...), i+1
		} else {
			h.add(&occasion{e.run, e.Ref, i + 1, e.shown, e.exitCode})
		}
	}
	return h
}

func (h *history) add(o *occasion) {
	if o.Outcome == Failed {
		h.failures = append(h.failures, o)
	}
	for _, c := range o.checks {
		if o.Outcome == Passed && o.shown {
			h.passes.add(c, o.moment)
		} else if o.Outcome != Failed {
			h.retries.add(c, o.moment)
		}
		if !o.shown {
			continue
		}
		if h.byName[c.name].last == nil {
			h.names = append(h.names, c.name)
		}
		s := c.scope()
		h.byScope[s], h.byName[c.name], h.sinceCheck = h.byScope[s].with(o), h.byName[c.name].with(o), nil
	}
}

// standingFailures lists those that no pass has cleared, the latest first, and the names that they deny a tick.
func (h *history) standingFailures() (findings []Finding, failing map[string]bool) {
	failing = map[string]bool{}
	reported, listedAt := map[scope]bool{}, map[Ref]int{}
	for _, o := range slices.Backward(h.failures) {
		open := lists.Filter(o.checks, func(c check) bool { return !reported[c.scope()] && !h.passes.coversAfter(c, o.moment) })
		ranAgain := !slices.ContainsFunc(open, func(c check) bool { return !h.retries.coversAfter(c, o.moment) })
		for _, c := range open {
			failing[c.name], reported[c.scope()] = true, o.shown
			t := h.byScope[c.scope()]
			if t.last == nil {
				t = h.byName[c.name]
			}
			if t.last == nil {
				continue
			}
			finding := Finding{Ref: t.last.Ref, Hidden: true, RanAgain: ranAgain, EditedSince: h.lastEdit > o.moment}
			if o.shown {
				finding.Ref, finding.ExitCode, finding.Hidden = o.Ref, o.exitCode, false
			}
			if at, listed := listedAt[finding.Ref]; !listed {
				listedAt[finding.Ref], findings = len(findings), append(findings, finding)
			} else if o.shown && findings[at].Hidden {
				// A failure that can be quoted says more than one that cannot.
				finding.RanAgain, finding.EditedSince = findings[at].RanAgain, findings[at].EditedSince
				findings[at] = finding
			}
		}
	}
	return findings, failing
}
