package recall

import (
	"context"
	"regexp"
	"strings"

	"backstory/protocol"
	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/index"
	"backstory/sidecar/internal/lists"
	"backstory/sidecar/internal/location"
	"backstory/sidecar/internal/outbound"
)

// Search gives the chats that hold all the words, best first.
//
// The index has secrets and withheld turns as they were written, and a hit inside one would let it be guessed letter by
// letter. So it only names candidates: which are found, at which turn, and on how many pages rests on released text alone.
func (r *Recall) Search(ctx context.Context, params SearchParams) (result Page, err error) {
	query := index.ParseQuery(params.Query)
	if query.IsEmpty() {
		return result, protocol.NewProblem(protocol.ProblemInvalid, "the query is empty; give at least one word")
	}
	candidates, err := r.candidates(ctx, query)
	if err != nil {
		return result, err
	}
	query = index.ParseQuery(r.withReleasedPaths(params.Query))
	found := []ListedChat{}
	for _, id := range candidates {
		if params.Page >= 0 && len(found) > max(params.Page, 1)*searchPageSize {
			break
		}
		released, err := r.load(ctx, id, parts{subagents: true, keep: withoutDetails}, outbound.Asked{})
		if outbound.IsWithheld(err) {
			continue
		} else if err != nil {
			return result, err
		}
		if hit, snippet, ok := query.FindIn(released.Family()); ok {
			item := listed(released)
			item.TurnID, item.SubagentID, item.Snippet = hit.TurnID, hit.SubagentID(), snippet
			found = append(found, item)
		}
	}
	result.Chats, result.NextPage, err = pageOf(found, params.Page, searchPageSize)
	return result, err
}

func (r *Recall) candidates(ctx context.Context, query index.Query) ([]string, error) {
	hits, err := r.Store.Search(ctx, query, lists.Without(r.chats, idsOf(r.fetched)), 0)
	fetched := lists.Filter(r.fetched, func(c *chat.Chat) bool {
		_, _, found := query.FindIn(chat.Family{c})
		return found
	})
	return append(lists.Map(hits, func(hit index.Hit) string { return hit.ChatID }), idsOf(fetched)...), err
}

// withReleasedPaths cuts from a query the folders that released text does not name. The gate cannot do this: it would turn
// a rightly guessed secret into its placeholder, and that would be found.
func (r *Recall) withReleasedPaths(query string) string {
	for _, folder := range []string{string(r.workspace.Root), r.Gate.Home} {
		if folder != "" {
			anySpelling := strings.ReplaceAll(regexp.QuoteMeta(strings.ToValidUTF8(location.Slashed(folder), "")+"/"), "/", `[/\\]`)
			query = regexp.MustCompile("(?i)"+anySpelling).ReplaceAllString(query, "")
		}
	}
	return query
}
