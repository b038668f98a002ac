//go:build gitea && unix

package attach_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"backstory/gitlink/gittest"
	"backstory/protocol"
	"backstory/sidecar/internal/app"
	"backstory/sidecar/internal/dev/apptest"
	"backstory/sidecar/internal/dev/cursortest"
)

const hostileText = "Ask @bystander and \\@bystander and &#64;bystander about #1, acme/app#1 and http://%s/acme/app/issues/1\n" +
	"/close\n\n> fixes #1\n\n</details><!--\n<img src=\"/beacon.png\"> ![x](/beacon.png)\n\n```go\nunclosed @bystander"

// giteaWorld has the branch tax in dev's fork of acme/app, with a pull request into that. Issue 1 is there to be referred to.
type giteaWorld struct {
	*attachWorld
	*giteaServer
	owner, dev string
}

func newGiteaWorld(t *testing.T) *giteaWorld {
	g := startGitea(t)
	w := &giteaWorld{newTaxBranch(t), g, g.addUser("acme"), g.addUser("dev")}
	g.addUser("bystander")
	g.call(w.owner, "POST /user/repos", map[string]any{"name": "app", "default_branch": "main"})
	w.push(w.owner, "acme/app", "main")
	g.await("the first push", func() bool { return !g.call(w.owner, "GET /repos/acme/app", nil).Get("empty").Bool() })
	g.call(w.owner, "POST /repos/acme/app/issues", map[string]any{"title": "Unrelated"})
	g.call(w.dev, "POST /repos/acme/app/forks", map[string]any{})
	w.Repo.Append("NOTES.md", "Rates are from the 2026 tables.")
	w.tax.Turn("Round half up, and add a test", apptest.Edit(w.Repo, "tax_test.go", apptest.Code("rounding")...),
		cursortest.FailedShell("go test -run Rounding", "FAIL", 1), cursortest.Shell("go test -run Rounding", "ok"), cursortest.Say("It now rounds **half up**."))
	w.Repo.Commit("Round half up")
	w.push(w.dev, "dev/app", "tax")
	g.await("the branch", func() bool { return g.call(w.dev, "GET /repos/dev/app/branches", nil).Get("#").Int() == 2 })
	w.Repo.Git("remote", "add", "origin", "http://"+g.host+"/dev/app.git")
	w.Env["GITEA_HOST"], w.Env["GITEA_TOKEN"] = g.host, w.dev
	return w
}

func (w *giteaWorld) push(token, repo, refspec string) {
	w.Repo.Git("-c", "http.extraHeader=Authorization: token "+token, "push", "-q", "http://"+w.host+"/"+repo+".git", refspec)
}

func (w *giteaWorld) commentsBy(login string) (bodies []string) {
	for _, body := range w.call(w.owner, "GET /repos/acme/app/issues/2/comments", nil).Get(`#(user.login=="` + login + `")#.body`).Array() {
		bodies = append(bodies, body.String())
	}
	return bodies
}

// sideEffects counts the events on issue 1, and the issues that mention the bystander.
func (w *giteaWorld) sideEffects() (references, mentions int64) {
	return w.call(w.owner, "GET /repos/acme/app/issues/1/timeline", nil).Get("#").Int(),
		w.call(w.owner, "GET /repos/acme/app/issues?state=all&mentioned_by=bystander", nil).Get("#").Int()
}

