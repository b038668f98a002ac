package browse

import (
	"context"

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
	query := index.ParseQuery(params.Query)
	if query.Deep = params.Deep; query.IsEmpty() {
		return result, protocol.NewProblem(protocol.ProblemInvalid, "there is nothing to search for; give at least one word")
	}
	hits, err := b.searchHits(ctx, query, params)
	if err != nil {
		return result, err
	}
	var summaries []protocol.Summary
	var snippets []string
	if err := bug.Together(func() (err error) {
		summaries, err = b.summaries(ctx, lists.Map(hits, func(hit index.Hit) string { return hit.ChatID }))
		return err
	}, func() (err error) {
		snippets, err = b.snippets(ctx, hits, query)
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
			result.Hits = append(result.Hits, wireHit(summary, hit, snippets[i]))
		}
	}
	fetched, err := b.searchFetched(ctx, query, params.Folder)
	if result.Hits = append(result.Hits, fetched...); params.Limit > 0 {
		result.Hits = result.Hits[:min(params.Limit, len(result.Hits))]
	}
	return result, err
}

func wireHit(summary protocol.Summary, hit index.Hit, snippet string) protocol.SearchHit {
	return protocol.SearchHit{Summary: summary, TurnID: protocol.Known(hit.TurnID), SubagentID: hit.SubagentID(), Snippet: snippet}
}

func (b *Browser) snippets(ctx context.Context, hits []index.Hit, query index.Query) (snippets []string, err error) {
	snippets = make([]string, len(hits))
	for i, hit := range hits[:min(len(hits), hitsWithSnippets)] {
		if snippets[i], err = b.Store.Snippet(ctx, query, hit); err != nil {
			return nil, err
		}
	}
	return snippets, nil
}

func (b *Browser) searchHits(ctx context.Context, query index.Query, params protocol.SearchParams) ([]index.Hit, error) {
	var hits []index.Hit
	search := func() error {
		within, err := b.searchScope(ctx, params.Folder)
		if err == nil && len(within) > 0 {
			hits, err = b.Store.Search(ctx, query, within, params.Limit)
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
