package main

import (
	"fmt"
	"log"
	"os"
	"slices"
	"time"

	"backstory/gitlink/gittest"
	"backstory/protocol"
	"backstory/sidecar/internal/dev/claudetest"
)

const sessionFiles, sessionProjects = 5000, 100

// sessionFigures measures a window on a machine with very many of Claude Code's files, and no Cursor.
func sessionFigures(program, home string) []figure {
	log.Printf("generating and measuring %d session files in %s", sessionFiles, home)
	check(os.RemoveAll(home))
	b := bench{store{git: gittest.NewIn(home, check)}, program}
	b.git.Repo(b.repo(0).Root)
	start := func(project int) *claudetest.Chat {
		c := claudetest.New(b.git.Path(".claude"), b.repo(project).Root, time.Now)
		c.Branch = "main"
		return c
	}
	var own []*claudetest.Chat
	for number := range sessionFiles {
		if c := start(number % sessionProjects).Turn(fmt.Sprint("Chat ", number)); number%sessionProjects == 0 {
			own = append(own, c)
		}
	}
	index := b.seconds("index")

	e := b.startEditor()
	defer e.close()
	e.until(func(list protocol.ListResult) bool { return !list.Indexing })
	const idleSeconds = 60
	idle := e.cpuOf(func() { time.Sleep(idleSeconds * time.Second) }) / idleSeconds
	slowest := func(next func(run int) *claudetest.Chat) (most float64) {
		for run := range 11 {
			c := next(run).Turn("One more")
			most = max(most, timed(func() {
				e.until(func(list protocol.ListResult) bool {
					return slices.ContainsFunc(list.Chats, func(s protocol.Summary) bool { return s.ID == c.ID && s.TurnCount == len(c.Prompts) })
				})
			}))
		}
		return most
	}
	return []figure{
		{name: "index of 5,000 session files, s", value: index},
		{name: "share of a core while they rest", value: idle, target: 0.01},
		{name: "a turn in the latest chat, s", value: slowest(func(int) *claudetest.Chat { return own[len(own)-1] }), target: 0.5},
		{name: "a turn in an old chat, s", value: slowest(func(run int) *claudetest.Chat { return own[run] }), target: 0.5},
		{name: "a new chat, s", value: slowest(func(int) *claudetest.Chat { return start(0) }), target: 0.5},
	}
}
