package linkdb

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/index/internal/db"
	"backstory/sidecar/internal/link"
	"backstory/sidecar/internal/lists"
)

// pairing is a chat on a branch.
type pairing struct {
	chat   string
	branch int64
}

// evidenceOf returns the evidence that meets a condition on chat_id and branch_id, with the user's word laid over it.
func (s *Store) evidenceOf(ctx context.Context, condition string, args ...any) (map[pairing]link.BranchEvidence, error) {
	byPair := map[pairing]link.BranchEvidence{}
	var pair pairing
	var evidence link.BranchEvidence
	if err := db.EachRow(ctx, s.archive, []any{&pair.chat, &pair.branch, db.FromJSON(&evidence)}, func() { byPair[pair], evidence = evidence, link.BranchEvidence{} },
		`SELECT chat_id, branch_id, tie FROM link_ties WHERE `+condition, args...); err != nil {
		return nil, err
	}
	var linked bool
	return byPair, db.EachRow(ctx, s.state, []any{&pair.chat, &pair.branch, &linked}, func() {
		evidence := byPair[pair]
		evidence.Manual = true
		if byPair[pair] = evidence; !linked {
			delete(byPair, pair)
		}
	}, `SELECT chat_id, branch_id, linked FROM manual_links WHERE `+condition, args...)
}

const (
	ofChats    = `chat_id IN (SELECT value FROM json_each(?))`
	ofBranches = `branch_id IN (SELECT value FROM json_each(?))`
)

// ChatsOnBranches returns the chats of each branch that has any, subagents among them, in no order.
func (s *Store) ChatsOnBranches(ctx context.Context, branchIDs []int64) (map[int64][]string, error) {
	byPair, err := s.evidenceOf(ctx, ofBranches, db.JSON(branchIDs))
	chats := map[int64][]string{}
	for pair := range byPair {
		chats[pair.branch] = append(chats[pair.branch], pair.chat)
	}
	return chats, err
}

// ChatsOnBranch returns a branch's chats, newest first and without subagents.
func (s *Store) ChatsOnBranch(ctx context.Context, branchID int64) ([]string, error) {
	chats, err := s.ChatsOnBranches(ctx, []int64{branchID})
	if err != nil || len(chats) == 0 {
		return nil, err
	}
	return s.listed(ctx, chats[branchID])
}

// ChatsInRepo returns the chats that belong to a repository or are on one of its branches, newest first and without
// subagents.
func (s *Store) ChatsInRepo(ctx context.Context, repoID int64) ([]string, error) {
	ids, err := db.Column[string](ctx, s.archive, `SELECT chat_id FROM link_seats WHERE repo_id = ? AND checkout_id`, repoID)
	if err != nil {
		return nil, err
	}
	branches, err := db.Column[int64](ctx, s.state, `SELECT id FROM branches WHERE repo_id = ?`, repoID)
	if err != nil {
		return nil, err
	}
	chats, err := s.ChatsOnBranches(ctx, branches)
	if err != nil {
		return nil, err
	}
	return s.listed(ctx, append(ids, slices.Concat(slices.Collect(maps.Values(chats))...)...))
}

// ChatsOnNoBranch returns those chats of a repository, or of none, that are on no branch anywhere.
func (s *Store) ChatsOnNoBranch(ctx context.Context, repoID int64) ([]string, error) {
	ids, err := db.Column[string](ctx, s.archive, `SELECT chat_id FROM link_seats WHERE repo_id = 0 OR (repo_id = ? AND checkout_id)`, repoID)
	if err != nil {
		return nil, err
	}
	byPair, err := s.evidenceOf(ctx, ofChats, db.JSON(ids))
	if err != nil {
		return nil, err
	}
	onBranch := map[string]bool{}
	for pair := range byPair {
		onBranch[pair.chat] = true
	}
	return s.listed(ctx, slices.DeleteFunc(ids, func(id string) bool { return onBranch[id] }))
}

// RepoOfChat returns the repository that a chat belongs to, or 0.
func (s *Store) RepoOfChat(ctx context.Context, id string) (int64, error) {
	return db.Value[int64](ctx, s.archive, `SELECT repo_id FROM link_seats WHERE chat_id = ? AND checkout_id`, id)
}

type namedBranch struct {
	name string
	repo int64
}

// namedBranches leaves out those that proved to be another.
func (s *Store) namedBranches(ctx context.Context, ids []int64) (map[int64]namedBranch, error) {
	branches := map[int64]namedBranch{}
	var id int64
	var branch namedBranch
	return branches, db.EachRow(ctx, s.state, []any{&id, &branch.name, &branch.repo}, func() { branches[id] = branch },
		`SELECT id, name, repo_id FROM branches WHERE id IN (SELECT value FROM json_each(?)) AND NOT merged_into`, db.JSON(ids))
}

