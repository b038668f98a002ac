package attach_test

import (
	"testing"

	"backstory/protocol"
	"backstory/sidecar/internal/dev/apptest"
	"backstory/sidecar/internal/dev/cursortest"
	"backstory/sidecar/internal/dev/forgetest"
)

func TestDetachingOneChatPublishesNothingNew(t *testing.T) {
	w := newAttachWorld(t)
	tips := w.ask("Tips", "Add tips")
	subagent := w.tax.Subagent("Helper").Turn("Look up the rates")
	w.tax.More(cursortest.Task("Delegate", subagent.ID))
	w.attachWith(protocol.AttachParams{Mode: protocol.ModeFull})
	subagent.More(cursortest.Say("unseen 1")).Turn("unseen 2")
	w.tax.With("name", "unseen 3").More(cursortest.Say("unseen 4")).Turn("unseen 5")
	w.ask("unseen 6", "unseen 7")

	apptest.Equal(t, w.detach(tips.ID[:8]).ChatIDs, []string{w.tax.ID})
	w.shows("mode=full", "Tax is charged.", "Look up the rates", "!Add tips", "!unseen")
	apptest.Equal(t, []string{w.badge(w.tax.ID), w.badge(tips.ID)}, []string{"stale", ""})
	w.attach()
	w.shows("unseen 5", "unseen 7", "!Add tips")
	w.attach(tips.ID)
	w.shows("Add tips")
}

func TestDetachLeavesOutATurnThatWasRewritten(t *testing.T) {
	w := newAttachWorld(t)
	tips := w.ask("Tips", "Add tips")
	w.tax.Turn("Round it", cursortest.Say("I will"))
	w.attach()
	last := len(w.tax.Bubbles) - 1
	w.tax.Bubbles[last]["text"] = "I will say something unseen"
	w.tax.SaveBubble(last)
	w.says(w.detach(tips.ID).Warnings, "changed after they were posted")
	w.shows("Charge tax", "!unseen")
}

func TestDetachWithoutARecord(t *testing.T) {
	w := newAttachWorld(t)
	tips, fees := w.ask("Tips", "Add tips"), w.ask("Fees", "Add fees")
	w.attach()
	w.loseAllData()
	w.detach(tips.ID)
	w.shows("Charge tax", "Add fees", "!Add tips")

	w.loseAllData()
	w.tax.Turn("Not previewed")
	w.failsWith(protocol.ProblemInvalid)(w.tryDetach(fees.ID))
	w.shows("!Not previewed")
	w.attach(w.tax.ID)
	w.shows("Not previewed", "!Add fees")
}

func TestDetachAllStartsOver(t *testing.T) {
	w := newAttachWorld(t)
	elsewhere := w.Cursor.Chat("Elsewhere", "").Turn("Research the rates")
	w.attach(w.tax.ID, elsewhere.ID)
	result := w.detach()
	apptest.Equal(t, []any{result.Comments, result.URL == nil, result.ChatIDs, w.badge(w.tax.ID), len(w.bodies())}, []any{0, true, []string{}, "", 0})
	w.says(w.detach().Warnings, "no comment")
	w.attach()
	w.shows("Charge tax", "!Research")
}

func TestDetachingTheLastChatDeletesTheComment(t *testing.T) {
	w := newAttachWorld(t)
	w.attach()
	w.failsWith(protocol.ProblemNotFound)(w.tryDetach("nothing"))
	w.says(w.detach(w.ask("Tips", "Add tips").ID).Warnings, "did not hold")
	w.shows("Charge tax")
	w.detach(w.tax.ID)
	apptest.Equal(t, len(w.bodies()), 0)
	w.failsWith(protocol.ProblemNoChats)(w.post(w.preview(protocol.AttachParams{})))
}

func TestDetachNeverBringsBackACommentDeletedByHand(t *testing.T) {
	w := newAttachWorld(t)
	tips := w.ask("Tips", "Add tips")
	w.attach()
	w.forge.DeleteComments(forgetest.Me)
	w.detach(tips.ID)
	apptest.Equal(t, []any{len(w.bodies()), w.badge(w.tax.ID)}, []any{0, ""})
}

func TestDetachFromAClosedPullRequestOfAnotherBranchWhileLocalOnly(t *testing.T) {
	t.Parallel()
	w := newTaxBranch(t).withRemote(protocol.ForgeGitLab, false)
	w.attachWith(protocol.AttachParams{PullRequest: w.forge.AddPull(forgetest.Pull{Repo: "acme/app", Head: "other"})})
	w.forge.ClosePull("acme/app", 1)
	_, err := w.app.SetPrivacy(t.Context(), protocol.SetPrivacyParams{MachineLocalOnly: new(true)})
	apptest.Must(t, err)
	w.detach()
	apptest.Equal(t, len(w.bodies()), 0)
}

func TestAPreviewCannotUndoALaterDetach(t *testing.T) {
	w := newAttachWorld(t)
	tips := w.ask("Tips", "Add tips")
	w.attach()
	preview := w.preview(protocol.AttachParams{})
	w.detach(tips.ID)
	w.failsWith(protocol.ProblemInvalid)(w.post(preview))
	w.shows("!Add tips")
}

func TestADetachWhileACommandIsAskingHolds(t *testing.T) {
	w := newAttachWorld(t)
	tips := w.ask("Tips", "Add tips")
	w.attach()
	asked := 0
	_, err := w.Open().Attach(t.Context(), protocol.AttachParams{Folder: w.Repo.Root}, func(protocol.AttachPreview) error {
		if asked++; asked == 1 {
			w.detach(tips.ID)
		}
		return nil
	})
	apptest.Must(t, err)
	apptest.Equal(t, asked, 2)
	w.shows("!Add tips")
}
