package forge

import (
	"context"
	"net/http"
	"strconv"

	"code.gitea.io/sdk/gitea"
)

// giteaAPI speaks to Gitea and Forgejo.
type giteaAPI struct {
	url, token string
	http       *http.Client
}

const giteaPageSize = 50

// client is made for each call, since the SDK keeps its context in the client.
func (g giteaAPI) client(ctx context.Context) *gitea.Client {
	// With the version check off, which Forgejo's version numbers would confuse, NewClient cannot fail.
	client, _ := gitea.NewClient(g.url, gitea.SetGiteaVersion(""), gitea.SetHTTPClient(g.http), gitea.SetToken(g.token),
		gitea.SetUserAgent(userAgent), gitea.SetContext(ctx))
	return client
}

// giteaHasMore is false only when one page held the whole list: a server may cut pages shorter than was asked.
func giteaHasMore(response *gitea.Response, count int) bool {
	if response == nil {
		return false
	}
	total, err := strconv.Atoi(response.Header.Get("X-Total-Count"))
	return err != nil || count < total
}

func (g giteaAPI) currentUser(ctx context.Context) (int64, error) {
	user, _, err := g.client(ctx).GetMyUserInfo()
	return giteaUser(user), err
}

func (g giteaAPI) repository(ctx context.Context, ref repoRef) (repository, error) {
	found, _, err := g.client(ctx).GetRepo(ref.split())
	if found == nil {
		return repository{}, err
	}
	return repository{
		repoRef: giteaRepo(found), public: !found.Private && !found.Internal, defaultBranch: found.DefaultBranch,
		parent: giteaRepo(found.Parent),
	}, err
}

// pulls cannot filter by branch, so of closed pull requests it reads only those that changed last.
func (g giteaAPI) pulls(ctx context.Context, target repoRef, filter pullFilter) ([]pull, error) {
	owner, name := target.split()
	options := gitea.ListPullRequestsOptions{State: gitea.StateClosed, Sort: "recentupdate"}
	if filter.open {
		options = gitea.ListPullRequestsOptions{State: gitea.StateOpen}
	}
	return allPages(pullID, func(page int) ([]pull, bool, error) {
		options.ListOptions = gitea.ListOptions{Page: page, PageSize: giteaPageSize}
		found, response, err := g.client(ctx).ListRepoPullRequests(owner, name, options)
		return convert(found, giteaPull), filter.open && !filter.firstPage && giteaHasMore(response, len(found)), err
	})
}

func (g giteaAPI) pull(ctx context.Context, target repoRef, number int) (pull, error) {
	owner, name := target.split()
	found, _, err := g.client(ctx).GetPullRequest(owner, name, int64(number))
	return giteaPull(found), err
}

// pullsOfCommit knows only the commit that a pull request was merged as.
func (g giteaAPI) pullsOfCommit(ctx context.Context, target repoRef, hash string) ([]pull, error) {
	owner, name := target.split()
	found, _, err := g.client(ctx).GetCommitPullRequest(owner, name, hash)
	return []pull{giteaPull(found)}, err
}

func (g giteaAPI) comments(ctx context.Context, on pull) ([]comment, error) {
	owner, name := on.target.split()
	return allPages(commentID, func(page int) ([]comment, bool, error) {
		options := gitea.ListIssueCommentOptions{ListOptions: gitea.ListOptions{Page: page, PageSize: giteaPageSize}}
		found, response, err := g.client(ctx).ListIssueComments(owner, name, int64(on.number), options)
		return convert(found, giteaComment), giteaHasMore(response, len(found)), err
	})
}

func (g giteaAPI) createComment(ctx context.Context, on pull, body string) (comment, error) {
	owner, name := on.target.split()
	made, _, err := g.client(ctx).CreateIssueComment(owner, name, int64(on.number), gitea.CreateIssueCommentOption{Body: body})
	return giteaComment(made), err
}

func (g giteaAPI) editComment(ctx context.Context, on pull, id int64, body string) error {
	owner, name := on.target.split()
	_, _, err := g.client(ctx).EditIssueComment(owner, name, id, gitea.EditIssueCommentOption{Body: body})
	return err
}

func (g giteaAPI) deleteComment(ctx context.Context, on pull, id int64) error {
	owner, name := on.target.split()
	_, err := g.client(ctx).DeleteIssueComment(owner, name, id)
	return err
}

func giteaUser(user *gitea.User) int64 {
	if user == nil {
		return 0
	}
	return user.ID
}

func giteaRepo(repo *gitea.Repository) repoRef {
	if repo == nil {
		return repoRef{}
	}
	return repoRef{name: repo.FullName}
}

func giteaPull(found *gitea.PullRequest) pull {
	if found == nil {
		return pull{}
	}
	p := pull{number: int(found.Index), title: found.Title, url: found.HTMLURL, open: found.State == gitea.StateOpen, author: giteaUser(found.Poster)}
	if found.Head != nil {
		p.head, p.headBranch, p.headCommit = giteaRepo(found.Head.Repository), found.Head.Ref, found.Head.Sha
	}
	if found.Poster != nil {
		p.login = found.Poster.UserName
	}
	if p.merged = found.HasMerged; found.MergedCommitID != nil {
		p.mergeCommit = *found.MergedCommitID
	}
	if found.Base != nil {
		p.baseBranch, p.baseCommit = found.Base.Ref, found.Base.Sha
	}
	if !p.open { // the base's commit is its present tip, which may have taken the work in
		p.baseCommit = found.MergeBase
	}
	return p
}

func giteaComment(c *gitea.Comment) comment {
	if c == nil {
		return comment{}
	}
	return comment{id: c.ID, author: giteaUser(c.Poster), body: c.Body, url: c.HTMLURL}
}
