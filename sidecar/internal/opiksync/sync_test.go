package opiksync_test

import (
	"context"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"backstory/protocol"
	"backstory/sidecar/internal/app"
	"backstory/sidecar/internal/dev/apptest"
	"backstory/sidecar/internal/dev/cursortest"
	"backstory/sidecar/internal/dev/opiktest"
	"backstory/sidecar/internal/index"
	"backstory/sidecar/internal/location"
)

// opikWorld is a machine that is connected to a stand-in for Opik Cloud. All share the world's clock.
type opikWorld struct {
	*apptest.World
	t      *testing.T
	clock  *opiktest.Clock
	server *opiktest.Server
	app    *app.App
}

func newOpikWorld(t *testing.T) *opikWorld {
	w := &opikWorld{World: apptest.New(t), t: t}
	w.clock = opiktest.NewClock(w.Git.Now.Add(3 * time.Hour))
	options := opiktest.Cloud()
	options.Now = w.clock.Now
	w.server = opiktest.ForTest(t, options)
	w.Env["OPIK_URL_OVERRIDE"], w.Env["OPIK_API_KEY"] = w.server.URL, options.Key
	w.app = w.open()
	return w
}

func (w *opikWorld) open() *app.App {
	config := w.Config()
	config.Now = w.clock.Now
	return w.OpenWith(config)
}

func (w *opikWorld) sync(params protocol.SyncParams) protocol.SyncResult {
	w.t.Helper()
	params.Folder = w.Repo.Root
	result, err := w.app.Sync(w.t.Context(), params)
	apptest.Must(w.t, err)
	return result
}

// state is what a chat's row says.
func (w *opikWorld) state(c *cursortest.Chat) protocol.SyncState {
	w.t.Helper()
	if status := w.Show(w.app, c.ID).Sync; status != nil {
		return status.State
	}
	return ""
}

func (w *opikWorld) setPrivacy(params protocol.SetPrivacyParams) {
	w.t.Helper()
	_, err := w.app.SetPrivacy(w.t.Context(), params)
	apptest.Must(w.t, err)
}

func (w *opikWorld) writeOpikConfig(text string) {
	w.t.Helper()
	apptest.Must(w.t, os.WriteFile(filepath.Join(w.Git.Home, ".opik.config"), []byte(text), 0o600))
}

func wantProblemKind(t *testing.T, err error, kind protocol.ProblemKind) {
	t.Helper()
	if err == nil || protocol.AsProblem(err).Kind != kind {
		t.Fatalf("got %v, want a problem of the kind %s", err, kind)
	}
}

func TestSyncAddsWhatGitAndTheForgeKnowOfEachTurn(t *testing.T) {
	w := newOpikWorld(t)
	w.Repo.Git("remote", "add", "origin", "https://me:hunter2@forge.example/acme/app.git")
	c := w.Chat("tax").Turn("Plan")
	w.Repo.Git("switch", "-c", "tax")
	c.Turn("Do it", apptest.Edit(w.Repo, "a.go", apptest.Code("tax")...))
	plan, err := w.app.PlanSync(t.Context(), protocol.SyncParams{Folder: w.Repo.Root})
	apptest.Must(t, err)
	apptest.Equal(t, []int{plan.Chats, plan.Turns, len(w.server.TakeRequests())}, []int{1, 2, 0})
	apptest.Equal(t, w.sync(protocol.SyncParams{}).Sent, 2)

	commit := w.Repo.Commit("Add tax")
	w.List(w.app)
	x, err := index.Open(t.Context(), w.DataDir(), index.Options{})
	apptest.Must(t, err)
	defer x.Close()
	links, err := x.Links.TurnLinks(t.Context(), c.ID)
	apptest.Must(t, err)
	apptest.Must(t, x.ChangeAttachChoices(t.Context(), links[c.TurnIDs()[1]].BranchID, func(choices *index.AttachChoices) {
		choices.PullRequest = &protocol.PullRequest{Number: 7, URL: "https://forge.example/acme/app/pull/7"}
	}))
	result := w.sync(protocol.SyncParams{})
	apptest.Equal(t, []int{result.Sent, result.Updated, result.Unchanged}, []int{0, 1, 1})

	traces := w.server.Thread(c.ID)
	apptest.Equal(t, traces[0].Tags, []string{"main", "repo:app", "cursor:canonical", "agent:cursor", "historical"})
	apptest.Equal(t, traces[1].Tags, []string{"tax", "repo:app", "cursor:canonical", "commit:" + commit[:7], "agent:cursor", "historical"})
	apptest.Equal[any](t, traces[1].Metadata["gitInfo"],
		map[string]any{"branch": "tax", "commit": commit, "repoName": "app", "remote": "https://forge.example/acme/app.git"})
	apptest.Equal[any](t, traces[1].Metadata["pull_request"], map[string]any{"number": 7.0, "url": "https://forge.example/acme/app/pull/7"})
}

