package render

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/net/html"
	"pgregory.net/rapid"

	"backstory/sidecar/internal/blame"
	"backstory/sidecar/internal/chat"
)

// unfoldedText is what a forge shows of a comment before any click.
func unfoldedText(body string) string {
	var text strings.Builder
	depth, inSummary := 0, false
	for tokens := html.NewTokenizer(strings.NewReader(toHTML(body))); tokens.Next() != html.ErrorToken; {
		switch token := tokens.Token(); {
		case token.Type == html.TextToken && (depth == 0 || depth == 1 && inSummary):
			text.WriteString(token.Data)
		case token.Type == html.StartTagToken && token.Data == "details":
			depth++
		case token.Type == html.EndTagToken && token.Data == "details":
			depth--
		case token.Data == "summary":
			inSummary = token.Type == html.StartTagToken
		}
	}
	return text.String()
}

func TestABriefOfAnySizeFitsOneScreenAndNeverHidesAFailure(t *testing.T) {
	checks := []string{"go test", "go vet", "npm test", "npm run lint", "cargo test", "cargo clippy", "pytest", "mypy", "make check", "tsc", "eslint"}
	checkProperty(t, func(t *rapid.T) {
		word := rapid.SampledFrom([]string{"a ", "word ", "\u00a0x", "税金 "}).Draw(t, "word")
		words := func() string { return strings.Repeat(word, rapid.IntRange(1, 60).Draw(t, "words")) }
		a := Attachment{Commit: commit}
		for i := range rapid.IntRange(1, 20).Draw(t, "chats") {
			turn := chat.Turn{ID: "first", Prompt: words(), Model: fmt.Sprint(i, words())}
			for range 3 {
				command := rapid.SampledFrom(checks).Draw(t, "check") + " " + words() + rapid.SampledFrom([]string{"", " | tail"}).Draw(t, "pipe")
				turn.Steps = append(turn.Steps, run(command, rapid.IntRange(0, 1).Draw(t, "status")))
			}
			if rapid.Bool().Draw(t, "edits") {
				turn.Steps = append(turn.Steps, edit("a.go", "@@ -0,0 +1 @@\n+a\n"))
			}
			writer := Writer{fmt.Sprint("chat", i), turn.ID}
			file := changed(fmt.Sprint(words(), i, rapid.SampledFrom([]string{".go", "_test.go"}).Draw(t, "name")), 9, 9, writer)
			file.Removals = []Removal{removal(writer, blame.RemovalKind(rapid.IntRange(1, 4).Draw(t, "loss")), words()+"\n\n")}
			agent := rapid.SampledFrom(chat.Agents).Draw(t, "agent")
			a.Chats = append(a.Chats, attached(&chat.Chat{ID: writer.ChatID, Agent: agent, Title: words(), Turns: []chat.Turn{turn}}))
			a.Files = append(a.Files, file)
		}
		a = checked(a)
		text := unfoldedText(bodies(t, a)[0])
		if count := wordCount(text); count > 250 || strings.Contains(text, "failed") != (len(a.Checks.Failed) > 0) {
			t.Fatalf("%d words and %d failed checks in\n%s", count, len(a.Checks.Failed), text)
		}
	})
}

func TestALongBriefKeepsThePromptsThatWroteLines(t *testing.T) {
	a := Attachment{Chats: []AttachedChat{attached(longChat(5000))}, Files: []ChangedFile{changed("a.go", 4, 0, Writer{"long", "2500"})}}
	got := prompts(must(Read(bodies(t, a))))
	if got["long 2501"] != "Request number 2500." || got["long 2500"] != "" || got["long 1"] == "" || got["long 5000"] == "" {
		t.Errorf("kept %d prompts, and %q of the writer", len(got), got["long 2501"])
	}
}

func TestFailuresThatReadAlikeAreListedOnce(t *testing.T) {
	const command = "go test ./shop/internal/checkout/pricing/... -run TestTheTaxOfAnOrder"
	c := &chat.Chat{ID: "tax", Turns: []chat.Turn{{ID: "first", Prompt: "Test it", Steps: []chat.Step{run(command+"AtHome", 1), run(command+"Abroad", 1)}}}}
	a := checked(Attachment{Chats: []AttachedChat{attached(c)}})
	if text := unfoldedText(bodies(t, a)[0]); len(a.Checks.Failed) != 2 || strings.Count(text, "failed") != 1 {
		t.Errorf("%d failed checks in\n%s", len(a.Checks.Failed), text)
	}
}
