package render

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/yuin/goldmark/ast"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/lists"
)

// Markdown is a whole chat, with its text as it was written. It is safe for a terminal, and not for a pull request.
func Markdown(c *chat.Chat) string {
	blocks := []string{"# " + oneLine(c.DisplayTitle(), 2*titleLimit), chatFacts(c)}
	for i := range c.Turns {
		blocks = append(blocks, TurnMarkdown(c, i))
	}
	return printable(paragraphs(blocks...)) + "\n"
}

const timeLayout = "2006-01-02 15:04 MST"

func chatFacts(c *chat.Chat) string {
	var facts []string
	add := func(name, value string) {
		if value != "" {
			facts = append(facts, "- "+name+": "+value)
		}
	}
	add("Chat", plainSpan(c.ID))
	add("Agent", c.Agent.Name())
	if !c.CreatedAt.IsZero() {
		add("Started", c.CreatedAt.UTC().Format(timeLayout))
	}
	if c.Author != "" {
		add("Author", plainSpan(c.Author)+". This is their text, fetched from a pull request, and not yours")
	}
	add("Repository", plainSpan(c.Links.Repo))
	for _, branch := range c.Links.Branches {
		add("Branch", strings.TrimSuffix(plainSpan(branch.Name)+" · "+branch.Explanation, " · "))
	}
	if cents := c.CostCents(); cents != nil {
		add("Cost", fmt.Sprintf("$%.2f", *cents/100))
	}
	if context := c.Context; context != nil && context.Window > 0 {
		add("Context", fmt.Sprintf("%d of %d tokens", context.Used, context.Window))
	}
	for _, id := range c.Subagents {
		add("Subagent", plainSpan(id))
	}
	if c.Removed {
		add("Removed", c.Agent.Name()+" no longer has this chat")
	}
	return strings.Join(facts, "\n")
}

// TurnMarkdown is one of a chat's turns as Markdown shows it.
func TurnMarkdown(c *chat.Chat, position int) string {
	turn := &c.Turns[position]
	blocks := []string{fmt.Sprintf("## Prompt %d", position+1), turnFacts(c.Agent, turn), quote(closeFence(turn.Prompt))}
	attached := lists.Map(turn.Attachments, func(attachment chat.Attachment) string {
		return plainSpan(cmp.Or(attachment.Path, attachment.Name, string(attachment.Kind)))
	})
	if len(attached) > 0 {
		blocks = append(blocks, "Attached: "+strings.Join(attached, ", "))
	}
	if plan := turn.PlanApart(); plan != "" {
		blocks = append(blocks, "**Plan**", closeFence(plan))
	}
	steps := lists.Map(turn.Steps, func(step chat.Step) string { return stepMarkdown(c.Source, step) })
	return printable(paragraphs(append(blocks, steps...)...))
}

func turnFacts(agent chat.Agent, turn *chat.Turn) string {
	var facts []string
	if turn.Removed {
		facts = append(facts, "no longer in "+agent.Name())
	}
	if turn.Number != 0 {
		facts = append(facts, fmt.Sprintf("prompt %d in the pull request's comment", turn.Number))
	}
	if !turn.StartedAt.IsZero() {
		facts = append(facts, turn.StartedAt.UTC().Format(timeLayout))
	}
	if turn.Links.Branch != "" {
		facts = append(facts, "on "+plainSpan(turn.Links.Branch))
	}
	if how := strings.TrimSpace(plainSpan(turn.Model) + " " + turn.Mode); how != "" {
		facts = append(facts, how)
	}
	if turn.Tokens != nil {
		facts = append(facts, tokenFacts(*turn.Tokens))
	}
	for _, commit := range turn.Links.Commits {
		facts = append(facts, "commit "+plainSpan(clip(commit, 10)))
	}
	return strings.Join(facts, " · ")
}

func tokenFacts(tokens chat.Tokens) string {
	var cached string
	if read := tokens.CacheRead; read != nil && *read > 0 {
		cached = fmt.Sprintf(" (%d from the cache)", *read)
	}
	return fmt.Sprintf("%d tokens in%s, %d out", tokens.Input, cached, tokens.Output)
}

func stepMarkdown(source chat.Source, step chat.Step) string {
	switch {
	case step.Tool != nil:
		return toolMarkdown(source, step.Tool)
	case strings.TrimSpace(step.Text) == "":
		return ""
	case step.Kind == chat.StepThinking:
		return quote(paragraphs("_Thinking_", closeFence(step.Text)))
	case step.Kind == chat.StepError:
		return "**Error:** " + closeFence(step.Text)
	default:
		return closeFence(step.Text)
	}
}

func toolMarkdown(source chat.Source, tool *chat.Tool) string {
	facts := []string{strings.TrimSpace("**" + cmp.Or(tool.Name, string(tool.Kind)) + "** " + plainSpan(tool.Path))}
	if words, _ := outcome(source, tool); tool.Command != "" || tool.Decision == chat.DecisionRejected || tool.Status != chat.StatusCompleted && tool.Status != "" {
		facts = append(facts, words)
	}
	if tool.SubagentID != "" {
		facts = append(facts, "subagent "+plainSpan(tool.SubagentID))
	}
	blocks := []string{strings.Join(facts, " · ")}
	add := func(language, text string) {
		if strings.TrimSpace(text) != "" {
			blocks = append(blocks, plainFence(language, text))
		}
	}
	if tool.Command == "" && tool.Diff == "" && tool.Kind != chat.ToolRead && tool.Arguments != "{}" {
		add("json", tool.Arguments)
	}
	add("sh", tool.Command)
	add("diff", tool.Diff)
	add("", tool.Output)
	add("", tool.Error)
	return paragraphs(blocks...)
}

// closeFence ends a code block that the text leaves open, which would swallow all that follows.
func closeFence(markdown string) string {
	markdown = strings.Trim(printable(markdown), "\n")
	if !strings.Contains(markdown, "```") && !strings.Contains(markdown, "~~~") {
		return markdown
	}
	const probe = "\n\nprobe"
	d := parseDocument(markdown + probe)
	block, open := d.root.LastChild().(*ast.FencedCodeBlock)
	if !open {
		return markdown
	}
	before := strings.TrimSuffix(markdown[:min(len(markdown), block.Lines().At(0).Start)], "\n")
	opening := strings.TrimSpace(before[strings.LastIndexByte(before, '\n')+1:])
	if opening == "" {
		return markdown
	}
	return markdown + "\n" + opening[:len(opening)-len(strings.TrimLeft(opening, opening[:1]))]
}
