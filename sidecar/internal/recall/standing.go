package recall

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"backstory/sidecar/internal/blame"
	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/check"
	"backstory/sidecar/internal/lists"
	"backstory/sidecar/internal/location"
)

// standingBytes is the share of the answer that each of its first two parts may take.
const standingBytes = resumeBytes / 5

// standing says what failed and what is still open. It goes by the user's own chats: a comment does not hold enough.
func standing(chats []resumed) string {
	s := stand{chats: lists.Filter(chats, func(c resumed) bool { return c.Get().Author == "" })}
	if len(s.chats) == 0 {
		return "These chats were fetched, so what failed and what is open is not worked out here. get_chat lists their commands and how they ended.\n"
	}
	var work []chat.Work
	for _, c := range slices.Backward(s.chats) {
		work = append(work, c.work...)
	}
	s.report = check.Review(check.Evidence{Work: work, Shown: func(check.Step) bool { return true }, Edited: s.editedCode, Folder: inRepository})
	return section("Still open", s.open()) + section("What failed", s.failed())
}

func section(heading string, items []string) string {
	text := "\n## " + heading + "\n"
	for i, item := range items {
		if item = "- " + item + "\n"; sentSize(text+item) > standingBytes {
			return text + fmt.Sprintf("- and %d more\n", len(items)-i)
		}
		text += item
	}
	if len(items) == 0 {
		text += "Nothing that the chats record.\n"
	}
	return text
}

type stand struct {
	// chats come newest first.
	chats  []resumed
	report check.Report
	files  []string
}

// inRepository goes by released paths, which are relative inside it.
func inRepository(_ *chat.Chat, path string) (same string, inside bool) {
	return path, !location.IsRooted(path) && !strings.HasPrefix(path, "~")
}

func (s *stand) editedCode(c *chat.Chat, step *chat.Step) (numbers []int) {
	for _, path := range blame.PathsChangedBy(*step) {
		if _, inside := inRepository(c, path); inside && check.IsCode(path) {
			if !slices.Contains(s.files, path) {
				s.files = append(s.files, path)
			}
			numbers = append(numbers, slices.Index(s.files, path))
		}
	}
	return numbers
}

func (s *stand) fileName(number int) string {
	if number == check.UnknownFile {
		return "files that a command changed"
	}
	return s.files[number]
}

func place(work chat.Work) string {
	return fmt.Sprintf("(chat %s, turn %d)", chat.ShortID(work.Chat.ID), work.Position+1)
}

// runOf gives a check and its place.
func (s *stand) runOf(finding check.Finding) (check.Run, string) {
	for _, c := range s.chats {
		if run, found := finding.In(c.Family()); found {
			return run, place(lists.Find(c.Work(), func(work chat.Work) bool { return work.Turn().ID == finding.OwnerTurnID }))
		}
	}
	return check.Run{}, ""
}

func (s *stand) open() (items []string) {
	latest := s.chats[0]
	last := latest.work[len(latest.work)-1]
	if reply := last.Turn().ClosingReply(); reply != "" {
		items = append(items, fmt.Sprintf("The last reply ends %s: %s", place(last), ending(reply, 300)))
	} else {
		items = append(items, fmt.Sprintf("The last prompt has no reply %s: %s", place(last), chat.Excerpt(last.Turn().Prompt, 300)))
	}
	if edits := s.report.EditedAfter; len(edits) > 0 {
		items = append(items, "Edited after the last check: "+chat.Excerpt(strings.Join(lists.Map(edits, s.fileName), ", "), 300))
	}
	add := func(label string, findings []check.Finding) {
		if names := lists.Map(findings, func(f check.Finding) string { run, _ := s.runOf(f); return run.Name }); len(names) > 0 {
			items = append(items, label+chat.Excerpt(strings.Join(names, ", "), 150))
		}
	}
	add("Passed, but not run since later edits: ", s.report.Outdated)
	add("Ran, with no exit status of its own: ", s.report.Unknown)
	var uncommitted []string
	for _, c := range s.chats {
		items = append(items, openToDos(c.work)...)
		uncommitted = append(uncommitted, lists.Map(lists.Filter(c.work, func(work chat.Work) bool { return work.Turn().Links.Uncommitted }), place)...)
	}
	if len(uncommitted) > 0 {
		items = slices.Insert(items, 1, "Edits are not committed yet "+chat.Excerpt(strings.Join(uncommitted, " "), 150))
	}
	return items
}

