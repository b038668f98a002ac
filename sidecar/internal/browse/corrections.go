package browse

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"backstory/protocol"
	"backstory/sidecar/internal/advice"
	"backstory/sidecar/internal/catalog"
	"backstory/sidecar/internal/index/linkdb"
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
		return b.Catalog.ForWriting().Reread(ctx, prefix)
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

// UndoForget reads forgotten chats again from their agents, with the links that they had.
func (b *Browser) UndoForget(ctx context.Context, params protocol.ChatsParams) (result protocol.UndoForgetResult, err error) {
	if len(params.IDs) == 0 {
		return result, errNoChatNamed
	}
	ids, err := lists.Try(ctx, params.IDs, b.Store.ResolveForgotten)
	if err != nil {
		return result, err
	}
	ids = lists.Union(ids)
	for _, id := range ids {
		if parent, err := b.Store.ForgottenAncestor(ctx, id, ids); err != nil {
			return result, err
		} else if parent != "" {
			return result, protocol.NewProblem(protocol.ProblemInvalid, "%s is a subagent of the forgotten chat %s; bring that back first", id, parent)
		}
	}
	defer b.Notify()
	missing, err := b.Catalog.ForWriting().Restore(ctx, ids)
	if err != nil {
		return result, err
	}
	result.Chats = len(ids) - len(missing)
	if result.Notes, err = lists.Try(ctx, missing, b.Catalog.WhyNotRestored); err != nil && len(ids) > 1 {
		err = fmt.Errorf("%d of %d chats came back: %w", result.Chats, len(ids), err)
	}
	return result, err
}

var errNoChatNamed = protocol.NewProblem(protocol.ProblemInvalid, "no chat is named; "+advice.FindID)

// Link puts chats on a branch, whatever the evidence says now or later.
func (b *Browser) Link(ctx context.Context, params protocol.LinkParams) (protocol.None, error) {
	return b.linkAll(ctx, params, true)
}

// Unlink takes chats off a branch, whatever the evidence says now or later.
func (b *Browser) Unlink(ctx context.Context, params protocol.LinkParams) (protocol.None, error) {
	return b.linkAll(ctx, params, false)
}

func (b *Browser) linkAll(ctx context.Context, params protocol.LinkParams, linked bool) (protocol.None, error) {
	links := lists.Map(params.IDs, func(id string) protocol.ManualLink { return protocol.ManualLink{ID: id, Linked: &linked} })
	_, err := b.SetLinks(ctx, protocol.ManualLinks{Folder: params.Folder, Branch: params.Branch, Links: links})
	return protocol.None{}, err
}

// SetLinks saves the user's word on some chats and a branch, and returns what undoes that.
func (b *Browser) SetLinks(ctx context.Context, params protocol.ManualLinks) (undo protocol.ManualLinks, err error) {
	if len(params.Links) == 0 {
		return undo, errNoChatNamed
	}
	w, err := b.quickWorkspace(ctx, params.Folder)
	if err != nil {
		return undo, err
	}
	links, err := lists.Try(ctx, params.Links, b.manualLink)
	if err != nil {
		return undo, err
	}
	branch, _, err := b.Catalog.BranchChats(ctx, w, params.Branch)
	if err != nil {
		return undo, err
	}
	if w.Outdated != nil { // the name may mean another branch by now
		return undo, w.Outdated
	}
	if branch == 0 {
		return undo, catalog.NoSuchBranch(w, params.Branch)
	}
	if slices.ContainsFunc(links, func(link linkdb.ManualLink) bool { return link.Linked != nil && !*link.Linked }) {
		if err := b.Store.GuardChoices(ctx); err != nil {
			return undo, err
		}
	}
	defer b.Notify()
	earlier, err := b.Store.Links.SetManualLinks(ctx, branch, links)
	return protocol.ManualLinks{Folder: params.Folder, Branch: cmp.Or(params.Branch, w.Branch), Links: lists.Map(earlier, func(link linkdb.ManualLink) protocol.ManualLink {
		return protocol.ManualLink{ID: link.ChatID, Linked: link.Linked}
	})}, err
}

// manualLink takes a subagent for the chat that started it.
func (b *Browser) manualLink(ctx context.Context, link protocol.ManualLink) (linkdb.ManualLink, error) {
	c, err := b.freshChat(ctx, link.ID)
	if err != nil {
		return linkdb.ManualLink{}, err
	}
	id, err := b.Store.Eldest(ctx, c.ID)
	return linkdb.ManualLink{ChatID: id, Linked: link.Linked}, err
}
