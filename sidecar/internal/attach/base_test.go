package attach_test

import (
	"strings"
	"testing"

	"backstory/protocol"
	"backstory/sidecar/internal/dev/apptest"
	"backstory/sidecar/internal/dev/cursortest"
	"backstory/sidecar/internal/dev/forgetest"
)

// onDevelop is on develop, and the open pull request is that of tips into it. No chat has been read.
func onDevelop(t *testing.T) *attachWorld {
	t.Parallel()
	w := &attachWorld{World: apptest.New(t), t: t}
	w.app = w.Open()
	w.withRemote(protocol.ForgeGitHub, false).forge.AddPull(forgetest.Pull{Repo: "acme/app", Head: "tips", Base: "develop"})
	w.gits("switch -c develop")
	return w
}

func (w *attachWorld) gits(script string) {
	for command := range strings.SplitSeq(script, "; ") {
		w.Repo.Git(strings.Fields(command)...)
	}
}

func (w *attachWorld) writes(name string) cursortest.Step {
	return apptest.Edit(w.Repo, name+".go", apptest.Code(name)...)
}

// waysToMerge bring the branch tax into develop, and start tips.
var waysToMerge = map[string]string{
	"merged":                "switch develop; merge --no-ff tax; switch -c tips",
	"squashed here":         "switch develop; merge --squash tax; commit -m Squash; switch -c tips",
	"squashed on the forge": "switch --detach develop; merge --squash tax; commit -m Squash --author Dev<7@noreply.invalid>; branch -f develop; switch -c tips",
	"rebased on the forge":  "switch --detach develop; commit --allow-empty -m Other; cherry-pick tax; branch -f develop; switch -c tips",
	"squashed, then merged in": "switch --detach develop; merge --squash tax; commit -m Squash; branch -f develop; " +
		"switch -c tips tax; merge --no-edit develop",
}

func TestAPullRequestIntoDevelopLeavesOutThePreviousOnesWork(t *testing.T) {
	t.Parallel()
	for name, merge := range waysToMerge {
		t.Run(name, func(t *testing.T) {
			w := onDevelop(t)
			w.Chat("Earlier chat").Turn("Charge tax", w.writes("tax"))
			long := w.Chat("Long chat").Turn("Round it", w.writes("round"))
			w.gits("switch -c tax; add -A; commit -m Tax; " + merge)
			long.Turn("Add tips", w.writes("tip"))
			w.Repo.Commit("Tips")
			w.attach()
			w.shows("Long chat", "Add tips", "!Earlier chat", "!Charge tax", "!Round it", "!tax.go")
		})
	}
}

func TestWorkThatWasAmendedBeforeItWasMergedStaysOut(t *testing.T) {
	w := onDevelop(t)
	long := w.Chat("Long chat")
	w.gits("switch -c tips")
	long.Turn("Charge tax", w.writes("tax"), w.writes("dropped"))
	w.gits("add -A; commit -m Tax; rm dropped.go; commit --amend -m Tax; switch develop; merge --no-ff tips; switch tips; merge develop")
	long.Turn("Add tips", w.writes("tip"))
	w.Repo.Commit("Tips")
	w.attach()
	w.shows("Add tips", "!Charge tax")
}

func TestAnEditThatIsSplitBetweenTheBaseAndTheBranchStaysIn(t *testing.T) {
	w := onDevelop(t)
	code := func(names ...string) (text string) {
		for _, name := range names {
			text += strings.Join(apptest.Code(name), "\n") + "\n"
		}
		return text
	}
	w.Repo.Write("a.go", code("one", "two"))
	w.Repo.Commit("Base")
	w.Chat("Split").Turn("Write both", cursortest.Rewrite(w.Repo.Path("a.go"), code("one", "two"), code("head", "one", "two", "tail")))
	w.Repo.Write("a.go", code("head", "one", "two"))
	w.gits("commit -am Head; switch -c tips; commit --allow-empty -m Start")
	w.Repo.Write("a.go", code("head", "one", "two", "tail"))
	w.says(previewedBodies(w.preview(protocol.AttachParams{})), "Write both")
	w.Repo.Commit("Tail")
	w.attach()
	w.shows("wrote 4 of 4 added lines", "**1** Write both |")
}

func TestAMergedChatIsOfferedUntickedAndPostedByName(t *testing.T) {
	w := onDevelop(t)
	merged := w.Chat("Earlier chat").Turn("Charge tax", w.writes("tax"))
	w.Repo.Git("add", "-A")
	w.gits("switch --detach; commit -m Tax; branch -f develop; switch -c tips")
	w.Chat("Tips").Turn("Add tips", w.writes("tip"))
	w.Repo.Commit("Tips")
	offered := w.preview(protocol.AttachParams{}).Chats[0]
	apptest.Equal(t, []any{offered.ID, offered.Selected, offered.Reason}, []any{merged.ID, false, "The pull request's base already holds its work"})
	w.attach()
	w.attach(merged.ID)
	w.shows("Charge tax", "Add tips")
}

func TestAChatOfThePreviousPullRequestOfTheSameBranchIsPostedOnlyByName(t *testing.T) {
	w := onDevelop(t)
	w.gits("switch -c tips")
	merged := w.Chat("Earlier chat").Turn("Charge tax", w.writes("tax"))
	w.gits("add -A; commit -m Tax; switch develop; merge --no-ff tips; switch tips; merge develop")
	w.Chat("Tips").Turn("Add tips", w.writes("tip"))
	w.Repo.Commit("Tips")
	w.attach()
	w.shows("Add tips", "!Earlier chat")
	w.attach(merged.ID)
	w.shows("Charge tax", "Add tips")
}

func TestTheFileTableNamesTheTurnsWhoseEditsLanded(t *testing.T) {
	w := onDevelop(t)
	w.gits("switch -c tips")
	c := w.Chat("Tips").Turn("Try something", apptest.Edit(w.Repo, "tip.go", "const flatPercent = 19", "var warnedOnce sync.Once"))
	w.Repo.Remove("tip.go")
	c.Turn("Add tips", w.writes("tip")).Turn("Add fees", w.writes("fee"))
	w.gits("add -A; commit -m Work; mv fee.go levy.go; commit -m Rename")
	w.attach()
	w.says([]string{w.rowOf("tip.go")}, "| +4 |", "| **2** Add tips |")
	w.says([]string{w.rowOf("levy.go")}, "| +4 |", "| **3** Add fees |")
}

func TestAMergedChatThatIsLinkedByHandIsPosted(t *testing.T) {
	w := onDevelop(t)
	merged := w.Chat("Earlier chat").Turn("Charge tax", w.writes("tax"))
	w.gits("switch -c tax; add -A; commit -m Tax; " + waysToMerge["squashed on the forge"])
	w.Repo.Commit("Tips")
	_, err := w.app.Link(t.Context(), protocol.LinkParams{Folder: w.Repo.Root, IDs: []string{merged.ID}})
	apptest.Must(t, err)
	w.attach()
	w.shows("Charge tax")
}
