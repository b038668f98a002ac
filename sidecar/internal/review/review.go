// Package review is the reviewer's side: it loads the chats that a pull request's author attached.
package review

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize/english"

	"backstory/gitlink"
	"backstory/protocol"
	"backstory/sidecar/internal/advice"
	"backstory/sidecar/internal/blame"
	"backstory/sidecar/internal/catalog"
	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/forge"
	"backstory/sidecar/internal/index"
	"backstory/sidecar/internal/linker"
	"backstory/sidecar/internal/lists"
	"backstory/sidecar/internal/render"
	"backstory/sidecar/internal/wire"
)

// Reviewer is safe for concurrent use.
type Reviewer struct {
	Store interface {
		FetchedPulls(ctx context.Context, repoID int64) ([]index.FetchedPull, error)
		Resolve(ctx context.Context, prefix string) (string, error)
		SaveFetched(ctx context.Context, pull index.FetchedPull, chats []*chat.Chat) (kept []*chat.Chat, replaced bool, err error)
	}
	Catalog interface {
		Fetched(ctx context.Context, prefix string) (*chat.Chat, error)
		Workspace(ctx context.Context, folder string) (*linker.Workspace, error)
	}
	Linker interface {
		Branch(ctx context.Context, w *linker.Workspace, name string) (int64, error)
		Git(ctx context.Context, w *linker.Workspace) (*gitlink.Repo, error)
	}
	Forges func() (*forge.Client, error)
	// Notify says that lists may have changed.
	Notify func()
}

// request is one fetch, in one checkout.
type request struct {
	*Reviewer
	workspace *linker.Workspace
	git       *gitlink.Repo
	forges    *forge.Client
	// query describes what is checked out.
	query forge.Query
}

func (r *Reviewer) newRequest(ctx context.Context, w *linker.Workspace, git *gitlink.Repo) (_ *request, err error) {
	q := &request{Reviewer: r, workspace: w, git: git}
	if q.query, err = catalog.PullQuery(ctx, git, w); err != nil {
		return nil, fmt.Errorf("cannot read the repository's remotes: %w", err)
	}
	head, _ := git.Head(ctx) // without it, the branch's name may still do
	q.query.Closed, q.query.HeadCommit = true, head.Commit
	q.forges, err = r.Forges()
	return q, err
}

// Fetch loads what a pull request's author attached. If it fails, what was fetched before stays as it is.
func (r *Reviewer) Fetch(ctx context.Context, params protocol.FetchParams) (result protocol.FetchResult, err error) {
	err = r.inCheckout(ctx, params.Folder, params.PullRequest, func(q *request) error {
		query := q.query
		query.Number, query.Repo = cmp.Or(params.PullRequest, query.Number), params.Repo
		pull, err := q.forges.Find(ctx, query)
		if err == nil {
			result, err = q.load(ctx, pull)
		}
		return err
	})
	return result, err
}

// ListPulls gives the newest open pull requests, or those with a number.
func (r *Reviewer) ListPulls(ctx context.Context, params protocol.PullsParams) (protocol.PullsResult, error) {
	result := protocol.PullsResult{Pulls: []protocol.AuthoredPull{}}
	err := r.inCheckout(ctx, params.Folder, params.PullRequest, func(q *request) error {
		query := q.query
		query.Number = params.PullRequest
		pulls, err := q.forges.List(ctx, query)
		for _, pull := range pulls {
			result.Pulls = append(result.Pulls, protocol.AuthoredPull{PullRequest: pull.PullRequest, Author: pull.Author})
		}
		return err
	})
	return result, err
}

// inCheckout runs a request that may name a pull request by its number.
func (r *Reviewer) inCheckout(ctx context.Context, folder string, number int, work func(*request) error) error {
	if number < 0 {
		return protocol.NewProblem(protocol.ProblemInvalid, "%d is not the number of a pull request; give one from 1 up.", number)
	}
	w, err := r.Catalog.Workspace(ctx, folder)
	if err != nil {
		return err
	}
	git, err := r.Linker.Git(ctx, w)
	if err != nil {
		return err
	}
	defer func() { _ = git.Close() }()
	q, err := r.newRequest(ctx, w, git)
	if err != nil {
		return err
	}
	return work(q)
}

