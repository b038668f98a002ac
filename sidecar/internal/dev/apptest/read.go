package apptest

import (
	"slices"

	"backstory/protocol"
	"backstory/sidecar/internal/app"
	"backstory/sidecar/internal/lists"
)

// List gives the chats of the branch that is checked out in Repo.
func (w *World) List(a *app.App) []protocol.Summary {
	w.t.Helper()
	result, err := a.ListChats(w.t.Context(), protocol.ListParams{Folder: w.Repo.Root})
	Must(w.t, err)
	return result.Chats
}

// Show gives a whole chat.
func (w *World) Show(a *app.App, id string) protocol.Chat {
	w.t.Helper()
	whole, err := a.ShowChat(w.t.Context(), protocol.ChatParams{ID: id})
	Must(w.t, err)
	return whole
}

// Titles are those of some chats, sorted.
func Titles(chats []protocol.Summary) []string {
	return slices.Sorted(slices.Values(lists.Map(chats, func(summary protocol.Summary) string { return summary.Title })))
}
