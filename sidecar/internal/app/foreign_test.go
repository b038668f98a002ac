package app_test

import (
	"runtime"
	"testing"

	"backstory/protocol"
	"backstory/sidecar/internal/dev/apptest"
	"backstory/sidecar/internal/dev/cursortest"
)

// A store may be another system's, as when WSL reads that of Windows.
func TestAnotherSystemsPathIsNotBelowTheWorkingFolder(t *testing.T) {
	folder := `c:\code\secret`
	if runtime.GOOS == "windows" {
		folder = "/code/secret"
	}
	w := apptest.New(t)
	t.Chdir(w.Repo.Root)
	w.Cursor.Chat("By its folder", folder).Turn("Look around")
	w.Cursor.Chat("By its files", "").Turn("Add tax", cursortest.Edit(folder+"/tax.go", apptest.Code("tax")...))
	w.Chat("Ours").Turn("Look around")
	a := w.Open()
	apptest.Equal(t, apptest.Titles(w.List(a)), []string{"Ours"})
	_, err := a.ListChats(t.Context(), protocol.ListParams{Folder: folder})
	apptest.Equal(t, err != nil, true)
	apptest.Says(t, err.Error(), "is not in a git repository")
}
