package cliffs

import (
	"fmt"
	"testing"
	"time"

	"github.com/google/uuid"

	"backstory/sidecar/internal/dev/apptest"
	"backstory/sidecar/internal/dev/claudetest"
	"backstory/sidecar/internal/dev/codextest"
	"backstory/sidecar/internal/dev/cursortest"
)

// follow measures a command that must say something: with no index, with nothing new, and after some change.
func (w *world) follow(says string, change func(), args ...string) {
	command := func() { apptest.Says(w.b, w.run(args...), says) }
	w.measure("first", func() { w.dropIndex(); command() })
	w.measure("unchanged", command)
	w.measure("changed", func() { change(); command() })
}

// manyChats measures the list of all that add has written, and of one more.
func manyChats(w *world, chats int, add func(number int, prompt string)) {
	w.Git.Step = time.Second
	for number := range chats {
		add(number, fmt.Sprint("Explain rule ", number))
	}
	w.follow(fmt.Sprint("rule ", chats-1), func() { add(chats, "Explain one more") }, "list", "--all", "--json")
}

func exchange(prompt string) []cursortest.Message {
	return []cursortest.Message{cursortest.User(prompt), cursortest.Assistant("It rounds the total.")}
}

// project is the folder of every tenth chat and the nine after it.
func project(w *world, chat int) string {
	folder := w.Git.At(fmt.Sprint("code/project", chat/10))
	if chat%10 == 0 {
		w.Git.Init(folder.Root)
	}
	return folder.Root
}

func BenchmarkTranscripts(b *testing.B) {
	tenfold(b, 500, func(w *world, chats int) {
		manyChats(w, chats, func(_ int, prompt string) { w.Cursor.Transcript(w.Repo.Root, uuid.NewString(), exchange(prompt)...) })
	})
}

func BenchmarkTranscriptsInManyProjects(b *testing.B) {
	tenfold(b, 500, func(w *world, chats int) {
		manyChats(w, chats, func(number int, prompt string) {
			w.Cursor.Transcript(project(w, number), uuid.NewString(), exchange(prompt)...)
		})
	})
}

func BenchmarkCLIStores(b *testing.B) {
	tenfold(b, 200, func(w *world, chats int) {
		manyChats(w, chats, func(number int, prompt string) {
			w.Cursor.CLI(cursortest.CLIChat{ID: uuid.NewString(), Folder: project(w, number), Messages: exchange(prompt)})
		})
	})
}

func BenchmarkClaudeCodeFiles(b *testing.B) {
	tenfold(b, 500, func(w *world, chats int) {
		manyChats(w, chats, func(_ int, prompt string) { w.Claude().Turn(prompt) })
	})
}

func BenchmarkCodexFiles(b *testing.B) {
	tenfold(b, 500, func(w *world, chats int) {
		home := codextest.NewHome(b, w.Git.Path(".codex"), w.Git.Tick)
		manyChats(w, chats, func(_ int, prompt string) { home.Legacy(w.Repo.Root, nil).Turn(prompt).Save() })
	})
}

func BenchmarkSubagents(b *testing.B) {
	tenfold(b, 100, func(w *world, subagents int) {
		w.Git.Step = time.Second
		parent := w.Claude().Title("The survey")
		delegate := func() { parent.Turn("Go on").Subagent(uuid.NewString(), claudetest.Say("It is fine.")) }
		for range subagents {
			delegate()
		}
		w.follow("The survey", delegate, "list")
	})
}
