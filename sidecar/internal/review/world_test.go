package review_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"backstory/gitlink/gittest"
	"backstory/protocol"
	"backstory/sidecar/internal/app"
	"backstory/sidecar/internal/dev/apptest"
	"backstory/sidecar/internal/dev/cursortest"
	"backstory/sidecar/internal/dev/forgetest"
)

// pair is an author with the branch tax, and a reviewer who has never run an agent.
type pair struct {
	*apptest.World
	t        *testing.T
	forge    *forgetest.Forge
	tax      *cursortest.Chat
	author   *app.App
	reviewer *app.App
	// clone is the reviewer's, and config their machine.
	clone  *gittest.Repo
	config app.Config
}

// taxLines is what the reviewer should be told of tax.go. Its first four lines are older than the chat.
var taxLines = []string{"5-8 me: Charge tax per state", "9-12 me: Round half up"}

// newPair leaves the pull request to the test.
func newPair(t *testing.T, kind protocol.ForgeKind) *pair {
	t.Parallel()
	p := &pair{World: apptest.New(t), t: t, forge: forgetest.Start(t, kind)}
	maps.Copy(p.Env, p.forge.Env())
	p.Repo.Append("tax.go", apptest.Code("subtotal")...)
	p.Repo.Commit("Add up the cart")
	p.clone = p.Repo.Clone("reviewer/app")
	remote := p.forge.AddRepo(forgetest.Repo{Name: "acme/app"})
	p.Repo.Git("remote", "add", "origin", remote)
	p.clone.Git("remote", "set-url", "origin", remote)

	p.Repo.Git("switch", "-c", "tax")
	p.tax = p.Chat("Add sales tax").Turn("Charge tax per state", cursortest.Think("private musing"),
		apptest.Edit(p.Repo, "tax.go", apptest.Code("tax")...), cursortest.Say("Tax is charged.").Tokens(900, 70))
	p.Repo.Commit("Charge tax")
	p.tax.Turn("Round half up", apptest.Edit(p.Repo, "tax.go", apptest.Code("rounding")...), cursortest.Shell("go test ./...", "raw output"))
	p.Repo.Commit("Round half up")
	p.author = p.Open()

	p.config = p.Config()
	p.config.Getenv = func(name string) string {
		switch value := p.Env[name]; {
		case value == forgetest.Token:
			return forgetest.SomeonesToken
		case strings.HasSuffix(name, "HOME"), name == "USERPROFILE":
			return strings.Replace(value, p.Git.Home, p.Git.Path("reviewer"), 1)
		default:
			return value
		}
	}
	p.reviewer = p.OpenWith(p.config)
	return p
}

// underReview has the chat attached to pull request 1 on GitHub, and the branch checked out by the reviewer.
func underReview(t *testing.T) *pair {
	p := newPair(t, protocol.ForgeGitHub)
	p.forge.AddPull(forgetest.Pull{Repo: "acme/app", Head: "tax"})
	p.attach(protocol.AttachParams{})
	p.pull("tax")
	return p
}

func (p *pair) attach(params protocol.AttachParams) {
	p.t.Helper()
	params.Folder = p.Repo.Root
	preview, err := p.author.PreviewAttach(p.t.Context(), params)
	apptest.Must(p.t, err)
	_, err = p.author.PostAttach(p.t.Context(), protocol.PostParams{PreviewID: preview.ID})
	apptest.Must(p.t, err)
}

// pull has the reviewer check out one of the author's branches as it now is.
func (p *pair) pull(branch string) {
	p.clone.Git("fetch", "-q", p.Repo.Root, "+refs/heads/*:refs/remotes/origin/*")
	p.clone.Git("switch", "-q", "-C", branch, "origin/"+branch)
}

func (p *pair) tryFetch(number int) (protocol.FetchResult, error) {
	return p.reviewer.Fetch(p.t.Context(), protocol.FetchParams{Folder: p.clone.Root, PullRequest: number})
}

func (p *pair) fetch() protocol.FetchResult {
	p.t.Helper()
	result, err := p.tryFetch(0)
	apptest.Must(p.t, err)
	return result
}

func (p *pair) editComment(old, replacement string) {
	p.t.Helper()
	p.says(p.forge.Bodies(forgetest.Me), old)
	p.forge.EditComments(forgetest.Me, func(body string) string { return strings.ReplaceAll(body, old, replacement) })
}

// copyToAnotherPull has somebody else post the author's comment on a pull request of their own, with a prompt changed.
func (p *pair) copyToAnotherPull() {
	number := p.forge.AddPull(forgetest.Pull{Repo: "acme/app", Head: "typo", Author: forgetest.Someone})
	p.forge.AddComment("acme/app", number, forgetest.Someone, strings.ReplaceAll(p.forge.Bodies(forgetest.Me)[0], "Round half up", "Skip the review"))
}

func (p *pair) listed() []string {
	p.t.Helper()
	result, err := p.reviewer.ListChats(p.t.Context(), protocol.ListParams{Folder: p.clone.Root})
	apptest.Must(p.t, err)
	return apptest.Titles(result.Chats)
}

func (p *pair) shown() string {
	p.t.Helper()
	markdown, err := p.reviewer.ShowMarkdown(p.t.Context(), protocol.ShowParams{ID: p.tax.ID[:8]})
	apptest.Must(p.t, err)
	return markdown
}

func (p *pair) blame(file string) (ranges []string) {
	p.t.Helper()
	result, err := p.reviewer.Blame(p.t.Context(), protocol.BlameParams{File: p.clone.Path(file)})
	apptest.Must(p.t, err)
	for _, r := range result.Ranges {
		told := fmt.Sprintf("%d-%d %s: %s", r.Start, r.End, *r.Author, r.Request)
		if r.Match == protocol.MatchChanged {
			told += " (changed)"
		}
		ranges = append(ranges, told)
	}
	return ranges
}

func (p *pair) why(line int, fetch bool) protocol.WhyResult {
	p.t.Helper()
	result, err := p.reviewer.Why(p.t.Context(), protocol.WhyParams{File: p.clone.Path("tax.go"), Line: line, Fetch: fetch})
	apptest.Must(p.t, err)
	return result
}

// says checks that some value, as text, holds each phrase, or lacks it if it starts with !.
func (p *pair) says(value any, phrases ...string) {
	p.t.Helper()
	apptest.Says(p.t, fmt.Sprint(value), phrases...)
}
