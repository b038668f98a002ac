package app_test

import (
	"bytes"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"backstory/protocol"
	"backstory/sidecar/internal/app"
	"backstory/sidecar/internal/dev/apptest"
	"backstory/sidecar/internal/dev/cursortest"
	"backstory/sidecar/internal/source/cursor"
)

func searchTitles(t *testing.T, a *app.App, query string) (titles []string) {
	t.Helper()
	result, err := a.SearchChats(t.Context(), protocol.SearchParams{Query: query})
	apptest.Must(t, err)
	for _, hit := range result.Hits {
		titles = append(titles, hit.Title)
	}
	return titles
}

func TestARewriteOfEqualLengthIsNoticedInARecentChat(t *testing.T) {
	w := apptest.New(t)
	c := w.Chat("stream").In(cursortest.Chunks).Turn("Go", cursortest.Say("answer one"))
	a := w.Open()
	for _, word := range []string{"one", "two", "six"} {
		c.Bubbles[1]["text"] = "answer " + word
		c.SaveBubble(1)
		apptest.Equal(t, searchTitles(t, a, word), []string{"stream"})
	}
}

func TestIndexFindsARewriteThatLeftNoOtherSign(t *testing.T) {
	w := apptest.New(t)
	c := w.Chat("long").Turn("First", cursortest.Say("answer one"))
	for range 60 {
		c.Turn("More")
	}
	a := w.Open()
	w.List(a)
	c.Bubbles[1]["text"] = "answer two"
	c.SaveBubble(1)
	_, err := a.Index(t.Context(), protocol.None{})
	apptest.Must(t, err)
	apptest.Equal(t, searchTitles(t, a, "two"), []string{"long"})
}

func TestAListReadsOnlyTheChatsOfItsRepository(t *testing.T) {
	w := apptest.New(t)
	w.Chat("here").Turn("A")
	w.Cursor.Chat("elsewhere", w.Git.Repo("code/other").Root).Turn("B")
	config, read := w.Config(), 0
	config.Progress = func(progress protocol.Progress) { read = progress.Total }
	a := w.OpenWith(config)
	apptest.Equal(t, apptest.Titles(w.List(a)), []string{"here"})
	apptest.Equal(t, read, 1)
	apptest.Equal(t, searchTitles(t, a, "elsewhere"), []string{"elsewhere"})
}

func TestAnUnreadableStoreIsNamedAndTheIndexAnswers(t *testing.T) {
	w := apptest.New(t)
	c := w.Chat("kept").Turn("Remember me")
	w.List(w.Open())
	w.Cursor.Quit()
	apptest.Must(t, os.WriteFile(w.Cursor.Path(), bytes.Repeat([]byte("not a database"), 500), 0o600))

	a := w.Open()
	apptest.Equal(t, w.List(a)[0].Removed, false)
	apptest.Equal(t, w.Show(a, c.ID).Turns[0].Prompt, "Remember me")
	if warnings := w.Warnings(); len(warnings) != 1 || !strings.Contains(warnings[0].Message, "state.vscdb") {
		t.Errorf("got the warnings %v, want one that names the store", warnings)
	}
}

func TestAMissingEditorStoreRemovesNothingAndADeletedCLIStoreDoes(t *testing.T) {
	w := apptest.New(t)
	ide := w.Chat("ide").Turn("A")
	store := w.Cursor.CLI(cursortest.CLIChat{ID: "cli-chat", Title: "cli", Folder: w.Repo.Root, Messages: []cursortest.Message{cursortest.User("B")}})
	apptest.Equal(t, apptest.Titles(w.List(w.Open())), []string{"cli", "ide"})
	w.Cursor.Quit()
	apptest.Must(t, os.Remove(w.Cursor.Path()))
	apptest.Must(t, os.RemoveAll(filepath.Dir(store)))
	a := w.Open()
	apptest.Equal(t, []bool{w.Show(a, ide.ID).Removed, w.Show(a, "cli-chat").Removed}, []bool{false, true})
}

