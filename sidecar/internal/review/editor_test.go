package review_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"backstory/protocol"
	"backstory/sidecar/internal/dev/apptest"
	"backstory/sidecar/internal/dev/forgetest"
	"backstory/sidecar/internal/lists"
)

func TestPullRequestsAreListedToChooseFrom(t *testing.T) {
	for _, kind := range forgetest.Kinds {
		t.Run(string(kind), func(t *testing.T) {
			p := newPair(t, kind)
			p.forge.AddPull(forgetest.Pull{Repo: "acme/app", Head: "old", Closed: true})
			p.forge.AddPull(forgetest.Pull{Repo: "acme/app", Head: "typo", Author: forgetest.Someone})
			listed := func(number int) []string {
				result, err := p.reviewer.ListPulls(t.Context(), protocol.PullsParams{Folder: p.clone.Root, PullRequest: number})
				apptest.Must(t, err)
				return lists.Map(result.Pulls, func(pull protocol.AuthoredPull) string { return fmt.Sprint(pull.Number, " ", pull.Author) })
			}
			apptest.Equal(t, listed(0), []string{"2 someone"})
			apptest.Equal(t, listed(1), []string{"1 me"})
			apptest.Equal(t, len(listed(3)), 0)

			for i := range 150 {
				p.forge.AddPull(forgetest.Pull{Repo: "acme/app", Head: fmt.Sprint("topic-", i)})
			}
			if count := len(listed(0)); count == 0 || count > 100 {
				t.Errorf("%d are listed, want one page", count)
			}
		})
	}
}

func TestAPullRequestThatIsNotCheckedOutIsReviewedByRevision(t *testing.T) {
	p := newPair(t, protocol.ForgeGitHub)
	p.forge.AddPull(forgetest.Pull{Repo: "acme/app", Head: "tax", HeadCommit: p.Repo.Rev("HEAD")})
	p.tax.Turn("List the rates. "+strings.Repeat("All of them,\nplease. ", 40), apptest.Edit(p.Repo, "rates/new/rates.go", apptest.Code("rates")...))
	head := p.Repo.Commit("List rates")
	p.attach(protocol.AttachParams{Mode: protocol.ModeFull})
	p.clone.Git("fetch", "-q", p.Repo.Root, "+refs/heads/*:refs/remotes/origin/*")
	ctx, folder := t.Context(), p.clone.Root
	hasFetched := func() bool {
		list, err := p.reviewer.ListChats(ctx, protocol.ListParams{Folder: folder})
		apptest.Must(t, err)
		return list.HasFetched
	}
	apptest.Equal(t, hasFetched(), false)

	why, err := p.reviewer.Why(ctx, protocol.WhyParams{File: p.clone.Path("tax.go"), Revision: head, Line: 9, Fetch: true})
	apptest.Must(t, err)
	apptest.Equal(t, lists.Map(why.Writers, func(w protocol.Writer) string { return w.Request }), []string{"Round half up"})

	blamed, err := p.reviewer.Blame(ctx, protocol.BlameParams{File: p.clone.Path("rates/new/rates.go"), Revision: head, Excerpts: true})
	apptest.Must(t, err)
	apptest.Equal(t, len(blamed.Ranges), 1)
	p.says(blamed.Ranges[0].Request, "List the rates. All of them, please.", "…", "!\n")
	p.says(blamed.Ranges[0].PullRequestURL, "/acme/app/pull/1")

	fetched, err := p.reviewer.ListFetched(ctx, protocol.FolderParams{Folder: folder})
	apptest.Must(t, err)
	apptest.Equal(t, hasFetched(), true)
	apptest.Equal(t, lists.Map(fetched.Pulls, func(pull protocol.FetchedPull) string {
		return fmt.Sprint(pull.Number, " ", pull.Author, " ", apptest.Titles(pull.Chats))
	}), []string{"1 me [Add sales tax]"})
}

func TestACommitThatGitLacksIsTracedByTheRecordOfItsPullRequestAlone(t *testing.T) {
	p := newPair(t, protocol.ForgeGitHub)
	head, text := p.Repo.Rev("HEAD"), p.Repo.Read("tax.go")
	p.forge.AddPull(forgetest.Pull{Repo: "acme/app", Head: "tax", HeadCommit: head})
	p.attach(protocol.AttachParams{})
	traced := func(revision, text string) []string {
		result, err := p.reviewer.Blame(t.Context(), protocol.BlameParams{File: p.clone.Path("tax.go"), Revision: revision, RevisionText: &text})
		apptest.Must(t, err)
		p.says(result.Warnings, "Git lacks the commit "+revision[:10])
		return lists.Map(result.Ranges, func(r protocol.BlameRange) string {
			apptest.Equal(t, r.Commit, nil)
			return fmt.Sprintf("%d-%d %s: %s", r.Start, r.End, *r.Author, r.Request)
		})
	}
	apptest.Equal(t, len(traced(head, text)), 0)
	_, err := p.tryFetch(1)
	apptest.Must(t, err)
	apptest.Equal(t, traced(head, text), taxLines)
	apptest.Equal(t, traced(head, strings.ReplaceAll(text, "\n", "\r\n")), taxLines)
	apptest.Equal(t, len(traced(strings.Repeat("f", 40), text)), 0)

	// A record cannot claim what the base has.
	p.clone.Append("tax.go", apptest.Code("tax")...)
	p.clone.Git("update-ref", "refs/remotes/origin/main", p.clone.Commit("Charge tax by hand"))
	_, err = p.tryFetch(1)
	apptest.Must(t, err)
	apptest.Equal(t, traced(head, text), taxLines[1:])
}

func TestFetchedChatsDoNotHideThatOnesOwnStoreIsGone(t *testing.T) {
	p := underReview(t)
	_, err := p.tryFetch(1)
	apptest.Must(t, err)
	warns := func() bool {
		list, err := p.OpenWith(p.config).ListChats(t.Context(), protocol.ListParams{Folder: p.clone.Root})
		apptest.Must(t, err)
		return slices.ContainsFunc(list.Problems, func(problem protocol.Problem) bool { return problem.Kind == protocol.ProblemNoCursor })
	}
	apptest.Equal(t, warns(), false)

	withStore := p.config
	withStore.CursorDir = p.Cursor.UserDir
	p.List(p.OpenWith(withStore))
	apptest.Equal(t, warns(), true)
}
