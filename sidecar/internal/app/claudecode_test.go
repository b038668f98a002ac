package app_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"backstory/protocol"
	"backstory/sidecar/internal/app"
	"backstory/sidecar/internal/dev/apptest"
	"backstory/sidecar/internal/dev/claudetest"
	"backstory/sidecar/internal/lists"
)

func claudePrompts(w *apptest.World, a *app.App, id string) []string {
	return lists.Map(w.Show(a, id).Turns, func(turn protocol.Turn) string { return turn.Prompt })
}

func TestClaudeCodesChatOutlivesWhatHappensToItsFile(t *testing.T) {
	t.Parallel()
	w := apptest.New(t)
	c := w.Claude().Turn("One")
	start, err := os.ReadFile(c.Path)
	apptest.Must(t, err)
	c.Turn("Two").Turn("Three")
	a := w.Open()
	w.List(a)
	for _, left := range []string{string(start), string(start[:len(start)/2]), "", "\x00\x00\n"} {
		apptest.Must(t, os.WriteFile(c.Path, []byte(left), 0o600))
		apptest.Equal(t, claudePrompts(w, a, c.ID), []string{"One", "Two", "Three"})
	}
	c.Delete()
	apptest.Equal(t, w.List(a)[0].Removed, true)
	apptest.Equal(t, claudePrompts(w, a, c.ID), []string{"One", "Two", "Three"})
}

func TestALongChatOfClaudeCodesGrowsAndIsRewound(t *testing.T) {
	t.Parallel()
	w := apptest.New(t)
	c, a := w.Claude().Title("Long"), w.Open()
	var ends []string
	for i := range 50 {
		ends = append(ends, c.Turn(fmt.Sprint("Step ", i)).Last)
	}
	state := func() string {
		listed := w.List(a)[0]
		return fmt.Sprint(listed.Title, " ", listed.TurnCount, " ", listed.CreatedAt)
	}
	before := state()
	c.Turn("More")
	apptest.Equal(t, state(), strings.Replace(before, " 50 ", " 51 ", 1))
	c.Last = ends[1]
	c.Turn("Otherwise")
	apptest.Equal(t, state(), strings.Replace(before, " 50 ", " 3 ", 1))
}

func TestTheLinesOfClaudeCodesSubagentsAreItsTurns(t *testing.T) {
	t.Parallel()
	w := apptest.New(t)
	write := func(name string) claudetest.Step {
		w.Repo.Append(name+".go", apptest.Code(name)...)
		return claudetest.Write(w.Repo.Path(name+".go"), apptest.Code(name)...)
	}
	c := w.Claude().Turn("Plan").User("In a file")
	c.Subagent("Write tax", write("tax"))
	c.User("Inline").Call("Task", claudetest.Object{"prompt": "Write tips"})
	inline := w.Claude()
	inline.Turn("Write tips", write("tip"))
	lines, err := os.ReadFile(inline.Path)
	apptest.Must(t, err)
	inline.Delete()
	c.Append(strings.ReplaceAll(string(lines), `"isSidechain":false`, `"isSidechain":true`))
	w.Repo.Commit("Both")

	a := w.Open()
	apptest.Equal(t, len(w.List(a)), 1)
	for name, want := range map[string]string{"tax.go": "In a file", "tip.go": "Inline"} {
		answer, err := a.Why(t.Context(), protocol.WhyParams{File: w.Repo.Path(name), Line: 2})
		apptest.Must(t, err)
		apptest.Equal(t, lists.Map(answer.Writers, func(writer protocol.Writer) string { return writer.Prompt }), []string{want})
	}
}

func TestAPromptsBranchIsOfTheRepositoryThatItWasSentFrom(t *testing.T) {
	t.Parallel()
	w := apptest.New(t)
	nested, worktree := w.Git.Repo("code/app/vendor/lib"), w.Git.Path("code/app-tax")
	nested.Git("switch", "-c", "theirs")
	w.Repo.Git("worktree", "add", "-b", "tax", worktree)
	c := w.Claude()
	for _, at := range [][2]string{{w.Repo.Root, "main"}, {worktree, "tax"}, {nested.Root, "theirs"}, {w.Git.Path("gone"), "lost"}} {
		c.Folder, c.Branch = at[0], at[1]
		c.Turn("Go")
	}
	shown := w.Show(w.Open(), c.ID)
	apptest.Equal(t, lists.Distinct(lists.Map(shown.Branches, func(b protocol.BranchLink) string { return filepath.Base(b.Repo) + " " + b.Name })),
		[]string{"app main", "app tax", "lib theirs"})
	apptest.Equal(t, []*string{shown.Turns[1].Branch, shown.Turns[3].Branch}, []*string{new("tax"), nil})
}

func TestAnExactTimeOnTheMinuteIsNotRough(t *testing.T) {
	t.Parallel()
	w := apptest.New(t)
	minute := w.Git.Tick().Truncate(time.Minute).Add(2 * time.Minute)
	c := w.Claude()
	c.Now = func() time.Time { return minute }
	c.Turn("Go")
	w.Git.Now = minute.Add(time.Second)
	w.Repo.Git("switch", "-c", "tax")
	apptest.Equal(t, w.Show(w.Open(), c.ID).Turns[0].Branch, new("main"))
}
