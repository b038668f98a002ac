package browse

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"backstory/protocol"
	"backstory/sidecar/internal/clock"
	"backstory/sidecar/internal/lists"
)

// ListBranches gives the repository's branches that have chats, most recently used first.
func (b *Browser) ListBranches(ctx context.Context, params protocol.FolderParams) (protocol.BranchesResult, error) {
	result := protocol.BranchesResult{Branches: []protocol.BranchSummary{}}
	w, err := b.quickWorkspace(ctx, params.Folder)
	if err != nil {
		return result, err
	}
	history, err := b.Catalog.Linker.History(ctx, w.RepoID)
	if err != nil {
		return result, err
	}
	chats, err := b.Store.Links.ChatsOnBranches(ctx, lists.Map(slices.Collect(maps.Keys(history.Names)), history.Named))
	if err != nil {
		return result, err
	}
	activity, err := b.lastActivity(ctx, slices.Concat(slices.Collect(maps.Values(chats))...))
	used := map[string]time.Time{}
	for name := range history.Names {
		count := 0
		for _, id := range chats[history.Named(name)] {
			if at, listed := activity[id]; listed {
				count, used[name] = count+1, clock.Latest(used[name], at)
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
