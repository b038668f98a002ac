package app_test

import (
	"archive/zip"
	"context"
	"errors"
	"os"
	"strings"
	"testing"

	"backstory/protocol"
	"backstory/sidecar/internal/app"
	"backstory/sidecar/internal/dev/apptest"
	"backstory/sidecar/internal/dev/cursortest"
	"backstory/sidecar/internal/index"
	"backstory/sidecar/internal/lists"
)

// places gives each hit's title, turn and snippet.
func places(t *testing.T, a *app.App, params protocol.SearchParams) [][3]string {
	t.Helper()
	result, err := a.SearchChats(t.Context(), params)
	apptest.Must(t, err)
	return lists.Map(result.Hits, func(hit protocol.SearchHit) [3]string {
		if hit.TurnID == nil {
			return [3]string{hit.Title}
		}
		return [3]string{hit.Title, *hit.TurnID, hit.Snippet}
	})
}

func TestASubagentIsFoundAtTheTurnThatItWorkedFor(t *testing.T) {
	w := apptest.New(t)
	parent := w.Chat("parent").Turn("Plan the zoo")
	child := parent.Subagent("Census")
	grandchild := child.Subagent("Dive").Turn("Look deeper", cursortest.Think("A narwhal?"), cursortest.Say("An octopus."))
	child.Turn("Look around", cursortest.Task("Dive", grandchild.ID), cursortest.Say("An axolotl."))
	turn := parent.Turn("Delegate", cursortest.Task("Census", child.ID)).Turn("Thanks").TurnIDs()[1]
	a := w.Open()
	for _, folder := range []string{w.Repo.Root, ""} {
		for query, snippet := range map[string]string{"axolotl": "An axolotl.", "octopus": "An octopus.", "an octopus zoo": "An octopus.", "octopus.": "An octopus."} {
			apptest.Equal(t, places(t, a, protocol.SearchParams{Folder: folder, Query: query}), [][3]string{{"parent", turn, snippet}})
		}
		apptest.Equal(t, places(t, a, protocol.SearchParams{Folder: folder, Query: "narwhal", Deep: true}), [][3]string{{"parent", turn, "A narwhal?"}})
	}
	run(t, a, (*app.App).ForgetChats, protocol.ChatsParams{IDs: []string{grandchild.ID}})
	apptest.Equal(t, [][]string{searchTitles(t, a, "octopus"), searchTitles(t, a, "axolotl")}, [][]string{nil, {"parent"}})
}

func TestTheTurnWithAllTheWordsIsNamedHoweverLongItIs(t *testing.T) {
	w := apptest.New(t)
	c := w.Chat("billing")
	for range 90 {
		c.Turn("Go on", cursortest.Say("Nothing new."))
	}
	c.Turn("An invoice is due.").Turn("Explain", cursortest.Say(strings.Repeat("And so on. ", 2000)+"calculateInvoiceTotal adds the café"))
	apptest.Equal(t, places(t, w.Open(), protocol.SearchParams{Query: "cafe invoice"})[0][1], c.TurnIDs()[91])
}

func TestADeepSearchReadsWhatIsNotIndexed(t *testing.T) {
	w := apptest.New(t)
	said := w.Chat("said").Turn("Is it a capybara?").TurnIDs()[0]
	turns := w.Chat("outage").Turn("Why is it down?", cursortest.Think("Perhaps a capybara.")).
		Turn("Try", cursortest.FailedShell("make ping", "\x1b[31meconnrefused\x1b[0m", 1)).
		Turn("Fix", apptest.Edit(w.Repo, "pool.go", "var maxIdleConns = 4")).TurnIDs()
	a := w.Open()
	for _, query := range []string{"perhaps", "ECONNREFUSED", "idle"} {
		apptest.Equal(t, searchTitles(t, a, query), nil)
	}
	deep := func(query string, limit int) [][3]string {
		return places(t, a, protocol.SearchParams{Query: query, Deep: true, Limit: limit})
	}
	apptest.Equal(t, deep("ECONNREFUSED", 0), [][3]string{{"outage", turns[1], "econnrefused"}})
	apptest.Equal(t, deep("idle conns outage down", 0)[0][1], turns[2])
	apptest.Equal(t, deep("capybara", 0), [][3]string{{"said", said, "Is it a capybara?"}, {"outage", turns[0], "Perhaps a capybara."}})
	apptest.Equal(t, []int{len(deep("capybara", 1)), len(deep("perhaps zebra", 0))}, []int{1, 0})

	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := a.SearchChats(cancelled, protocol.SearchParams{Query: "zebra", Deep: true}); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled search gave %v", err)
	}
}

func TestAnIndexOfEveryFormatIsSearchedAlike(t *testing.T) {
	for format := 1; format <= index.Format; format++ {
		w := apptest.New(t)
		files, err := zip.OpenReader(samplePath(format, "zip"))
		apptest.Must(t, err)
		apptest.Must(t, errors.Join(os.CopyFS(w.DataDir(), files), files.Close()))
		a := w.Open()
		for query, want := range map[string]string{"explore": "Add sales tax", "sales": "Add sales tax", "grösse 税": "Linked by hand", "remember": "Lost by Cursor"} {
			apptest.Equal(t, searchTitles(t, a, query), []string{want})
		}
	}
}
