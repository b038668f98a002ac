package linker_test

import (
	"strings"
	"testing"

	"backstory/protocol"
	"backstory/sidecar/internal/dev/apptest"
	"backstory/sidecar/internal/dev/cursortest"
	"backstory/sidecar/internal/lists"
)

func TestWhyTellsEqualLinesApartByTheirNeighbours(t *testing.T) {
	w := newWorld(t)
	shared := "\tmetrics.Count(requestsServed)"
	c := w.Chat("two").Turn("One", apptest.Edit(w.Repo, "a.go", "func first(basket Basket) {", shared, "}"))
	c.Turn("Two", apptest.Edit(w.Repo, "a.go", "func second(basket Basket) {", shared, "}"))
	w.Repo.Append("a.go", "func byHand(basket Basket) {", shared, "}")
	for line, want := range map[int][]string{2: {"One"}, 3: {"One"}, 5: {"Two"}, 6: {"Two"}, 7: nil, 8: nil, 9: nil} {
		w.wantWhy(w.Repo, "a.go", line, want...)
	}
}

func TestOfEqualEditsTheLatestWritesAndNotAForksCopy(t *testing.T) {
	w := newWorld(t)
	first := w.Chat("first").Turn("Try", write(w.Repo, "a.go", "a"))
	w.Repo.Remove("a.go")
	second := w.Chat("second").Turn("Try again", write(w.Repo, "a.go", "a"))
	first.Fork("fork")
	second.Fork("other fork")
	result, err := w.app.Why(t.Context(), protocol.WhyParams{File: w.Repo.Path("a.go"), Line: 1})
	apptest.Must(t, err)
	apptest.Equal(t, lists.Map(result.Writers, func(w protocol.Writer) string { return w.Title }), []string{"second"})
}

func TestWhyFollowsARenameThatWasPulled(t *testing.T) {
	w := newWorld(t)
	clone := w.Repo.Clone("code/clone")
	w.wrote(clone, "tax")
	clone.Commit("Work")
	w.Repo.Git("pull", "-q", clone.Root)
	w.Repo.Git("mv", "tax.go", "levy.go")
	w.Repo.Commit("Rename")
	w.Repo.Commit("Later")
	clone.Git("pull", "-q")
	w.wantWhy(clone, "levy.go", 2, "Write tax")
}

func TestWhyReadsTheEditorsTextAndRefusesWhatIsNotThere(t *testing.T) {
	w := newWorld(t)
	w.Chat("unsaved").Turn("Go", cursortest.Edit(w.Repo.Path("a.go"), apptest.Code("a")...))
	text := "\r\n" + strings.Join(apptest.Code("a"), "\r\n")
	result, err := w.app.Why(t.Context(), protocol.WhyParams{File: cursortest.FileURI(w.Repo.Path("a.go")), Line: 2, Text: &text})
	apptest.Must(t, err)
	apptest.Equal(t, len(result.Writers), 1)

	for params, kind := range map[protocol.WhyParams]protocol.ProblemKind{
		{File: w.Repo.Path("a.go"), Line: 1}:      protocol.ProblemNotFound,
		{File: w.Repo.Path("README.md"), Line: 2}: protocol.ProblemInvalid,
		{File: w.Repo.Path("README.md")}:          protocol.ProblemInvalid,
		{File: w.Repo.Root, Line: 1}:              protocol.ProblemInvalid,
		{File: w.Git.Path(".gitconfig"), Line: 1}: protocol.ProblemNoRepository,
	} {
		_, err := w.app.Why(t.Context(), params)
		apptest.Equal(t, protocol.AsProblem(err).Kind, kind)
	}
}

func TestWhyPassesOverAnEqualLineOnAnotherBranch(t *testing.T) {
	w := newWorld(t)
	w.Repo.Git("branch", "other")
	w.Repo.Append("a.go", apptest.Code("a")...)
	w.Repo.Commit("By hand")
	w.Repo.Git("switch", "other")
	w.Chat("twin").Turn("Write both", write(w.Repo, "a.go", "a"), write(w.Repo, "b.go", "b"))
	w.Repo.Commit("By chat")
	w.wantWhy(w.Repo, "a.go", 2, "Write both")

	w.Repo.Git("switch", "main")
	w.wantWhy(w.Repo, "a.go", 2)
	w.Repo.Git("merge", "--squash", "other")
	w.wantWhy(w.Repo, "b.go", 2, "Write both")
	w.Repo.Commit("Squash")
	w.wantWhy(w.Repo, "a.go", 2)
	w.wantWhy(w.Repo, "b.go", 2, "Write both")
}

func TestWhyFollowsAMergeToTheBranchThatWroteALine(t *testing.T) {
	w := newWorld(t)
	w.Repo.Append("a.go", "func byHand(basket Basket) {", "}")
	w.Repo.Commit("By hand")
	w.Repo.Git("switch", "-c", "other")
	w.Repo.Remove("a.go")
	w.Chat("anew").Turn("Replace it", apptest.Edit(w.Repo, "a.go", "func replacement(order Order) {", "}"))
	w.Repo.Commit("By chat")
	w.Repo.Git("switch", "main")
	w.Repo.Git("merge", "other")
	w.wantWhy(w.Repo, "a.go", 1, "Replace it")
}
