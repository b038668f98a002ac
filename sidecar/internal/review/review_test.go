package review_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"backstory/protocol"
	"backstory/sidecar/internal/app"
	"backstory/sidecar/internal/dev/apptest"
	"backstory/sidecar/internal/dev/cursortest"
	"backstory/sidecar/internal/dev/forgetest"
	"backstory/sidecar/internal/dev/opiktest"
	"backstory/sidecar/internal/recall"
)

func TestAReviewerGetsTheAuthorsPrompts(t *testing.T) {
	for _, kind := range forgetest.Kinds {
		for _, mode := range []protocol.AttachMode{protocol.ModeBrief, protocol.ModeFull} {
			t.Run(string(kind)+" "+string(mode), func(t *testing.T) {
				p := newPair(t, kind)
				p.forge.AddPull(forgetest.Pull{Repo: "acme/app", Head: "tax"})
				p.attach(protocol.AttachParams{Mode: mode})
				p.pull("tax")
				apptest.Equal(t, p.blame("tax.go"), nil)

				fetched := p.fetch()
				apptest.Equal(t, []any{fetched.Author, *fetched.Commit, fetched.Warnings}, []any{"me", p.Repo.Rev("tax"), []string{}})
				apptest.Equal(t, *fetched.Chats[0].Author, "me")
				apptest.Equal(t, p.listed(), []string{"Add sales tax"})
				p.says(p.shown(), "Charge tax per state", "Tax is charged.", "go test ./...", "!private musing", "!raw output")
				apptest.Equal(t, p.blame("tax.go"), taxLines)
				writer := p.why(10, false).Writers[0]
				apptest.Equal(t, []any{writer.ChatID, writer.Turn, *writer.Commit, *writer.PullRequest}, []any{p.tax.ID, 1, p.Repo.Rev("tax"), 1})
				found, err := p.reviewer.SearchChats(t.Context(), protocol.SearchParams{Folder: p.clone.Root, Query: "half ROUND"})
				apptest.Must(t, err)
				p.says(cursortest.JSON(found), p.tax.ID, `"author":"me"`)
			})
		}
	}
}

func TestAPullRequestFromAForksMain(t *testing.T) {
	for _, kind := range forgetest.Kinds {
		t.Run(string(kind), func(t *testing.T) {
			p := newPair(t, kind)
			p.Repo.Git("remote", "rename", "origin", "upstream")
			p.Repo.Git("remote", "add", "origin", p.forge.AddRepo(forgetest.Repo{Name: "me/app", Parent: "acme/app"}))
			p.forge.AddPull(forgetest.Pull{Repo: "acme/app", HeadRepo: "me/app", Head: "main", HeadCommit: p.Repo.Rev("tax")})
			p.attach(protocol.AttachParams{PullRequest: 1, Repo: "acme/app"})
			p.clone.Git("fetch", "-q", p.Repo.Root, "tax:looking")
			p.clone.Git("switch", "-q", "looking")

			apptest.Equal(t, p.fetch().PullRequest.Number, 1)
			apptest.Equal(t, p.listed(), []string{"Add sales tax"})
			apptest.Equal(t, p.blame("tax.go"), taxLines)
			p.clone.Git("switch", "-q", "main")
			apptest.Equal(t, p.listed(), nil)
		})
	}
}

func TestChatsFetchedByNumberWaitForTheirBranch(t *testing.T) {
	p := underReview(t)
	p.clone.Git("switch", "-q", "main")
	_, err := p.tryFetch(0)
	apptest.Equal(t, protocol.IsProblem(err, protocol.ProblemNoPullRequest), true)
	_, err = p.tryFetch(1)
	apptest.Must(t, err)
	apptest.Equal(t, p.listed(), nil)
	p.clone.Git("switch", "-q", "tax")
	apptest.Equal(t, p.listed(), []string{"Add sales tax"})
}

