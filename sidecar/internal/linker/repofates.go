package linker

import (
	"context"
	"maps"
	"slices"

	"backstory/protocol"
	"backstory/sidecar/internal/blame"
	"backstory/sidecar/internal/index/linkdb"
	"backstory/sidecar/internal/link"
	"backstory/sidecar/internal/lists"
	"backstory/sidecar/internal/location"
)

// repoFates is what one repository says of the turns that edited it.
type repoFates struct {
	roots  []location.Location
	clones []int64
	// readable means that it is on this machine, and that its branches can be listed.
	readable bool
	// turns leaves out those that edited only files which git ignores.
	turns map[TurnID]protocol.Fate
}

// find reads git once for all the turns, and only for those that the index does not show on the default branch.
func (r *repoFates) find(ctx context.Context, p *repoPass, verdicts []linkdb.Verdict) error {
	open := map[TurnID]link.TurnResult{}
	for _, verdict := range verdicts {
		for id, result := range verdict.Turns {
			if turn := (TurnID{verdict.ChatID, id}); result.Edited {
				r.turns[turn], open[turn] = fateUnknown, result
			}
		}
	}
	if p.objects(ctx) == nil {
		return ctx.Err()
	}
	tips, err := p.git.Branches(ctx)
	if r.readable = err == nil; !r.readable {
		return ctx.Err()
	}
	mainline, err := p.links.MainlineCommits(ctx, p.id)
	if err != nil {
		return err
	}
	r.settle(open, protocol.FateDefaultBranch, landedIn(lists.Set(mainline)))

	pushed, err := p.tipsOnOrigin(ctx, open)
	if err != nil {
		return err
	}
	var sought []string
	for _, result := range open {
		sought = append(sought, slices.Concat(result.Landings...)...)
	}
	walk := newTipWalk(ctx, p.git, sought)
	r.settle(open, protocol.FateDefaultBranch, landedIn(walk.from(ctx, p.bases(ctx))))
	r.settle(open, protocol.FateOtherBranch, landedIn(walk.from(ctx, slices.AppendSeq(pushed, maps.Values(tips)))))
	r.settle(open, protocol.FateUncommitted, func(result link.TurnResult) bool { return result.Uncommitted })
	heads := lists.Map(p.checkouts.Present(), func(c *linkdb.Checkout) string { return c.Head.Commit })
	r.settle(open, fateUnknown, landedIn(walk.from(ctx, lists.Distinct(heads))))
	if len(open) == 0 || p.progress.Problem != "" {
		return ctx.Err()
	}
	return r.findGone(ctx, p, open)
}

func (r *repoFates) settle(open map[TurnID]link.TurnResult, fate protocol.Fate, holds func(link.TurnResult) bool) {
	for turn, result := range open {
		if holds(result) {
			r.turns[turn] = fate
			delete(open, turn)
		}
	}
}

func landedIn(commits map[string]bool) func(link.TurnResult) bool {
	return func(result link.TurnResult) bool {
		return slices.ContainsFunc(slices.Concat(result.Landings...), func(hash string) bool { return commits[hash] })
	}
}

// tipsOnOrigin are those of the branches that some turns wrote in, under any name that they have had.
func (p *repoPass) tipsOnOrigin(ctx context.Context, turns map[TurnID]link.TurnResult) (tips []string, err error) {
	history, err := p.loadHistory(ctx)
	if err != nil {
		return nil, err
	}
	written := map[int64]bool{}
	for _, result := range turns {
		maps.Copy(written, lists.Set(result.WroteIn))
	}
	for name, spans := range history.Names {
		if slices.ContainsFunc(spans, func(span link.NameSpan) bool { return written[span.Branch] }) {
			if tip, err := p.git.Resolve(ctx, "refs/remotes/origin/"+name); err == nil {
				tips = append(tips, tip)
			}
		}
	}
	return tips, nil
}

// findGone takes the turns whose edits were found nowhere. They are gone only if they would have been found.
func (r *repoFates) findGone(ctx context.Context, p *repoPass, missing map[TurnID]link.TurnResult) error {
	ids := lists.Map(slices.Collect(maps.Keys(missing)), func(turn TurnID) string { return turn.Chat })
	placements, err := p.links.Placements(ctx, p.id, lists.Distinct(ids))
	if err != nil {
		return err
	}
	var paths []string
	since := stillThere
	for _, placement := range placements {
		first, _ := placement.FirstEdit()
		paths, since = slices.AppendSeq(paths, maps.Keys(placement.Files())), min(since, first)
	}
	ignored, _ := p.git.Ignored(ctx, lists.Without(lists.Distinct(paths), []string{link.CommitsPath})) // without the git program, none is
	horizon := p.horizon(ctx, since)
	logs := map[int64]link.Log{}
	for _, c := range p.checkouts {
		if logs[c.ID], err = p.links.CheckoutLog(ctx, c.ID); err != nil {
			return err
		}
	}
	for id, placement := range placements {
		for i, start := range placement.Starts() {
			turn := TurnID{id, placement.Turns[i].ID}
			switch result, sought := missing[turn]; {
			case !sought:
			case !slices.ContainsFunc(placement.Turns[i].Edits, func(edit blame.Edit) bool { return !ignored[edit.Path] }):
				delete(r.turns, turn)
			case horizon != 0 && start <= horizon:
			case len(result.Landings) > 0:
				r.turns[turn] = protocol.FateGone
			case p.seesWorkIn(placement.Checkout) && !logs[placement.Checkout].NextCommitMerges(start):
				if r.turns[turn], err = p.fateOfUnfound(ctx, placement.Turns[i].Edits); err != nil {
					return err
				}
			}
		}
	}
	return ctx.Err()
}

func (p *repoPass) fateOfUnfound(ctx context.Context, edits []blame.Edit) (protocol.Fate, error) {
	diffs, err := p.links.Diffs(ctx, lists.Map(edits, func(edit blame.Edit) int64 { return edit.ID }))
	for _, diff := range diffs {
		if !blame.NewPatch(diff).IsTraceable() {
			return fateUnknown, err
		}
	}
	return protocol.FateGone, err
}

// horizon is the moment up to which the default branch's commits are not traced, or 0 if all since some moment are.
func (p *repoPass) horizon(ctx context.Context, since link.Moment) (horizon link.Moment) {
	for _, base := range lists.Distinct(p.bases(ctx)) {
		for i, commit := range p.git.NewAncestry(mostAncestors).Since(ctx, base, since.Time()) {
			if i == mostAncestors-1 || p.git.IsShallowEnd(commit.Hash) {
				horizon = max(horizon, link.MomentOf(commit.CommitTime))
			}
		}
	}
	return horizon
}

// seesWorkIn reports whether new work is traced in a checkout, or if that is not there, in any other.
func (p *repoPass) seesWorkIn(checkout int64) bool {
	present := p.checkouts.Present()
	if own := lists.Find(present, func(c *linkdb.Checkout) bool { return c.ID == checkout }); own != nil {
		return hasOwnChanges(own)
	}
	return slices.ContainsFunc(present, hasOwnChanges)
}
