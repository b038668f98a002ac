package attach_test

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"backstory/protocol"
	"backstory/sidecar/internal/dev/apptest"
	"backstory/sidecar/internal/dev/cursortest"
	"backstory/sidecar/internal/dev/forgetest"
	"backstory/sidecar/internal/dev/opiktest"
)

func TestAttachPostsExactlyThePreviewOnEachForge(t *testing.T) {
	for _, kind := range forgetest.Kinds {
		t.Run(string(kind), func(t *testing.T) {
			t.Parallel()
			w := newTaxBranch(t).withRemote(kind, true).withPull()
			w.tax.Turn("Push with " + forgetest.Token)
			preview := w.preview(protocol.AttachParams{})
			apptest.Equal(t, preview.Redactions, 1)
			w.says(preview.Warnings, "acme/app is public", "cannot be undone")
			w.says([]string{preview.Comments[0].HTML}, "<details>")
			apptest.Equal(t, len(w.bodies()), 0)

			w.tax.Turn("Not previewed")
			result, err := w.post(preview)
			apptest.Must(t, err)
			apptest.Equal(t, w.bodies(), previewedBodies(preview))
			w.shows("Charge tax per state", "go test", "!private musing", "!raw output", "!"+forgetest.Token)
			apptest.Equal(t, w.badge(w.tax.ID), "stale")

			apptest.Equal(t, w.attach().URL, result.URL)
			w.shows("Not previewed")
			apptest.Equal(t, w.badge(w.tax.ID), "attached")
		})
	}
}

func TestTheBadgeIsStaleOnlyForTurnsThatWouldBePosted(t *testing.T) {
	w := newAttachWorld(t)
	w.tax.Turn("Leave this out")
	w.attachWith(protocol.AttachParams{IDs: []string{w.tax.ID}, Choices: []protocol.Choice{{ChatID: w.tax.ID, TurnID: w.tax.TurnIDs()[1]}}})
	w.Repo.Git("switch", "-c", "salaries", "main")
	w.tax.Turn("Now the salaries")
	w.Repo.Git("switch", "tax")
	apptest.Equal(t, w.badge(w.tax.ID), "attached")
	w.tax.Turn("Round it")
	w.attach()
	w.shows("Round it", "!Leave this out", "!salaries")
	w.tax.More(cursortest.Say("One more thing."))
	apptest.Equal(t, w.badge(w.tax.ID), "stale")
	list, err := w.app.ListChats(t.Context(), protocol.ListParams{Folder: w.Repo.Root})
	apptest.Must(t, err)
	apptest.Equal(t, list.PullRequest.Number, 1)
}

func TestNamingAChatAddsItEvenWhenAllDataIsLost(t *testing.T) {
	w := newAttachWorld(t)
	elsewhere := w.Cursor.Chat("Elsewhere", "").Turn("Research the rates")
	tips, third := w.ask("Tips", "Add tips"), w.ask("Third", "Never named")
	w.attach(w.tax.ID[:8], elsewhere.ID)
	w.loseAllData()
	w.attach(tips.ID)
	w.shows("Charge tax", "Research the rates", "Add tips", "!Never named")
	apptest.Equal(t, w.badge(third.ID), "")
}

func TestChoicesOutliveAMissingPullRequest(t *testing.T) {
	t.Parallel()
	w := newTaxBranch(t).withRemote(protocol.ForgeGitHub, false)
	private := w.ask("Private", "About my raise")
	w.preview(protocol.AttachParams{})
	preview := w.preview(protocol.AttachParams{Mode: protocol.ModeFull, Choices: []protocol.Choice{{ChatID: private.ID}}})
	w.says(previewedBodies(preview), "Charge tax")
	w.says([]string{w.failsWith(protocol.ProblemNoPullRequest)(w.post(preview)).URL}, "/acme/app/compare/main...tax")
	w.withPull().app = w.Open()
	w.attach()
	w.shows("mode=full", "Charge tax", "!raise")
}

