package browse

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"backstory/protocol"
	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/lists"
)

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
		return protocol.NewProblem(protocol.ProblemInvalid, "no chat is named; `backstory list --all` shows the ids")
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
	defer b.Notify()
	return b.Links.SetManualLinks(ctx, branch, lists.Map(chats, func(c *chat.Chat) string { return c.ID }), linked)
}

// ListBranches gives the repository's branches that have chats, most recently used first.
func (b *Browser) ListBranches(ctx context.Context, params protocol.FolderParams) (protocol.BranchesResult, error) {
	result := protocol.BranchesResult{Branches: []protocol.BranchSummary{}}
	w, err := b.quickWorkspace(ctx, params.Folder)
	if err != nil {
		return result, err
	}
	branches, err := b.Linker.Branches(ctx, w)
	if err != nil {
		return result, err
	}
	chats, err := b.Links.ChatsOnBranches(ctx, slices.Collect(maps.Values(branches)))
	if err != nil {
		return result, err
	}
	activity, err := b.lastActivity(ctx, slices.Concat(slices.Collect(maps.Values(chats))...))
	used := map[string]time.Time{}
	for name, branch := range branches {
		count := 0
		for _, id := range chats[branch] {
			if at, listed := activity[id]; listed {
				if count++; at.After(used[name]) {
					used[name] = at
				}
			}
		}
		if count > 0 {
			result.Branches = append(result.Branches, protocol.BranchSummary{Name: name, ChatCount: count, UpdatedAt: protocol.Known(used[name])})
		}
	}
	slices.SortFunc(result.Branches, func(a, b protocol.BranchSummary) int {
		return cmp.Or(used[b.Name].Compare(used[a.Name]), strings.Compare(a.Name, b.Name))
	})
	return result, err
}

// lastActivity has an entry for each of the chats that is listed.
func (b *Browser) lastActivity(ctx context.Context, ids []string) (map[string]time.Time, error) {
	rows, err := b.Store.Rows(ctx, ids)
	activity := map[string]time.Time{}
	for _, row := range rows {
		if !row.Subagent {
			activity[row.ID] = cmp.Or(row.UpdatedAt, row.CreatedAt)
		}
	}
	return activity, err
}

// ListUnplaced gives the chats that are on no branch, and in this repository or in none.
func (b *Browser) ListUnplaced(ctx context.Context, params protocol.FolderParams) (protocol.ChatsResult, error) {
	w, err := b.quickWorkspace(ctx, params.Folder)
	if err != nil {
		return protocol.ChatsResult{}, err
	}
	ids, err := b.Links.ChatsOnNoBranch(ctx, w.RepoID)
	if err != nil {
		return protocol.ChatsResult{}, err
	}
	chats, err := b.summaries(ctx, ids)
	return protocol.ChatsResult{Chats: chats}, err
}
