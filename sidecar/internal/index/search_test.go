package index

import (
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
	hits, err := x.Search(t.Context(), "tax rates", []string{"other", "tax rates"})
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
		{"short\ntext", "text", "short text"},
		{strings.Repeat("filler ", 100) + "the Needle here", "needle", "…filler filler filler filler the Needle here"},
	} {
		equal(t, Snippet(test.text, test.query), test.want)
	}
	if got := Snippet(strings.Repeat("あ", 900)+"消費税"+strings.Repeat("い", 900), "消費税"); !strings.Contains(got, "消費税") {
		t.Errorf("the snippet of unspaced text lacks the match: %s", got)
	}
}