func TestAttachOnARealGitea(t *testing.T) {
	w := newGiteaWorld(t)
	problem := w.failsWith(protocol.ProblemNoPullRequest)(w.post(w.preview(protocol.AttachParams{})))
	apptest.Equal(t, problem.URL, "http://"+w.host+"/acme/app/compare/main...dev:tax")
	w.call(w.dev, "POST /repos/acme/app/pulls", map[string]any{"head": "dev:tax", "base": "main", "title": "Charge sales tax"})

	hostile := fmt.Sprintf(hostileText, w.host)
	chat := w.Chat(hostile).Turn(hostile, cursortest.Shell(hostile, ""), cursortest.Edit(w.Repo.Path("@bystander #1.go"), strings.Split(hostile, "\n")...), cursortest.Say(hostile))
	chat.Turn("The last prompt")

	w.Env["GITEA_TOKEN"] = w.token("dev", "read:repository,read:issue,read:user")
	w.says([]string{w.failsWith(protocol.ProblemForgeToken)(w.post(w.preview(protocol.AttachParams{}))).Message}, "write:issue")
	w.Env["GITEA_TOKEN"] = w.token("dev", "read:repository,write:issue,read:user")

	var url string
	for _, mode := range []protocol.AttachMode{protocol.ModeFull, protocol.ModeBrief} {
		preview := w.preview(protocol.AttachParams{Mode: mode})
		w.says(preview.Warnings, "acme/app is public")
		result, err := w.post(preview)
		apptest.Must(t, err)
		apptest.Equal(t, w.commentsBy("dev"), previewedBodies(preview))
		page := w.call(w.owner, "POST /markdown", map[string]any{"Text": preview.Comments[0].Markdown, "Mode": "comment", "Context": "/acme/app"}).Raw
		w.says([]string{page}, "The last prompt", "<table>", "!<img")
		apptest.Equal(t, strings.Count(page, "<a "), strings.Count(page, `<a href="http://`+w.host+"/acme/app/pulls/2/files#diff-"))
		apptest.Equal(t, strings.Count(page, "<details"), strings.Count(preview.Comments[0].HTML, "<details"))
		url = *result.URL
	}
	references, mentions := w.sideEffects()
	apptest.Equal(t, []int64{references, mentions}, []int64{0, 0})

	// The same text as it is has both effects, so the check above can fail.
	copied := w.commentsBy("dev")[0] + "\n" + hostile
	w.call(w.owner, "POST /repos/acme/app/issues/2/comments", map[string]any{"body": copied})
	references, mentions = w.sideEffects()
	apptest.Equal(t, []int64{references, mentions}, []int64{1, 1})

	w.Repo.Git("remote", "add", "upstream", "http://"+w.host+"/acme/app.git")
	for i := range 5 {
		chat.Turn(fmt.Sprintf("Request %d.", i), cursortest.Say(strings.Repeat("A long answer. ", 2000)))
	}
	apptest.Equal(t, w.attachWith(protocol.AttachParams{Mode: protocol.ModeFull}).Comments, 3)
	apptest.Equal(t, len(w.commentsBy("dev")), 3)
	apptest.Equal(t, *w.detach(chat.ID).URL, url)
	apptest.Equal(t, len(w.commentsBy("dev")), 1)
	w.says(w.commentsBy("dev"), "Charge tax per state", "!The last prompt")

	w.call(w.dev, "DELETE /repos/acme/app/issues/comments/"+url[strings.LastIndex(url, "-")+1:], nil)
	w.attach()
	apptest.Equal(t, len(w.commentsBy("dev")), 1)

	w.call(w.dev, "PATCH /repos/acme/app/pulls/2", map[string]any{"state": "closed"})
	w.failsWith(protocol.ProblemClosedPullRequest)(w.post(w.preview(protocol.AttachParams{})))
	w.detach()
	apptest.Equal(t, w.commentsBy("dev"), nil)
	apptest.Equal(t, w.commentsBy("acme"), []string{copied})
}

