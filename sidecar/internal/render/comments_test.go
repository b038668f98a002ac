package render

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"backstory/protocol"
	"backstory/sidecar/internal/blame"
	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/check"
	"backstory/sidecar/internal/outbound"
)

var update = flag.Bool("update", false, "rewrite the golden files")

// failer is what helpers need of both *testing.T and *rapid.T.
type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func released(family chat.Family, texts ...string) (outbound.Chat, []outbound.Text) {
	c, safe, err := outbound.Standalone("/home/ann", "mauve-walrus").
		Release(context.Background(), outbound.Request{Family: family, Texts: texts, Roots: []string{"/home/ann/shop"}})
	return must(c, err), safe
}

func attached(family ...*chat.Chat) AttachedChat {
	c, _ := released(family)
	return AttachedChat{Chat: c}
}

// changed is a file whose added lines its writers share evenly.
func changed(path string, added, removed int, writers ...Writer) ChangedFile {
	_, safe := released(nil, path)
	file := ChangedFile{Path: safe[0], URL: "https://forge.example.com/pull/7/files#diff-" + filepath.Base(path), Added: added, Removed: removed, Written: map[Writer]int{}}
	for _, writer := range writers {
		file.Written[writer] = added / len(writers)
	}
	return file
}

func removal(writer Writer, kind blame.RemovalKind, text string) Removal {
	_, safe := released(nil, text)
	return Removal{Writer: writer, Kind: kind, Lines: strings.Count(text, "\n"), Text: safe[0]}
}

// checked reviews the checks of an attachment's chats. Every edit counts as one to its first file.
func checked(a Attachment) Attachment {
	evidence := check.Evidence{Shown: func(check.Step) bool { return true }, Edited: func(_ *chat.Chat, step *chat.Step) []int {
		return make([]int, len(blame.PathsChangedBy(*step)))
	}, Folder: func(_ *chat.Chat, folder string) (string, bool) { return folder, true }}
	for _, c := range a.Chats {
		evidence.Work = append(evidence.Work, c.Chat.Work()...)
	}
	a.Checks = check.Review(evidence)
	return a
}

func say(text string) chat.Step { return chat.Step{Kind: chat.StepText, Text: text} }

func run(command string, exitCode int) chat.Step {
	return chat.Step{ID: command, Kind: chat.StepTool, Tool: &chat.Tool{Name: "run_terminal_cmd", Kind: chat.ToolShell,
		Status: chat.StatusCompleted, Command: command, Output: "raw tool output", ExitCode: &exitCode}}
}

func edit(path, diff string) chat.Step {
	return chat.Step{Kind: chat.StepTool, Tool: &chat.Tool{Name: "edit_file", Kind: chat.ToolEdit, Path: path, Diff: diff}}
}

func bodies(t failer, a Attachment) []string {
	t.Helper()
	comments, err := Comments(a)
	if err != nil {
		t.Fatalf("%v", err)
	}
	var bodies []string
	for _, comment := range comments {
		bodies = append(bodies, comment.String())
	}
	return bodies
}

