package browse

import (
	"context"
	"strings"

	"backstory/protocol"
	"backstory/sidecar/internal/bug"
	"backstory/sidecar/internal/index"
	"backstory/sidecar/internal/lists"
)

// hitsWithSnippets bounds the turns that one search unpacks.
const hitsWithSnippets = 50

// SearchChats finds the chats that hold all the words of a query, best first.
func (b *Browser) SearchChats(ctx context.Context, params protocol.SearchParams) (protocol.SearchResult, error) {
	result := protocol.SearchResult{Hits: []protocol.SearchHit{}}
	hits, err := b.searchHits(ctx, params)
	if err != nil {
		return result, err
	}
	var summaries []protocol.Summary
	var snippets []string
	if err := bug.Together(func() (err error) {
		summaries, err = b.summaries(ctx, lists.Map(hits, func(hit index.Hit) string { return hit.ChatID }))
		return err
	}, func() (err error) {
		snippets, err = b.snippets(ctx, hits, params.Query)
		return err
	}); err != nil {
		return result, err
	}
	byID := make(map[string]protocol.Summary, len(summaries))
	for _, summary := range summaries {
		byID[summary.ID] = summary
	}
	for i, hit := range hits {
		if summary, stillThere := byID[hit.ChatID]; stillThere {
			result.Hits = append(result.Hits, protocol.SearchHit{Summary: summary, TurnID: protocol.Known(hit.TurnID), Snippet: snippets[i]})
		}
	}
	fetched, err := b.searchFetched(ctx, params)
	if result.Hits = append(result.Hits, fetched...); params.Limit > 0 {
		result.Hits = result.Hits[:min(params.Limit, len(result.Hits))]
	}
	return result, err
}

func (b *Browser) snippets(ctx context.Context, hits []index.Hit, query string) ([]string, error) {
	snippets := make([]string, len(hits))
	for i, hit := range hits[:min(len(hits), hitsWithSnippets)] {
		if hit.TurnID == "" {
			continue
		}
		text, err := b.Store.HitText(ctx, hit)
		if err != nil {
			return nil, err
		}
		snippets[i] = index.Snippet(text, query)
	}
	return snippets, nil
}

func (b *Browser) searchHits(ctx context.Context, params protocol.SearchParams) ([]index.Hit, error) {
	if strings.TrimSpace(params.Query) == "" {
		return nil, protocol.NewProblem(protocol.ProblemInvalid, "there is nothing to search for; give at least one word")
	}
	var hits []index.Hit
	search := func() error {
		within, err := b.searchScope(ctx, params.Folder)
		if err == nil && len(within) > 0 {
			hits, err = b.Store.Search(ctx, params.Query, within)
		}
		return err
	}
	var err error
	if params.Folder == "" && !b.Window.IsWatching() {
		// Which chats are found on the whole machine does not depend on their links.
		err = b.Catalog.CatchUpBeside(ctx, search)
	} else {
		err = search()
	}
	if params.Limit > 0 {
		hits = hits[:min(params.Limit, len(hits))]
	}
	return hits, err
}

// searchScope lists the chats of a folder's repository, or with no folder of the machine, newest first.
func (b *Browser) searchScope(ctx context.Context, folder string) ([]string, error) {
	if folder == "" {
		return b.Store.AllChats(ctx)
	}
	w, err := b.quickWorkspace(ctx, folder)
	if err != nil {
		return nil, err
	}
	return b.Store.Links.ChatsInRepo(ctx, w.RepoID)
}