func TestADryRunAndARefusalChangeNothing(t *testing.T) {
	w := newAttachWorld(t)
	params := protocol.AttachParams{Folder: w.Repo.Root, IDs: []string{w.Cursor.Chat("Elsewhere", "").Turn("Private plans").ID}}
	preview, err := w.app.DryRunAttach(t.Context(), params)
	apptest.Must(t, err)
	w.says(previewedBodies(preview), "Private plans")
	declined := errors.New("no")
	if _, err := w.app.Attach(t.Context(), params, func(protocol.AttachPreview) error { return declined }); !errors.Is(err, declined) {
		t.Fatalf("got %v", err)
	}
	apptest.Equal(t, len(w.bodies()), 0)
	w.attach()
	w.shows("!Private plans")
}

func TestChatsThatReadTheBranchsFilesAreOfferedUnticked(t *testing.T) {
	w := newAttachWorld(t)
	w.Repo.Git("switch", "main")
	reader := w.Chat("Reader").Turn("Is this right?", cursortest.Read(w.Repo.Path("tax.go"), "..."))
	w.Chat("Unrelated").Turn("Explain", cursortest.Read(w.Repo.Path("README.md"), "..."))
	w.Repo.Git("switch", "tax")
	offered := w.preview(protocol.AttachParams{}).Chats
	apptest.Equal(t, len(offered), 2)
	apptest.Equal(t, []any{offered[1].ID, offered[1].Selected, offered[1].Reason}, []any{reader.ID, false, "Not on this branch, but it read tax.go"})
	w.attachWith(protocol.AttachParams{Choices: []protocol.Choice{{ChatID: reader.ID, Selected: true}}})
	w.shows("Charge tax", "Is this right?")
}

func TestARemovedChatIsAttachedOnlyByName(t *testing.T) {
	w := newAttachWorld(t)
	gone := w.ask("Gone", "Deleted in Cursor")
	w.List(w.app)
	gone.Delete()
	w.attach()
	w.shows("!Deleted in Cursor")
	w.attach(gone.ID)
	w.shows("Deleted in Cursor")
}

func TestNoDiffOfAnIgnoredOrOutsideFileIsPosted(t *testing.T) {
	w := newAttachWorld(t)
	w.Repo.Append(".gitignore", "*.local", "vendor/")
	other, nested := w.Git.Repo("code/app-other"), w.Git.Repo("code/app/nested")
	edits := func(who string) []cursortest.Step {
		return []cursortest.Step{
			apptest.Edit(w.Repo, who+".go", who+" public line"), cursortest.Edit("docs/"+who+".md", who+" relative line"),
			apptest.Edit(w.Repo, "notes.local", "withheld 1"), cursortest.Edit("vendor/x/gone.go", "withheld 2").Rejected(),
			apptest.Edit(other, "main.go", "withheld 3"), apptest.Edit(nested, "main.go", "withheld 4"),
			cursortest.Edit("../loose.txt", "withheld 5"), cursortest.Edit("~/.bashrc", "withheld 6"), cursortest.Edit(".git/config", "withheld 7"),
		}
	}
	subagent := w.tax.Subagent("Helper").Turn("Do it", edits("helper")...)
	w.tax.Turn("Edit everything", append(edits("parent"), cursortest.Task("Delegate", subagent.ID))...)
	w.attachWith(protocol.AttachParams{Mode: protocol.ModeFull})
	w.shows("parent public line", "parent relative line", "helper public line", "helper relative line", "!withheld", "!"+w.Git.Home)
}

func TestAWorktreesDiffsAreThisRepositorys(t *testing.T) {
	w := newAttachWorld(t)
	tree := w.Repo.Worktree("trees/spike", "spike")
	spike := w.Cursor.Chat("Spike", tree.Root).Turn("Try it", apptest.Edit(tree, "spike.go", "a line from the worktree"))
	w.attachWith(protocol.AttachParams{IDs: []string{spike.ID}, Mode: protocol.ModeFull})
	w.shows("a line from the worktree")
}

