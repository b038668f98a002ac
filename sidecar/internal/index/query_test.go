package index

import (
	"strings"
	"testing"

	"backstory/sidecar/internal/lists"
)

func TestQuotationMarksAroundWordsAreDropped(t *testing.T) {
	for typed, want := range map[string]string{
		`"winter sale"`: "winter sale", `“Winter sale”`: "winter sale", `„winter“ ‘sale’`: "winter sale", `« winter sale »`: "winter sale",
		"`total()` 'sale'": "sale total()", `"open`: "open", `「消費税」`: "消費税", `sale Sale`: "sale",
		`print(“hi”)`: `print("hi")`, `don’t`: "don't", `"`: `"`, `""" doc`: `doc """`,
	} {
		if got := strings.Join(ParseQuery(typed).words, " "); got != want {
			t.Errorf("%s has the words %s, want %s", typed, got, want)
		}
	}
}

func TestMarksCoverTheTextAsItWasWritten(t *testing.T) {
	for _, test := range []struct{ text, query, want string }{
		{"Round around\nrounding", "round", "Round round"},
		{"calculateInvoiceTotal(cart) reinvoice", "total(cart invoice", "Invoice Total(cart"},
		{"parseHTTPResponse MAX_RETRY_COUNT sha256Sum", "http response retry sum ttp", "HTTP Response RETRY Sum"},
		{"Die Größe des cafe\u0301Menü", "GRÖSSE cafe menu", "Größe cafe\u0301 Menü"},
		{"修复ｻｰﾊﾞｰのbug了", "サーバー bug 复", "复 ｻｰﾊﾞｰ bug"},
		{"a ab getA a=>b", "a =>", "a A a =>"},
		{"\xff bad \xc3", "bad", "bad"},
	} {
		marked := lists.Map(ParseQuery(test.query).Marks(test.text), func(mark Mark) string { return test.text[mark.Start:mark.End] })
		equal(t, strings.Join(marked, " "), test.want)
	}
}
