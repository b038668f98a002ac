package index

import (
	"database/sql"
	"slices"
	"strings"
	"testing"

	"backstory/sidecar/internal/chat"
)

func TestSearchFindsWordsAsPeopleTypeThem(t *testing.T) {
	x := newIndex(t)
	tools := ideChat("tools", "Ship it")
	tools.Turns[0].Steps = []chat.Step{
		{ID: "1", Kind: chat.StepTool, Tool: &chat.Tool{Command: "kubectl rollout --force", Output: "hiddenoutput"}},
		{ID: "2", Kind: chat.StepTool, Tool: &chat.Tool{Path: "src/cart_total.go"}},
		{ID: "3", Kind: chat.StepThinking, Text: "hiddenthought"},
		{ID: "4", Kind: chat.StepTool, Tool: &chat.Tool{Path: `c:\shop\lib\fees.go`}},
	}
	save(t, x, tools,
		ideChat("code", "Why does order.Total() round down?", "Port it to C++ with a => b"),
		ideChat("prose", "The order total is in the café", "Größe ПРИВЕТ"),
		ideChat("marks", "🤔ponder 🧪assay \ue0b0powerline ⚠️careful", "مَرْحَبًا שָׁלוֹם नमस्ते"),
		ideChat("cjk", "消費税を計算するサーバー", "修复登录bug了", "ภาษาไทยง่าย"))

	for query, want := range map[string]string{
		"ROUND down": "code", "round port": "code", "roun": "code", "down?": "code", "round zebra": "",
		"order.Total()": "code", "order total": "code prose", "c++": "code", "=>": "code", "port =>": "code", "cafe =>": "",
		`"down`: "code", `“round down”`: "code", "round NOT zebra": "", "NEAR(a b)": "", "*": "", "text:round": "",
		"CAFE": "prose", "cafe\u0301": "prose", "GRÖSSE": "prose", "größe": "prose", "привет": "prose",
		"消費税": "cjk", "税": "cjk", "税消費": "", "サーバー": "cjk", "ｻｰﾊﾞｰ": "cjk", "サーハー": "", "登录 bug": "cjk", "录bug": "cjk", "ไทย": "cjk", "ง่าย": "cjk",
		"kubectl": "tools", "--force": "tools", "cart_total.go": "tools", "about tools ship": "tools",
		"ponder assay powerline": "marks", "🤔ponder": "marks", "🧪": "marks", "⚠careful": "marks", "مرحبا שלום": "marks", "नमस्ते": "marks",
		"lib/fees.go": "tools", `lib\fees.go`: "tools", `\cart`: "",
		"hiddenoutput": "", "hiddenthought": "",
	} {
		if got := strings.Join(slices.Sorted(slices.Values(searchAll(t, x, query))), " "); got != want {
			t.Errorf("%q found %q, want %q", query, got, want)
		}
	}
}

func TestSearchRanksTitlesFirstAndPointsAtTheBestTurn(t *testing.T) {
	x := newIndex(t)
	save(t, x, ideChat("other", "tax", "sales tax rates", "rates"), ideChat("tax rates", "hello"))
	hits, err := x.Search(t.Context(), ParseQuery("tax rates"), []string{"other", "tax rates"}, 0)
	must(t, err)
	equal(t, [][2]string{{hits[0].ChatID, hits[0].TurnID}, {hits[1].ChatID, hits[1].TurnID}},
		[][2]string{{"tax rates", ""}, {"other", "sales tax rates"}})
}

func TestSearchFollowsEditsAndRenames(t *testing.T) {
	x := newIndex(t)
	save(t, x, ideChat("c", "kept", "rewound"))
	renamed := ideChat("c", "kept", "instead")
	renamed.Title = "christened"
	save(t, x, renamed)
	equal(t, [][]string{searchAll(t, x, "kept instead christened"), searchAll(t, x, "rewound"), searchAll(t, x, "about")},
		[][]string{{"c"}, nil, nil})
}