func TestSyncRedactsAndTheLedgerHoldsNoChatText(t *testing.T) {
	w := newOpikWorld(t)
	w.Repo.Write(".env", "DB_PASSWORD=correct-horse-battery\n")
	c := w.Chat("Project Nightjar").Turn("Use correct-horse-battery and "+w.Env["OPIK_API_KEY"], cursortest.Read(w.Repo.Path("a.go"), "Nightjar"))
	w.sync(protocol.SyncParams{})
	sent := ""
	for _, request := range w.server.TakeRequests() {
		sent += request.Body
	}
	for _, private := range []string{"correct-horse", w.Env["OPIK_API_KEY"], w.Git.Home} {
		apptest.Equal(t, strings.Contains(sent, private), false)
	}

	w.setPrivacy(protocol.SetPrivacyParams{AddPatterns: []string{"Nightjar"}})
	w.sync(protocol.SyncParams{})
	apptest.Equal(t, strings.Contains(fmt.Sprint(w.server.Thread(c.ID), w.server.Spans("")), "Nightjar"), false)

	files, _ := filepath.Glob(filepath.Join(w.DataDir(), "state*"))
	apptest.Equal(t, len(files) > 0, true)
	apptest.Must(t, w.app.Close())
	for _, file := range files {
		content, _ := os.ReadFile(file)
		apptest.Equal(t, strings.Contains(string(content), "Project N") || strings.Contains(string(content), w.Env["OPIK_API_KEY"]), false)
	}
}

func TestSyncPutsSubagentsUnderTheirCallsAndCountsUsageOnceAcrossForks(t *testing.T) {
	w := newOpikWorld(t)
	c := w.Chat("parent")
	child := c.Subagent("child").Turn("Look around", cursortest.Shell("ls", "a.go"))
	c.Turn("Explore", cursortest.Task("Look around", child.ID), cursortest.Say("Explored.").Tokens(900, 40))
	child.Turn("Look again", cursortest.Say("Nothing new."))
	c.Turn("Again", cursortest.Task("Look again", child.ID))
	fork := c.Fork("fork").Turn("Differently", cursortest.Say("Done.").Tokens(50, 10))
	w.sync(protocol.SyncParams{IDs: []string{fork.ID}})
	w.sync(protocol.SyncParams{All: true})

	apptest.Equal(t, w.server.Prompts(fork.ID), []string{"Explore", "Again", "Differently"})
	apptest.Equal(t, len(w.server.Traces()), 5)
	total := int32(0)
	for _, span := range w.server.Spans("") {
		total += span.Usage["total_tokens"]
	}
	apptest.Equal(t, total, 1000)
	for i, prompt := range []string{"Look around", "Look again"} {
		spans := w.server.Spans(w.server.Thread(c.ID)[i].ID)
		named := func(name string) opiktest.Row {
			return spans[slices.IndexFunc(spans, func(span opiktest.Row) bool { return span.Name == name })]
		}
		apptest.Equal(t, []string{named("subagent").Prompt(), named("subagent").ParentSpanID}, []string{prompt, named("task_v2").ID})
	}
	_, err := w.app.Sync(t.Context(), protocol.SyncParams{IDs: []string{child.ID}})
	wantProblemKind(t, err, protocol.ProblemInvalid)
}

func TestAnUndatedTurnTakesTheLastKnownTime(t *testing.T) {
	w := newOpikWorld(t)
	c := w.Chat("undated").Turn("Dated").TurnAt(time.Time{}, "Undated")
	w.sync(protocol.SyncParams{All: true})
	traces := w.server.Thread(c.ID)
	apptest.Equal(t, []any{traces[1].Prompt(), traces[1].StartTime, traces[1].Metadata["time_estimated"]}, []any{"Undated", traces[0].EndTime, true})
}

