package agent

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/source"
	"backstory/sidecar/internal/source/internal/rawjson"
)

// told gives each prompt and step as a line. A call has its name, and whatever it wrote, ran or was told.
func told(turns []chat.Turn) (lines []string) {
	for _, turn := range turns {
		lines = append(lines, "user "+turn.Prompt)
		for _, step := range turn.Steps {
			if step.Tool == nil {
				lines = append(lines, string(step.Kind)+" "+step.Text)
				continue
			}
			_, hunks, _ := strings.Cut(step.Tool.Diff, " @@\n")
			hunks = strings.TrimSuffix(strings.ReplaceAll(hunks, "\\ No newline at end of file\n", ""), "\n")
			parts := []string{step.Tool.Name}
			for _, part := range []string{step.Tool.Path, step.Tool.Command, hunks, step.Tool.Output} {
				if part != "" {
					parts = append(parts, part)
				}
			}
			lines = append(lines, strings.Join(parts, " | "))
		}
	}
	return lines
}

func wantReplies(t *testing.T, cases map[string][]string) {
	t.Helper()
	for reply, want := range cases {
		if want == nil {
			want = []string{"text " + reply}
		}
		c := NewConversation(&source.Findings{})
		if err := c.ReadJSONLines(strings.NewReader(`{"role":"assistant","content":` + string(rawjson.Quote(reply)) + "}\n")); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(want, told(c.Turns())[1:]); diff != "" {
			t.Errorf("%q: %s", reply, diff)
		}
	}
}

func TestThinkingInTags(t *testing.T) {
	wantReplies(t, map[string][]string{
		"<think>\nhm\n\nso\n</think>\nYes.":                     {"thinking hm\n\nso", "text Yes."},
		"<think>a</think>One.\n<thinking>b</thinking> Two.":     {"thinking a", "text One.", "thinking b", "text Two."},
		"Wait. <think>a</think>":                                {"text Wait.", "thinking a"},
		"Yes.\n<think>\nstill going":                            {"text Yes.", "thinking still going"},
		"no opening tag\n</think>\nYes.":                        {"thinking no opening tag", "text Yes."},
		"<think>strip `</think>` first</think>Yes.":             {"thinking strip `</think>` first", "text Yes."},
		"<think>\n```go\nleft open\n</think>\nYes.":             {"thinking ```go\nleft open", "text Yes."},
		"<think></think>Yes.":                                   {"text Yes."},
		"Use `<think>` and `</think>`.":                         nil,
		"Use ``a`<think>`` here.":                               nil,
		"Like so:\n```xml\n<think>\nx\n</think>\n```\nThe end.": nil,
		"Like so:\n\n    <think>x</think>":                      nil,
		"The <think> tag ends at </think> here.":                nil,
	})
}

func TestThinkingWithNoMark(t *testing.T) {
	const first, second = "**Choosing a parser**\n\nI need to pick one.", "**Checking the tests**\n\nI’m wondering if you meant these."
	wantReplies(t, map[string][]string{
		"Fixed.\n\n" + first:                     {"text Fixed.", "thinking " + first},
		"Fixed.\n\n" + first + "\n\n" + second:   {"text Fixed.", "thinking " + first + "\n\n" + second},
		second:                                   {"thinking " + second},
		"**Summary**\n\nI fixed it.\n\n" + first: {"text **Summary**\n\nI fixed it.", "thinking " + first},
		"Fixed.\n\n**Next move**\n\nThe user wants more tests.": {"text Fixed.", "thinking **Next move**\n\nThe user wants more tests."},
		"Fixed.\n\n**Testing**\n\nI ran the suite.":             nil,
		"Fixed.\n\n**Testing the parser**\n\nI added a case.":   nil,
		"Fixed.\n\n**Running it locally**\n\nCall `make run`.":  nil,
		"Fixed.\n\n**Remaining work**\n\nI will do the docs.":   nil,
		"Fixed.\n\n**Rolling it out**\n\nI can, if you like.":   nil,
		"Fixed.\n\n**What I changed**\n\nI think it is clear.":  nil,
		"```md\n" + first + "\n```":                             nil,
	})
}
