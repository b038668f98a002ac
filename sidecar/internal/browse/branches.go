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
	"backstory/sidecar/internal/linker"
	"backstory/sidecar/internal/lists"
)

// ListBranches gives the repository's branches that have chats, most recently used first.
func (b *Browser) ListBranches(ctx context.Context, params protocol.FolderParams) (protocol.BranchesResult, error) {
	w, err := b.quickWorkspace(ctx, params.Folder)
	if err != nil {
		return protocol.BranchesResult{}, err
	}
	known, err := b.knownBranches(ctx, w)
	return branchesResult(known, func(branch knownBranch) bool { return branch.ChatCount > 0 }), err
}

// ListLinkable gives the branches that git has or that have chats, less those that all of some chats are on.
func (b *Browser) ListLinkable(ctx context.Context, params protocol.LinkableParams) (result protocol.BranchesResult, err error) {
	w, err := b.quickWorkspace(ctx, params.Folder)
	if err != nil {
		return result, err
	}
	known, err := b.knownBranches(ctx, w)
	if err != nil {
		return result, err
	}
	if at := slices.IndexFunc(known, func(branch knownBranch) bool { return branch.Name == w.Branch }); at > 0 {
		known = slices.Concat(known[at:at+1], known[:at], known[at+1:])
	}
	tips, err := b.branchTips(ctx, w)
	return branchesResult(known, func(branch knownBranch) bool {
		exists := w.Root.IsRemote() || tips[branch.Name] != "" || branch.Name == w.Branch
		return (exists || branch.ChatCount > 0) && (len(params.IDs) == 0 || len(lists.Without(params.IDs, branch.chats)) > 0)
	}), err
}

// branchTips is empty for a repository on another machine, of which only the reflog is read.
func (b *Browser) branchTips(ctx context.Context, w *linker.Workspace) (map[string]string, error) {
	if w.Root.IsRemote() {
		return nil, nil
	}
	git, err := b.Catalog.Linker.Git(ctx, w)
	if err != nil {
		return nil, err
	}
	defer func() { _ = git.Close() }()
	return git.Branches(ctx)
}

type knownBranch struct {
	protocol.BranchSummary
	chats []string
	used  time.Time
}

// knownBranches lists all that a name can mean, deleted ones too, most recently used first.
func (b *Browser) knownBranches(ctx context.Context, w *linker.Workspace) (known []knownBranch, err error) {
	history, err := b.Catalog.Linker.History(ctx, w)
	if err != nil {
		return nil, err
	}
	names := lists.Filter(slices.Collect(maps.Keys(history.Names)), func(name string) bool { return history.Named(name) != 0 })
	chats, err := b.Store.Links.ChatsOnBranches(ctx, lists.Map(names, history.Named))
	if err != nil {
		return nil, err
	}
	activity, err := b.lastActivity(ctx, slices.Concat(slices.Collect(maps.Values(chats))...))
	for _, name := range names {
		var branch knownBranch
		for _, id := range chats[history.Named(name)] {
			if at, listed := activity[id]; listed {
				branch.chats, branch.used = append(branch.chats, id), clock.Latest(branch.used, at)
			}
		}
		branch.BranchSummary = protocol.BranchSummary{Name: name, ChatCount: len(branch.chats), UpdatedAt: protocol.Known(branch.used)}
		known = append(known, branch)
	}
	slices.SortFunc(known, func(a, b knownBranch) int { return cmp.Or(b.used.Compare(a.used), strings.Compare(a.Name, b.Name)) })
	return known, err
}

func branchesResult(known []knownBranch, keep func(knownBranch) bool) protocol.BranchesResult {
	return protocol.BranchesResult{Branches: lists.Map(lists.Filter(known, keep), func(branch knownBranch) protocol.BranchSummary { return branch.BranchSummary })}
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
