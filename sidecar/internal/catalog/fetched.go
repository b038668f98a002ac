package catalog

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"backstory/protocol"
	"backstory/sidecar/internal/advice"
	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/index"
	"backstory/sidecar/internal/linker"
	"backstory/sidecar/internal/lists"
)

// FetchedIn lists the chats that were fetched in a repository, or with 0 in any.
func (c *Catalog) FetchedIn(ctx context.Context, repoID int64) ([]*chat.Chat, error) {
	pulls, err := c.Index.FetchedPulls(ctx, repoID)
	if err != nil {
		return nil, err
	}
	return c.fetchedFrom(ctx, pulls, "")
}

// FetchedFrom lists those of one pull request.
func (c *Catalog) FetchedFrom(ctx context.Context, pull index.FetchedPull) ([]*chat.Chat, error) {
	return c.fetchedFrom(ctx, []index.FetchedPull{pull}, "")
}

// FetchedOn lists those of the pull requests that a branch is a checkout of. An empty name means the current branch.
func (c *Catalog) FetchedOn(ctx context.Context, w *linker.Workspace, name string) ([]*chat.Chat, error) {
	name = cmp.Or(name, w.Branch)
	pulls, err := c.Index.FetchedPulls(ctx, w.RepoID)
	if err != nil || len(pulls) == 0 {
		return nil, err
	}
	id, err := c.Linker.Branch(ctx, w, name)
	if err != nil {
		return nil, err
	}
	git, err := c.Linker.Git(ctx, w)
	if err != nil {
		return nil, err
	}
	defer func() { _ = git.Close() }()
	tip, _ := git.Resolve(ctx, "refs/heads/"+name) // it need not have been checked out
	pulls = lists.Filter(pulls, func(pull index.FetchedPull) bool {
		return pull.BranchID == 0 && pull.Branch == name || id != 0 && pull.BranchID == id || name != w.DefaultBranch && pull.EndsAt(tip)
	})
	for i := range pulls {
		pulls[i].Branch, pulls[i].Root = name, string(w.Root)
	}
	return c.fetchedFrom(ctx, pulls, "")
}

// Fetched returns the fetched chat whose id is or starts with a prefix, or nil if there is none.
func (c *Catalog) Fetched(ctx context.Context, prefix string) (*chat.Chat, error) {
	if held, err := c.Index.HasFetched(ctx, prefix); err != nil || !held || prefix == "" {
		return nil, err
	}
	pulls, err := c.Index.FetchedPulls(ctx, 0)
	if err != nil {
		return nil, err
	}
	chats, err := c.fetchedFrom(ctx, pulls, prefix)
	if exact := lists.Find(chats, func(fetched *chat.Chat) bool { return fetched.ID == prefix }); exact != nil || len(chats) == 0 {
		return exact, err
	}
	ids := lists.Map(chats, func(fetched *chat.Chat) string { return fetched.ID })
	switch own, err := c.Index.Resolve(ctx, prefix); {
	case own == prefix:
		return nil, nil
	case err == nil:
		ids = append(ids, own)
	case !protocol.IsProblem(err, protocol.ProblemNotFound):
		return nil, err
	}
	if len(ids) > 1 {
		return nil, index.Ambiguous(prefix, ids)
	}
	return chats[0], nil
}

// fetchedFrom joins the turns of a chat that is on several pull requests, as one of a stack is. The latest fetch counts.
func (c *Catalog) fetchedFrom(ctx context.Context, pulls []index.FetchedPull, prefix string) (chats []*chat.Chat, err error) {
	if len(pulls) == 0 {
		return nil, nil
	}
	parts, err := c.Index.FetchedChats(ctx, lists.Map(pulls, func(pull index.FetchedPull) int64 { return pull.ID }), prefix)
	byID := map[string]*chat.Chat{}
	for _, part := range parts {
		pull := lists.Find(pulls, func(pull index.FetchedPull) bool { return pull.ID == part.PullID })
		whole := byID[part.ID]
		if whole == nil {
			whole = &chat.Chat{
				ID: part.ID, Title: part.Title, Agent: pull.Agents[part.ID], Source: chat.SourceTranscript, Author: pull.Author, Links: chat.Links{Repo: pull.Root},
			}
			byID[part.ID], chats = whole, append(chats, whole)
		}
		for _, turn := range part.Turns {
			rivals := lists.Filter(whole.Turns, func(other chat.Turn) bool { return other.Number == turn.Number })
			if len(rivals) > 0 { // the chat may have been rewound between the two
				turn.ID = pull.TurnID(turn.ID)
			}
			if !slices.ContainsFunc(rivals, func(other chat.Turn) bool { return startAlike(other.Prompt, turn.Prompt) }) {
				whole.Turns = append(whole.Turns, turn)
			}
		}
		slices.SortStableFunc(whole.Turns, func(a, b chat.Turn) int { return a.Number - b.Number })
		if pull.Branch != "" {
			whole.Links.Branches = append(whole.Links.Branches, chat.BranchLink{
				Name: pull.Branch, Repo: pull.Root, Evidence: []chat.Evidence{chat.EvidenceManual},
				Explanation: fmt.Sprintf("%s attached it to pull request #%d", pull.Author, pull.Number),
			})
		}
	}
	return chats, err
}

// startAlike allows for a comment that cut a prompt short.
func startAlike(a, b string) bool {
	startsWith := func(whole, cut string) bool {
		start, wasCut := strings.CutSuffix(cut, " …")
		return wasCut && strings.HasPrefix(whole, start)
	}
	return a == b || startsWith(a, b) || startsWith(b, a)
}

// orFetched turns the failure to find one of the user's chats into a plainer one, if the id is a fetched chat's.
func (c *Catalog) orFetched(ctx context.Context, prefix string, failure error) error {
	if protocol.IsProblem(failure, protocol.ProblemNotFound) {
		if fetched, _ := c.Fetched(ctx, prefix); fetched != nil {
			return protocol.NewProblem(protocol.ProblemNotFound,
				"the chat %s is %s's, fetched from a pull request, so it cannot be attached, synced, exported or linked; "+advice.ShowFetched,
				fetched.ID, fetched.Author)
		}
	}
	return failure
}

// servesAReviewer reports whether all chats are fetched ones, so that having no store is no problem.
func (c *Catalog) servesAReviewer(ctx context.Context) bool {
	held, _ := c.Index.HasFetched(ctx, "")
	return held && !c.hasSavedChats(ctx)
}
