package usage_test

import (
	"os"
	"strings"
	"testing"

	"backstory/gitlink/gittest"
	"backstory/protocol"
	"backstory/sidecar/internal/dev/apptest"
	"backstory/sidecar/internal/dev/cursortest"
	"backstory/sidecar/internal/lists"
)

func write(repo *gittest.Repo, name string) cursortest.Step {
	return apptest.Edit(repo, name+".go", apptest.Code(name)...)
}

// wantLanded checks the rows, each as "name turns".
func wantLanded(t *testing.T, w *apptest.World, folder string, want ...string) {
	t.Helper()
	lines := lists.Filter(usageLines(t, w, protocol.UsageParams{Folder: folder, By: protocol.ByLanded}), func(line string) bool {
		return !strings.HasPrefix(line, "total")
	})
	apptest.Equal(t, lists.Map(lines, func(line string) string {
		fields := strings.Fields(line)
		return fields[0] + " " + fields[2]
	}), want)
}

func TestUsageByLandedHasItsRowsInOrder(t *testing.T) {
	w := apptest.New(t)
	cost := func(cents float64) cursortest.Object { return priced(map[string]float64{"gpt-5": cents}) }
	w.Chat("outside").Turn("Note it", cursortest.Edit(w.Git.Path("notes/todo.go"), apptest.Code("todo")...), usedTokens(600))
	w.Chat("merged").With("usageData", cost(7)).Turn("Plan", usedTokens(500)).Turn("Do it", write(w.Repo, "fee"), usedTokens(100))
	w.Repo.Commit("Add fees")
	w.Chat("discarded").With("usageData", cost(4)).Turn("Try", write(w.Repo, "try"), usedTokens(400))
	w.Repo.Remove("try.go")
	w.Repo.Git("switch", "-c", "tax")
	w.Chat("branch").With("usageData", cost(2)).Turn("Tax", write(w.Repo, "tax"), usedTokens(200))
	w.Chat("commit").Turn("Commit it", cursortest.Shell(`git commit -am "Add tax"`, ""))
	w.Repo.Commit("Add tax")
	w.Chat("open").Turn("Round", write(w.Repo, "round"), usedTokens(300))

	apptest.Equal(t, usageLines(t, w, protocol.UsageParams{Folder: w.Repo.Root, By: protocol.ByLanded}), []string{
		"defaultBranch 1 1 100+10/1 ?/0", "otherBranch 1 1 200+20/1 2/1", "uncommitted 1 1 300+30/1 ?/0", "gone 1 1 400+40/1 4/1",
		"noEdits 2 2 500+50/1 ?/0", "? 1 1 600+60/1 ?/0", "total 6 7 2100+210/6 13/4", "unsplit 7",
	})
}

func TestWhatBecomesOfABranchsWork(t *testing.T) {
	for name, test := range map[string]struct {
		commands []string
		want     string
	}{
		"left":      {nil, "otherBranch"},
		"merged":    {[]string{"merge --no-ff -m Merge tax", "branch -d tax"}, "defaultBranch"},
		"squashed":  {[]string{"merge --squash tax", "commit -m Squash", "branch -D tax"}, "defaultBranch"},
		"reverted":  {[]string{"merge tax", "revert --no-edit HEAD"}, "defaultBranch"},
		"deleted":   {[]string{"branch -D tax"}, "gone"},
		"pruned":    {[]string{"branch -D tax", "reflog expire --expire=now --all", "gc --prune=now"}, "gone"},
		"reset":     {[]string{"branch -f tax main"}, "gone"},
		"unmerged":  {[]string{"merge tax", "branch -d tax", "reset --hard HEAD~"}, "gone"},
		"taken out": {[]string{"switch tax", "reset --soft main"}, "uncommitted"},
		"amended":   {[]string{"switch tax", "commit --amend -m Better"}, "otherBranch"},
		"built on":  {[]string{"switch -c next tax", "commit --allow-empty -m Next", "branch -D tax"}, "otherBranch"},
		"pushed":    {[]string{"update-ref refs/remotes/origin/tax tax", "branch -D tax"}, "otherBranch"},
		"on origin": {[]string{"update-ref refs/remotes/origin/main tax", "branch -D tax"}, "defaultBranch"},
	} {
		t.Run(name, func(t *testing.T) {
			w := apptest.New(t)
			w.Repo.Git("switch", "-c", "tax")
			w.Chat("tax").Turn("Tax", write(w.Repo, "tax"))
			wantLanded(t, w, w.Repo.Root, "uncommitted 1")
			w.Repo.Commit("Add tax")
			w.Repo.Git("switch", "main")
			wantLanded(t, w, w.Repo.Root, "otherBranch 1")
			for _, command := range test.commands {
				w.Repo.Git(strings.Fields(command)...)
			}
			wantLanded(t, w, w.Repo.Root, test.want+" 1")
		})
	}
}