func TestTheFileTableIsAgainstThePullRequestsBase(t *testing.T) {
	t.Parallel()
	w := newTaxBranch(t).withRemote(protocol.ForgeGitHub, false)
	w.Repo.Git("update-ref", "refs/remotes/origin/tax", "tax")
	w.Repo.Git("switch", "-c", "tips", "--track", "origin/tax")
	w.Chat("Tips").Turn("Add tips", apptest.Edit(w.Repo, "tip.go", apptest.Code("tip")...))
	w.Repo.Commit("Add tips")
	w.Repo.Append("by-hand.txt", "one")
	w.Repo.Commit("Add a note")
	w.withPull()
	apptest.Equal(t, w.preview(protocol.AttachParams{}).Problem.Kind, protocol.ProblemNoPullRequest) // the one of tax is its base's
	w.forge.AddPull(forgetest.Pull{Repo: "acme/app", Head: "tips", Base: "tax"})
	apptest.Equal(t, w.attach().PullRequest.Number, 2)
	w.shows("wrote 4 of 5 added lines", "| +4 | 4\u00a0of\u00a04 | **1** Add tips |", "`by-hand.txt`", "!tax.go")
}

func TestABranchPushedUnderAnotherName(t *testing.T) {
	w := newAttachWorld(t)
	w.Repo.Git("switch", "main")
	w.Repo.Append("README.md", "More")
	w.Repo.Commit("Move main on")
	w.Repo.Git("rebase", "main", "tax")
	w.Repo.Git("update-ref", "refs/remotes/origin/dev/sales-tax", "tax")
	w.Repo.Git("commit", "--allow-empty", "-m", "Not pushed yet")
	w.Repo.Git("branch", "--set-upstream-to", "origin/dev/sales-tax")
	w.forge.AddPull(forgetest.Pull{Repo: "acme/app", Head: "dev/sales-tax"})
	apptest.Equal(t, w.attach().PullRequest.Number, 2)
}

func TestTheChosenOfSeveralPullRequestsIsRemembered(t *testing.T) {
	w := newAttachWorld(t)
	w.forge.AddPull(forgetest.Pull{Repo: "acme/app", Head: "tax", Base: "release"})
	apptest.Equal(t, len(w.failsWith(protocol.ProblemSeveralPullRequests)(w.post(w.preview(protocol.AttachParams{}))).PullRequests), 2)
	w.attachWith(protocol.AttachParams{PullRequest: 2})
	apptest.Equal(t, w.attach().PullRequest.Number, 2)
}

func TestAFailedPostCanBeRepeated(t *testing.T) {
	w := newAttachWorld(t)
	preview := w.preview(protocol.AttachParams{})
	w.forge.Fail(forgetest.Fault{Match: "POST", Status: http.StatusForbidden})
	w.failsWith(protocol.ProblemForgeToken)(w.post(preview))
	apptest.Equal(t, w.badge(w.tax.ID), "")
	for range 2 {
		_, err := w.post(preview)
		apptest.Must(t, err)
	}
	w.shows("Charge tax")
}

func TestWhatHappensAfterAPreviewCanStopItsPost(t *testing.T) {
	w := newAttachWorld(t)
	setLocalOnly := func(on bool) {
		_, err := w.app.SetPrivacy(t.Context(), protocol.SetPrivacyParams{Folder: w.Repo.Root, RepositoryLocalOnly: &on})
		apptest.Must(t, err)
	}
	preview := w.preview(protocol.AttachParams{})
	setLocalOnly(true)
	w.failsWith(protocol.ProblemLocalOnly)(w.post(preview))
	setLocalOnly(false)
	w.failsWith(protocol.ProblemNotFound)(w.post(protocol.AttachPreview{ID: "expired"}))
	w.forge.ClosePull("acme/app", 1)
	w.failsWith(protocol.ProblemClosedPullRequest)(w.post(preview))
	_, err := w.app.ForgetChats(t.Context(), protocol.ChatsParams{IDs: []string{w.tax.ID}})
	apptest.Must(t, err)
	w.failsWith(protocol.ProblemNotFound)(w.post(preview))
	apptest.Equal(t, len(w.bodies()), 0)
}