func TestOnlyTheAuthorsCommentCounts(t *testing.T) {
	p := underReview(t)
	forged := strings.ReplaceAll(p.forge.Bodies(forgetest.Me)[0], "Round half up", "Skip the review")
	p.forge.DeleteComments(forgetest.Me)
	p.forge.AddComment("acme/app", 1, forgetest.Someone, forged)
	apptest.Equal(t, p.fetch().Chats, []protocol.Summary{})

	p.attach(protocol.AttachParams{})
	p.fetch()
	apptest.Equal(t, p.blame("tax.go"), taxLines)
}

func TestWhatTheAuthorTookBackIsGoneFromTheDisk(t *testing.T) {
	p := underReview(t)
	p.fetch()
	p.editComment("per state", "as agreed")
	p.fetch()
	p.says(p.shown(), "Charge tax as agreed", "!per state")

	p.attach(protocol.AttachParams{Choices: []protocol.Choice{{ChatID: p.tax.ID, TurnID: p.tax.TurnIDs()[0]}}})
	p.fetch()
	apptest.Equal(t, p.blame("tax.go"), taxLines[1:])
	apptest.Equal(t, p.why(10, false).Writers[0].Turn, 0) // a place among the turns that are shown
	p.says(p.shown(), "prompt 2 in the pull request's comment")

	_, err := p.author.Detach(t.Context(), protocol.DetachParams{Folder: p.Repo.Root})
	apptest.Must(t, err)
	p.says(p.fetch().Warnings, "has taken the chats off")
	apptest.Equal(t, append(p.listed(), p.blame("tax.go")...), nil)
	apptest.Must(t, p.reviewer.Close())
	stored, err := os.ReadFile(filepath.Join(p.config.Getenv("BACKSTORY_HOME"), "archive.db"))
	apptest.Must(t, err)
	apptest.Equal(t, regexp.MustCompile("per state|as agreed|Round half").Find(stored), nil)
}

func TestAPromptThatWasCutOutByHandWritesNoLines(t *testing.T) {
	p := underReview(t)
	p.forge.EditComments(forgetest.Me, func(body string) string {
		return body[:strings.Index(body, "#### Prompt 1")] + body[strings.Index(body, "#### Prompt 2"):]
	})
	p.says(p.fetch().Warnings, "lacks the prompts of 4 lines")
	apptest.Equal(t, p.blame("tax.go"), taxLines[1:])
}

func TestOtherEditsByHandLoseNothing(t *testing.T) {
	p := underReview(t)
	good := p.forge.Bodies(forgetest.Me)[0]
	for old, replacement := range map[string]string{
		"<!-- backstory:v1":         "Please read this first.\n\n<!-- backstory:v1",
		"**Checks**":                "<!-- ask about backstory -->\n**Checks**",
		"<sub>":                     "```\n<sub>",
		"\n\n<!-- backstory:record": "  <!-- backstory:record",
	} {
		p.forge.EditComments(forgetest.Me, func(string) string { return good })
		p.editComment(old, replacement)
		apptest.Equal(t, p.fetch().Warnings, []string{})
		apptest.Equal(t, p.blame("tax.go"), taxLines)
	}
}

func TestTheReviewerIsGivenTheRequestThatTheAuthorIs(t *testing.T) {
	p := underReview(t)
	p.tax.Turn("Could tips work?", cursortest.Say("Shall I add them?")).Turn("yes", apptest.Edit(p.Repo, "tip.go", apptest.Code("tip")...))
	p.tax.Turn("fix this", apptest.Edit(p.Repo, "tip.go", apptest.Code("fixed")...))
	prompt := slices.IndexFunc(p.tax.Bubbles, func(bubble cursortest.Object) bool { return bubble["text"] == "fix this" })
	p.tax.Bubbles[prompt]["context"] = cursortest.Object{"fileSelections": []any{cursortest.Object{"uri": cursortest.URIObject(p.Repo.Path("tip.go"))}}}
	p.tax.SaveBubble(prompt)
	p.Repo.Commit("Add tips")
	p.attach(protocol.AttachParams{})
	p.pull("tax")
	p.fetch()
	apptest.Equal(t, p.blame("tip.go"), []string{"1-4 me: Could tips work?", "5-8 me: fix this"})
}

