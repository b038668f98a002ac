package main

import (
	"backstory/sidecar/internal/dev/cursortest"
	"backstory/sidecar/internal/lists"
)

const grepTool = 41

// turn and step mirror the types of the same names in world.ts.
type turn struct {
	Prompt   string
	Attached []string
	Steps    []step
}

type step struct {
	Say, Think, Fail, Plan, Read, Grep, Shell, Edit, Task string
	Output, Before, After, Subagent                       string
	ExitCode                                              *int
	Tokens                                                [2]int
}

func (s step) message() cursortest.Step {
	switch {
	case s.Think != "":
		return cursortest.Think(s.Think)
	case s.Fail != "":
		return cursortest.Fail(s.Fail)
	case s.Plan != "":
		return cursortest.Plan(s.Plan)
	case s.Read != "":
		return cursortest.Read(s.Read, s.Output)
	case s.Grep != "":
		return cursortest.Tool(grepTool, "grep", cursortest.Object{"pattern": s.Grep}, cursortest.Object{"output": s.Output})
	case s.ExitCode != nil:
		return cursortest.FailedShell(s.Shell, s.Output, *s.ExitCode)
	case s.Shell != "":
		return cursortest.Shell(s.Shell, s.Output)
	case s.Edit != "":
		return cursortest.Rewrite(s.Edit, s.Before, s.After)
	case s.Task != "":
		return cursortest.Task(s.Task, s.Subagent)
	default:
		return cursortest.Say(s.Say).Tokens(s.Tokens[0], s.Tokens[1])
	}
}

func (w *world) chat(p params) any {
	w.catchUp()
	chat := w.cursor.Chat(p.Title, p.Folder).In(cursortest.Chunks)
	if p.Parent != "" {
		chat = w.chats[p.Parent].Subagent(p.Title)
	}
	for field, value := range p.Record {
		chat.With(field, value)
	}
	w.chats[chat.ID] = chat
	return chat.ID
}

func (w *world) add(p params) any {
	chat := w.chats[p.Chat]
	w.catchUp()
	w.sandbox.Tick()
	w.cursor.Transaction(func() {
		for _, t := range p.Turns {
			t.addTo(chat)
		}
	})
	return chat.TurnIDs()
}

func (t turn) addTo(chat *cursortest.Chat) {
	steps := lists.Map(t.Steps, step.message)
	if t.Prompt == "" {
		chat.More(steps...)
		return
	}
	prompt := len(chat.Bubbles)
	chat.Turn(t.Prompt, steps...)
	files := lists.Map(t.Attached, func(path string) cursortest.Object { return cursortest.Object{"uri": cursortest.URIObject(path)} })
	chat.Bubbles[prompt]["context"] = cursortest.Object{"fileSelections": files}
	chat.SaveBubble(prompt)
}

func (w *world) stream(p params) any {
	chat := w.chats[p.Chat]
	last := len(chat.Bubbles) - 1
	chat.Bubbles[last]["text"] = p.Text
	chat.SaveBubble(last)
	return nil
}

func (w *world) rewind(p params) any {
	w.chats[p.Chat].Rewind(p.Keep)
	return nil
}
