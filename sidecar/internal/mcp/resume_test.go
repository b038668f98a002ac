package mcp_test

import (
	"fmt"
	"strings"
	"testing"

	"backstory/sidecar/internal/dev/apptest"
	"backstory/sidecar/internal/dev/cursortest"
)

func TestResumeBranchSaysWhereTheWorkStands(t *testing.T) {
	w := apptest.New(t)
	w.Chat("Build").Turn("Explain the build")
	w.Repo.Git("switch", "-c", "tax")
	toDos := func(merge bool, items ...cursortest.Object) cursortest.Step {
		return cursortest.Tool(35, "todo_write", cursortest.Object{"merge": merge, "todos": items}, nil)
	}
	tax := w.Chat("Sales tax").Turn("Plan the rates", cursortest.Think("private musing"), cursortest.Say("Shall I keep them in basis points?")).
		Turn("yes", toDos(false, cursortest.Object{"id": "1", "content": "Write the table", "status": "pending"},
			cursortest.Object{"id": "2", "content": "Exempt groceries", "status": "pending"}),
			cursortest.FailedShell("go test ./tax", "raw output", 1), cursortest.Shell("rm -r vendor", "").Rejected(),
			apptest.Edit(w.Repo, "tax.go", apptest.Code("tax")...), toDos(true, cursortest.Object{"id": "1", "status": "completed"}),
			cursortest.Say("Which states have no tax?"))
	w.Chat("Migration").Turn("Migrate", cursortest.FailedShell("npm run migrate", "", 3), cursortest.Say(strings.Repeat("Long. ", 900)+"So we keep the old table."))
	tax.Turn("Go on", cursortest.Say("Which states have no tax?"))
	a := connect(t, w, w.Repo.Root)

	open, rest, _ := strings.Cut(a.ask("resume_branch", nil), "## What failed")
	failed, asked, _ := strings.Cut(rest, "## Asked and decided")
	apptest.Says(t, open, "Which states have no tax?", "Exempt groceries", "!Write the table", "not committed", "after the last check: tax.go")
	apptest.Says(t, failed, "`go test ./tax` failed (chat "+tax.ID[:8]+", turn 2) with exit 1", "declined", "rm -r vendor", "`npm run migrate`, failed")
	apptest.Says(t, asked, tax.ID, "Turn 1: Plan the rates", "So we keep the old table.", "Accepted: Shall I keep them in basis points?", "!Explain the build", "!musing", "!raw output")
	apptest.Says(t, a.ask("get_chat", args{"id": tax.ID[:8], "turn": 2}), "go test ./tax", "!Shall I keep")
	apptest.Says(t, a.ask("resume_branch", args{"branch": "main"}), "Explain the build", "!Plan the rates")
}

func TestResumeBranchIsShortHoweverLongTheChats(t *testing.T) {
	w := apptest.New(t)
	long := strings.Repeat(`<"税">`+"\n", 400)
	w.Cursor.Transaction(func() {
		for i := range 70 {
			c := w.Chat(fmt.Sprint("Chat ", i, long))
			for turn := range 3 {
				c.Turn(fmt.Sprintf("Request %d.%d %s", i, turn, long), cursortest.FailedShell(fmt.Sprintf("go test ./p%d/%d", i, turn), "", 1), cursortest.Say(long))
			}
		}
	})
	answer := connect(t, w, w.Repo.Root).ask("resume_branch", nil)
	apptest.Says(t, answer, "Request 69.0", "earlier chats", "failed")
	if size := len(cursortest.JSON(answer)); size > 12_000 {
		t.Errorf("the answer takes %d bytes", size)
	}
}
