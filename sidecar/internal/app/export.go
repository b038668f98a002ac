package app

import (
	"context"
	"slices"
	"strings"

	"backstory/protocol"
	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/redact"
	"backstory/sidecar/internal/render"
)

// Export gives chats as redacted Markdown, each followed by its subagents. It sends nothing, so local-only allows it.
func (a *App) Export(ctx context.Context, params protocol.ChatsParams) (protocol.ExportResult, error) {
	var result protocol.ExportResult
	if len(params.IDs) == 0 {
		return result, protocol.NewProblem(protocol.ProblemNoChats, "there is no chat to export; name one, as `backstory list --all` shows them")
	}
	chats, err := a.freshFamilies(ctx, params.IDs)
	if err != nil {
		return result, err
	}
	redactor, err := a.redactor(ctx, linkedRoots(chats...)...)
	if err != nil {
		return result, err
	}
	documents := make([]string, len(chats))
	for i, c := range chats {
		redacted, err := redactor.Chat(c)
		if err != nil {
			return result, err
		}
		documents[i] = render.Markdown(redacted.Get())
	}
	result.Markdown = strings.Join(documents, "\n")
	result.Redactions = redact.Count(result.Markdown)
	return result, nil
}

// freshFamilies reads chats and their subagents in full, each once.
func (a *App) freshFamilies(ctx context.Context, prefixes []string) ([]*chat.Chat, error) {
	var chats []*chat.Chat
	for _, prefix := range prefixes {
		id, err := a.resolve(ctx, prefix)
		if err == nil {
			err = a.reread(ctx, id)
		}
		var family []string
		if err == nil {
			family, err = a.index.Family(ctx, []string{id})
		}
		if err != nil {
			return nil, err
		}
		for _, member := range family {
			if slices.ContainsFunc(chats, func(c *chat.Chat) bool { return c.ID == member }) {
				continue
			}
			// A subagent may have been forgotten, or never saved.
			if c, err := a.storedChat(ctx, member); err == nil {
				chats = append(chats, c)
			} else if member == id || protocol.AsProblem(err).Kind != protocol.ProblemNotFound {
				return nil, err
			}
		}
	}
	return chats, nil
}

// linkedRoots are the checkouts that chats belong to or wrote in.
func linkedRoots(chats ...*chat.Chat) []string {
	var roots []string
	for _, c := range chats {
		roots = append(roots, c.Links.Repo)
		for _, branch := range c.Links.Branches {
			roots = append(roots, branch.Repo)
		}
	}
	return roots
}