func TestChatsThatMayNotLeaveStayEvenUnderAll(t *testing.T) {
	w := newOpikWorld(t)
	private := w.Git.Repo("code/private")
	open, excluded, removed := w.Chat("open").Turn("Go"), w.Chat("excluded").Turn("Go"), w.Chat("removed").Turn("Go")
	local := w.Cursor.Chat("local", private.Root).Turn("Go")
	w.Chat("edits the private one").Turn("Go", apptest.Edit(private, "a.go", apptest.Code("secret")...))
	w.setPrivacy(protocol.SetPrivacyParams{Folder: private.Root, RepositoryLocalOnly: new(true)})
	_, err := w.app.ExcludeFromOpik(t.Context(), protocol.ExcludeParams{IDs: []string{excluded.ID[:13]}, Excluded: true})
	apptest.Must(t, err)
	w.List(w.app)
	removed.Delete()

	result := w.sync(protocol.SyncParams{All: true})
	apptest.Equal(t, []int{result.Chats, result.Skipped, len(w.server.Traces()), len(w.server.Thread(open.ID))}, []int{1, 4, 1, 1})
	apptest.Equal(t, []protocol.SyncState{w.state(open), w.state(excluded), w.state(local)}, []protocol.SyncState{"synced", "excluded", ""})

	result = w.sync(protocol.SyncParams{IDs: []string{removed.ID, excluded.ID}})
	apptest.Equal(t, []int{result.Skipped, len(w.server.Thread(removed.ID)), len(w.server.Thread(excluded.ID))}, []int{1, 1, 0})
	for _, params := range []protocol.SyncParams{{IDs: []string{local.ID}}, {Folder: private.Root}} {
		_, err = w.app.Sync(t.Context(), params)
		wantProblemKind(t, err, protocol.ProblemLocalOnly)
	}
	w.setPrivacy(protocol.SetPrivacyParams{MachineLocalOnly: new(true)})
	_, err = w.app.Sync(t.Context(), protocol.SyncParams{All: true})
	wantProblemKind(t, err, protocol.ProblemLocalOnly)
}

func TestAChatThatCannotBeRedactedHoldsUpNoOther(t *testing.T) {
	w := newOpikWorld(t)
	near := w.Chat("near").Turn("Go")
	const uri = "vscode-remote://ssh-remote%2Bbox/srv/app"
	far := w.Cursor.Chat("far", uri).Turn("Go")
	config := w.Config()
	config.Editor = oneBranchEditor{}
	_, err := w.OpenWith(config).ListChats(t.Context(), protocol.ListParams{Folder: uri})
	apptest.Must(t, err)

	_, err = w.app.Sync(t.Context(), protocol.SyncParams{All: true})
	wantProblemKind(t, err, protocol.ProblemOther)
	apptest.Equal(t, []int{len(w.server.Thread(near.ID)), len(w.server.Thread(far.ID))}, []int{1, 0})
}

// oneBranchEditor shows a remote checkout that has only a HEAD.
type oneBranchEditor struct{ app.Editor }

func (oneBranchEditor) ChatsChanged() {}

func (oneBranchEditor) ReadFile(_ context.Context, at location.Location) ([]byte, error) {
	uri := string(at)
	if strings.HasSuffix(uri, "/srv/app/.git/HEAD") {
		return []byte("ref: refs/heads/main\n"), nil
	}
	return nil, os.ErrNotExist
}

func TestRowsSayWhereAChatStands(t *testing.T) {
	w := newOpikWorld(t)
	c := w.Chat("tax").Turn("One")
	apptest.Equal(t, w.state(c), "")
	_, err := w.app.GetOpikThread(t.Context(), protocol.ChatParams{ID: c.ID})
	wantProblemKind(t, err, protocol.ProblemNotFound)

	w.sync(protocol.SyncParams{})
	apptest.Equal(t, w.state(c), protocol.SyncSynced)
	thread, err := w.app.GetOpikThread(t.Context(), protocol.ChatParams{ID: c.ID})
	apptest.Must(t, err)
	apptest.Equal(t, strings.Contains(thread.URL, "/acme/projects/") && strings.Contains(thread.URL, "thread="+c.ID), true)

	c.Turn("Bad")
	apptest.Equal(t, w.state(c), protocol.SyncWaiting)
	w.server.Change(func(o *opiktest.Options) {
		o.Reject = func(row opiktest.Row) int { return map[string]int{"Bad": 422}[row.Prompt()] }
	})
	apptest.Equal(t, w.sync(protocol.SyncParams{}).Refused[0].TurnID, c.TurnIDs()[1])
	apptest.Equal(t, w.state(c), protocol.SyncFailed)
}