func TestAChatOfALocalOnlyRepositoryCannotBeNamed(t *testing.T) {
	w := newAttachWorld(t)
	secret := w.Git.Repo("code/secret")
	chat := w.Cursor.Chat("Secret", secret.Root).Turn("Classified")
	_, err := w.app.SetPrivacy(t.Context(), protocol.SetPrivacyParams{Folder: secret.Root, RepositoryLocalOnly: new(true)})
	apptest.Must(t, err)
	_, err = w.app.PreviewAttach(t.Context(), protocol.AttachParams{Folder: w.Repo.Root, IDs: []string{chat.ID}})
	w.failsWith(protocol.ProblemLocalOnly)(protocol.AttachResult{}, err)
}

func TestACommentDeletedByHandKeepsItsChoices(t *testing.T) {
	w := newAttachWorld(t)
	tips := w.ask("Tips", "Add tips")
	w.attach(w.tax.ID)
	w.forge.DeleteComments(forgetest.Me)
	preview := w.preview(protocol.AttachParams{IDs: []string{tips.ID}})
	w.says(preview.Warnings, "was deleted")
	apptest.Equal(t, w.badge(w.tax.ID), "")
	w.attach(tips.ID)
	w.shows("Charge tax", "Add tips")
}

func TestCommandsAtOnceLeaveOneCommentWithEveryChat(t *testing.T) {
	w := newAttachWorld(t)
	ids := []string{w.tax.ID, w.ask("Tips", "Add tips").ID, w.ask("Fees", "Add fees").ID}
	var previewed, done sync.WaitGroup
	previewed.Add(len(ids))
	for _, id := range ids {
		a, meet := w.Open(), sync.OnceFunc(func() { previewed.Done(); previewed.Wait() })
		done.Go(func() {
			defer meet()
			params := protocol.AttachParams{Folder: w.Repo.Root, IDs: []string{id}}
			if _, err := a.Attach(t.Context(), params, func(protocol.AttachPreview) error { meet(); return nil }); err != nil {
				t.Error(err)
			}
		})
	}
	done.Wait()
	w.shows("Charge tax", "Add tips", "Add fees")
}

func TestACommentThatIsTooLongIsShrunk(t *testing.T) {
	w := newAttachWorld(t)
	for i := range 12 {
		w.tax.Turn(fmt.Sprintf("Request %d.", i), cursortest.Say(strings.Repeat("A long answer. ", 150)))
	}
	w.forge.LimitBodies(9000)
	w.says(w.attach().Warnings, "too long")
	w.shows("Request 11.", "Left out")
	if parts := w.attachWith(protocol.AttachParams{Mode: protocol.ModeFull}).Comments; parts < 4 || parts != len(w.bodies()) {
		t.Fatalf("%d parts were reported, and %d are there", parts, len(w.bodies()))
	}
	w.says(w.bodies(), "Request 0.", "Request 11.")
	w.forge.LimitBodies(100)
	w.failsWith(protocol.ProblemOther)(w.post(w.preview(protocol.AttachParams{Mode: protocol.ModeBrief})))
}

func TestAnotherBranchsPullRequestIsPointedOut(t *testing.T) {
	w := newAttachWorld(t)
	other := w.forge.AddPull(forgetest.Pull{Repo: "acme/app", Head: "salaries"})
	w.says(w.preview(protocol.AttachParams{PullRequest: other}).Warnings, "for the branch salaries")
	w.says(w.preview(protocol.AttachParams{PullRequest: 1}).Warnings, "!for the branch")
}

func TestASecretLabelledInWhatStaysBehindIsHidden(t *testing.T) {
	w := newAttachWorld(t)
	w.Repo.Git("switch", "-c", "other")
	w.tax.Turn("DB_PASSWORD=mauve-walrus-umbrella")
	w.Repo.Git("switch", "tax")
	helper := w.tax.Subagent("Helper").Turn("Log in", cursortest.Shell("login mauve-walrus-umbrella", ""))
	w.tax.Turn("Save it", cursortest.Edit("../settings", "API_PASSWORD=teal-otter-kettle"), cursortest.Task("Delegate", helper.ID),
		cursortest.Say("It went from mauve-walrus-umbrella to teal-otter-kettle."))
	w.attachWith(protocol.AttachParams{Mode: protocol.ModeFull})
	w.shows("It went from", "login", "!DB_PASSWORD", "!walrus", "!otter")
}