func TestADamagedWindowStoreRemovesNothing(t *testing.T) {
	const key = "workbench.panel.aichat.view.aichat.chatdata"
	w := apptest.New(t)
	tab := cursortest.Object{"tabId": "old-tab", "bubbles": []cursortest.Object{{"type": "user", "id": "1", "text": "Hello"}}}
	store := w.Cursor.Workspace(w.Repo.Root, cursortest.Object{key: cursortest.Object{"tabs": []cursortest.Object{tab}}})
	removed := func() bool { return w.Show(w.Open(), "old-tab").Removed }
	apptest.Equal(t, removed(), false)
	w.Cursor.Workspace(w.Repo.Root, cursortest.Object{key: `{"tabs": [{"ta`})
	apptest.Equal(t, removed(), false)
	apptest.Must(t, os.Truncate(store, 0))
	apptest.Equal(t, removed(), false)
	w.Cursor.Workspace(w.Repo.Root, cursortest.Object{key: `{"tabs": []}`})
	apptest.Equal(t, removed(), true)
}

func TestAFolderThatCursorRecordsLatePlacesTheChat(t *testing.T) {
	w := apptest.New(t)
	c := w.Cursor.Chat("late", "").Turn("A")
	a := w.Open()
	apptest.Equal(t, apptest.Titles(w.List(a)), nil)
	w.Cursor.Workspace(w.Repo.Root, cursortest.Object{"composer.composerData": cursortest.Object{
		"allComposers": []cursortest.Object{{"type": "head", "composerId": c.ID}},
	}})
	apptest.Equal(t, apptest.Titles(w.List(a)), []string{"late"})
}

func TestADamagedIndexIsRebuiltAndTheUserIsTold(t *testing.T) {
	w := apptest.New(t)
	lost := w.Chat("only in the archive").Turn("A")
	w.Chat("damaged").Turn("zqxjkvwy")
	a := w.Open()
	w.List(a)
	apptest.Must(t, a.Close())
	lost.Delete()
	archive := filepath.Join(w.DataDir(), "archive.db")
	content, err := os.ReadFile(archive)
	apptest.Must(t, err)
	apptest.Must(t, os.WriteFile(archive, bytes.ReplaceAll(content, []byte("zqxjkvwy"), []byte("zqxjkvw?")), 0o600))

	service, err := app.NewService(w.Config())
	apptest.Must(t, err)
	defer func() { apptest.Must(t, service.Close()) }()
	_, err = app.Call(t.Context(), service, (*app.App).SearchChats, protocol.SearchParams{Query: "damaged zqxjkvw"})
	apptest.Must(t, err)

	list, err := app.Call(t.Context(), service, (*app.App).ListChats, protocol.ListParams{Folder: w.Repo.Root})
	apptest.Must(t, err)
	apptest.Equal(t, apptest.Titles(list.Chats), []string{"damaged", "only in the archive"})
	apptest.Equal(t, w.Warnings()[0].Kind, protocol.ProblemDamagedIndex)
}

func TestABetterReaderReadsOldTurnsAgain(t *testing.T) {
	w := apptest.New(t)
	c := w.Chat("long").Turn("First", cursortest.Say("misread"))
	for range 40 {
		c.Turn("More", cursortest.Say("Done."))
	}
	w.List(w.Open())
	c.Bubbles[1]["text"] = "rereads"
	c.SaveBubble(1)
	archive, err := sql.Open("sqlite", filepath.Join(w.DataDir(), "archive.db"))
	apptest.Must(t, err)
	_, err = archive.ExecContext(t.Context(), `UPDATE stores SET progress = json_set(progress, '$.readerVersion', 0);
		UPDATE turns SET shape = replace(shape, ?, '0:')`, fmt.Sprint(cursor.ReaderVersion, ":"))
	apptest.Must(t, errors.Join(err, archive.Close()))

	found, err := w.Open().SearchChats(t.Context(), protocol.SearchParams{Query: "rereads"})
	apptest.Must(t, err)
	apptest.Equal(t, len(found.Hits), 1)
}

func TestAHugeTurnStillFitsInOneMessage(t *testing.T) {
	w := apptest.New(t)
	c := w.Chat("huge").Turn(strings.Repeat("a long prompt\n", 1_400_000)).Turn("Short")
	a := w.Open()
	w.List(a)
	result, err := a.GetTurns(t.Context(), protocol.TurnsParams{ID: c.ID, TurnIDs: c.TurnIDs()})
	apptest.Must(t, err)
	if prompt := result.Turns[0].Prompt; len(prompt) > protocol.MaxMessageBytes/2 || !strings.Contains(prompt, "backstory show") {
		t.Errorf("the prompt has %d bytes, and should be cut with a note", len(prompt))
	}
	apptest.Equal(t, result.Turns[1].Prompt, "Short")
}