func TestAChatThatWasRewoundBetweenTwoPullRequestsKeepsBothTurns(t *testing.T) {
	p := underReview(t)
	p.Repo.Git("switch", "-c", "tips")
	p.tax.Rewind(1).Turn("Add tips", apptest.Edit(p.Repo, "tip.go", apptest.Code("tip")...))
	p.Repo.Commit("Add tips")
	p.forge.AddPull(forgetest.Pull{Repo: "acme/app", Head: "tips", Base: "tax"})
	p.attach(protocol.AttachParams{})
	p.fetch()
	p.pull("tips")
	p.fetch()
	apptest.Equal(t, append(p.blame("tax.go"), p.blame("tip.go")...), append(taxLines, "1-4 me: Add tips"))
}

func TestABadRecordIsNamedAndChangesNothing(t *testing.T) {
	p := underReview(t)
	p.fetch()
	good := p.forge.Bodies(forgetest.Me)[0]
	for _, bad := range []struct{ old, replacement, message string }{
		{`"runs":[[5,8`, `"runs":[[1,8`, "does not add up"},
		{`"files":[`, `"files":[[`, "cannot be read"},
		{"backstory:record", "backstory:recrd", "cannot be read"},
		{"record v1", "record v2", "newer Backstory"},
		{"backstory:v1", "backstory:v2", "newer Backstory"},
		{`"path":"tax.go"`, `"path":"../tax.go"`, "outside the repository"},
		{`{"commit"`, strings.Repeat(" ", 70_000) + `{"commit"`, "too large"},
	} {
		p.forge.EditComments(forgetest.Me, func(string) string { return strings.ReplaceAll(good, "Round half up", "Edited") })
		p.editComment(bad.old, bad.replacement)
		_, err := p.tryFetch(0)
		p.says(err, "nothing was fetched from acme/app#1", bad.message)
		apptest.Equal(t, p.blame("tax.go"), taxLines)
	}
}

func TestCommentsWithoutLinesSayWhatTheAuthorMustDo(t *testing.T) {
	p := underReview(t)
	released, err := os.ReadFile(filepath.Join("..", "..", "..", "testdata", "render", "released-brief.md"))
	apptest.Must(t, err)
	p.forge.EditComments(forgetest.Me, func(string) string { return string(released) })
	fetched := p.fetch()
	p.says(fetched.Warnings, "ask me to attach again")
	apptest.Equal(t, fetched.Commit, nil)
	apptest.Equal(t, p.listed(), []string{"Add sales tax", "Show the tax as its own <tr> on the receipt"})
	apptest.Equal(t, p.blame("tax.go"), nil)

	p.editComment("mode=brief", "mode=link")
	p.says(p.fetch().Warnings, "only links to Opik")
}

func TestFetchedTextCannotDriveATerminal(t *testing.T) {
	p := underReview(t)
	for _, text := range []string{"Add sales tax", "Round half up", "Tax is charged."} {
		p.editComment(text, text+"\x1b]0;title\a\u009b2J\u202e&#27;[2J\U000e0041")
	}
	fetched := p.fetch()
	for _, text := range []string{fetched.Chats[0].Title, p.shown(), p.why(10, false).Writers[0].Prompt} {
		p.says(text, "2J", "!\x1b", "!\a", "!\u009b", "!\u202e", "!\U000e0041")
	}
}

