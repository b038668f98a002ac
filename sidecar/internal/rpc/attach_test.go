package rpc

import (
	"testing"

	"backstory/protocol"
	"backstory/sidecar/internal/dev/apptest"
)

func TestTicksThatNobodyWaitsForAreSavedInOrder(t *testing.T) {
	world := apptest.New(t)
	tax := world.Chat("Tax").Turn("Charge tax").Turn("Leave this out")
	w := openWindow(t, world, world.Repo.Root)
	w.sees(map[string]int{"Tax": 2})
	preview := request(w, protocol.PreviewAttach, protocol.AttachParams{Folder: w.folder})
	tick := func(previewID string, selected bool) protocol.ChooseParams {
		return protocol.ChooseParams{Folder: w.folder, PreviewID: previewID, Choices: []protocol.Choice{{ChatID: tax.ID, TurnID: tax.TurnIDs()[1], Selected: selected}}}
	}
	// One without a preview has to find its branch, and so takes longer.
	slow, err := w.conn.DispatchCall(t.Context(), string(protocol.ChooseAttach), tick("", true))
	apptest.Must(t, err)
	request(w, protocol.ChooseAttach, tick(preview.ID, false))
	apptest.Must(t, slow.Wait(t.Context(), nil))
	apptest.Equal(t, request(w, protocol.PreviewAttach, protocol.AttachParams{Folder: w.folder}).Chats[0].Turns[1].Selected, false)
}