func (q *request) load(ctx context.Context, pull *forge.PullRequest) (result protocol.FetchResult, err error) {
	bodies, err := pull.AuthorComments(ctx)
	if err != nil {
		return result, err
	}
	reading, err := render.Read(bodies)
	if err != nil {
		return result, fmt.Errorf("nothing was fetched from %s#%d: %w", pull.Repo, pull.Number, err)
	}
	result = protocol.FetchResult{PullRequest: pull.PullRequest, Author: pull.Author, Chats: []protocol.Summary{}, Warnings: []string{}}
	warn := func(format string, args ...any) {
		result.Warnings = append(result.Warnings, fmt.Sprintf(format, args...))
	}
	chats, err := q.foreignChats(ctx, pull.Author, &reading, warn)
	if err != nil {
		return result, err
	}
	fetched, err := q.describe(ctx, pull, reading)
	if err != nil {
		return result, err
	}
	defer q.Notify()
	kept, replaced, err := q.Store.SaveFetched(ctx, fetched, chats)
	if err != nil {
		return result, err
	}
	if forgotten := len(chats) - len(kept); forgotten > 0 {
		warn("%s of #%d left out, since you had Backstory forget it.", english.Plural(forgotten, "chat", ""), pull.Number)
	}
	switch result.Commit = protocol.Known(fetched.Record.Commit); {
	case reading.Mode == protocol.ModeLink:
		warn("The comment on #%d holds only links to Opik; ask %s to "+advice.AttachBrief+".", pull.Number, pull.Author)
	case len(reading.Chats) == 0 && replaced:
		warn("%s has taken the chats off #%d, so those that were fetched before are gone.", pull.Author, pull.Number)
	case len(kept) > 0 && reading.Record == nil:
		warn("The comment on #%d does not say which lines its chats wrote, so "+advice.CannotTraceLines+"; "+
			"ask %s to attach again, with the work committed and Backstory up to date.", pull.Number, pull.Author)
	case len(kept) > 0 && pull.HeadCommit != "" && pull.HeadCommit != fetched.Record.Commit:
		warn("The comment on #%d describes the commit %.7s, and the pull request is at %.7s; lines that it lacks have no prompt until %s attaches again.",
			pull.Number, fetched.Record.Commit, pull.HeadCommit, pull.Author)
	}
	if lines := reading.LinesWithoutPrompt(); lines > 0 {
		warn("The comment on #%d lacks the prompts of %s that its chats wrote; ask %s to "+advice.AttachFull+".",
			pull.Number, english.Plural(lines, "line", ""), pull.Author)
	}
	for _, c := range slices.Backward(kept) {
		stored, err := q.Catalog.Fetched(ctx, c.ID)
		if err != nil {
			return result, err
		}
		if stored != nil {
			result.Chats = append(result.Chats, wire.FetchedSummary(stored))
		}
	}
	return result, nil
}

// foreignChats leaves out the user's own, and gives another id to one that has another author's: no comment can put words
// into another person's chat, nor keep that chat out.
func (q *request) foreignChats(ctx context.Context, author string, reading *render.Reading, warn func(string, ...any)) (foreign []*chat.Chat, err error) {
	own := 0
	for _, c := range reading.Chats {
		id, err := q.Store.Resolve(ctx, c.ID)
		if err != nil && !protocol.IsProblem(err, protocol.ProblemNotFound) && !protocol.IsProblem(err, protocol.ProblemInvalid) {
			return nil, err
		}
		listed := &reading.ChatIDs[slices.Index(reading.ChatIDs, c.ID)]
		switch other, err := q.Catalog.Fetched(ctx, c.ID); {
		case err != nil && !protocol.IsProblem(err, protocol.ProblemInvalid):
			return nil, err
		case id == c.ID:
			own, *listed = own+1, ""
			continue
		case other != nil && other.ID == c.ID && other.Author != author:
			warn("Both %s and %s attached a chat with the id %s, so one may be a copy.", other.Author, author, c.ID)
			c.ID = author + "~" + c.ID
			*listed = c.ID
		}
		foreign = append(foreign, c)
	}
	if own > 0 {
		warn("%s on this machine already, whole, and not loaded again.", english.Plural(own, "chat is", "chats are"))
	}
	return foreign, nil
}

// describe also decides under which branch the chats are listed.
func (q *request) describe(ctx context.Context, pull *forge.PullRequest, reading render.Reading) (fetched index.FetchedPull, err error) {
	w := q.workspace
	fetched = index.FetchedPull{
		RepoID: w.RepoID, PullRequest: pull.PullRequest, Author: pull.Author, Root: string(w.Root),
		HeadCommit: pull.HeadCommit, MergeCommit: pull.MergeCommit, ChatIDs: reading.ChatIDs,
	}
	if reading.Record != nil {
		fetched.Record = *reading.Record
	}
	fetched.Bases = q.basesOf(ctx, pull, fetched.Record)
	// A fork's pull request may come from its own main.
	isTopic := func(name string) bool { return name != "" && name != w.DefaultBranch && name != pull.BaseBranch }
	if isTopic(w.Branch) && (slices.Contains(q.query.Branches, pull.HeadBranch) || q.query.Number == pull.Number || fetched.EndsAt(q.query.HeadCommit)) {
		fetched.Branch = w.Branch
		fetched.BranchID, err = q.Linker.Branch(ctx, w, "")
		return fetched, err
	}
	earlier, err := q.Store.FetchedPulls(ctx, w.RepoID)
	before := lists.Find(earlier, func(other index.FetchedPull) bool { return pull.Is(&other.PullRequest) })
	// The name of a branch that was merged is free to be used again.
	if fetched.Branch, fetched.BranchID = before.Branch, before.BranchID; before.Branch == "" && isTopic(pull.HeadBranch) && pull.MergeCommit == "" {
		fetched.Branch = pull.HeadBranch
	}
	return fetched, err
}

// basesOf goes by the forge and by git. Of a merged one it is the commit before its own, which a rebase leaves in a row.
func (q *request) basesOf(ctx context.Context, pull *forge.PullRequest, record blame.Record) []string {
	bases := []string{pull.BaseCommit}
	if pull.IsOpen() {
		tip, _ := q.git.Resolve(ctx, "refs/remotes/"+pull.BaseRemote+"/"+pull.BaseBranch)
		bases = append(bases, tip)
	}
	for commit, err := q.git.Commit(ctx, pull.MergeCommit); err == nil && len(commit.Parents) > 0; {
		merged := len(commit.Parents) > 1 && commit.Hash == pull.MergeCommit
		wasOwn := record.Lists(commit.AuthorTime)
		if commit, err = q.git.Commit(ctx, commit.Parents[0]); err == nil && (merged || !wasOwn || !record.Lists(commit.AuthorTime)) {
			return []string{commit.Hash}
		}
	}
	return lists.Filter(bases, func(hash string) bool { return hash != "" })
}