// toDosOf knows a list by its shape, since each agent names the tool otherwise. What a server's tool takes is its own.
func toDosOf(tool *chat.Tool) (entries []gjson.Result, isList bool) {
	if tool == nil || tool.Kind == chat.ToolMCP || tool.Status == chat.StatusError || tool.Decision == chat.DecisionRejected {
		return nil, false
	}
	list := eitherField(gjson.Parse(tool.Arguments), "todos", "plan")
	return list.Array(), list.IsArray()
}

// eitherField is for what the agents' lists name differently.
func eitherField(object gjson.Result, name, otherName string) gjson.Result {
	if field := object.Get(name); field.Exists() {
		return field
	}
	return object.Get(otherName)
}

// openToDos are what the agent's own list had left. A call replaces the list, unless it says that it merges.
func openToDos(works []chat.Work) (items []string) {
	type toDo struct{ id, content, status, place string }
	var list []toDo
	for _, work := range works {
		for _, step := range work.Turn().Steps {
			entries, isList := toDosOf(step.Tool)
			if !isList {
				continue
			}
			if !gjson.Get(step.Tool.Arguments, "merge").Bool() {
				list = nil
			}
			for _, entry := range entries {
				now := toDo{entry.Get("id").String(), eitherField(entry, "content", "step").String(), entry.Get("status").String(), place(work)}
				if at := slices.IndexFunc(list, func(t toDo) bool { return t.id == now.id && t.id != "" }); at >= 0 {
					list[at].content, list[at].status = cmp.Or(now.content, list[at].content), cmp.Or(now.status, list[at].status)
				} else {
					list = append(list, now)
				}
			}
		}
	}
	for _, t := range list {
		if t.status == "pending" || t.status == "in_progress" {
			items = append(items, fmt.Sprintf("Left on the to-do list %s: %s", t.place, chat.Excerpt(t.content, 120)))
		}
	}
	return items
}

func (s *stand) failed() (items []string) {
	for _, finding := range s.report.Failed {
		run, at := s.runOf(finding)
		item := fmt.Sprintf("`%s` failed %s", chat.Excerpt(run.Command, 120), at)
		if finding.ExitCode != nil {
			item += fmt.Sprintf(" with exit %d", *finding.ExitCode)
		}
		items = append(items, item+", and has no known pass since")
	}
	for _, c := range s.chats {
		for _, work := range slices.Backward(c.work) {
			steps := work.Turn().Steps
			if len(steps) > 0 && steps[len(steps)-1].Kind == chat.StepError {
				items = append(items, fmt.Sprintf("A turn ended in an error %s: %s", place(work), chat.Excerpt(steps[len(steps)-1].Text, 120)))
			}
			// Agents try many commands that fail, so only one that they gave up on counts.
			if last := lastCommand(steps); last != nil && last.ExitCode != nil && *last.ExitCode != 0 && len(check.RunsOf(work.Chat.Source, last)) == 0 {
				items = append(items, fmt.Sprintf("A turn's last command, `%s`, failed %s with exit %d", chat.Excerpt(last.Command, 120), place(work), *last.ExitCode))
			}
			for _, step := range steps {
				if tool := step.Tool; tool != nil && tool.Decision == chat.DecisionRejected {
					items = append(items, fmt.Sprintf("The user declined %s: %s %s", place(work), tool.Kind, chat.Excerpt(cmp.Or(tool.Command, tool.Path, tool.Name), 100)))
				}
			}
		}
	}
	return lists.Union(items)
}

func lastCommand(steps []chat.Step) *chat.Tool {
	for _, step := range slices.Backward(steps) {
		if step.Tool != nil && step.Tool.Ran() {
			return step.Tool
		}
	}
	return nil
}
