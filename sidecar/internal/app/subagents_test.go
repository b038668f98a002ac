package app_test

import (
	"fmt"
	"testing"

	"backstory/sidecar/internal/dev/apptest"
	ct "backstory/sidecar/internal/dev/cursortest"
	"backstory/sidecar/internal/index"
)

func TestEachOfManySubagentsIsNamedByItsCall(t *testing.T) {
	const count = 150
	w := apptest.New(t)
	var messages []ct.Message
	for number := range count {
		task := fmt.Sprint("Look at part ", number)
		messages = append(messages, ct.User("Go on"), ct.ToolUse("Task", ct.Object{"prompt": task}))
		w.Cursor.SubagentTranscript(w.Repo.Root, "parent", fmt.Sprint("sub", number), ct.User(task), ct.Assistant("Fine"))
	}
	w.Cursor.Transcript(w.Repo.Root, "parent", messages...)
	w.List(w.Open())
	x, err := index.Open(t.Context(), w.DataDir(), index.Options{})
	apptest.Must(t, err)
	defer func() { _ = x.Close() }()
	parent, err := x.Chat(t.Context(), "parent")
	apptest.Must(t, err)
	apptest.Equal(t, len(parent.Turns), count)
	for number, turn := range parent.Turns {
		apptest.Equal(t, turn.Steps[0].Tool.SubagentID, fmt.Sprint("sub", number))
	}
}
