package forge

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strings"

	"github.com/google/go-github/v93/github"
	"github.com/tidwall/gjson"

	"backstory/sidecar/internal/lists"
)

type githubAPI struct {
	client  *github.Client
	graphQL string
}

func newGitHub(h host, token string, client *http.Client) (api, error) {
	base := h.apiURL()
	gh, err := github.NewClient(github.WithTransport(client.Transport), github.WithURLs(&base, &base),
		github.WithAuthToken(token), github.WithUserAgent(userAgent), github.WithDisableRateLimitCheck())
	return githubAPI{gh, strings.TrimSuffix(base, "v3/") + "graphql"}, err
}

func (g githubAPI) currentUser(ctx context.Context) (int64, error) {
	user, _, err := g.client.Users.Get(ctx, "")
	if !hasStatus(err, http.StatusForbidden) {
		return user.GetID(), err
	}
	bot, botErr := g.viewer(ctx)
	if bot != 0 || isPassing(botErr) {
		return bot, botErr
	}
	if refused, _ := errors.AsType[*refusal](err); refused.says("by integration") {
		refused.nameless = true
	}
	return 0, err
}

// viewer names the account of a GitHub App's or Actions' token, which only GraphQL does.
func (g githubAPI) viewer(ctx context.Context) (int64, error) {
	request, err := g.client.NewRequest(ctx, http.MethodPost, g.graphQL, map[string]string{"query": "{viewer{databaseId}}"})
	if err != nil {
		return 0, err
	}
	var reply json.RawMessage
	_, err = g.client.Do(request, &reply)
	return gjson.GetBytes(reply, "data.viewer.databaseId").Int(), err
}

func (g githubAPI) repository(ctx context.Context, ref repoRef) (repository, error) {
	owner, name := ref.split()
	repo, _, err := g.client.Repositories.Get(ctx, owner, name)
	return repository{
		repoRef: repoRef{name: repo.GetFullName()}, public: !repo.GetPrivate(), defaultBranch: repo.GetDefaultBranch(),
		parent: repoRef{name: repo.GetParent().GetFullName()},
	}, err
}

func (g githubAPI) pulls(ctx context.Context, target repoRef, filter pullFilter) ([]pull, error) {
	owner, name := target.split()
	options := github.PullRequestListOptions{State: "closed"}
	// Without an owner, GitHub ignores head.
	if headOwner, _ := filter.head.split(); filter.branch != "" {
		options.Head = headOwner + ":" + filter.branch
	}
	if filter.open {
		options.State = "open"
	}
	return allPages(pullID, func(page int) ([]pull, bool, error) {
		options.ListOptions = github.ListOptions{Page: page, PerPage: pageSize}
		found, response, err := g.client.PullRequests.List(ctx, owner, name, &options)
		return convert(found, githubPull), !filter.firstPage && err == nil && response.NextPage != 0, err
	})
}

func (g githubAPI) pull(ctx context.Context, target repoRef, number int) (pull, error) {
	owner, name := target.split()
	found, _, err := g.client.PullRequests.Get(ctx, owner, name, number)
	return githubPull(found), err
}

func (g githubAPI) pullsOfCommit(ctx context.Context, target repoRef, hash string) ([]pull, error) {
	owner, name := target.split()
	found, _, err := g.client.PullRequests.ListPullRequestsWithCommit(ctx, owner, name, hash, nil)
	// The list covers the repository's whole network of forks.
	return lists.Filter(convert(found, githubPull), func(p pull) bool { return p.target.name == "" || p.target.is(target) }), err
}

func (g githubAPI) comments(ctx context.Context, on pull) ([]comment, error) {
	owner, name := on.target.split()
	return allPages(commentID, func(page int) ([]comment, bool, error) {
		options := github.IssueListCommentsOptions{ListOptions: github.ListOptions{Page: page, PerPage: pageSize}}
		found, response, err := g.client.Issues.ListComments(ctx, owner, name, on.number, &options)
		return convert(found, githubComment), err == nil && response.NextPage != 0, err
	})
}

func (g githubAPI) createComment(ctx context.Context, on pull, body string) (comment, error) {
	owner, name := on.target.split()
	made, _, err := g.client.Issues.CreateComment(ctx, owner, name, on.number, github.IssueCommentRequest{Body: body})
	return githubComment(made), err
}

func (g githubAPI) editComment(ctx context.Context, on pull, id int64, body string) error {
	owner, name := on.target.split()
	_, _, err := g.client.Issues.UpdateComment(ctx, owner, name, id, github.IssueCommentRequest{Body: body})
	return err
}

func (g githubAPI) deleteComment(ctx context.Context, on pull, id int64) error {
	owner, name := on.target.split()
	_, err := g.client.Issues.DeleteComment(ctx, owner, name, id)
	return err
}

func githubPull(p *github.PullRequest) pull {
	return pull{
		number: p.GetNumber(), title: p.GetTitle(), url: p.GetHTMLURL(), open: p.GetState() == "open", author: p.GetUser().GetID(),
		head: repoRef{name: p.GetHead().GetRepo().GetFullName()}, headBranch: p.GetHead().GetRef(),
		baseBranch: p.GetBase().GetRef(), baseCommit: p.GetBase().GetSHA(), headCommit: p.GetHead().GetSHA(),
		login: p.GetUser().GetLogin(), merged: !p.GetMergedAt().IsZero(), mergeCommit: p.GetMergeCommitSHA(),
		target: repoRef{name: p.GetBase().GetRepo().GetFullName()},
	}
}

func githubComment(c *github.IssueComment) comment {
	return comment{id: c.GetID(), author: c.GetUser().GetID(), body: c.GetBody(), url: c.GetHTMLURL()}
}
