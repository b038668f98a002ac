package doctor_test

import (
	"path/filepath"
	"strings"
	"testing"

	"backstory/protocol"
	"backstory/sidecar/internal/dev/apptest"
	"backstory/sidecar/internal/dev/cursortest"
)

func TestDoctorCountsWhatWasLeftOutAndTellsNothingPrivate(t *testing.T) {
	w := apptest.New(t)
	repo := w.Git.Repo("code/skunkworks")
	written := w.Cursor.Chat("skunkworks title", repo.Root).
		Turn("skunkworks prompt", cursortest.Say("lost"), cursortest.Tool(997, "teleport", nil, nil), cursortest.Tool(998, "skunkworks tool", nil, nil))
	w.Cursor.Put(written.BubbleKey(1), `{"text": "skunkworks`)
	w.Cursor.Put("composerData:next", cursortest.Object{"_v": 19, "name": "skunkworks", "lastUpdatedAt": 1790000000000})
	w.Cursor.Transcript(repo.Root, "transcript", cursortest.User("skunkworks"))
	w.Cursor.WriteFile(w.Cursor.Workspace(repo.Root, nil), strings.Repeat("not a database", 500))
	w.Cursor.CLI(cursortest.CLIChat{ID: "skunkworks", Folder: w.Git.Path("nowhere"), Messages: []cursortest.Message{cursortest.User("Hi")}})

	report, err := w.Open().Doctor(t.Context(), protocol.None{})
	apptest.Must(t, err)
	apptest.Equal(t, []int{report.Chats, report.InRepository, report.OnBranch, report.Unreadable, len(report.Stores)}, []int{3, 2, 1, 1, 4})
	for _, want := range []string{
		"globalStorage/state.vscdb\n    1 store, 1 chat read, 1 unreadable",
		"skipped 1 row: message: malformed JSON", "unknown tool teleport", "unknown chat record of version 19",
		"could not read 1 store: file is not a database", "~/.cursor/projects/*/agent-transcripts", "~/.cursor/chats/*/*/store.db",
	} {
		if !strings.Contains(report.Text, want) {
			t.Errorf("the report lacks %q:\n%s", want, report.Text)
		}
	}
	whole := cursortest.JSON([]any{report, w.Warnings()})
	for _, private := range []string{"skunkworks", filepath.Base(filepath.Dir(w.Git.Home))} {
		if strings.Contains(whole, private) {
			t.Errorf("the report holds %q:\n%s", private, whole)
		}
	}
}

func TestDoctorWithoutCursor(t *testing.T) {
	report, err := apptest.New(t).Open().Doctor(t.Context(), protocol.None{})
	apptest.Must(t, err)
	apptest.Equal(t, report.Stores, []protocol.StoreReport{})
	apptest.Equal(t, strings.Contains(report.Text, "--cursor-dir"), true)
}

func TestDoctorNamesTheFoldersThatItTriedInVain(t *testing.T) {
	w := apptest.New(t)
	w.Claude().Turn("Hello")
	config := w.Config()
	config.CursorDir = w.Git.Path("wrong/User")
	report, err := w.OpenWith(config).Doctor(t.Context(), protocol.None{})
	apptest.Must(t, err)
	apptest.Says(t, report.Text, "Looked in ~/wrong/User (no such folder)", "Looked in ~/.cursor", "Looked in ~/.codex", "!Looked in ~/.claude", "!Cursor Nightly")

	report, err = apptest.New(t).Open().Doctor(t.Context(), protocol.None{})
	apptest.Must(t, err)
	apptest.Says(t, report.Text, "/Cursor/User", "/Cursor Nightly/User", "Looked in ~/.claude", "Looked in ~/.config/claude")
}
