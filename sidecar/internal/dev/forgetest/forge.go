// Package forgetest is a stateful stand-in for GitHub, GitLab and Gitea. It is written from their documentation, and
// keeps the quirks that a client must cope with. It is not the real service.
package forgetest

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"backstory/protocol"
)

// The accounts, and the tokens that every stand-in knows.
const (
	Me      int64 = 1
	Someone int64 = 2
	Bot     int64 = 3

	Token         = "standin-token-of-me"
	ReadOnlyToken = "standin-token-that-only-reads"
	SomeonesToken = "standin-token-of-someone"
	// AppToken is that of a GitHub App or of Actions.
	AppToken = "standin-token-of-an-app"
)

// Logins names the accounts.
var Logins = map[int64]string{Me: "me", Someone: "someone", Bot: "github-actions[bot]"}

// Kinds lists the forges that can be stood in for.
var Kinds = []protocol.ForgeKind{protocol.ForgeGitHub, protocol.ForgeGitLab, protocol.ForgeGitea}

// Repo is a repository.
type Repo struct {
	Name   string
	Public bool
	// Parent names the repository that this one is a fork of.
	Parent string
}

// Pull is a pull request. HeadRepo is by default Repo, Base main, and Author Me.
type Pull struct {
	Repo, HeadRepo string
	Head, Base     string
	Closed         bool
	Author         int64
	// HeadCommit is its last. MergeCommit is set once it is merged.
	HeadCommit, MergeCommit string

	number int
}

// Comment is a comment on a pull request.
type Comment struct {
	ID, Author int64
	Body       string

	pull *Pull
}

// Forge is one stand-in. It is safe for concurrent use.
type Forge struct {
	// Host is host:port.
	Host string

	kind     protocol.ForgeKind
	mu       sync.Mutex
	repos    []Repo
	pulls    []*Pull
	comments []*Comment
	lastID   int64
	maxBytes int
	faults   []Fault
	requests []Request
}

// New makes a stand-in that listens nowhere. It can be reached through RoundTrip, under any host's name.
func New(kind protocol.ForgeKind, host string) *Forge {
	return &Forge{Host: host, kind: kind, maxBytes: 65536}
}

// Start serves a stand-in on loopback until the test ends.
func Start(t testing.TB, kind protocol.ForgeKind) *Forge {
	t.Helper()
	f := New(kind, "")
	server := httptest.NewServer(f)
	t.Cleanup(server.Close)
	f.Host = strings.TrimPrefix(server.URL, "http://")
	return f
}

// RoundTrip answers a request in this process.
func (f *Forge) RoundTrip(request *http.Request) (*http.Response, error) {
	recorder := httptest.NewRecorder()
	f.ServeHTTP(recorder, request)
	return recorder.Result(), nil
}

// Env is the environment that names the stand-in and gives it Token.
func (f *Forge) Env() map[string]string {
	switch f.kind {
	case protocol.ForgeGitLab:
		return map[string]string{"GITLAB_HOST": f.Host, "GITLAB_TOKEN": Token}
	case protocol.ForgeGitea:
		return map[string]string{"GITEA_HOST": f.Host, "GITEA_TOKEN": Token}
	default:
		return map[string]string{"GH_HOST": f.Host, "GH_ENTERPRISE_TOKEN": Token}
	}
}

// AddRepo returns the URL of a remote for the new repository.
func (f *Forge) AddRepo(repo Repo) string {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.repos = append(f.repos, repo)
	return "http://" + f.Host + "/" + repo.Name + ".git"
}

// AddPull returns the number of the new pull request.
func (f *Forge) AddPull(pull Pull) int {
	f.mu.Lock()
	defer f.mu.Unlock()
	if pull.HeadRepo == "" {
		pull.HeadRepo = pull.Repo
	}
	if pull.Base == "" {
		pull.Base = "main"
	}
	pull.Author = max(pull.Author, Me)
	pull.number = len(f.pullsOf(pull.Repo)) + 1
	f.pulls = append(f.pulls, &pull)
	return pull.number
}

// ClosePull closes a pull request.
func (f *Forge) ClosePull(repo string, number int) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.pullsOf(repo)[number-1].Closed = true
}

// MergePull closes a pull request as merged in a commit.
func (f *Forge) MergePull(repo string, number int, commit string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	pull := f.pullsOf(repo)[number-1]
	pull.Closed, pull.MergeCommit = true, commit
}

// AddComment comments as someone would in a browser.
func (f *Forge) AddComment(repo string, number int, author int64, body string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.addComment(f.pullsOf(repo)[number-1], author, body)
}

// EditComments changes an author's comments, as their author can by hand.
func (f *Forge) EditComments(author int64, edit func(body string) string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, comment := range f.comments {
		if comment.Author == author {
			comment.Body = edit(comment.Body)
		}
	}
}

// DeleteComments deletes all of an account's comments, as its owner could in a browser.
func (f *Forge) DeleteComments(author int64) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.comments = slices.DeleteFunc(f.comments, func(c *Comment) bool { return c.Author == author })
}

// Bodies gives the text of an account's comments, oldest first.
func (f *Forge) Bodies(author int64) (bodies []string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, c := range f.comments {
		if c.Author == author {
			bodies = append(bodies, c.Body)
		}
	}
	return bodies
}

// LimitBodies sets the size of the largest comment that is taken.
func (f *Forge) LimitBodies(bytes int) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.maxBytes = bytes
}

func (f *Forge) pullsOf(repo string) []*Pull {
	return slices.DeleteFunc(slices.Clone(f.pulls), func(p *Pull) bool { return p.Repo != repo })
}

func (f *Forge) addComment(pull *Pull, author int64, body string) *Comment {
	f.lastID++
	f.comments = append(f.comments, &Comment{ID: f.lastID, Author: author, Body: body, pull: pull})
	return f.comments[len(f.comments)-1]
}