func TestLinkModeSyncsARemovedChatOnlyByName(t *testing.T) {
	w := newAttachWorld(t)
	gone := w.ask("Gone", "Deleted in Cursor")
	w.attach()
	gone.Delete()
	opik := opiktest.ForTest(t, opiktest.Options{})
	w.Env["OPIK_URL_OVERRIDE"] = opik.URL
	w.attachWith(protocol.AttachParams{Mode: protocol.ModeLink})
	apptest.Equal(t, len(opik.Prompts(gone.ID)), 0)
	w.attachWith(protocol.AttachParams{Mode: protocol.ModeLink, IDs: []string{gone.ID}})
	apptest.Equal(t, opik.Prompts(gone.ID), []string{"Deleted in Cursor"})
}

func TestASubagentThatNoCallNamesGoesWithTheTurnThatWasRunning(t *testing.T) {
	w := newAttachWorld(t)
	w.tax.Subagent("Rates").Turn("List the rates", apptest.Edit(w.Repo, "rates.go", apptest.Code("rates")...), cursortest.Shell("go vet ./...", ""))
	w.Repo.Commit("Add rates")
	w.Repo.Git("switch", "-c", "salaries")
	w.tax.Turn("Now the salaries")
	w.tax.Subagent("Pay").Turn("List the salaries")
	w.Repo.Git("switch", "tax")
	w.attach()
	w.shows("wrote 8 of 8 added lines", "go vet", "!salaries")
	w.attachWith(protocol.AttachParams{Mode: protocol.ModeFull})
	w.shows("List the rates", "!salaries")
}

func TestASilentOpikDoesNotHoldUpTheBrief(t *testing.T) {
	w := newAttachWorld(t)
	opik := opiktest.ForTest(t, opiktest.Options{})
	silent := httptest.NewServer(http.HandlerFunc(func(reply http.ResponseWriter, request *http.Request) {
		if !strings.HasSuffix(request.URL.Path, "/projects/retrieve") {
			opik.ServeHTTP(reply, request)
			return
		}
		_, _ = io.Copy(io.Discard, request.Body) // only then does the server notice that the client has gone
		<-request.Context().Done()
	}))
	defer silent.Close()
	w.Env["OPIK_URL_OVERRIDE"] = silent.URL
	_, err := w.app.Sync(t.Context(), protocol.SyncParams{Folder: w.Repo.Root})
	apptest.Must(t, err)
	w.says(w.preview(protocol.AttachParams{}).Warnings, "Links to Opik are left out", "did not answer")
}

func TestLinkModeSyncsWhenItPosts(t *testing.T) {
	t.Parallel()
	w := newTaxBranch(t).withRemote(protocol.ForgeGitHub, true).withPull()
	link := protocol.AttachParams{Mode: protocol.ModeLink}
	w.failsWith(protocol.ProblemOpikNotConnected)(w.post(w.preview(link)))
	opik := opiktest.ForTest(t, opiktest.Options{})
	w.Env["OPIK_URL_OVERRIDE"] = opik.URL
	w.says(w.preview(link).Warnings, "Readers need access", "added when you post")
	apptest.Equal(t, len(opik.TakeRequests()), 0)
	w.attachWith(link)
	apptest.Equal(t, opik.Prompts(w.tax.ID), []string{"Charge tax per state"})
	w.shows("Add sales tax", "thread="+w.tax.ID, "!Charge tax")
	apptest.Equal(t, previewedBodies(w.preview(link)), w.bodies())

	w.attachWith(protocol.AttachParams{Mode: protocol.ModeBrief})
	w.shows("!Opik")
	w.attachWith(protocol.AttachParams{OpikLinks: new(true)})
	w.shows("Charge tax", "thread="+w.tax.ID)
}
