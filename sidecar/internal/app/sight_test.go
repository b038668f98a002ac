package app_test

import (
	"testing"

	"backstory/protocol"
	"backstory/sidecar/internal/dev/apptest"
)

func TestMarkWordsCountsAsJavaScriptDoes(t *testing.T) {
	t.Parallel()
	params := protocol.MarkWordsParams{Query: `"invoice cafe inv"`, Texts: []string{"🧾 café calculateInvoiceTotal", "reinvoiced"}}
	result, err := apptest.New(t).Open().MarkWords(t.Context(), params)
	apptest.Must(t, err)
	apptest.Equal(t, result.Marks, [][]protocol.WordMark{{{Start: 3, End: 7, Word: 1}, {Start: 17, End: 24, Word: 0}}, {}})
}

func TestFindEditTellsNamesakesApart(t *testing.T) {
	t.Parallel()
	w := apptest.New(t)
	c := w.Chat("Readmes")
	c.Turn("Write both", apptest.Edit(w.Repo, "NOTES.md", "Top", "Run make"), apptest.Edit(w.Repo, "docs/NOTES.md", "Run make"))
	c.Turn("Thanks")
	a := w.Open()
	turns := w.Show(a, c.ID).Turns
	find := func(turnID, path string) *protocol.EditPlace {
		result, err := a.FindEdit(t.Context(), protocol.FindEditParams{ID: c.ID, TurnID: turnID, Path: path, Line: "Run make"})
		apptest.Must(t, err)
		return result.Edit
	}
	place := func(step, line int) *protocol.EditPlace {
		return &protocol.EditPlace{Route: []protocol.StepPlace{{ChatID: c.ID, TurnID: turns[0].ID, Step: &step}}, Line: &line}
	}
	apptest.Equal(t, find(turns[0].ID, "NOTES.md"), place(0, 2))
	apptest.Equal(t, find(turns[0].ID, "docs/NOTES.md"), place(1, 1))
	apptest.Equal(t, find(turns[1].ID, "NOTES.md"), nil)
	apptest.Equal(t, find("gone", "NOTES.md"), nil)
}
