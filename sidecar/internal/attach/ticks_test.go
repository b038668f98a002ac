package attach_test

import (
	"context"
	"testing"

	"backstory/protocol"
	"backstory/sidecar/internal/dev/apptest"
	"backstory/sidecar/internal/dev/forgetest"
	"backstory/sidecar/internal/lists"
)

// choose may be called from the stand-in's goroutine.
func (w *attachWorld) choose(in protocol.AttachPreview, choices ...protocol.Choice) {
	if _, err := w.app.ChooseAttach(w.t.Context(), protocol.ChooseParams{Folder: w.Repo.Root, PreviewID: in.ID, Choices: choices}); err != nil {
		w.t.Error(err)
	}
}

// turnTicks are for turns of the chat tax, by position.
func (w *attachWorld) turnTicks(selected bool, turns ...int) []protocol.Choice {
	return lists.Map(turns, func(turn int) protocol.Choice {
		return protocol.Choice{ChatID: w.tax.ID, TurnID: w.tax.TurnIDs()[turn], Selected: selected}
	})
}

func TestATickIsSavedWithoutTheForge(t *testing.T) {
	w := newAttachWorld(t)
	w.tax.Turn("Leave this out").Turn("Round it")
	preview := w.preview(protocol.AttachParams{})
	requests := len(w.forge.Requests(""))
	w.choose(preview, w.turnTicks(false, 1, 2)...)
	w.choose(preview, w.turnTicks(true, 2)...)
	apptest.Equal(t, len(w.forge.Requests("")), requests)

	w.app = w.Open()
	w.attach(w.tax.ID)
	w.shows("Charge tax", "Round it", "!Leave this out")
}

func TestATickIsForTheBranchOfItsPreview(t *testing.T) {
	w := newAttachWorld(t)
	w.tax.Turn("Leave this out")
	preview := w.preview(protocol.AttachParams{})
	w.Repo.Git("switch", "main")
	w.choose(preview, w.turnTicks(false, 1)...)
	w.Repo.Git("switch", "tax")
	w.attach()
	w.shows("!Leave this out")
}

func TestACancelledPreviewStillSavesWhatItUnticks(t *testing.T) {
	w := newAttachWorld(t)
	w.tax.Turn("Leave this out").Turn("Round it")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	w.forge.Fail(forgetest.Fault{Match: "GET", Before: cancel, Hang: true})
	choices := append(w.turnTicks(false, 1, 2), w.turnTicks(true, 2)...)
	if _, err := w.app.PreviewAttach(ctx, protocol.AttachParams{Folder: w.Repo.Root, Choices: choices}); err == nil {
		t.Fatal("the preview was not cancelled")
	}
	w.attach()
	w.shows("Round it", "!Leave this out")
}

func TestASlowRequestDoesNotUndoALaterTick(t *testing.T) {
	w := newAttachWorld(t)
	tips := w.ask("Tips", "Add tips")
	untickDuring := func(call, id string) {
		w.forge.Fail(forgetest.Fault{Match: call, Before: func() { w.choose(protocol.AttachPreview{}, protocol.Choice{ChatID: id}) }})
	}
	untickDuring("GET", tips.ID)
	w.failsWith(protocol.ProblemInvalid)(w.post(w.preview(protocol.AttachParams{IDs: []string{tips.ID}})))
	untickDuring("POST", w.tax.ID)
	w.attach()
	w.shows("!Add tips")
	w.failsWith(protocol.ProblemNoChats)(w.post(w.preview(protocol.AttachParams{})))
}

func TestATurnHeldBackStaysOff(t *testing.T) {
	w := newAttachWorld(t)
	w.tax.Turn("Round it")
	preview := w.preview(protocol.AttachParams{})
	w.choose(preview, protocol.Choice{ChatID: w.tax.ID})
	w.choose(preview, w.turnTicks(true, 1)...)
	named := []string{w.tax.ID}
	w.attach()
	for _, step := range []struct{ detached, attached []string }{{nil, nil}, {nil, named}, {named, named}} {
		w.detach(step.detached...)
		w.attach(step.attached...)
		w.shows("Round it", "!per state")
	}
	preview = w.preview(protocol.AttachParams{IDs: named})
	w.says(preview.Warnings, "only the turns that you ticked")
	w.choose(preview, w.turnTicks(true, 0)...)
	w.attach()
	w.shows("Round it", "per state")
}

func TestATurnTickedWithNoPreviewJoinsThoseInTheComment(t *testing.T) {
	w := newAttachWorld(t)
	w.tax.Turn("Round it")
	tips := w.ask("Tips", "Think about tips").Turn("Add tips")
	w.attachWith(protocol.AttachParams{IDs: []string{w.tax.ID}, Choices: w.turnTicks(false, 1)})
	w.choose(protocol.AttachPreview{}, append(w.turnTicks(true, 1), protocol.Choice{ChatID: tips.ID, TurnID: tips.TurnIDs()[1], Selected: true})...)
	w.attachWith(protocol.AttachParams{TickedOnly: true})
	w.shows("per state", "Round it", "Add tips", "!Think about")
}
