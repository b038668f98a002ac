// Package usage totals the tokens and cost of chats.
package usage

import (
	"context"
	"slices"
	"time"

	"backstory/protocol"
	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/index"
	"backstory/sidecar/internal/linker"
)

// Reporter is safe for concurrent use.
type Reporter struct {
	Store interface {
		AllChats(ctx context.Context) ([]string, error)
		Family(ctx context.Context, ids []string) ([]string, error)
		Head(ctx context.Context, id string) (*chat.Chat, error)
		Rows(ctx context.Context, ids []string) ([]index.Row, error)
		TurnUsages(ctx context.Context, chatID string) ([]index.TurnUsage, error)
	}
	Links interface {
		ChatLinks(ctx context.Context, ids []string) (map[string]chat.Links, error)
		ChatsInRepo(ctx context.Context, repoID int64) ([]string, error)
		TurnLinks(ctx context.Context, chatID string) (map[string]chat.TurnLinks, error)
	}
	Catalog interface {
		BranchChats(ctx context.Context, w *linker.Workspace, name string) (branchID int64, ids []string, err error)
		CatchUp(ctx context.Context) error
		Workspace(ctx context.Context, folder string) (*linker.Workspace, error)
	}
	// Fates says what became of the edits of some chats and their subagents.
	Fates func(ctx context.Context, ids []string) (map[linker.TurnID]protocol.Fate, error)
	// Now gives the time zone in which days are counted.
	Now func() time.Time
}

// Usage totals the tokens and cost that the agents recorded. A subagent's count with its parent's.
func (r *Reporter) Usage(ctx context.Context, params protocol.UsageParams) (protocol.UsageResult, error) {
	if !slices.Contains(protocol.UsageGroupings(), params.By) {
		return protocol.UsageResult{}, protocol.NewProblem(protocol.ProblemInvalid, "usage cannot be grouped by %q; choose branch, model, day, chat, landed or agent", params.By)
	}
	totals := newSums(params.By)
	if params.Since != "" {
		since, err := protocol.ParseSince(params.Since, r.Now().Location())
		if err != nil {
			return protocol.UsageResult{}, err
		}
		totals.since = since
	}
	repo, ids, err := r.scope(ctx, params)
	if err != nil {
		return protocol.UsageResult{}, err
	}
	rows, err := r.Store.Rows(ctx, ids)
	if err != nil {
		return protocol.UsageResult{}, err
	}
	if params.By == protocol.ByLanded {
		if totals.fates, err = r.Fates(ctx, ids); err != nil {
			return protocol.UsageResult{}, err
		}
	}
	counted := map[string]bool{}
	for _, row := range rows {
		if err := r.addFamily(ctx, totals, row, counted); err != nil {
			return protocol.UsageResult{}, err
		}
	}
	result := totals.result()
	result.Repo = protocol.Known(repo)
	return result, nil
}

// scope is the whole machine outside a checkout, unless a branch was named.
func (r *Reporter) scope(ctx context.Context, params protocol.UsageParams) (repo string, ids []string, err error) {
	if params.Folder != "" {
		w, err := r.Catalog.Workspace(ctx, params.Folder)
		switch {
		case err == nil && params.Branch != "":
			_, ids, err = r.Catalog.BranchChats(ctx, w, params.Branch)
			return string(w.Root), ids, err
		case err == nil:
			ids, err = r.Links.ChatsInRepo(ctx, w.RepoID)
			return string(w.Root), ids, err
		case params.Branch != "" || !protocol.IsProblem(err, protocol.ProblemNoRepository):
			return "", nil, err
		}
	}
	if err := r.Catalog.CatchUp(ctx); err != nil {
		return "", nil, err
	}
	ids, err = r.Store.AllChats(ctx)
	return "", ids, err
}

// addFamily adds a chat and its subagents, less those that were counted with a fork of it.
func (r *Reporter) addFamily(ctx context.Context, totals *sums, root index.Row, counted map[string]bool) error {
	family, err := r.Store.Family(ctx, []string{root.ID})
	if err != nil {
		return err
	}
	members, err := r.Store.Rows(ctx, family) // a subagent may be named and yet not be there
	if err != nil {
		return err
	}
	links, err := r.Links.ChatLinks(ctx, family)
	if err != nil {
		return err
	}
	for _, member := range members {
		if counted[member.ID] {
			continue
		}
		counted[member.ID] = true
		used, err := r.chatUsage(ctx, member.ID, totals.since)
		if err != nil {
			return err
		}
		used.root, used.repo = root, links[member.ID].Repo
		totals.add(used)
	}
	return nil
}

func (r *Reporter) chatUsage(ctx context.Context, id string, since time.Time) (used chatUsage, err error) {
	if used.head, err = r.Store.Head(ctx, id); err != nil {
		return used, err
	}
	turns, err := r.Store.TurnUsages(ctx, id)
	if err != nil {
		return used, err
	}
	links, err := r.Links.TurnLinks(ctx, id)
	if err != nil {
		return used, err
	}
	used.side = sideOf(used.head.CreatedAt, used.head.UpdatedAt, since)
	origin, sides := "", turnSides(used.head, turns, since)
	for i, turn := range turns {
		if turn.CopiedFrom != "" {
			origin = turn.CopiedFrom
			continue
		}
		own := turnUsage{id: turn.ID, model: turn.Model, branch: links[turn.ID].Branch, tokens: turn.Tokens, side: sides[i]}
		if !turn.StartedAt.IsZero() {
			own.day = turn.StartedAt.In(r.Now().Location()).Format(time.DateOnly)
		}
		used.turns = append(used.turns, own)
	}
	used.costs = used.head.Costs
	if origin != "" && len(used.costs) > 0 {
		original, err := r.Store.Head(ctx, origin)
		if err != nil {
			return used, err
		}
		used.costs = costsSinceFork(used.head, original)
	}
	return used, nil
}

// costsSinceFork takes off what a fork may have inherited, since nothing in its record says whether it did.
// A cost below the original's is the fork's own only if the original has stood still since.
func costsSinceFork(fork, original *chat.Chat) []chat.Cost {
	var own []chat.Cost
	for _, cost := range fork.Costs {
		for _, earlier := range original.Costs {
			if earlier.Model == cost.Model && (cost.Cents >= earlier.Cents || original.UpdatedAt.After(fork.CreatedAt)) {
				cost.Cents -= earlier.Cents
			}
		}
		if cost.Cents > 0 {
			own = append(own, cost)
		}
	}
	return own
}
