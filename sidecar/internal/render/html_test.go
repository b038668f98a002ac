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
		"line in prose":  {"in a.go:1\nnext", "<p>in " + file + `"a.go" data-line="1">a.go:1</a><br>` + "\nnext"},
		"line in a link": {"[a.go:1](https://a.test) `see a.go:1`", `">a.go:1</a> <code>see a.go:1</code>`},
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

func TestProseLinksToLinesOfFiles(t *testing.T) {
	link := regexp.MustCompile(`<a role="link" tabindex="0" data-path="([^"]*)" data-line="(\d+)"[^>]*>`)
	for prose, want := range map[string]string{
		"See src/tax.go:20.":                                                                        "src/tax.go 20",
		"tax.go:20-25, a_b/c_d.py:3:14 and Makefile:7:":                                             "tax.go 20 a_b/c_d.py 3 Makefile 7",
		"(src/a.go:1) [b.ts:2] round(c.rs:3) 'd.py#L4'":                                             "src/a.go 1 b.ts 2 c.rs 3 d.py 4",
		"app/(shop)/[id]/page.tsx:9 <../a.md:1>":                                                    "app/(shop)/[id]/page.tsx 9 ../a.md 1",
		`C:\src\a.cs:5 /abs/a.py:6 .github/ci.yml:80`:                                               `C:\src\a.cs 5 /abs/a.py 6 .github/ci.yml 80`,
		"税はsrc/tax.go:20で、注文/合計.ts:3も":                                                              "src/tax.go 20 注文/合計.ts 3",
		"**a.go:1**\nb.go:2\n\n- c.go:3":                                                            "a.go 1 b.go 2 c.go 3",
		"at 10:30, 10:30:15 or 3:1; v1.2.3:4; John 3:16":                                            "",
		"src/tax.go and/or order.total:3 a.go:2nd":                                                  "",
		"localhost:3000 example.com:8080 127.0.0.1:5432 db.internal:5432 docs.rs:443 me@host.sh:22": "",
		"https://a.test/a.js:20 ftp://a.test/?f=a.go:3 a.com/a.js:20 localhost:3000/a.js:20":        "",
		"node:18 Node.js:18 ghcr.io/a/b.js:3 img/app.py:3.12 //host/a.go:3":                         "",
	} {
		for name, render := range map[string]func(string) string{"Markdown": HTML, "plain text": PlainHTML} {
			var got []string
			for _, match := range link.FindAllStringSubmatch(render(prose), -1) {
				got = append(got, match[1:]...)
			}
			if strings.Join(got, " ") != want {
				t.Errorf("%q as %s links to %q, want %q", prose, name, got, want)
			}
		}
	}
	if got, want := PlainHTML("<b> a.go:1 &"), `&lt;b&gt; <a role="link" tabindex="0" data-path="a.go" data-line="1">a.go:1</a> &amp;`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestHTMLShowsCostlyMarkupAsPlainText(t *testing.T) {
	for _, unit := range []string{"[a](", "*a_ ", "`a``"} {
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
		`<details ontoggle=x style="color:red"><iframe src=x></iframe><style>a{}</style>`, "`a\nb`", `<img src=x>a"b.go:1<script>`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, markdown string) {
		requireInertHTML(t, HTML(markdown))
		requireInertHTML(t, CommentHTML(markdown))
		requireInertHTML(t, PlainHTML(markdown))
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
