package linker_test

import (
	"database/sql"
	"errors"
	"path/filepath"
	"testing"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/dev/apptest"
	"backstory/sidecar/internal/dev/cursortest"
	"backstory/sidecar/internal/index/linkdb"
)

func TestASubagentThatIsCalledAgainWritesForEachCallInTurn(t *testing.T) {
	w := newWorld(t)
	parent := w.Chat("parent")
	child := parent.Subagent("child").Turn("One", write(w.Repo, "a.go", "first"))
	parent.Turn("Delegate", cursortest.Task("Help", child.ID))
	child.Turn("Two", write(w.Repo, "b.go", "second"))
	parent.Turn("Delegate again", cursortest.Task("Help", child.ID))
	w.wantWhy(w.Repo, "a.go", 2, "Delegate")
	w.wantWhy(w.Repo, "b.go", 2, "Delegate again")
}

func TestASubagentWhoseCallWasEditedAwayWritesForNoOtherTurn(t *testing.T) {
	w := newWorld(t)
	parent := w.Chat("parent").Turn("Only a question")
	parent.Subagent("child").With("subagentInfo", cursortest.Object{"parentComposerId": parent.ID, "toolCallId": "gone"}).
		Turn("Help", write(w.Repo, "a.go", "first"))
	parent.Turn("Something else instead")
	w.wantWhy(w.Repo, "a.go", 2)
	w.wantEvidence(parent, "main: checkout")
}

func TestASubagentWorksInItsParentsWorktreeUnlessItNamesAFolder(t *testing.T) {
	w := newWorld(t)
	tree, other := w.Repo.Worktree("code/app-tax", "tax"), w.Git.Repo("code/other")
	parent := w.Chat("parent").With("gitWorktree", cursortest.Object{"worktreePath": tree.Root})
	beside := parent.Subagent("beside").With("workspaceIdentifier", nil).Turn("Help here")
	apart := parent.Subagent("apart").With("workspaceIdentifier", cursortest.Object{"id": "other", "uri": cursortest.URIObject(other.Root)}).Turn("Help there")
	parent.Turn("Delegate", cursortest.Task("Help", beside.ID), cursortest.Task("Help", apart.ID))
	w.readAll()
	w.wantRepo(beside, tree.Root)
	w.wantRepo(apart, other.Root)
}

func TestChatsThatOlderRulesPlacedArePlacedAgain(t *testing.T) {
	w := newWorld(t)
	parent := w.Chat("parent").Turn("Delegate", cursortest.Tool(999, "spawn_helper", cursortest.Object{}, cursortest.Object{}).WithTool("toolCallId", "call"))
	parent.Subagent("child").With("subagentInfo", cursortest.Object{"parentComposerId": parent.ID, "toolCallId": "call"}).
		Turn("Help", write(w.Repo, "a.go", "first"))
	w.wantWhy(w.Repo, "a.go", 2, "Delegate")
	change := func(statements string, args ...any) {
		archive, err := sql.Open("sqlite", filepath.Join(w.DataDir(), "archive.db"))
		apptest.Must(t, err)
		_, err = archive.ExecContext(t.Context(), statements, args...)
		apptest.Must(t, errors.Join(err, archive.Close()))
	}

	// The first release kept nothing of a call to a tool that it did not know.
	turnID := parent.TurnIDs()[0]
	change(`UPDATE link_turns SET facts = ?1 WHERE number IN (SELECT number FROM turns WHERE id = ?2);
		INSERT INTO link_unplaced (chat_id) SELECT chat_id FROM turns WHERE id = ?2`, linkdb.TurnFacts(&chat.Turn{ID: turnID}), turnID)
	w.wantWhy(w.Repo, "a.go", 2)

	change(`UPDATE link_progress SET progress = json_remove(progress, '$.rules')`)
	w.wantWhy(w.Repo, "a.go", 2, "Delegate")
}
