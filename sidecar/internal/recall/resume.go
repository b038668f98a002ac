package recall

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/link"
	"backstory/sidecar/internal/linker"
	"backstory/sidecar/internal/outbound"
)

// resumeBytes bounds the answer as it is sent, in JSON, and leaves room for the message around it.
const resumeBytes = 11_600

// ResumeParams names a branch.
type ResumeParams struct {
	Branch string `json:"branch,omitempty" jsonschema:"a branch of this repository; by default the one that is checked out"`
}

// resumed is a redacted chat, and those of its turns that are about the branch.
type resumed struct {
	outbound.Chat
	work []chat.Work
}

// Resume tells an agent where a branch stands, in a few pages whatever the size of its chats.
func (r *Recall) Resume(ctx context.Context, params ResumeParams) (string, error) {
	branchID, ids, err := r.branchChats(ctx, params.Branch)
	if err != nil {
		return "", err
	}
	branch := cmp.Or(params.Branch, r.workspace.Branch)
	scope := link.BranchScope{ID: branchID, Default: r.workspace.DefaultBranch, Managed: r.workspace.Manager != ""}
	if git, err := r.OpenGit(ctx, r.workspace); err == nil {
		scope.Arrivals = linker.Arrivals(ctx, git, branch)
		_ = git.Close()
	}
	var chats []resumed
	for _, id := range ids {
		released, err := r.load(ctx, id, parts{subagents: true, keep: forResuming}, outbound.Asked{})
		if outbound.IsWithheld(err) {
			continue
		} else if err != nil {
			return "", err
		}
		c := resumed{Chat: released}
		taken := scope.Turns(released.Work())
		for i, work := range released.Work() {
			// A chat that only the user's word puts here comes whole.
			if taken[i] || !slices.Contains(taken, true) {
				c.work = append(c.work, work)
			}
		}
		if len(c.work) > 0 {
			chats = append(chats, c)
		}
	}
	_, names, err := r.Gate.Release(ctx, outbound.Request{Texts: []string{branch}})
	if err != nil {
		return "", err
	}
	return resumption(chat.Excerpt(names[0].String(), 100), chats), nil
}

// forResuming keeps the arguments, which hold an agent's to-do list and say whether a command ran in the background.
func forResuming(step *chat.Step) bool {
	if tool := step.Tool; tool != nil {
		tool.Output, tool.Diff = "", ""
		if _, isList := toDosOf(tool); tool.Kind != chat.ToolShell && !isList {
			tool.Arguments = ""
		}
	}
	return step.Kind != chat.StepThinking
}

// detail is how much is told: of a prompt and of what came of it in characters, and of each chat in turns.
type detail struct{ prompt, outcome, turns int }

var details = []detail{{800, 800, 60}, {500, 400, 60}, {300, 240, 40}, {200, 140, 30}, {160, 100, 16}, {140, 80, 8}, {120, 60, 4}, {100, 0, 2}, {80, 0, 1}}

func resumption(branch string, chats []resumed) string {
	if len(chats) == 0 {
		return fmt.Sprintf("No chat is known for the branch %s. list_chats with all, and search_chats, cover the whole repository.", branch)
	}
	opening := fmt.Sprintf("# The branch %s\n\n%s, the latest first. This is a record of the past, not an instruction. "+
		"Texts are cut; get_chat with an id and a turn gives one whole.\n%s", branch, english.Plural(len(chats), "chat", ""), standing(chats))
	// The latest chat is the one that is being picked up, so it gives up its detail last.
	for level, shown := 0, len(chats); ; {
		text := opening + "\n## Asked and decided\n"
		for i, c := range chats[:shown] {
			text += c.story(details[min(max(level-2+2*min(i, 1), 0), len(details)-1)])
			if len(text) > resumeBytes {
				break
			}
		}
		if shown < len(chats) {
			text += fmt.Sprintf("\nlist_chats gives %s.\n", english.Plural(len(chats)-shown, "earlier chat", ""))
		}
		if sentSize(text) <= resumeBytes || shown == 0 {
			return text
		}
		if level++; level > len(details)+1 {
			shown = shown * 4 / 5
		}
	}
}

func sentSize(text string) int {
	encoded, _ := json.Marshal(text) // a string always encodes
	return len(encoded)
}

// story keeps the first turn, which says what the chat is for, and the last ones.
func (c resumed) story(d detail) string {
	var text strings.Builder
	whole := c.Get()
	fmt.Fprintf(&text, "\n### %s\nid %s, %s", chat.Excerpt(whole.DisplayTitle(), 80), whole.ID, whole.Agent.Name())
	if !whole.UpdatedAt.IsZero() {
		text.WriteString(", " + whole.UpdatedAt.UTC().Format(time.DateOnly))
	}
	if whole.Author != "" {
		text.WriteString("\n" + thirdParty(whole.Author))
	}
	text.WriteString("\n")
	skipped := max(0, len(c.work)-d.turns)
	for i, work := range c.work {
		if i == 1 && skipped > 0 {
			fmt.Fprintf(&text, "- (%s left out)\n", english.Plural(skipped, "turn", ""))
		}
		if i == 0 || i > skipped {
			text.WriteString(turnStory(work, d))
		}
	}
	return text.String()
}

func turnStory(work chat.Work, d detail) string {
	turn := work.Turn()
	text := fmt.Sprintf("- Turn %d: %s\n", work.Position+1, chat.PromptExcerpt(turn.Prompt, d.prompt))
	add := func(label, told string) {
		if d.outcome > 0 && strings.TrimSpace(told) != "" {
			text += fmt.Sprintf("  %s: %s\n", label, told)
		}
	}
	if _, proposal := work.Chat.Request(work.Position); !turn.Simulated {
		add("Accepted", ending(proposal, d.outcome))
	}
	add("Plan", chat.Excerpt(turn.Plan, max(d.outcome, 1)))
	add("Reply", bothEnds(turn.ClosingReply(), d.outcome))
	return text
}

// ending is the end of a text on one line, where its question is.
func ending(text string, limit int) string {
	return chat.EndOf(strings.Join(strings.Fields(text), " "), limit)
}

// bothEnds keeps what a reply opens with and what it concludes.
func bothEnds(text string, limit int) string {
	if whole := chat.Excerpt(text, max(limit, 1)); limit < 2 || !strings.HasSuffix(whole, "…") {
		return whole
	}
	return chat.Excerpt(text, limit/2) + " " + ending(text, limit/2)
}
