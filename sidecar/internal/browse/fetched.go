package browse

import (
	"context"
	"fmt"

	"github.com/cespare/xxhash/v2"

	"backstory/protocol"
	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/index"
	"backstory/sidecar/internal/lists"
	"backstory/sidecar/internal/location"
	"backstory/sidecar/internal/wire"
)

// ListFetched gives the repository's pull requests whose chats are loaded, the latest fetch first.
func (b *Browser) ListFetched(ctx context.Context, params protocol.FolderParams) (protocol.FetchedResult, error) {
	result := protocol.FetchedResult{Pulls: []protocol.FetchedPull{}}
	w, err := b.quickWorkspace(ctx, params.Folder)
	if err != nil {
		return result, err
	}
	pulls, err := b.Store.FetchedPulls(ctx, w.RepoID)
	if err != nil {
		return result, err
	}
	for _, pull := range pulls {
		chats, err := b.Catalog.FetchedFrom(ctx, pull)
		if err != nil {
			return result, err
		}
		if len(chats) > 0 {
			result.Pulls = append(result.Pulls, protocol.FetchedPull{
				AuthoredPull: protocol.AuthoredPull{PullRequest: pull.PullRequest, Author: pull.Author}, Chats: lists.Map(chats, wire.FetchedSummary),
			})
		}
	}
	return result, nil
}

func fetchedOutline(c *chat.Chat) protocol.Outline {
	return protocol.Outline{
		ChatFacts: wire.Facts(c, wire.FetchedSummary(c)), Files: []protocol.ChangedFile{},
		Turns: lists.Map(c.Turns, func(turn chat.Turn) protocol.TurnOutline {
			return protocol.TurnOutline{
				ID: turn.ID, Prompt: chat.PromptExcerpt(turn.Prompt, index.ExcerptLength), StepCount: len(turn.Steps),
				Revision: fmt.Sprintf("%x", xxhash.Sum64String(fmt.Sprint(turn))),
			}
		}),
	}
}

// searchFetched reads the chats themselves: they are few and short, and are kept out of the search index.
func (b *Browser) searchFetched(ctx context.Context, query index.Query, folder string) (hits []protocol.SearchHit, err error) {
	if held, err := b.Store.HasFetched(ctx, ""); err != nil || !held {
		return nil, err
	}
	var repoID int64
	if folder != "" {
		w, err := b.Catalog.Locate(ctx, location.Parse(folder))
		if err != nil {
			return nil, err
		}
		repoID = w.RepoID
	}
	chats, err := b.Catalog.FetchedIn(ctx, repoID)
	for _, c := range chats {
		if hit, snippet, found := query.FindIn(chat.Family{c}); found {
			hits = append(hits, wireHit(wire.FetchedSummary(c), hit, snippet))
		}
	}
	return hits, err
}
