package linker_test

import (
	"fmt"
	"testing"

	"backstory/sidecar/internal/dev/apptest"
	"backstory/sidecar/internal/dev/cursortest"
)

func TestAnUncommittedFileIsFoundAmongManyThatTheCheckoutLacks(t *testing.T) {
	w := newWorld(t)
	tree, other := w.Repo.Worktree("trees/tax", "tax"), w.Chat("elsewhere")
	var steps []cursortest.Step
	for number := range 40 {
		steps = append(steps, write(w.Repo, fmt.Sprintf("a/part%d/rule%d.go", number%3, number), fmt.Sprint("rule", number)))
	}
	other.Turn("Write the rules", steps...)
	c := w.Chat("tax").Turn("Write tax", write(tree, "z/Größe/Tax.go", "tax"))
	w.wantEvidence(c, "main: checkout", "tax: edits")
	w.wantBranches(other, "main")
}

func TestAnEditThatIsSpentOnItsBranchStillLandsInTheSquash(t *testing.T) {
	w := newWorld(t)
	w.Repo.Git("switch", "-c", "tax")
	c := w.Chat("tax")
	var own []string
	for _, name := range []string{"tax", "fee", "tip"} {
		c.Turn("Write "+name, apptest.Edit(w.Repo, "rules.go", apptest.Code(name)...))
		own = append(own, w.Repo.Commit(name))
	}
	gits(w.Repo, "switch main; merge --squash tax")
	squash := w.Repo.Commit("All")
	for turn, commit := range own {
		w.wantTurnCommits(c, turn, commit, squash)
	}
}
