package linker_test

import (
	"testing"

	"backstory/sidecar/internal/dev/cursortest"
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