func TestATurnTakesTheFirstFateThatHoldsInAnyRepository(t *testing.T) {
	w := apptest.New(t)
	library := w.Git.Repo("code/library")
	w.Chat("both").Turn("Tax", write(w.Repo, "tax"), write(library, "rate"))
	w.Repo.Remove("tax.go")
	wantLanded(t, w, w.Repo.Root, "uncommitted 1")
	library.Commit("Add rates")
	wantLanded(t, w, w.Repo.Root, "defaultBranch 1")
	apptest.Must(t, os.RemoveAll(library.Root))
	wantLanded(t, w, "", "? 1")
}

func TestWorkThatLandedInAnotherClone(t *testing.T) {
	w := apptest.New(t)
	clone := w.Repo.Clone("code/second")
	for repo, verb := range map[*gittest.Repo]string{w.Repo: "add", clone: "set-url"} {
		repo.Git("remote", verb, "origin", "https://forge.example/acme/app.git")
	}
	w.Cursor.Chat("there", clone.Root).Turn("Hi")
	w.Chat("tax").Turn("Tax", write(w.Repo, "tax"))
	w.Repo.Remove("tax.go")
	clone.Git("switch", "--detach")
	wantLanded(t, w, "", "gone 1", "noEdits 1")

	clone.Git("switch", "main")
	clone.Append("tax.go", apptest.Code("tax")...)
	clone.Commit("Add tax")
	wantLanded(t, w, "", "defaultBranch 1", "noEdits 1")
}

func TestEditsThatWereTurnedDownAreGone(t *testing.T) {
	w := apptest.New(t)
	w.Chat("rejected").Turn("Try", cursortest.Edit(w.Repo.Path("try.go"), apptest.Code("try")...).Rejected())
	wantLanded(t, w, "", "gone 1")

	chosen := w.Chat("chosen").With("isBestOfNSubcomposer", true).Turn("Go", write(w.Repo, "tax"))
	other := w.Chat("other").With("isBestOfNSubcomposer", true).Turn("Go", cursortest.Edit(w.Repo.Path("tax.go"), apptest.Code("tax")...))
	w.Chat("run").With("isBestOfNParent", true).With("subComposerIds", []string{chosen.ID, other.ID}).With("selectedSubComposerId", chosen.ID).Save()
	wantLanded(t, w, "", "uncommitted 1", "gone 2")
}

