package app_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"backstory/protocol"
	"backstory/sidecar/internal/app"
	"backstory/sidecar/internal/dev/apptest"
	"backstory/sidecar/internal/dev/cursortest"
	"backstory/sidecar/internal/lists"
)

func named(ids ...string) protocol.ChatsParams { return protocol.ChatsParams{IDs: ids} }

func wantUndoRefused(t *testing.T, a *app.App, params protocol.ChatsParams, phrases ...string) {
	t.Helper()
	_, err := a.UndoForget(t.Context(), params)
	apptest.Says(t, fmt.Sprint(err), phrases...)
}

func TestUndoingForgetBringsBackTheChatAsItWas(t *testing.T) {
	for _, archiveLost := range []bool{false, true} {
		w := apptest.New(t)
		w.Repo.Git("branch", "other")
		w.Repo.Git("switch", "-c", "tax")
		c := w.Chat("tax").Turn("Add tax", apptest.Edit(w.Repo, "tax.go", apptest.Code("tax")...))
		c.Subagent("kept").Turn("An axolotl")
		secret := c.Subagent("secret").Turn("A narwhal")
		w.Repo.Commit("Add tax")
		a := w.Open()
		run(t, a, (*app.App).Link, protocol.LinkParams{Folder: w.Repo.Root, Branch: "other", IDs: []string{c.ID}})
		run(t, a, (*app.App).Unlink, protocol.LinkParams{Folder: w.Repo.Root, IDs: []string{c.ID}})
		run(t, a, (*app.App).ForgetChats, named(secret.ID))
		before := w.Show(a, c.ID)

		run(t, a, (*app.App).ForgetChats, named(c.ID))
		apptest.Equal(t, searchTitles(t, a, "tax"), nil)
		wantUndoRefused(t, a, named(secret.ID), "subagent of the forgotten chat "+c.ID)
		if archiveLost {
			apptest.Must(t, a.Close())
			apptest.Must(t, os.Remove(filepath.Join(w.DataDir(), "archive.db")))
			a = w.Open()
		}
		run(t, a, (*app.App).UndoForget, named(c.ID[:8]))
		apptest.Equal(t, [][]string{searchTitles(t, a, "axolotl"), searchTitles(t, a, "narwhal")}, [][]string{{"tax"}, nil})
		apptest.Equal(t, w.Show(a, c.ID), before)

		run(t, a, (*app.App).UndoForget, named(secret.ID))
		apptest.Equal(t, searchTitles(t, a, "narwhal"), []string{"tax"})
		privacy, err := a.GetPrivacy(t.Context(), protocol.PrivacyParams{})
		apptest.Must(t, err)
		apptest.Equal(t, privacy.ChoicesLost, false)
	}
}

func TestUndoingForgetReadsAgainWhatOnlyAWorkspaceKnows(t *testing.T) {
	w := apptest.New(t)
	c := w.Cursor.Chat("placed by its workspace", "").Turn("Add tax")
	w.Cursor.Workspace(cursortest.FileURI(w.Repo.Root), cursortest.Object{
		"composer.composerData": cursortest.Object{"allComposers": []cursortest.Object{{"composerId": c.ID}}},
	})
	a := w.Open()
	apptest.Equal(t, len(w.List(a)), 1)
	run(t, a, (*app.App).ForgetChats, named(c.ID))
	run(t, a, (*app.App).UndoForget, named(c.ID))
	apptest.Equal(t, apptest.Titles(w.List(a)), []string{"placed by its workspace"})
}

func TestUndoingForgetSaysWhyAChatStaysAway(t *testing.T) {
	w := apptest.New(t)
	kept, gone, hidden := w.Chat("kept").Turn("A"), w.Chat("gone").Turn("B"), w.Chat("hidden").Turn("C")
	a := w.Open()
	wantUndoRefused(t, a, named(kept.ID), "no forgotten chat has the id")
	wantUndoRefused(t, a, named(""), "empty")
	run(t, a, (*app.App).ForgetChats, named(kept.ID, gone.ID, hidden.ID))
	gone.Delete()
	wantUndoRefused(t, a, named(gone.ID, kept.ID), "1 of 2 chats came back", gone.ID, "its agent no longer has it")
	apptest.Equal(t, apptest.Titles(w.List(a)), []string{"kept"})

	run(t, a, (*app.App).SetPrivacy, protocol.SetPrivacyParams{AgentsOff: []string{"cursor"}})
	wantUndoRefused(t, a, named(hidden.ID), "turned off")
	run(t, a, (*app.App).SetPrivacy, protocol.SetPrivacyParams{AgentsOn: []string{"cursor"}})
	apptest.Equal(t, apptest.Titles(w.List(a)), []string{"hidden", "kept"})
}

func TestSettingLinksAnswersWithWhatUndoesIt(t *testing.T) {
	w := apptest.New(t)
	here, nowhere := w.Chat("here").Turn("A"), w.Cursor.Chat("nowhere", "").Turn("B")
	a := w.Open()
	set := func(links protocol.ManualLinks) protocol.ManualLinks {
		undo, err := a.SetLinks(t.Context(), links)
		apptest.Must(t, err)
		return undo
	}
	both := func(linked bool) protocol.ManualLinks {
		return protocol.ManualLinks{Folder: w.Repo.Root, Links: []protocol.ManualLink{{ID: here.ID, Linked: &linked}, {ID: nowhere.ID, Linked: &linked}}}
	}
	evidence := func() []string {
		return lists.Map(w.List(a), func(c protocol.Summary) string { return fmt.Sprint(c.Title, c.Branches[0].Evidence) })
	}
	for _, linked := range []bool{true, false} {
		set(set(both(linked)))
		apptest.Equal(t, evidence(), []string{"here[checkout]"})
	}
	set(both(false))
	undo := set(both(true))
	apptest.Equal(t, evidence(), []string{"nowhere[manual]", "here[checkout manual]"})
	w.Repo.Git("switch", "-c", "other")
	set(undo)
	w.Repo.Git("switch", "main")
	apptest.Equal(t, evidence(), []string{})
}

func TestEveryBranchCanBeLinkedToLessThoseThatTheChatsAreOn(t *testing.T) {
	w := apptest.New(t)
	onMain := w.Chat("on main").Turn("A")
	w.Repo.Git("switch", "-c", "deleted")
	w.Repo.Git("switch", "-c", "tax")
	onTax := w.Chat("on tax").Turn("B")
	w.Repo.Git("switch", "-c", "wip")
	w.Repo.Git("branch", "-D", "deleted")
	a := w.Open()
	linkable := func(ids ...string) []string {
		result, err := a.ListLinkable(t.Context(), protocol.LinkableParams{Folder: w.Repo.Root, IDs: ids})
		apptest.Must(t, err)
		return lists.Map(result.Branches, func(branch protocol.BranchSummary) string { return branch.Name })
	}
	apptest.Equal(t, linkable(onMain.ID), []string{"wip", "tax"})
	w.Repo.Git("branch", "team/empty")
	apptest.Equal(t, linkable(onMain.ID, onTax.ID), []string{"wip", "tax", "main", "team/empty"})
	run(t, a, (*app.App).Link, protocol.LinkParams{Folder: w.Repo.Root, Branch: "team/empty", IDs: []string{onTax.ID}})
	apptest.Equal(t, linkable(onTax.ID), []string{"wip", "main"})
}