func taxChat() *chat.Chat {
	start := time.Date(2026, 3, 9, 10, 0, 0, 0, time.UTC)
	declined := edit("/home/ann/shop/cart/cart.go", "@@ -8 +8 @@\n-\treturn sum\n+\treturn sum * 1.07\n")
	declined.Tool.Decision = chat.DecisionRejected
	return &chat.Chat{ID: "tax-chat", Title: "Add sales tax", CreatedAt: start, Subagents: []string{"rates-chat"},
		Links: chat.Links{Repo: "/home/ann/shop", Branches: []chat.BranchLink{{Name: "tax", Explanation: "checked out for 3 prompts"}}},
		Turns: []chat.Turn{
			{ID: "plan", Model: "gpt-5", Mode: "plan", StartedAt: start,
				Prompt:      "Checkout has to charge sales tax per state (see #482). How would you do it? Ask @finance if the rates are unclear.",
				Attachments: []chat.Attachment{{Kind: chat.AttachedFile, Path: "/home/ann/shop/cart/cart.go"}},
				Plan:        "# Sales tax\n\n1. Add a `tax` package with a table of rates\n2. Apply it in `Order.Total()`\n   - after discounts\n   - never on shipping\n3. Test each state",
				Steps: []chat.Step{{Kind: chat.StepThinking, Text: "private musing"},
					say("There are two places to put it:\n\n| Place | For | Against |\n|---|---|---|\n| `Cart` | Shown early | No address yet |\n| `Order` | Has the address | Shown late |\n\nI would use **`Order`**, since the rate depends on the address.")}},
			{ID: "build", Model: "claude-4.5-sonnet", Prompt: "Build that. The sandbox key is mauve-walrus.", Tokens: &chat.Tokens{Input: 9000, Output: 700},
				Links: chat.TurnLinks{Branch: "tax", Commits: []string{commit}},
				Steps: []chat.Step{say("I will look up the rates first."),
					{Kind: chat.StepTool, Tool: &chat.Tool{Name: "task", Kind: chat.ToolTask, SubagentID: "rates-chat"}}, declined,
					edit("/home/ann/shop/tax/tax.go", "@@ -0,0 +1,3 @@\n+func Due(cents int, state string) int {\n+\treturn cents * rates[state] / 10000\n+}\n"),
					run("cd /home/ann/shop && go test ./...", 1), run("go vet ./...", 0),
					say("## Summary\n\nTax is now charged in `Order.Total()`.\n\n- Rates are in basis points, in a `map[string]int`\n- Unknown states pay *no* tax, as [the spec](https://example.com/spec) asks\n\n```12:14:tax/tax.go\nfunc Due(cents int, state string) int {\n```\n\nOne test still fails: totals < $1 round down.")}},
			{ID: "round", Model: "claude-4.5-sonnet", Prompt: "Round half up",
				Steps: []chat.Step{edit("tax/tax.go", "@@ -2 +2 @@\n-\treturn cents * rates[state] / 10000\n+\treturn (cents*rates[state] + 5000) / 10000\n"),
					run("go test ./...", 0), run("git status --short", 0), say("Done. All 14 tests pass.")}},
		}}
}

func shop(mode protocol.AttachMode) Attachment {
	whole := taxChat()
	whole.Turns[0].Number, whole.Turns[1].Number, whole.Turns[2].Number = 1, 2, 4
	tax := attached(whole, &chat.Chat{ID: "rates-chat", Title: "Collect the rates", Turns: []chat.Turn{{Prompt: "List each state's rate",
		Steps: []chat.Step{edit("tax/rates.go", "@@ -0,0 +1 @@\n+var rates = map[string]int{\"CA\": 725}\n"), run("gofmt -l tax", 0)}}}})
	tax.OpikURL = "https://opik.example.com/threads?thread=tax-chat"
	receipt := attached(&chat.Chat{ID: "receipt-chat", Model: "gpt-5", Turns: []chat.Turn{{ID: "line", Prompt: "Show the tax as its own <tr> on the receipt",
		Steps: []chat.Step{edit("web/receipt.html", "@@ -9,0 +10 @@\n+<tr><td>Tax</td><td>{{.Tax}}</td></tr>\n"),
			run("npm test | tail", 0), run("npm run lint", 2), say("The receipt has a tax row now.")}}}})
	build, round := Writer{"tax-chat", "build"}, Writer{"tax-chat", "round"}
	files := []ChangedFile{
		changed("CHANGELOG.md", 2, 0, Writer{"tax-chat", "unticked"}),
		changed("tax/rates.go", 54, 0, build),
		changed("tax/tax.go", 61, 4, build, round),
		changed("tax/tax_test.go", 1, 1, round),
		changed("web/receipt.html", 1, 0, Writer{"receipt-chat", "line"}),
	}
	files[2].Removals = []Removal{removal(round, blame.Deleted, "\tif exempt(customer) {\n\t\treturn 0\n"), removal(Writer{"tax-chat", "unticked"}, blame.Deleted, "a\nb\nc\n")}
	files[3].Removals = []Removal{removal(round, blame.Replaced, "\twant := 724\n")}
	files[4].Recorded = blame.RecordFile("web/receipt.html", strings.Repeat("b10b", 10), blame.NewText("<table>\n<tr>\n</table>\n"),
		[]blame.RecordedRun{{Run: blame.Run{Start: 1, End: 2}, Chat: 2, Turn: 1}})
	return checked(Attachment{Mode: mode, Chats: []AttachedChat{tax, receipt}, Commit: commit, Authored: []int64{1773050400}, Files: files})
}

