package mcp_test

import (
	"fmt"
	"testing"

	"backstory/sidecar/internal/dev/apptest"
	"backstory/sidecar/internal/dev/cursortest"
)

func TestSearchFindsSubagentsPartsOfNamesAndWholePaths(t *testing.T) {
	w := apptest.New(t)
	parent := w.Chat("parent").Turn("Plan", apptest.Edit(w.Repo, "tax.go", "package tax"))
	child := parent.Subagent("child").Turn("Look", cursortest.Say("See calculateInvoiceTotal."))
	parent.Turn("Delegate", cursortest.Task("Look", child.ID))
	a := connect(t, w, w.Repo.Path(""))
	hit := a.page("search_chats", args{"query": `"Invoice"`}).Chats[0]
	apptest.Equal(t, []string{hit.ID, hit.TurnID, hit.SubagentID, hit.Snippet}, []string{parent.ID, parent.TurnIDs()[1], child.ID, "See calculateInvoiceTotal."})
	apptest.Equal(t, a.titles("search_chats", args{"query": w.Repo.Path("tax.go")}), []string{"parent"})
}

func TestNoPartOfASearchsAnswerRestsOnHiddenText(t *testing.T) {
	const secret = "mauveWalrusUmbrella4417"
	w := apptest.New(t)
	w.Repo.Write(".env", "PAYMENTS_PASSWORD="+secret)
	for i := range 11 {
		w.Chat(fmt.Sprint("chat ", i)).Turn("A seawalrus", cursortest.Think("private musing")).Subagent("child").Turn("Try " + secret)
	}
	seen := w.Chat("seen").Turn("Use " + secret + " " + secret).Turn("It rains, so do take that old black umbrella with you")
	rewound := w.Chat("rewound").Turn("Plan")
	child := rewound.Subagent("child").Turn("An axolotl")
	rewound.Turn("Delegate", cursortest.Task("Look", child.ID))
	a := connect(t, w, w.Repo.Path(""))
	apptest.Equal(t, a.titles("search_chats", args{"query": "axolotl"}), []string{"rewound"})
	rewound.Rewind(1)

	for _, query := range []string{"walrus", secret, "axolotl", "musing", "zebra"} {
		apptest.Equal(t, a.ask("search_chats", args{"query": query}), a.ask("search_chats", args{"query": "absent"}))
		a.refused("search_chats", args{"query": query, "page": 2}, "from 1 to 1")
	}
	page := a.page("search_chats", args{"query": "umbrella"})
	apptest.Equal(t, []any{len(page.Chats), page.Chats[0].TurnID, page.NextPage}, []any{1, seen.TurnIDs()[1], (*int)(nil)})
}
