// Package forge finds a branch's pull request on GitHub, GitLab or Gitea, keeps Backstory's comments on it, and
// reads those of its author.
//
// It sends requests only to github.com, gitlab.com and the hosts that the user named, and posts only what render made.
// Failures that a user can act on are *protocol.Problem.
package forge

import (
	"context"
	"net/http"
	"strings"
	"time"

	"backstory/protocol"
	"backstory/sidecar/internal/clock"
)

// Options is what a Client needs from its surroundings.
type Options struct {
	// Hosts and SSHHosts are named in the user's settings. The environment may name more.
	Hosts    []protocol.ForgeHost
	SSHHosts []protocol.SSHHost
	Getenv   func(string) string
	// Home holds .ssh/config.
	Home string
	HTTP *http.Client
	// SavedTokens gives the tokens that the editor holds for a host. It may be nil.
	SavedTokens func(ctx context.Context, host string) []string
	// GhToken gives gh's login for a host, or "". It may be nil.
	GhToken func(ctx context.Context, host string) string
	// Waiting is told before each wait for a rate limit. It may be nil.
	Waiting func(protocol.Problem)
}

// Client talks to the forges that the user named.
type Client struct {
	options Options
	hosts   []host
	clock   clock.Clock
}

// New sends nothing.
func New(options Options) *Client {
	return &Client{options: options, hosts: namedHosts(options.Hosts, options.Getenv), clock: clock.Real(time.Now)}
}

// api is what differs between forges.
type api interface {
	currentUser(ctx context.Context) (id int64, err error)
	repository(ctx context.Context, ref repoRef) (repository, error)
	// pulls may return more than was asked for, since forges ignore filters that they do not know.
	pulls(ctx context.Context, target repoRef, filter pullFilter) ([]pull, error)
	pull(ctx context.Context, target repoRef, number int) (pull, error)
	pullsOfCommit(ctx context.Context, target repoRef, hash string) ([]pull, error)
	// comments come oldest first.
	comments(ctx context.Context, on pull) ([]comment, error)
	createComment(ctx context.Context, on pull, body string) (comment, error)
	editComment(ctx context.Context, on pull, id int64, body string) error
	deleteComment(ctx context.Context, on pull, id int64) error
}

const userAgent = "backstory"

func newAPI(h host, token string, client *http.Client) (api, error) {
	switch h.kind {
	case protocol.ForgeGitLab:
		return newGitLab(h, token, client)
	case protocol.ForgeGitea:
		return giteaAPI{url: h.webURL(), token: token, http: client}, nil
	default:
		return newGitHub(h, token, client)
	}
}

// repoRef names a repository by its full name, or on GitLab by its id too.
type repoRef struct {
	id   int64
	name string
}

func (r repoRef) is(other repoRef) bool {
	if r.id != 0 && other.id != 0 {
		return r.id == other.id
	}
	return r.name != "" && strings.EqualFold(r.name, other.name)
}

func (r repoRef) split() (owner, name string) {
	owner, name, _ = strings.Cut(r.name, "/")
	return owner, name
}

type repository struct {
	repoRef
	public        bool
	defaultBranch string
	// parent is zero unless the repository is a fork.
	parent repoRef
}

// pullFilter with no branch takes all.
type pullFilter struct {
	head   repoRef
	branch string
	open   bool
	// firstPage takes only the newest.
	firstPage bool
}

type pull struct {
	target       repoRef
	number       int
	title, url   string
	open, merged bool
	author       int64
	login        string
	// head is zero when the fork was deleted.
	head       repoRef
	headBranch string
	baseBranch string
	// mergeCommit may be a trial, unless the pull request is merged.
	baseCommit, headCommit, mergeCommit string
}

type comment struct {
	id, author int64
	body, url  string
}