func TestSnippetShowsTheMatch(t *testing.T) {
	for _, test := range []struct{ text, query, want string }{
		{"the prompt" + partSeparator + "a reply" + partSeparator + "a/path", "reply", "a reply"},
		{"a sale " + strings.Repeat("filler ", 100) + "the winter sale", "winter sale", "…filler filler filler filler the winter sale"},
		{"short\ntext", "text", "short text"},
		{strings.Repeat("filler ", 100) + "the Needle here", "needle", "…filler filler filler filler the Needle here"},
	} {
		equal(t, ParseQuery(test.query).snippet(test.text), test.want)
	}
	if got := ParseQuery("消費税").snippet(strings.Repeat("あ", 90_000) + "消費税" + strings.Repeat("い", 90_000)); !strings.Contains(got, "消費税") {
		t.Errorf("the snippet of unspaced text lacks the match: %s", got)
	}
}

func TestTheIndexAndAChatAtHandAgreeOnPartsOfNames(t *testing.T) {
	x := newIndex(t)
	c := ideChat("c", "Fix calculateInvoiceTotal(cart) in src/useShippingRate.ts", "parseHTTPResponse MAX_RETRY_COUNT sha256Sum getX", "РассчитатьСумму größeÄndern", "calcTaxBand関数を")
	c.Title = "The winterSale"
	save(t, x, c)
	for query, want := range map[string]bool{
		"Invoice": true, "invoicetotal": true, "INVOICET": true, "calculateInvoiceTotal": true, "total invoice calculate": true, "sale": true,
		"http": true, "HTTPResponse": true, "response": true, "retry": true, "retry_count": true, "sum": true, "x": true,
		"Total(cart)": true, "rate.ts": true, "сумму": true, "andern": true, `"invoice total"`: true,
		"voice": false, "ttp": false, "presponse": false, "Invoice(cart)": false, "ate.ts": false, "calculatetotal": false,
		"band関数": true, "calcTaxBand関数": true, "tax関数": false,
	} {
		_, _, atHand := ParseQuery(query).FindIn(chat.Family{c})
		if indexed := len(searchAll(t, x, query)) > 0; indexed != want || atHand != want {
			t.Errorf("%q: the index says %v and the chat %v, want %v", query, indexed, atHand, want)
		}
	}
}

func TestQuotedWordsPreferTheTurnThatHasThemInOrder(t *testing.T) {
	x := newIndex(t)
	const inOrder = "Nothing must change before the winter sale begins"
	c := ideChat("c", "sale in winter", inOrder)
	save(t, x, c)
	q := ParseQuery(`"winter sale"`)
	hits, err := x.Search(t.Context(), q, []string{"c"}, 0)
	must(t, err)
	atHand, _, _ := q.FindIn(chat.Family{c})
	equal(t, []string{hits[0].TurnID, atHand.TurnID}, []string{inOrder, inOrder})
}

func TestASubagentGoesWithThePromptThatIsEditedAway(t *testing.T) {
	x := newIndex(t)
	parent, child := ideChat("parent", "kept", "rewound"), ideChat("child", "axolotl")
	parent.Turns[1].Steps[0] = chat.Step{ID: "1", Kind: chat.StepTool, Tool: &chat.Tool{Kind: chat.ToolTask, CallID: "call"}}
	child.Parent = &chat.Parent{ChatID: "parent", CallID: "call"}
	save(t, x, parent, child)
	equal(t, searchAll(t, x, "axolotl child"), []string{"parent"})
	save(t, x, ideChat("parent", "kept", "instead"))
	equal(t, searchAll(t, x, "axolotl"), nil)
}

func TestAnOlderIndexLearnsThePartsOfNames(t *testing.T) {
	x := newIndex(t)
	save(t, x, ideChat("winterSale", "Fix calculateInvoiceTotal"))
	must(t, x.archive.Write(t.Context(), func(tx *sql.Tx) error { return runScripts(t.Context(), tx, "schema/archive/3/*.sql") }))
	equal(t, searchAll(t, x, "invoice sale"), []string{"winterSale"})
}