func TestRemoveDeletesAndExcludesEvenAForgottenChat(t *testing.T) {
	w := newOpikWorld(t)
	c, forgotten, kept := w.Chat("removed").Turn("Go"), w.Chat("forgotten").Turn("Go"), w.Chat("kept").Turn("Go")
	w.sync(protocol.SyncParams{})
	_, err := w.app.ForgetChats(t.Context(), protocol.ChatsParams{IDs: []string{forgotten.ID}})
	apptest.Must(t, err)
	_, err = w.app.RemoveFromOpik(t.Context(), protocol.ChatsParams{IDs: []string{c.ID, forgotten.ID}})
	apptest.Must(t, err)
	w.sync(protocol.SyncParams{})
	apptest.Equal(t, w.server.Traces(), w.server.Thread(kept.ID))

	_, err = w.app.ExcludeFromOpik(t.Context(), protocol.ExcludeParams{IDs: []string{c.ID}})
	apptest.Must(t, err)
	apptest.Equal(t, w.state(c), "")
	apptest.Equal(t, w.sync(protocol.SyncParams{}).Sent, 1)
	apptest.Equal(t, w.sync(protocol.SyncParams{Project: "other"}).Sent, 2)
	apptest.Equal(t, w.sync(protocol.SyncParams{Project: "OTHER"}).Sent, 0)
}

func TestRecheckSendsOnlyWhatOpikHasLost(t *testing.T) {
	w := newOpikWorld(t)
	c := w.Chat("tax").Turn("One").Turn("Two")
	w.sync(protocol.SyncParams{})
	w.server.Delete(w.server.Thread(c.ID)[0].ID)
	apptest.Equal(t, w.sync(protocol.SyncParams{}).Sent, 0)
	result := w.sync(protocol.SyncParams{Recheck: true})
	apptest.Equal(t, []any{result.Sent, result.Unchanged, w.server.Prompts(c.ID)}, []any{1, 1, []string{"One", "Two"}})
}

func TestVerifyTakesAPastedURLAndSendsNoKeyThatIsForElsewhere(t *testing.T) {
	w := newOpikWorld(t)
	other := opiktest.ForTest(t, opiktest.Options{})
	w.Env["OPIK_WORKSPACE"] = "acme"
	pasted := protocol.OpikSettings{URL: strings.TrimSuffix(strings.TrimPrefix(other.URL, "http://"), "api")}
	connection, err := w.app.VerifyOpik(t.Context(), protocol.VerifyOpikParams{OpikSettings: pasted})
	apptest.Must(t, err)
	apptest.Equal(t, []any{connection.URL, connection.Workspace, connection.HasKey}, []any{other.URL, "default", false})
	for _, request := range other.TakeRequests() {
		apptest.Equal(t, request.Header.Get("Authorization"), "")
	}
	_, err = w.app.VerifyOpik(t.Context(), protocol.VerifyOpikParams{Key: "wrong"})
	wantProblemKind(t, err, protocol.ProblemOpikKey)
}

func TestOpikIsReachedThroughACustomAuthorityOrAProxy(t *testing.T) {
	w := newOpikWorld(t)
	verify := func() error {
		_, err := w.app.VerifyOpik(t.Context(), protocol.VerifyOpikParams{})
		return err
	}
	secure := httptest.NewTLSServer(w.server)
	defer secure.Close()
	w.Env["OPIK_URL_OVERRIDE"] = secure.URL
	if err := verify(); err == nil || !strings.Contains(err.Error(), "SSL_CERT_FILE") {
		t.Fatalf("got %v", err)
	}
	w.Env["SSL_CERT_FILE"] = w.Git.Path("authority.pem")
	apptest.Must(t, os.WriteFile(w.Env["SSL_CERT_FILE"], pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: secure.Certificate().Raw}), 0o600))
	apptest.Must(t, verify())

	// Loopback is never proxied, so the server needs a name. Only the proxy is dialled, and it answers by itself.
	proxy := httptest.NewServer(http.HandlerFunc(func(writer http.ResponseWriter, request *http.Request) {
		if request.URL.Host == "opik.invalid" {
			w.server.ServeHTTP(writer, request)
		}
	}))
	defer proxy.Close()
	w.Env["OPIK_URL_OVERRIDE"], w.Env["HTTP_PROXY"] = "http://opik.invalid", proxy.URL
	w.Chat("proxied").Turn("Go")
	apptest.Equal(t, w.sync(protocol.SyncParams{}).Sent, 1)
}