func TestATranscriptsCheckWithNoExitCodeIsNotSaidToHavePassed(t *testing.T) {
	step := run("go test ./...", 0)
	step.Tool.ExitCode = nil
	c := attached(&chat.Chat{ID: "chat", Source: chat.SourceTranscript, Turns: []chat.Turn{{Prompt: "Test it", Steps: []chat.Step{step}}}})
	for _, mode := range []protocol.AttachMode{protocol.ModeBrief, protocol.ModeFull} {
		body := bodies(t, checked(Attachment{Mode: mode, Chats: []AttachedChat{c}}))[0]
		if !strings.Contains(body, "exit status is not known") || strings.Contains(body, "exit 0") || strings.Contains(body, signPassed) {
			t.Errorf("%s:\n%s", mode, body)
		}
	}
}

func TestGoldenFiles(t *testing.T) {
	for name, got := range map[string]string{
		"brief.md": bodies(t, shop(protocol.ModeBrief))[0],
		"full.md":  bodies(t, shop(protocol.ModeFull))[0],
		"link.md":  bodies(t, shop(protocol.ModeLink))[0],
		"show.md":  Markdown(taxChat()),
	} {
		path := filepath.Join("..", "..", "..", "testdata", "render", name)
		if *update {
			if err := os.WriteFile(path, []byte(got), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		if diff := cmp.Diff(string(must(os.ReadFile(path))), got); diff != "" {
			t.Errorf("%s differs. If that is right, run go test ./sidecar/internal/render -update\n%s", name, diff)
		}
	}
}

func TestCommentsCountTheRedactionsTheyShow(t *testing.T) {
	for mode, want := range map[protocol.AttachMode]int{protocol.ModeLink: 0, protocol.ModeFull: 4} {
		if got := must(Comments(shop(mode)))[0].Redactions(); got != want {
			t.Errorf("%s: counted %d, want %d", mode, got, want)
		}
	}
}

func longChat(turns int) *chat.Chat {
	c := &chat.Chat{ID: "long", Title: "Long"}
	for i := range turns {
		c.Turns = append(c.Turns, chat.Turn{ID: fmt.Sprint(i), Prompt: fmt.Sprintf("Request number %d.", i), Steps: []chat.Step{
			run(fmt.Sprintf("./step %d", i), 0), say(fmt.Sprintf("Answer %d. %s End of answer.", i, strings.Repeat("税 a long answer. ", 150))),
		}})
	}
	return c
}

func TestABriefShedsRepliesBeforePromptsAndSaysSo(t *testing.T) {
	for turns, want := range map[int]struct{ kept, lost []string }{
		5:    {[]string{"End of answer.", "./step 4"}, []string{"Left out"}},
		60:   {[]string{"Request number 30.", "Answer 59.", "./step 59", "Left out: the ends of long replies."}, []string{"End of answer."}},
		500:  {[]string{"Request number 250.", "./step 499", "Left out: the replies."}, []string{"Answer"}},
		1200: {[]string{"Request number 600.", "Left out: the replies and the commands."}, []string{"./step"}},
		5000: {[]string{"Request number 1.", "Request number 4999.", "prompts left out", "some prompts"}, []string{"Request number 2500."}},
	} {
		c := longChat(turns)
		got := bodies(t, Attachment{Chats: []AttachedChat{attached(c)}})
		if len(got) != 1 || len(got[0]) > DefaultMaxBytes {
			t.Fatalf("%d turns: %d comments, the first of %d bytes", turns, len(got), len(got[0]))
		}
		for _, text := range append(want.kept, want.lost...) {
			if kept := strings.Contains(strings.Join(want.kept, "\n"), text); strings.Contains(got[0], text) != kept {
				t.Errorf("%d turns: holds %q is %v", turns, text, !kept)
			}
		}
	}
}

func TestHundredsOfChatsAndFilesFit(t *testing.T) {
	var a Attachment
	for i := range 600 {
		c := longChat(1)
		c.ID = fmt.Sprintf("%036d", i)
		a.Chats = append(a.Chats, attached(c))
		a.Chats[i].OpikURL = "https://opik.example.com/threads?thread=" + c.ID
		a.Files = append(a.Files, changed(strings.Repeat("folder/", 12)+c.ID, i, 0, Writer{c.ID, "0"}))
	}
	for _, a.Mode = range []protocol.AttachMode{protocol.ModeBrief, protocol.ModeFull, protocol.ModeLink} {
		got := bodies(t, a)
		if marker, _ := ParseMarker(got[0]); len(marker.ChatIDs) != 600 || !strings.Contains(got[0], "more chats") {
			t.Errorf("%s: the marker lists %d chats, or nothing says that there are more", a.Mode, len(marker.ChatIDs))
		}
	}
	a.MaxBytes = 20_000
	if _, err := Comments(a); err == nil || !strings.Contains(err.Error(), "fewer chats") {
		t.Errorf("got %v for a marker larger than the comment", err)
	}
}

func TestBadAttachments(t *testing.T) {
	for want, a := range map[string]Attachment{"no chat": {}, `"long" is not a mode`: shop("long")} {
		if _, err := Comments(a); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestOnlyALeadingMarkerCounts(t *testing.T) {
	body := bodies(t, shop(protocol.ModeBrief))[0]
	want := Marker{Part: 1, Mode: protocol.ModeBrief, ChatIDs: []string{"tax-chat", "receipt-chat"}, Agents: []chat.Agent{chat.AgentCursor, chat.AgentCursor}}
	if got, _ := ParseMarker("\r\n" + strings.ReplaceAll(body, "\n", "\r\n")); !cmp.Equal(got, want) {
		t.Errorf("got %v", got)
	}
	for _, other := range []string{"", "> " + body, "See:\n" + body, markerOpening + "part=x -->", markerOpening + "part=1"} {
		if _, ok := ParseMarker(other); ok {
			t.Errorf("found a marker in %.40q", other)
		}
	}
}

func TestProseKeepsOrdinaryMarkdownAsItIs(t *testing.T) {
	for _, text := range []string{
		"It is **done**, see `a < b && c[0]` and snake_case_name (50% faster!).",
		"- one\n  - nested\n- two\n\n1. first\n2. second",
		"- [x] done\n- [ ] open",
		"> quoted\n>\n> ```go\n> x := <-ch // #12\n> ```",
		"| a | b |\n| --- | --: |\n| `x\\|y` | 2 |",
		"The key is [REDACTED] now.",
	} {
		if got := prose(text); got != text {
			t.Errorf("got\n%s\nwant\n%s", got, text)
		}
	}
}

func TestAnExcerptHasNoFences(t *testing.T) {
	if got := excerpt("We get this:\n```text\nmoved `x`\n```\nWhy?", 70); got != "We get this: moved `x` Why?" {
		t.Errorf("got %s", got)
	}
}

func TestMarkdownClosesFencesAndDropsTerminalCodes(t *testing.T) {
	got := Markdown(&chat.Chat{Turns: []chat.Turn{
		{Prompt: "\x1b[2Jclear", Steps: []chat.Step{say("````go\nunclosed"), say("~~~"), say("```\nclosed\n```")}}, {Prompt: "last"},
	}})
	if strings.Contains(got, "\x1b") || !strings.Contains(toHTML(got), "<h2>Prompt 2</h2>") {
		t.Errorf("got\n%s", got)
	}
}

func BenchmarkComments(b *testing.B) {
	a := Attachment{Chats: []AttachedChat{attached(longChat(1000))}}
	for _, a.Mode = range []protocol.AttachMode{protocol.ModeBrief, protocol.ModeFull} {
		b.Run(string(a.Mode), func(b *testing.B) {
			for b.Loop() {
				bodies(b, a)
			}
		})
	}
}
