package linker

import (
	"context"
	"slices"

	"backstory/protocol"
	"backstory/sidecar/internal/blame"
	"backstory/sidecar/internal/index/linkdb"
	"backstory/sidecar/internal/link"
	"backstory/sidecar/internal/lists"
	"backstory/sidecar/internal/location"
)

const fateUnknown protocol.Fate = ""

// firstFate picks among those of a turn's edits. Work is gone only if none of it may be elsewhere.
func firstFate(fates ...protocol.Fate) protocol.Fate {
	for _, fate := range []protocol.Fate{protocol.FateDefaultBranch, protocol.FateOtherBranch, protocol.FateUncommitted, fateUnknown, protocol.FateGone} {
		if slices.Contains(fates, fate) {
			return fate
		}
	}
	return fateUnknown
}

// Fates says what became of the edits of some chats' turns, and of their subagents'. It is "" where that cannot be known.
func (l *Linker) Fates(ctx context.Context, roots []string) (map[TurnID]protocol.Fate, error) {
	ids, err := l.index.Family(ctx, roots)
	if err != nil {
		return nil, err
	}
	repos, err := l.links.ReposEditedBy(ctx, ids)
	if err != nil {
		return nil, err
	}
	// The caller has caught up with its own repository, and work may have been committed in another.
	if err := unlessUnwritable(l.updateRepos(ctx, repos)); err != nil {
		return nil, err
	}
	j := &judge{homes: map[string]int64{}, repos: map[int64]*repoFates{}, found: map[TurnID][]int64{}, fates: map[TurnID]protocol.Fate{}}
	if err := j.askRepos(ctx, l, ids); err != nil {
		return nil, err
	}
	if j.chats, err = l.links.ChatsWithEdits(ctx, ids); err != nil {
		return nil, err
	}
	for _, root := range roots {
		j.judgeChat(root, nil)
	}
	return j.fates, nil
}

// judge joins what each repository says of a turn.
type judge struct {
	chats family
	// homes are the chats' own repositories, and found those that have a word on a turn.
	homes map[string]int64
	found map[TurnID][]int64
	repos map[int64]*repoFates
	fates map[TurnID]protocol.Fate
}

func (j *judge) askRepos(ctx context.Context, l *Linker, ids []string) error {
	verdicts, err := l.links.Verdicts(ctx, ids)
	if err != nil {
		return err
	}
	known, err := l.links.Checkouts(ctx)
	if err != nil {
		return err
	}
	byRepo := map[int64][]linkdb.Verdict{}
	for _, verdict := range verdicts {
		if byRepo[verdict.Repo] = append(byRepo[verdict.Repo], verdict); verdict.Checkout != 0 {
			j.homes[verdict.ChatID] = verdict.Repo
		}
	}
	for id, verdicts := range byRepo {
		repo := &repoFates{roots: known.RootsOf(id), clones: known.Clones(id), turns: map[TurnID]protocol.Fate{}}
		if err := l.inRepoDespite(ctx, id, unlessUnwritable, func(p *repoPass) error { return repo.find(ctx, p, verdicts) }); err != nil {
			return err
		}
		j.repos[id] = repo
		for turn := range repo.turns {
			j.found[turn] = append(j.found[turn], id)
		}
	}
	return nil
}

// judgeChat gives a subagent's turn that has no edits the fate of the turn that it worked for, which is in served.
func (j *judge) judgeChat(id string, served []protocol.Fate) {
	if j.chats[id] == nil {
		return
	}
	c := j.chats.whole(id)
	var fates []protocol.Fate
	for i, turn := range c.Turns {
		if _, judged := j.fates[TurnID{id, turn.ID}]; judged {
			return // a fork shares its original's subagents
		}
		fate := protocol.FateNoEdits
		if len(turn.Edits) > 0 {
			fate = j.fateOf(c, turn)
		} else if i < len(served) {
			fate = served[i]
		}
		j.fates[TurnID{id, turn.ID}], fates = fate, append(fates, fate)
	}
	ownersOf := c.Owners()
	for _, child := range c.CalledFirst(j.chats[id].Subagents) {
		if subagent := j.chats[child]; subagent != nil && len(subagent.Turns) > 0 {
			owners := ownersOf(&subagent.Chat)
			j.judgeChat(child, lists.Map(owners, func(owner int) protocol.Fate { return fates[owner] }))
		}
	}
}

func (j *judge) fateOf(c *link.Chat, turn link.Turn) protocol.Fate {
	id, home := TurnID{c.ID, turn.ID}, j.repos[j.homes[c.ID]]
	if home == nil {
		home = &repoFates{}
	}
	var fates []protocol.Fate
	for _, repo := range j.found[id] {
		// That a clone cannot tell is no doubt about the repository in which the edit was made.
		if fate := j.repos[repo].turns[id]; fate != fateUnknown || !slices.Contains(home.clones, repo) {
			fates = append(fates, fate)
		}
	}
	switch {
	case !home.readable:
		fates = append(fates, fateUnknown)
	case c.Unchosen || slices.ContainsFunc(turn.Edits, home.turnedDown):
		fates = append(fates, protocol.FateGone)
	}
	if !c.Unchosen && slices.ContainsFunc(turn.Edits, func(edit blame.Edit) bool { return edit.ID == linkdb.Untraceable }) {
		fates = append(fates, fateUnknown)
	}
	return firstFate(fates...)
}

// turnedDown reports whether an edit is one to this repository that was never applied.
func (r *repoFates) turnedDown(edit blame.Edit) bool {
	return edit.ID == 0 && (!location.IsRooted(edit.Path) || slices.ContainsFunc(r.roots, func(root location.Location) bool {
		return root.Contains(location.Parse(edit.Path))
	}))
}