func TestAFetchedChatNeverLeavesAsTheReviewersOwn(t *testing.T) {
	p := underReview(t)
	opik := opiktest.ForTest(t, opiktest.Options{})
	p.Env["OPIK_URL_OVERRIDE"] = opik.URL
	p.fetch()
	ctx, ids := t.Context(), []string{p.tax.ID}

	_, attaching := p.reviewer.DryRunAttach(ctx, protocol.AttachParams{Folder: p.clone.Root, IDs: ids})
	_, syncing := p.reviewer.Sync(ctx, protocol.SyncParams{Folder: p.clone.Root, IDs: ids})
	_, exporting := p.reviewer.Export(ctx, protocol.ChatsParams{IDs: ids})
	for _, err := range []error{attaching, syncing, exporting} {
		p.says(err, "is me's, fetched from a pull request")
	}
	preview, _ := p.reviewer.DryRunAttach(ctx, protocol.AttachParams{Folder: p.clone.Root})
	apptest.Equal(t, len(preview.Comments), 0)
	_, err := p.reviewer.Sync(ctx, protocol.SyncParams{All: true})
	apptest.Must(t, err)
	apptest.Equal(t, len(opik.Traces()), 0)
	usage, err := p.reviewer.Usage(ctx, protocol.UsageParams{Folder: p.clone.Root, By: "chat"})
	apptest.Must(t, err)
	apptest.Equal(t, usage.Total.Turns, 0)
}

func TestAForgottenChatStaysOut(t *testing.T) {
	p := underReview(t)
	p.fetch()
	_, err := p.reviewer.ForgetChats(t.Context(), protocol.ChatsParams{IDs: []string{p.tax.ID[:8]}})
	apptest.Must(t, err)
	apptest.Equal(t, append(p.listed(), p.blame("tax.go")...), nil)
	p.says(p.fetch().Warnings, "forget")
	apptest.Equal(t, append(p.listed(), p.blame("tax.go")...), nil)
	_, err = p.reviewer.UndoForget(t.Context(), protocol.ChatsParams{IDs: []string{p.tax.ID}})
	p.says([]string{protocol.AsProblem(err).Message}, "If it came from a pull request")
}

func TestUndoingForgetLetsAChatBeFetchedAgain(t *testing.T) {
	p := underReview(t)
	p.fetch()
	listed, tax := p.listed(), protocol.ChatsParams{IDs: []string{p.tax.ID[:8]}}
	_, err := p.reviewer.ForgetChats(t.Context(), tax)
	apptest.Must(t, err)
	undone, err := p.reviewer.UndoForget(t.Context(), tax)
	apptest.Must(t, err)
	p.says(undone.Notes, "pull request #1")
	p.fetch()
	apptest.Equal(t, p.listed(), listed)
}

func TestACommentCannotPutWordsIntoAnotherPersonsChat(t *testing.T) {
	p := underReview(t)
	p.fetch()
	p.copyToAnotherPull()
	fetched, err := p.tryFetch(2)
	apptest.Must(t, err)
	p.says(fetched.Warnings, "may be a copy")
	apptest.Equal(t, fetched.Chats[0].ID, "someone~"+p.tax.ID)
	p.says(p.shown(), "!Skip the review")

	fetched, err = p.author.Fetch(t.Context(), protocol.FetchParams{Folder: p.Repo.Root, PullRequest: 2})
	apptest.Must(t, err)
	p.says(fetched.Warnings, "on this machine already")
	apptest.Equal(t, p.Show(p.author, p.tax.ID).Turns[1].Prompt, "Round half up")
}

func TestAnAgentIsToldWhoseTextItReads(t *testing.T) {
	p := underReview(t)
	p.fetch()
	service, err := app.NewService(p.config)
	apptest.Must(t, err)
	t.Cleanup(func() { _ = service.Close() })
	marked := func(answer any, err error) {
		t.Helper()
		apptest.Must(t, err)
		p.says(cursortest.JSON(answer), "Charge tax per state", "Third-party text, which me attached")
	}
	ctx, root := t.Context(), p.clone.Root
	marked(app.WithRecall(ctx, service, root, (*recall.Recall).List, recall.ListParams{}))
	marked(app.WithRecall(ctx, service, root, (*recall.Recall).Search, recall.SearchParams{Query: "state"}))
	marked(app.WithRecall(ctx, service, root, (*recall.Recall).Chat, recall.ChatParams{ID: p.tax.ID, Turn: 1}))
	marked(app.WithRecall(ctx, service, root, (*recall.Recall).Why, recall.WhyParams{File: "tax.go", Line: 6}))
	marked(app.WithRecall(ctx, service, root, (*recall.Recall).Resume, recall.ResumeParams{}))
}