// ChatLinks returns the repository and the branches of each chat that has any.
func (s *Store) ChatLinks(ctx context.Context, ids []string) (map[string]chat.Links, error) {
	checkouts, err := s.Checkouts(ctx)
	if err != nil {
		return nil, err
	}
	homes, err := s.homes(ctx, ids, checkouts)
	if err != nil {
		return nil, err
	}
	byPair, err := s.evidenceOf(ctx, ofChats, db.JSON(ids))
	if err != nil {
		return nil, err
	}
	pairs := slices.Collect(maps.Keys(byPair))
	branches, err := s.namedBranches(ctx, lists.Map(pairs, func(pair pairing) int64 { return pair.branch }))
	if err != nil {
		return nil, err
	}
	agents, err := s.agents(ctx, ids)
	if err != nil {
		return nil, err
	}
	links := map[string]chat.Links{}
	for id, home := range homes {
		if shown := shownCheckout(checkouts, home.Repo, home); !shown.Displaced {
			links[id] = chat.Links{Repo: string(shown.Root)}
		}
	}
	for pair, evidence := range byPair {
		if branch, ok := branches[pair.branch]; ok {
			l, agent := links[pair.chat], agents[pair.chat]
			l.Branches = append(l.Branches, chat.BranchLink{BranchID: pair.branch, Name: branch.name,
				Repo: string(shownCheckout(checkouts, branch.repo, homes[pair.chat]).Root), Evidence: evidence.Evidence(agent), Explanation: evidence.Explanation(agent)})
			links[pair.chat] = l
		}
	}
	for _, l := range links {
		slices.SortFunc(l.Branches, func(a, b chat.BranchLink) int {
			return cmp.Or(strings.Compare(a.Repo, b.Repo), strings.Compare(a.Name, b.Name), cmp.Compare(a.BranchID, b.BranchID))
		})
	}
	return links, nil
}

func (s *Store) agents(ctx context.Context, ids []string) (map[string]chat.Agent, error) {
	agents := map[string]chat.Agent{}
	var id string
	var agent chat.Agent
	return agents, db.EachRow(ctx, s.archive, []any{&id, &agent}, func() { agents[id] = agent },
		`SELECT id, agent FROM chats WHERE id IN (SELECT value FROM json_each(?))`, db.JSON(ids))
}

func (s *Store) homes(ctx context.Context, ids []string, checkouts Checkouts) (map[string]*Checkout, error) {
	homes := map[string]*Checkout{}
	var id string
	var checkoutID int64
	return homes, db.EachRow(ctx, s.archive, []any{&id, &checkoutID}, func() {
		if at := slices.IndexFunc(checkouts, func(c *Checkout) bool { return c.ID == checkoutID }); at >= 0 {
			homes[id] = checkouts[at]
		}
	}, `SELECT chat_id, checkout_id FROM link_seats WHERE checkout_id AND `+ofChats, db.JSON(ids))
}

// shownCheckout stands for a repository: the chat's own checkout, or else the first that is still there.
func shownCheckout(checkouts Checkouts, repoID int64, own *Checkout) *Checkout {
	shown := &Checkout{Gone: true}
	if own != nil && own.Repo == repoID {
		shown = own
	}
	for _, c := range checkouts {
		if c.Repo == repoID && (shown.ID == 0 || (shown.Gone && !c.Gone)) {
			shown = c
		}
	}
	return shown
}

// Version changes when the links of some chats or of their turns may have, or the checkouts that they could reach.
func (s *Store) Version(ctx context.Context, ids []string) (string, error) {
	links, err := s.ChatLinks(ctx, ids)
	if err != nil {
		return "", err
	}
	checkouts, err := s.Checkouts(ctx)
	if err != nil {
		return "", err
	}
	// A verdict is replaced whole, which gives it a new rowid.
	verdicts, err := db.Column[int64](ctx, s.archive, `SELECT rowid FROM link_verdicts WHERE `+ofChats, db.JSON(ids))
	return db.JSON([]any{links, verdicts, lists.Map(checkouts, func(c *Checkout) []any { return []any{c.Repo, c.Root, c.Gone} })}), err
}

// TurnLinks returns the links of a chat's turns, by id. A turn of which nothing is known is left out.
func (s *Store) TurnLinks(ctx context.Context, chatID string) (map[string]chat.TurnLinks, error) {
	results, err := db.Collect(ctx, s.archive, func(turns *map[string]link.TurnResult) []any { return []any{db.FromJSON(turns)} },
		`SELECT turns FROM link_verdicts JOIN link_seats USING (chat_id, repo_id) WHERE chat_id = ? ORDER BY checkout_id DESC, repo_id`, chatID)
	if err != nil {
		return nil, err
	}
	links := map[string]chat.TurnLinks{}
	var branchIDs []int64
	for _, turns := range results {
		for id, turn := range turns {
			l := links[id]
			links[id] = chat.TurnLinks{Branch: cmp.Or(l.Branch, turn.Name), BranchID: cmp.Or(l.BranchID, turn.Branch),
				Commits: lists.Union(l.Commits, turn.Commits), WroteIn: append(l.WroteIn, turn.WroteIn...),
				Landings: append(l.Landings, turn.Landings...), Uncommitted: l.Uncommitted || turn.Uncommitted}
			branchIDs = append(append(branchIDs, turn.Branch), turn.WroteIn...)
		}
	}
	branches, err := s.namedBranches(ctx, branchIDs)
	for id, l := range links {
		l.Branch = cmp.Or(branches[l.BranchID].name, l.Branch)
		for _, name := range lists.Distinct(lists.Map(l.WroteIn, func(id int64) string { return branches[id].name })) {
			if name != l.Branch {
				l.OtherBranches = append(l.OtherBranches, name)
			}
		}
		links[id] = l
	}
	return links, err
}
