package browse

import (
	"context"

	"backstory/protocol"
	"backstory/sidecar/internal/advice"
	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/lists"
	"backstory/sidecar/internal/wire"
)

// ForgetChats erases the local copy of chats and their subagents, and keeps them out. The agent's own copy stays.
func (b *Browser) ForgetChats(ctx context.Context, params protocol.ChatsParams) (none protocol.None, err error) {
	ids, err := lists.Try(ctx, params.IDs, func(ctx context.Context, prefix string) (string, error) {
		if fetched, err := b.Catalog.Fetched(ctx, prefix); err != nil {
			return "", err
		} else if fetched != nil {
			return fetched.ID, nil
		}
		// Only a read tells which subagents a chat has.
		return b.Catalog.Reread(ctx, prefix)
	})
	if err != nil {
		return none, err
	}
	defer b.Notify()
	return none, b.Store.Forget(ctx, ids)
}

// ForgetAgent is ForgetChats for all that the archive has of one agent, whether it is on or off.
func (b *Browser) ForgetAgent(ctx context.Context, params protocol.AgentParams) (result protocol.ForgetResult, err error) {
	agent, err := wire.Agent(params.Agent)
	if err != nil {
		return result, err
	}
	ids, listed, err := b.Store.ChatsOf(ctx, agent)
	if err != nil || len(ids) == 0 {
		return result, err
	}
	defer b.Notify()
	return protocol.ForgetResult{Chats: listed}, b.Store.Forget(ctx, ids)
}

// Link puts chats on a branch, whatever the evidence says now or later.
func (b *Browser) Link(ctx context.Context, params protocol.LinkParams) (protocol.None, error) {
	return protocol.None{}, b.setLinks(ctx, params, true)
}

// Unlink takes chats off a branch, whatever the evidence says now or later.
func (b *Browser) Unlink(ctx context.Context, params protocol.LinkParams) (protocol.None, error) {
	return protocol.None{}, b.setLinks(ctx, params, false)
}

func (b *Browser) setLinks(ctx context.Context, params protocol.LinkParams, linked bool) error {
	if len(params.IDs) == 0 {
		return protocol.NewProblem(protocol.ProblemInvalid, "no chat is named; "+advice.FindID)
	}
	w, err := b.quickWorkspace(ctx, params.Folder)
	if err != nil {
		return err
	}
	chats, err := lists.Try(ctx, params.IDs, b.freshChat)
	if err != nil {
		return err
	}
	branch, _, err := b.Catalog.BranchChats(ctx, w, params.Branch)
	if err != nil {
		return err
	}
	if branch == 0 {
		return protocol.NewProblem(protocol.ProblemNoBranch, "%s has no branch %q; `git branch` lists the branches", w.Root, params.Branch)
	}
	if !linked {
		if err := b.Store.GuardChoices(ctx); err != nil {
			return err
		}
	}
	defer b.Notify()
	return b.Store.Links.SetManualLinks(ctx, branch, lists.Map(chats, func(c *chat.Chat) string { return c.ID }), linked)
}
