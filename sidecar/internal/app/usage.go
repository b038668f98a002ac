package app

import (
	"context"
	"slices"
	"time"

	"backstory/protocol"
	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/index"
)

// Usage totals the tokens and cost that Cursor recorded. A subagent's count with its parent's.
func (a *App) Usage(ctx context.Context, params protocol.UsageParams) (protocol.UsageResult, error) {
	if !slices.Contains([]protocol.UsageGrouping{protocol.ByBranch, protocol.ByModel, protocol.ByDay, protocol.ByChat}, params.By) {
		return protocol.UsageResult{}, protocol.NewProblem(protocol.ProblemInvalid, "usage cannot be grouped by %q; choose branch, model, day or chat", params.By)
	}
	repo, ids, err := a.usageScope(ctx, params)
	if err != nil {
		return protocol.UsageResult{}, err
	}
	rows, err := a.index.Rows(ctx, ids)
	if err != nil {
		return protocol.UsageResult{}, err
	}
	sums, counted := newUsageSums(params.By), map[string]bool{}
	for _, row := range rows {
		if err := a.addFamilyUsage(ctx, sums, row, counted); err != nil {
			return protocol.UsageResult{}, err
		}
	}
	result := sums.result()
	result.Repo = protocol.Known(repo)
	return result, nil
}

// usageScope is the whole machine outside a checkout, unless a branch was named.
func (a *App) usageScope(ctx context.Context, params protocol.UsageParams) (repo string, ids []string, err error) {
	if params.Folder != "" {
		w, err := a.catalog.Workspace(ctx, params.Folder)
		switch {
		case err == nil && params.Branch != "":
			_, ids, err = a.catalog.BranchChats(ctx, w, params.Branch)
			return string(w.Root), ids, err
		case err == nil:
			ids, err = a.index.Links.ChatsInRepo(ctx, w.RepoID)
			return string(w.Root), ids, err
		case params.Branch != "" || protocol.AsProblem(err).Kind != protocol.ProblemNoRepository:
			return "", nil, err
		}
	}
	if err := a.catalog.CatchUp(ctx); err != nil {
		return "", nil, err
	}
	ids, err = a.index.AllChats(ctx)
	return "", ids, err
}

// addFamilyUsage adds a chat and its subagents, less those that were counted with a fork of it.
func (a *App) addFamilyUsage(ctx context.Context, sums *usageSums, root index.Row, counted map[string]bool) error {
	family, err := a.index.Family(ctx, []string{root.ID})
	if err != nil {
		return err
	}
	members, err := a.index.Rows(ctx, family) // a subagent may be named and yet not be there
	if err != nil {
		return err
	}
	links, err := a.index.Links.ChatLinks(ctx, family)
	if err != nil {
		return err
	}
	for _, member := range members {
		id := member.ID
		if counted[id] {
			continue
		}
		counted[id] = true
		used, err := a.chatUsage(ctx, id)
		if err != nil {
			return err
		}
		used.root, used.repo = root, links[id].Repo
		sums.add(used)
	}
	return nil
}

func (a *App) chatUsage(ctx context.Context, id string) (used chatUsage, err error) {
	if used.head, err = a.index.Head(ctx, id); err != nil {
		return used, err
	}
	turns, err := a.index.TurnUsages(ctx, id)
	if err != nil {
		return used, err
	}
	links, err := a.index.Links.TurnLinks(ctx, id)
	if err != nil {
		return used, err
	}
	origin := ""
	for _, turn := range turns {
		if turn.CopiedFrom != "" {
			origin = turn.CopiedFrom
			continue
		}
		own := turnUsage{model: turn.Model, branch: links[turn.ID].Branch, tokens: turn.Tokens}
		if !turn.StartedAt.IsZero() {
			own.day = turn.StartedAt.In(a.config.Now().Location()).Format(time.DateOnly)
		}
		used.turns = append(used.turns, own)
	}
	used.costs = used.head.Costs
	if origin != "" && len(used.costs) > 0 {
		original, err := a.index.Head(ctx, origin)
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
