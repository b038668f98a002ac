package app

import (
	"context"
	"strings"

	"backstory/protocol"
	"backstory/sidecar/internal/index"
)

// hitsWithSnippets bounds the turns that one search unpacks.
const hitsWithSnippets = 50

// SearchChats finds the chats that hold all the words of a query, best first.
func (a *App) SearchChats(ctx context.Context, params protocol.SearchParams) (protocol.SearchResult, error) {
	result := protocol.SearchResult{Hits: []protocol.SearchHit{}}
	hits, err := a.searchHits(ctx, params)
	if err != nil {
		return result, err
	}
	summaries, err := a.summaries(ctx, mapped(hits, func(hit index.Hit) string { return hit.ChatID }))
	if err != nil {
		return result, err
	}
	byID := make(map[string]protocol.Summary, len(summaries))
	for _, summary := range summaries {
		byID[summary.ID] = summary
	}
	for i, hit := range hits {
		summary, stillThere := byID[hit.ChatID]
		if !stillThere {
			continue
		}
		found := protocol.SearchHit{Summary: summary, TurnID: protocol.Known(hit.TurnID)}
		if i < hitsWithSnippets && hit.TurnID != "" {
			text, err := a.index.HitText(ctx, hit)
			if err != nil {
				return result, err
			}
			found.Snippet = index.Snippet(text, params.Query)
		}
		result.Hits = append(result.Hits, found)
	}
	return result, nil
}

func (a *App) searchHits(ctx context.Context, params protocol.SearchParams) ([]index.Hit, error) {
	if strings.TrimSpace(params.Query) == "" {
		return nil, protocol.NewProblem(protocol.ProblemInvalid, "there is nothing to search for; give at least one word")
	}
	within, err := a.searchScope(ctx, params.Folder)
	if err != nil || len(within) == 0 {
		return nil, err
	}
	hits, err := a.index.Search(ctx, params.Query, within)
	if params.Limit > 0 {
		hits = hits[:min(params.Limit, len(hits))]
	}
	return hits, err
}

// searchScope lists the chats of a folder's repository, or with no folder of the machine, newest first.
func (a *App) searchScope(ctx context.Context, folder string) ([]string, error) {
	if folder == "" {
		if !a.session.isWatching() {
			if err := a.catchUpAll(ctx); err != nil {
				return nil, err
			}
		}
		return a.index.AllChats(ctx)
	}
	w, err := a.quickWorkspace(ctx, folder)
	if err != nil {
		return nil, err
	}
	ids, err := a.index.ChatsInRepo(ctx, w.RepoID)
	if err != nil {
		return nil, err
	}
	return a.index.Listed(ctx, ids)
}