func TestWhatCannotBeSeenIsNeverGone(t *testing.T) {
	for name, story := range map[string]func(*testing.T, *apptest.World){
		"the repository is missing": func(t *testing.T, w *apptest.World) {
			w.Chat("tax").Turn("Tax", write(w.Repo, "tax"))
			wantLanded(t, w, "", "uncommitted 1")
			apptest.Must(t, os.RemoveAll(w.Repo.Root))
		},
		"it is on another machine": func(_ *testing.T, w *apptest.World) {
			w.Cursor.Chat("tax", "vscode-remote://ssh-remote%2Bbox/srv/app").Turn("Tax", cursortest.Edit("/srv/app/tax.go", apptest.Code("tax")...))
		},
		"the chat has none": func(_ *testing.T, w *apptest.World) {
			w.Cursor.Chat("tax", "").Turn("Tax", cursortest.Edit("tax.go", apptest.Code("tax")...).Rejected())
		},
		"a rejected edit is outside it": func(_ *testing.T, w *apptest.World) {
			w.Chat("tax").Turn("Tax", cursortest.Edit(w.Git.Path("notes/tax.go"), apptest.Code("tax")...).Rejected())
		},
		"git ignores the file": func(_ *testing.T, w *apptest.World) {
			w.Repo.Write(".gitignore", "local.go\n")
			w.Chat("tax").Turn("Tax", write(w.Repo, "local"))
		},
		"the lines were not recorded": func(_ *testing.T, w *apptest.World) {
			w.Chat("tax").Turn("Tax", cursortest.Tool(38, "edit_file_v2", cursortest.Object{"relativeWorkspacePath": w.Repo.Path("tax.go")}, nil))
		},
		"HEAD is detached": func(_ *testing.T, w *apptest.World) {
			w.Repo.Git("switch", "--detach")
			w.Chat("tax").Turn("Tax", write(w.Repo, "tax"))
		},
		"it is committed on a detached HEAD": func(_ *testing.T, w *apptest.World) {
			w.Repo.Git("switch", "--detach")
			w.Chat("tax").Turn("Tax", write(w.Repo, "tax"))
			w.Repo.Commit("Add tax")
		},
		"it went into a merge": func(_ *testing.T, w *apptest.World) {
			w.Repo.Git("switch", "-c", "side")
			w.Repo.Append("side.go", "side")
			w.Repo.Commit("Side")
			w.Repo.Git("switch", "main")
			w.Repo.Git("merge", "--no-ff", "--no-commit", "side")
			w.Chat("tax").Turn("Resolve", write(w.Repo, "tax"))
			w.Repo.Commit("Merge")
		},
		"a folder was deleted": func(_ *testing.T, w *apptest.World) {
			w.Chat("tax").Turn("Clean up", cursortest.Shell("rm -rf legacy", ""))
		},
		"the clone is too shallow": func(_ *testing.T, w *apptest.World) {
			w.Repo.Append("tax.go", apptest.Code("tax")...)
			w.Cursor.Chat("tax", w.Git.Path("code/shallow")).Turn("Tax", cursortest.Edit(w.Git.Path("code/shallow/tax.go"), apptest.Code("tax")...))
			w.Repo.Commit("Add tax")
			w.Repo.Commit("Later")
			w.Repo.Clone("code/shallow", "--depth=1")
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := apptest.New(t)
			story(t, w)
			wantLanded(t, w, "", "? 1")
		})
	}
}

func TestASubagentGoesByItsOwnEditsOrElseWithItsCaller(t *testing.T) {
	w := apptest.New(t)
	c := w.Chat("parent").Turn("Plan")
	reader, writer, waster := c.Subagent("reader"), c.Subagent("writer"), c.Subagent("waster")
	c.Turn("Delegate", cursortest.Task("Look around", reader.ID), cursortest.Task("Write it", writer.ID), cursortest.Task("Try it", waster.ID))
	reader.Turn("Look around")
	writer.Turn("Write it", write(w.Repo, "tax"))
	waster.Turn("Try it", write(w.Repo, "try"))
	w.Repo.Remove("try.go")
	w.Repo.Commit("Add tax")
	wantLanded(t, w, w.Repo.Root, "defaultBranch 3", "gone 1", "noEdits 1")

	c.Fork("fork").Turn("Explain")
	wantLanded(t, w, w.Repo.Root, "defaultBranch 3", "gone 1", "noEdits 2")
}
