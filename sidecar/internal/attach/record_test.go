package attach_test

import (
	"testing"

	"backstory/protocol"
	"backstory/sidecar/internal/dev/apptest"
	"backstory/sidecar/internal/dev/forgetest"
)

func (w *attachWorld) listOf(branch string) protocol.ListResult {
	w.t.Helper()
	list, err := w.app.ListChats(w.t.Context(), protocol.ListParams{Folder: w.Repo.Root, Branch: branch})
	apptest.Must(w.t, err)
	return list
}

func TestAChatFromElsewhereHasItsBadgeInItsOwnRow(t *testing.T) {
	w := newAttachWorld(t)
	w.Repo.Git("switch", "main")
	onMain := w.ask("On main", "Explain the cart")
	w.Repo.Git("switch", "tax")
	loose := w.Cursor.Chat("Loose", "").Turn("Research the rates")
	url := *w.attach(onMain.ID, loose.ID).URL
	badge := &protocol.Attached{Number: 1, Repo: "acme/app", URL: url}
	unplaced, err := w.app.ListUnplaced(t.Context(), protocol.FolderParams{Folder: w.Repo.Root})
	apptest.Must(t, err)
	apptest.Equal(t, []*protocol.Attached{w.listOf("main").Chats[0].Attached, unplaced.Chats[0].Attached}, []*protocol.Attached{badge, badge})
	apptest.Equal(t, []bool{w.listOf("tax").HasComment, w.listOf("main").HasComment}, []bool{true, false})

	w.detach(onMain.ID)
	apptest.Equal(t, w.listOf("main").Chats[0].Attached, nil)
}

func TestAChatOnTwoPullRequestsShowsBoth(t *testing.T) {
	w := newAttachWorld(t)
	w.attach()
	w.Repo.Git("switch", "-c", "tips", "main")
	w.forge.AddPull(forgetest.Pull{Repo: "acme/app", Head: "tips"})
	w.attach(w.tax.ID)
	row := w.listOf("tax").Chats[0]
	apptest.Equal(t, []int{row.Attached.Number, row.AlsoAttached.Number}, []int{1, 2})
}

func TestADetachFromAnotherBranchsPullRequestIsThatBranchs(t *testing.T) {
	w := newAttachWorld(t)
	tips := w.ask("Tips", "Add tips")
	w.attach()
	w.Repo.Git("switch", "-c", "salaries", "main")
	w.Repo.Append("salaries.go", "not previewed")
	w.Repo.Commit("Add salaries")
	_, err := w.app.Detach(t.Context(), protocol.DetachParams{Folder: w.Repo.Root, IDs: []string{tips.ID}, PullRequest: 1})
	apptest.Must(t, err)
	w.shows("wrote 4 of 4 added lines", "!salaries", "!Add tips")
	w.Repo.Git("switch", "tax")
	w.attach()
	w.shows("!Add tips")
}
