package attach_test

import (
	"strings"
	"testing"

	"backstory/protocol"
	"backstory/sidecar/internal/dev/apptest"
)

func (w *attachWorld) tickingTurn(turnID string) protocol.AttachParams {
	return protocol.AttachParams{Choices: []protocol.Choice{{ChatID: w.tax.ID, TurnID: turnID, Selected: true}}}
}

func TestARewoundTurnIsPostedOnlyIfItIsTickedAfterwards(t *testing.T) {
	w := newAttachWorld(t)
	mistake := w.tax.Turn("Pasted by mistake").TurnIDs()[1]
	w.preview(protocol.AttachParams{})
	before := w.preview(w.tickingTurn(mistake))
	w.tax.Rewind(1)

	after := w.preview(protocol.AttachParams{})
	apptest.Equal(t, after.Chats[0].Turns[1], protocol.OfferedTurn{ID: mistake, Prompt: "Pasted by mistake", Branch: new("tax"), Removed: true})
	w.says(after.Warnings, "goes without 1 turn that Cursor no longer has")
	problem := w.failsWith(protocol.ProblemInvalid)(w.post(before))
	apptest.Equal(t, strings.HasPrefix(problem.Message, "A turn was taken back"), true)

	w.attach(w.tax.ID)
	w.shows("Charge tax per state", "!Pasted by mistake")
	w.attachWith(w.tickingTurn(mistake))
	w.shows("Charge tax per state", "Pasted by mistake")
}

func TestATurnThatIsLostAfterItWasPostedStays(t *testing.T) {
	w := newAttachWorld(t)
	w.tax.Turn("Round it down")
	w.attach()
	w.tax.Rewind(1)
	w.attach()
	w.shows("Round it down")
	w.detach()
	w.attach()
	w.shows("!Round it down")
}

func TestAPreviewIsVoidOnceItsChatIsDeleted(t *testing.T) {
	w := newAttachWorld(t)
	preview := w.preview(protocol.AttachParams{})
	w.tax.Delete()
	w.failsWith(protocol.ProblemInvalid)(w.post(preview))
	apptest.Equal(t, len(w.bodies()), 0)
}
