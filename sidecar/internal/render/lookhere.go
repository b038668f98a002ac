package render

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"backstory/sidecar/internal/blame"
	"backstory/sidecar/internal/check"
	"backstory/sidecar/internal/lists"
)

const (
	commandWords = 6
	codeWords    = 6
	reasonWords  = 12
)

// lookHere lists what a reviewer should not miss, with at most so many of each kind. Failed checks come first.
func (s *story) lookHere(listed int) string {
	items := slices.Concat(s.failures(listed), s.deletions(min(listed, 3)), s.testChanges(min(listed, 3)), s.uncheckedEdits(min(listed, 3)))
	if len(items) == 0 {
		return ""
	}
	return paragraphs("**Look here**", "- "+strings.Join(items, "\n- "))
}

func (s *story) failures(listed int) (items []string) {
	for _, failed := range s.Checks.Failed[:min(listed, len(s.Checks.Failed))] {
		run := s.runOf(failed.Ref)
		item := fmt.Sprintf("%s %s **failed**", signFailed, codeSpan(shortCommand(run)))
		switch turn := s.turns[Writer{failed.OwnerChatID, failed.OwnerTurnID}]; {
		case failed.Hidden:
			item = fmt.Sprintf("%s %s **failed** in a prompt that is not attached", signFailed, codeSpan(firstWords(run.Name, commandWords)))
		case turn != nil:
			item += " in prompt " + turn.label
		}
		if failed.ExitCode != nil {
			item += fmt.Sprintf(" (exit %d)", *failed.ExitCode)
		}
		if failed.RanAgain {
			item += "; a later run's result is not known"
		} else if failed.EditedSince {
			item += "; not run again after later edits"
		}
		items = lists.Union(items, []string{item}) // commands may differ only past the cut
	}
	if more := len(s.Checks.Failed) - listed; more > 0 {
		items = append(items, signFailed+" "+english.Plural(more, "more check", "")+" **failed**")
	}
	return items
}

// shortCommand names every part of a chain, since any may be what failed.
func shortCommand(run check.Run) string {
	if strings.Contains(run.Name, " && ") {
		return firstWords(run.Name, 3*commandWords)
	}
	return firstWords(run.Command, commandWords)
}

// runOf reads a check again, from the redacted command.
func (s *story) runOf(ref check.Ref) check.Run {
	for _, attached := range s.Chats {
		if run, found := ref.In(attached.Chat.Family()); found {
			return run
		}
	}
	return check.Run{Name: "a check", Command: "a check"}
}

// loss is the gravest that one attached turn did to the code that a file had.
type loss struct {
	Removal
	file *ChangedFile
	turn *storyTurn
	// lines counts all that the turn took from the file in that way.
	lines int
}

// weight puts a guard before any amount of other code.
func (r Removal) weight(lines int) int {
	if r.Guards {
		return math.MaxInt32/2 + lines
	}
	return lines
}

// lossesOf gives the gravest first.
func (s *story) lossesOf(file *ChangedFile) (losses []loss) {
	if !check.IsCode(file.Path.String()) {
		return nil
	}
	for _, removal := range file.Removals {
		turn := s.turns[removal.Writer]
		at := slices.IndexFunc(losses, func(l loss) bool { return l.turn == turn })
		switch {
		case turn == nil:
		case at < 0:
			losses = append(losses, loss{removal, file, turn, removal.Lines})
		case removal.Kind > losses[at].Kind:
			losses[at] = loss{removal, file, turn, removal.Lines}
		case removal.Kind == losses[at].Kind:
			if losses[at].lines += removal.Lines; removal.weight(removal.Lines) > losses[at].weight(losses[at].Lines) {
				losses[at].Removal = removal
			}
		}
	}
	slices.SortStableFunc(losses, func(a, b loss) int { return int(b.Kind - a.Kind) })
	return losses
}

// losses are those of the tests, one for each file, or the deletions of other code. The weightiest come first.
func (s *story) losses(tests bool) (losses []loss) {
	for i, file := range s.Files {
		switch own := s.lossesOf(&s.Files[i]); {
		case check.IsTest(file.Path.String()) != tests:
		case tests:
			losses = append(losses, own[:min(len(own), 1)]...)
		default:
			losses = append(losses, lists.Filter(own, func(l loss) bool { return l.Kind >= blame.Deleted })...)
		}
	}
	slices.SortStableFunc(losses, func(a, b loss) int { return cmp.Compare(b.weight(b.lines), a.weight(a.lines)) })
	return losses
}

