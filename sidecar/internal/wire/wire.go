// Package wire turns the model into wire types, where unknown is null and an empty list is [].
package wire

import (
	"math"
	"slices"

	"backstory/protocol"
	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/index"
	"backstory/sidecar/internal/lists"
)

func Summary(row index.Row, links chat.Links) protocol.Summary {
	return protocol.Summary{
		ID: row.ID, Title: row.Title, Agent: row.Agent.ID(), Source: string(row.Source),
		CreatedAt: protocol.Known(row.CreatedAt.UTC()), UpdatedAt: protocol.Known(row.UpdatedAt.UTC()),
		TurnCount: row.TurnCount, LinesAdded: row.LinesAdded, LinesRemoved: row.LinesRemoved,
		Removed: row.Removed, Archived: row.Archived,
		Repo: protocol.Known(links.Repo), Branches: lists.Map(links.Branches, branchLinkOf),
	}
}

// FetchedSummary has no times or line counts, since a comment gives none for a chat.
func FetchedSummary(c *chat.Chat) protocol.Summary {
	summary := Summary(index.Row{ID: c.ID, Title: c.DisplayTitle(), Agent: c.Agent, Source: c.Source, TurnCount: len(c.Turns)}, c.Links)
	summary.Author = &c.Author
	return summary
}

func branchLinkOf(link chat.BranchLink) protocol.BranchLink {
	return protocol.BranchLink{
		Name: link.Name, Repo: link.Repo, Explanation: link.Explanation,
		Evidence: lists.Map(link.Evidence, func(evidence chat.Evidence) string { return string(evidence) }),
	}
}

// Writer describes a turn of a chat that is at hand, but for its lines. It is zero if the chat has no such turn.
func Writer(c *chat.Chat, turnID string) protocol.Writer {
	position := slices.IndexFunc(c.Turns, func(turn chat.Turn) bool { return turn.ID == turnID })
	if position < 0 {
		return protocol.Writer{}
	}
	turn := &c.Turns[position]
	request, proposal := c.Request(position)
	return protocol.Writer{
		ChatID: c.ID, TurnID: turn.ID, Turn: position, Title: c.DisplayTitle(), Prompt: turn.Prompt, Request: request, Proposal: protocol.Known(proposal),
		Agent: c.Agent.ID(), Author: protocol.Known(c.Author), Model: protocol.Known(turn.Model),
		StartedAt: protocol.Known(turn.StartedAt.UTC()), Branch: protocol.Known(turn.Links.Branch),
	}
}

func Facts(c *chat.Chat, summary protocol.Summary) protocol.ChatFacts {
	return protocol.ChatFacts{Summary: summary, Subagents: append([]string{}, c.Subagents...), CostCents: c.CostCents(), Context: Context(c.Context)}
}

func Context(usage *chat.ContextUsage) *protocol.ContextUsage {
	if usage == nil || usage.Window <= 0 {
		return nil
	}
	return &protocol.ContextUsage{
		Model: protocol.Known(usage.Model), Used: usage.Used, Window: usage.Window,
		Percent: int(math.Round(100 * float64(usage.Used) / float64(usage.Window))),
		Categories: lists.Map(usage.Categories, func(category chat.ContextCategory) protocol.ContextCategory {
			return protocol.ContextCategory{ID: category.ID, Label: protocol.Known(category.Label), Tokens: category.Tokens}
		}),
	}
}

func Turn(turn chat.Turn) protocol.Turn {
	return protocol.Turn{
		ID: turn.ID, Prompt: turn.Prompt, StartedAt: protocol.Known(turn.StartedAt.UTC()), Removed: turn.Removed,
		Branch: protocol.Known(turn.Links.Branch), Commits: append([]string{}, turn.Links.Commits...),
		Mode: protocol.Known(turn.Mode), Model: protocol.Known(turn.Model), Plan: protocol.Known(turn.Plan),
		Tokens: (*protocol.Tokens)(turn.Tokens), Steps: lists.Map(turn.Steps, stepOf), Attachments: lists.Map(turn.Attachments, attachmentOf),
	}
}

func attachmentOf(attachment chat.Attachment) protocol.Attachment {
	return protocol.Attachment{
		Kind: string(attachment.Kind), Path: protocol.Known(attachment.Path), Name: protocol.Known(attachment.Name),
		StartLine: protocol.Known(attachment.StartLine), EndLine: protocol.Known(attachment.EndLine),
	}
}

func stepOf(step chat.Step) protocol.Step {
	converted := protocol.Step{Kind: string(step.Kind), Text: protocol.Known(step.Text)}
	if tool := step.Tool; tool != nil {
		converted.Tool = &protocol.Tool{
			Name: tool.Name, Kind: string(tool.Kind), Status: protocol.Known(tool.Status), Decision: protocol.Known(tool.Decision),
			Path: protocol.Known(tool.Path), Command: protocol.Known(tool.Command), Arguments: protocol.Known(tool.Arguments),
			Output: protocol.Known(tool.Output), Error: protocol.Known(tool.Error), ExitCode: tool.ExitCode,
			Diff: protocol.Known(tool.Diff), SubagentID: protocol.Known(tool.SubagentID),
		}
	}
	return converted
}
