package render

import (
	"flag"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	goldmarkhtml "github.com/yuin/goldmark/renderer/html"
	"golang.org/x/net/html"
	"pgregory.net/rapid"

	"backstory/protocol"
	"backstory/sidecar/internal/blame"
	"backstory/sidecar/internal/chat"
)

// forgeParser stands in for a forge: GitHub's dialect, with raw HTML let through.
var forgeParser = goldmark.New(goldmark.WithExtensions(extension.GFM, extension.Footnote), goldmark.WithRendererOptions(goldmarkhtml.WithUnsafe()))

func toHTML(markdown string) string {
	var out strings.Builder
	if err := forgeParser.Convert([]byte(markdown), &out); err != nil {
		panic(err)
	}
	return out.String()
}

var fragments = []string{
	"\n", "\n", "\n\n", "\r", "\r\n", " ", " ", "    ", "\t", "\u00a0", "\u2028", "\x00", "\xff", "\f", "word", "税", "12", "acme",
	"@", "@acme/all", "&#64;acme", "&commat;", `\@`, "ann@example.com", "#", "#12", "&#35;12", "acme/app#12", "GH-12", "!12", "!", "$", "&",
	"/", "/merge", "/approve", "\\", "`", "``", "```", "````", "~~~", "```go", "```mermaid", "*", "**", "_", "__", "~~",
	"<", ">", "> ", ">>>", "- ", "-", "+ ", "* ", "1. ", "7) ", "---", "===", "# ", "|", `\|`, "|-|", "| a | b |\n|-|-|\n", ":",
	"[", "]", "(", ")", "![", "](", "[x]", "[x]: ", "[^1]", "[^1]: ", "![x](http://example.com/p.png)", "[a](b)", "![x][x]",
	"https://example.com/acme/app/issues/12", "www.example.com", "http://", "ftp://a.b", "<https://example.com>",
	"<details id=x>", "</details>", "</summary>", "<!--", "-->", "<img src=x>", "<script>", "<pre id=x>", "<?", "<![CDATA[", "</code>",
	markerOpening + "part=9 -->",
}

var hostileText = rapid.Custom(func(t *rapid.T) string {
	return strings.Join(rapid.SliceOfN(rapid.SampledFrom(fragments), 0, 24).Draw(t, "fragments"), "")
})

const (
	sentinel   = "The last prompt"
	threadLink = "https://opik.example.com/t"
	commit     = "4f2a4f2a4f2a4f2a4f2a4f2a4f2a4f2a4f2a4f2a"
)

// hostile puts a text in every field that a comment shows.
func hostile(mode protocol.AttachMode, text func() string) Attachment {
	id := text() + "id"
	c := attached(&chat.Chat{ID: id, Title: text(), Turns: []chat.Turn{
		{ID: "first", Prompt: text(), Plan: text(), Model: text(), Steps: []chat.Step{
			say(text()), edit(text(), text()), run("make "+text(), 1), {Kind: chat.StepError, Text: text()}, say(text()),
		}},
		{ID: "last", Prompt: sentinel, Model: "gpt-5"},
	}})
	c.OpikURL = threadLink
	path := text()
	file := changed(path, 1, 1, Writer{id, "first"})
	file.URL, file.Removals = threadLink, []Removal{removal(Writer{id, "first"}, blame.Deleted, text()+"\n")}
	file.Recorded = blame.RecordFile(path, commit, blame.NewText("line\n"), []blame.RecordedRun{{Run: blame.Run{End: 1}, Chat: 1, Turn: 1}})
	return checked(Attachment{Mode: mode, Chats: []AttachedChat{c}, Commit: commit, Files: []ChangedFile{file}})
}

var (
	rawTriggers  = regexp.MustCompile(`@[\w\pL]|(?m:^[\s>]*/\pL)|\r`)
	liveTriggers = regexp.MustCompile(`[#!]\d|GH-\d|@\w|\w://\w|www\.\w`)
	ownTags      = strings.Fields("h3 h4 h5 p br hr em strong del code pre blockquote ul ol li input table thead tbody tr th td details summary b sub a")
)

