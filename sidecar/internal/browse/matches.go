package browse

import (
	"context"
	"slices"

	"backstory/protocol"
	"backstory/sidecar/internal/lists"
)

// newestSearched bounds the wait for a count, which has to unpack each chat.
const newestSearched = 100

// CountMatches says how much each of some patterns hides in the chats that are named, and those around a folder.
func (b *Browser) CountMatches(ctx context.Context, patterns []string, folder string, named []string) ([]protocol.AddedPattern, error) {
	ids, err := b.chatsAround(ctx, folder)
	if err != nil {
		return nil, err
	}
	counts := lists.Map(patterns, func(pattern string) protocol.AddedPattern { return protocol.AddedPattern{Pattern: pattern} })
	for _, id := range lists.Union(ids, named) {
		family, err := b.Catalog.Family(ctx, id)
		if err != nil {
			return nil, err
		}
		for i := range counts {
			places, err := b.Gate.CountMatches(counts[i].Pattern, family)
			if err != nil {
				return nil, err
			}
			counts[i].Places += places
			counts[i].Chats += min(places, 1)
			counts[i].Searched++
		}
	}
	return counts, nil
}

// chatsAround gives the chats of a folder's branch and the newest of its repository, or outside one, of the machine.
func (b *Browser) chatsAround(ctx context.Context, folder string) (ids []string, err error) {
	newest := func(ids []string) []string { return ids[:min(len(ids), newestSearched)] }
	if folder == "" {
		if err := b.Catalog.CatchUp(ctx); err != nil {
			return nil, err
		}
		ids, err = b.Store.AllChats(ctx)
		return newest(ids), err
	}
	w, err := b.Catalog.Workspace(ctx, folder)
	if err != nil {
		return nil, err
	}
	if w.Branch != "" {
		if _, ids, err = b.Catalog.BranchChats(ctx, w, ""); err != nil {
			return nil, err
		}
	}
	inRepo, err := b.Store.Links.ChatsInRepo(ctx, w.RepoID)
	return slices.Concat(ids, newest(inRepo)), err
}