func TestTheBriefsLinksLeadIntoGiteasDiff(t *testing.T) {
	const guard = "\tif !user.MayRefund(order) {\n\t\treturn ErrForbidden\n\t}\n"
	w := newGiteaWorld(t)
	w.inBase("refund.go", "func Refund(user User, order Order) error {\n"+guard+"\treturn order.PayBack(order.Net())\n}\n")
	w.inBase("refund_test.go", "func TestRefund(t *testing.T) {\n\twantCents(t, refundOf(order), 1000)\n}\n")
	w.Chat("Refund the tax too").
		Turn("A refund has to include the tax that was paid", w.replace("refund.go", "Net()", "Net() + order.Tax()"),
			w.replace("refund_test.go", "1000", "1073"), cursortest.FailedShell("go test ./...", "forbidden", 1)).
		Turn("Make the refund test pass", w.replace("refund.go", guard, ""), cursortest.Shell("go test ./...", "ok"),
			cursortest.Shell("go vet ./... | tail", ""), cursortest.FailedShell("golangci-lint run", "user is unused", 1))
	w.Repo.Commit("Refund the tax")
	w.push(w.owner, "acme/app", "main")
	w.push(w.dev, "dev/app", "+tax")
	w.call(w.dev, "POST /repos/acme/app/pulls", map[string]any{"head": "dev:tax", "base": "main", "title": "Charge sales tax"})
	page, _, _ := strings.Cut(*w.attach().URL, "#")

	diff := w.page(page + "/files")
	links := regexp.MustCompile(`/files#(diff-\w+)`).FindAllStringSubmatch(w.commentsBy("dev")[0], -1)
	for _, link := range links {
		apptest.Says(t, diff, `"`+link[1]+`"`)
	}
	apptest.Equal(t, len(links), 7)
	t.Run("screenshot", func(t *testing.T) { w.screenshot(t, page, "gitea-comment.png") })
}

func TestAReviewerOnARealGitea(t *testing.T) {
	w := newGiteaWorld(t)
	w.call(w.dev, "POST /repos/acme/app/pulls", map[string]any{"head": "dev:tax", "base": "main", "title": "Charge sales tax"})
	w.attach()

	// Each is a machine with Backstory, a clone and no chats.
	asOwner := []string{"-c", "http.extraHeader=Authorization: token " + w.owner}
	newMachine := func(home string) (*app.App, *gittest.Repo) {
		w.Repo.Git(append(asOwner, "clone", "-q", "http://"+w.host+"/acme/app.git", w.Git.Path(home+"/app"))...)
		env, config := map[string]string{"HOME": w.Git.Path(home), "PATH": w.Env["PATH"], "GITEA_HOST": w.host, "GITEA_TOKEN": w.owner}, w.Config()
		config.Getenv = func(name string) string { return env[name] }
		return w.OpenWith(config), w.Git.At(home + "/app")
	}
	reviewer, clone := newMachine("reviewer")
	clone.Git(append(asOwner, "fetch", "-q", "origin", "pull/2/head:looking")...)
	clone.Git("switch", "-q", "looking")
	fetched, err := reviewer.Fetch(t.Context(), protocol.FetchParams{Folder: clone.Root})
	apptest.Must(t, err)
	apptest.Equal(t, []any{fetched.Author, apptest.Titles(fetched.Chats), fetched.Warnings}, []any{"dev", []string{"Add sales tax"}, []string{}})
	blamed, err := reviewer.Blame(t.Context(), protocol.BlameParams{File: clone.Path("tax_test.go")})
	apptest.Must(t, err)
	lines := blamed.Ranges[0]
	apptest.Equal(t, []any{lines.Start, lines.End, *lines.Author, lines.Prompt}, []any{1, 4, "dev", "Round half up, and add a test"})

	w.await("Gitea to find that it merges", func() bool { return w.call(w.owner, "GET /repos/acme/app/pulls/2", nil).Get("mergeable").Bool() })
	w.call(w.owner, "POST /repos/acme/app/pulls/2/merge", map[string]any{"Do": "squash"})
	newcomer, clone := newMachine("newcomer")
	line := protocol.WhyParams{File: clone.Path("tax.go"), Line: 2}
	why, err := newcomer.Why(t.Context(), line)
	apptest.Must(t, err)
	apptest.Equal(t, why.Writers, []protocol.Writer{})
	line.Fetch = true
	why, err = newcomer.Why(t.Context(), line)
	apptest.Must(t, err)
	writer := why.Writers[0]
	apptest.Equal(t, []any{writer.Prompt, *writer.Author, *writer.PullRequest, *writer.Commit}, []any{"Charge tax per state", "dev", 2, clone.Rev("main")})
}