// checkInert parses a comment as a forge would, and returns its text.
func checkInert(t failer, body string) string {
	t.Helper()
	fail := func(format string, args ...any) {
		t.Helper()
		t.Fatalf("%s in\n%s", fmt.Sprintf(format, args...), body)
	}
	if trigger := rawTriggers.FindString(body); trigger != "" {
		fail("a bot could act on %q", trigger)
	}
	var open []string
	var text strings.Builder
	comments, tokens := 0, html.NewTokenizer(strings.NewReader(toHTML(body)))
	for tokens.Next() != html.ErrorToken {
		switch token := tokens.Token(); token.Type {
		case html.TextToken:
			if trigger := liveTriggers.FindString(token.Data); trigger != "" && !slices.Contains(open, "code") {
				fail("a forge would act on %q", trigger)
			}
			if strings.Contains(token.Data, "Put together by") && !slices.Equal(open, []string{"p", "sub"}) {
				fail("the footer is inside %v", open)
			}
			if token.Data == sentinel && slices.Contains(open, "blockquote") && !slices.Equal(slices.Compact(slices.Clone(open)), []string{"details", "blockquote", "p"}) {
				fail("the last prompt is inside %v", open)
			}
			text.WriteString(token.Data)
		case html.StartTagToken:
			foreign := slices.ContainsFunc(token.Attr, func(a html.Attribute) bool {
				return a.Key == "id" || a.Key == "href" && a.Val != threadLink || a.Val == "language-mermaid"
			})
			if foreign || !slices.Contains(ownTags, token.Data) {
				fail("%s is live", token)
			}
			if !slices.Contains([]string{"br", "hr", "input"}, token.Data) {
				open = append(open, token.Data)
			}
		case html.EndTagToken:
			if len(open) == 0 || open[len(open)-1] != token.Data {
				fail("%s closes %v", token, open)
			}
			open = open[:len(open)-1]
		default:
			comments++
		}
	}
	if len(open) > 0 || comments != 1+strings.Count(body[strings.LastIndex(strings.TrimSpace(body), "\n"):], recordOpening) || !strings.Contains(text.String(), "Put together by") {
		fail("%v left open, %d HTML comments, or no footer", open, comments)
	}
	return strings.ReplaceAll(text.String(), breaker, "")
}

func checkProperty(t *testing.T, property func(*rapid.T)) {
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		if err := seed.Set("1"); err != nil {
			t.Fatal(err)
		}
	}
	rapid.Check(t, property)
}

var modes = []protocol.AttachMode{protocol.ModeBrief, protocol.ModeFull, protocol.ModeLink}

func TestChatTextStaysText(t *testing.T) {
	checkProperty(t, func(t *rapid.T) {
		for _, mode := range modes {
			a := hostile(mode, func() string { return hostileText.Draw(t, "text") })
			body := bodies(t, a)[0]
			if text := checkInert(t, body); mode != protocol.ModeLink && !strings.Contains(text, sentinel) {
				t.Fatalf("the last prompt is lost in\n%s", body)
			}
			if marker, ok := ParseMarker(body); !ok || marker.Mode != mode || !slices.Equal(marker.ChatIDs, []string{a.Chats[0].Chat.Get().ID}) {
				t.Fatalf("read the marker as %+v in\n%s", marker, body)
			}
		}
	})
}

func FuzzChatTextStaysText(f *testing.F) {
	for i := 0; i+6 < len(fragments); i += 3 {
		f.Add(strings.Join(fragments[i:i+6], ""))
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, mode := range modes {
			for _, body := range bodies(t, hostile(mode, func() string { return text })) {
				checkInert(t, body)
			}
		}
	})
}

func TestSmallCommentsStayWholeAndFullLosesNothing(t *testing.T) {
	checkProperty(t, func(t *rapid.T) {
		words := 0
		long := func() string {
			var text strings.Builder
			filler := hostileText.Draw(t, "filler")
			for range rapid.IntRange(1, 40).Draw(t, "length") {
				words++
				fmt.Fprintf(&text, "%s\nkeep %dz of this\n", filler, words)
			}
			return text.String()
		}
		c := &chat.Chat{ID: "id", Title: "Title"}
		for range rapid.IntRange(1, 2).Draw(t, "turns") {
			c.Turns = append(c.Turns, chat.Turn{Prompt: long(), Plan: long(), Steps: []chat.Step{edit("a.go", long()), run(long(), 0), say(long())}})
		}
		a := Attachment{Chats: []AttachedChat{attached(c)}, MaxBytes: rapid.IntRange(4100, 9000).Draw(t, "size")}
		checkInert(t, bodies(t, a)[0])

		a.Mode = protocol.ModeFull
		var shown strings.Builder
		for i, body := range bodies(t, a) {
			if marker, _ := ParseMarker(body); marker.Part != i+1 {
				t.Fatalf("comment %d is marked as part %d", i+1, marker.Part)
			}
			shown.WriteString(checkInert(t, body))
		}
		rest := shown.String()
		for word := 1; word <= words; word++ {
			var found bool
			if _, rest, found = strings.Cut(rest, fmt.Sprintf("%dz", word)); !found {
				t.Fatalf("%dz is lost or out of order in\n%s", word, shown.String())
			}
		}
	})
}

func TestOneLineLargerThanAComment(t *testing.T) {
	for _, unit := range []string{"税", "<", "`", "@a", "[", "> ", "\\", "h://"} {
		line := strings.Repeat(unit, 100_000/len(unit))
		c := &chat.Chat{ID: "id", Title: "Title", Turns: []chat.Turn{{Prompt: "First"}, {Prompt: "x " + line, Steps: []chat.Step{edit("a.go", line), say(line + "x")}}}}
		var shown strings.Builder
		for _, body := range bodies(t, Attachment{Mode: protocol.ModeFull, Chats: []AttachedChat{attached(c)}, Files: []ChangedFile{changed("b", 1, 1)}}) {
			shown.WriteString(strings.ReplaceAll(html.UnescapeString(body), breaker, ""))
		}
		mark := strings.TrimSpace(unit)
		if got, want := strings.Count(shown.String(), mark), 3*strings.Count(line, mark)-10; got < want {
			t.Errorf("%q: %d are left of %d", unit, got, want)
		}
	}
}