func (s *story) deletions(listed int) (items []string) {
	losses, quoted := s.losses(false), map[*storyTurn]bool{}
	for _, l := range losses[:min(listed, len(losses))] {
		item := "Deleted the file " + l.file.link(l.file.URL)
		if l.Kind == blame.Deleted {
			first, _, _ := strings.Cut(strings.TrimSpace(l.Text.String()), "\n")
			item = "Deleted " + codeSpan(firstWords(first, codeWords))
			if l.lines > 1 {
				item += " and " + english.Plural(l.lines-1, "more line", "")
			}
			item += " from " + l.file.link(cmp.Or(l.URL, l.file.URL))
		}
		if item += ", in prompt " + l.turn.label; !quoted[l.turn] {
			item, quoted[l.turn] = item+": “"+gist(l.turn.request(), reasonWords)+"”", true
		}
		items = append(items, item)
	}
	if others := losses[len(items):]; len(others) > 0 {
		items = append(items, "Also deleted code from "+fileSeries(others, listed))
	}
	return items
}

func (s *story) testChanges(listed int) (items []string) {
	losses := s.losses(true)
	for _, words := range []string{"Deleted test code from ", "Switched off tests in ", "Changed existing tests in "} {
		if some := lists.Filter(losses, func(l loss) bool { return testVerbs[l.Kind] == words }); len(some) > 0 {
			items = append(items, words+fileSeries(some, listed))
		}
	}
	return items
}

var testVerbs = map[blame.RemovalKind]string{
	blame.FileDeleted: "Deleted test code from ", blame.Deleted: "Deleted test code from ",
	blame.Skipped: "Switched off tests in ", blame.Replaced: "Changed existing tests in ",
}

func fileSeries(losses []loss, listed int) string {
	var links []string
	linked := map[*ChangedFile]bool{}
	for _, l := range losses {
		if !linked[l.file] {
			links, linked[l.file] = append(links, l.file.link(cmp.Or(l.URL, l.file.URL))), true
		}
	}
	return english.WordSeries(andMore(links, listed), "and")
}

func (s *story) uncheckedEdits(listed int) []string {
	var files []string
	for _, file := range s.Checks.EditedAfter {
		if file != check.UnknownFile && file < len(s.Files) {
			files = append(files, s.Files[file].link(s.Files[file].URL))
		}
	}
	switch {
	case len(files) > 0:
		return []string{"Edited afterwards, with no check since: " + english.WordSeries(andMore(files, listed), "and")}
	case len(s.Checks.EditedAfter) > 0:
		return []string{"Code was edited afterwards, with no check since"}
	default:
		return nil
	}
}

// checkResults names the checks that did not fail. Only one that passed on the code as the agent left it gets a tick.
func (s *story) checkResults(listed int) string {
	names := func(findings []check.Finding) string {
		spans := lists.Map(findings, func(f check.Finding) string { return codeSpan(firstWords(s.runOf(f.Ref).Name, 4)) })
		return english.WordSeries(andMore(lists.Union(spans), listed), "and")
	}
	var parts []string
	add := func(label string, findings []check.Finding) {
		if len(findings) > 0 {
			parts = append(parts, label+names(findings))
		}
	}
	if s.Uncommitted && s.Commit != "" {
		add(signOther+" Passed, but with edits that are not in this commit: ", s.Checks.Passed)
	} else {
		add(signPassed+" Passed: ", s.Checks.Passed)
	}
	add(signOther+" Passed, but code was edited afterwards: ", s.Checks.Outdated)
	add(signOther+" Ran, with no exit status of its own: ", s.Checks.Unknown)
	switch {
	case len(parts) > 0:
		return paragraphs("**Checks**", "- "+strings.Join(parts, "\n- "))
	case len(s.Checks.Failed) == 0:
		return "No test, lint or build was seen in these prompts."
	default:
		return ""
	}
}
