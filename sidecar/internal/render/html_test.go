package render

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html"
)

func TestHTMLRendersMarkdown(t *testing.T) {
	const file = `<a role="link" tabindex="0" data-path=`
	tests := map[string]struct{ markdown, want string }{
		"emphasis":       {"a **b** ~~c~~", "<p>a <strong>b</strong> <del>c</del></p>"},
		"line break":     {"a\nb", "a<br>\nb"},
		"table":          {"| a |\n|--:|\n| 1 |", `<td align="right">1</td>`},
		"task":           {"- [x] done", `<input checked="" disabled="" type="checkbox"> done`},
		"fence":          {"```go\na < b\n```", "<pre><code class=\"language-go\">a &lt; b\n</code></pre>"},
		"generic type":   {"a Vec<T> here", "a Vec&lt;T&gt; here"},
		"block of tags":  {"<div>\n**a**\n</div>", "&lt;div&gt;<br>\n<strong>a</strong><br>\n&lt;/div&gt;"},
		"comment":        {"<!-- a -->", "&lt;!-- a --&gt;"},
		"image":          {"![a *cat*](https://a.test/c.png)", "<p>[image: a <em>cat</em>]</p>"},
		"web link":       {`[a](https://a.test/?b&c "safe")`, `<a href="https://a.test/?b&amp;c" title="https://a.test/?b&amp;c">a</a>`},
		"bare address":   {"see https://a.test/x.", `title="https://a.test/x">https://a.test/x</a>.`},
		"command link":   {"[a](command:workbench.action.quit)", "<p>a</p>"},
		"email":          {"<a@b.test>", "<p>a@b.test</p>"},
		"file link":      {"[`a.go`](my%20src/a.go#L3-L9)", file + `"my src/a.go" data-line="3" data-end-line="9"><code>a.go</code></a>`},
		"file address":   {"[a](file:///src/a.go:7)", file + `"/src/a.go" data-line="7">a</a>`},
		"network share":  {"[a](file://host/a.go) [b](//host/a.go)", "<p>a b</p>"},
		"inline path":    {"`src/a.ts:12`", file + `"src/a.ts" data-line="12"><code>src/a.ts:12</code></a>`},
		"citation":       {"```3:5:my src/a.go\nx\n```", file + `"my src/a.go" data-line="3" data-end-line="5">my src/a.go:3-5</a></figcaption><pre><code>x`},
		"labelled fence": {"```ts:src/a.ts\nx\n```", `"src/a.ts">src/a.ts</a></figcaption>`},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			if got := HTML(test.markdown); !strings.Contains(got, test.want) {
				t.Errorf("got %s\nwant it to hold %s", got, test.want)
			}
		})
	}
}

func TestHTMLTellsPathsFromOtherCode(t *testing.T) {
	paths := `a.go src/a.weird /abs/a.py C:\src\a.cs app/(shop)/[id]/page.tsx 注文/合計.ts Makefile .env a.ts:3:14 ../a.md`
	others := `order.total order.Total() console.log 1.2.3 and/or application/json /api/orders net/http.Client
		https://a.test/a.js *.go .ts example.com load().json a=b.c`
	for want, codes := range map[bool]string{true: paths, false: others} {
		for code := range strings.FieldsSeq(codes) {
			if got := strings.Contains(HTML("`"+code+"`"), "data-path"); got != want {
				t.Errorf("%s is a path: got %v, want %v", code, got, want)
			}
		}
	}
}

func TestHTMLShowsCostlyMarkupAsPlainText(t *testing.T) {
	for _, unit := range []string{"[a](", ">", "- ", "*a_ ", "1. ", "`a``"} {
		text := strings.Repeat(unit, 100_000)
		if got, want := HTML(text), "<pre><code>"+html.EscapeString(text)+"</code></pre>\n"; got != want {
			t.Errorf("a run of %q was parsed", unit)
		}
	}
	if long := strings.Repeat("A **long** reply. With `code`.\n\n", 20_000); !strings.HasPrefix(HTML(long), "<p>") {
		t.Error("a long, ordinary reply was not parsed")
	}
}

func TestCommentHTMLKeepsOurOwnTags(t *testing.T) {
	got := CommentHTML("<!-- marker -->\n<details><summary><b>Title</b> <sub>2</sub></summary>\n\n`a.go`<br>**b** &lt;i&gt;\n\n</details>")
	want := "<details><summary><b>Title</b> <sub>2</sub></summary>\n<p><code>a.go</code><br><strong>b</strong> &lt;i&gt;</p>\n</details>"
	if strings.TrimSpace(got) != want {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func FuzzHTMLIsInert(f *testing.F) {
	for _, seed := range []string{
		`<script>alert(1)</script>`, `<img src=x onerror=alert(1)>`, `<a href="command:x" onclick="x">a</a>`,
		`[a](javascript:alert(1))`, `[a](java&#115;cript:x)`, `<vscode://a/b>`, `[a](data:text/html,x)`, `[a](HTTP://a.test/"x)`,
		"![a][r]\n\n[r]: https://a.test/a.png", "```\"><svg onload=x>\n```", "```1:2:\"><img src=x>\n```", `[a](a"onfocus="x)`,
		`<details ontoggle=x style="color:red"><iframe src=x></iframe><style>a{}</style>`, "`a\nb`",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, markdown string) {
		requireInertHTML(t, HTML(markdown))
		requireInertHTML(t, CommentHTML(markdown))
	})
}

var inertTags = regexp.MustCompile(`^(a|b|i|p|br|hr|h[1-6]|blockquote|[uo]l|li|table|thead|tbody|t[rhd]|pre|code|kbd|strong|em|del|su[bp]|details|summary|figure|figcaption|input)$`)

func requireInertHTML(t *testing.T, markup string) {
	t.Helper()
	attributes := strings.Fields("href title role tabindex data-path data-line data-end-line class align start open checked disabled type")
	for tokens := html.NewTokenizer(strings.NewReader(markup)); tokens.Next() != html.ErrorToken; {
		token := tokens.Token()
		if token.Type != html.TextToken && !inertTags.MatchString(token.Data) {
			t.Fatalf("%s holds %s", markup, token)
		}
		for _, attribute := range token.Attr {
			active := attribute.Key == "href" && !strings.HasPrefix(attribute.Val, "http:") && !strings.HasPrefix(attribute.Val, "https:")
			if active || !slices.Contains(attributes, attribute.Key) {
				t.Fatalf("%s holds %s=%q", markup, attribute.Key, attribute.Val)
			}
		}
	}
}
