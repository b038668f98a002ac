package main

import (
	"database/sql"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"backstory/gitlink/gittest"
	"backstory/sidecar/internal/app"
	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/dev/apptest"
	"backstory/sidecar/internal/dev/claudetest"
	"backstory/sidecar/internal/dev/cursortest"
	"backstory/sidecar/internal/dev/opiktest"
	"backstory/sidecar/internal/index"
	"backstory/sidecar/internal/lists"
)

// watchWorld has Opik's settings in ~/.opik.config, where a service would find them.
type watchWorld struct {
	*apptest.World
	t    testing.TB
	opik *opiktest.Server
}

func newWatchWorld(t testing.TB) *watchWorld {
	if runtime.GOOS == "windows" {
		t.Skip("needs signals")
	}
	if test, ok := t.(*testing.T); ok {
		test.Parallel()
	}
	w := &watchWorld{World: apptest.New(t), t: t, opik: opiktest.ForTest(t, opiktest.Options{})}
	w.useProject("first")
	return w
}

func (w *watchWorld) useProject(name string) {
	draft := w.Git.Path("draft")
	apptest.Must(w.t, os.WriteFile(draft, fmt.Appendf(nil, "[opik]\nurl_override = %s\nproject_name = %s\n", w.opik.URL, name), 0o600))
	apptest.Must(w.t, os.Rename(draft, w.Git.Path(".opik.config")))
}

func (w *watchWorld) run(repo *gittest.Repo, args ...string) string {
	w.t.Helper()
	command := commandIn(w.t, w.World, "backstory", args...)
	command.Dir = repo.Root
	out, err := command.Output()
	apptest.Must(w.t, err)
	return string(out)
}

// finishedTurn writes a chat whose first turn is later than any consent so far, and is ended by a second.
func (w *watchWorld) finishedTurn(repo *gittest.Repo, prompt string) (id string) {
	w.Git.Now = time.Now().Add(time.Second)
	return w.Cursor.Chat("chat", repo.Root).Turn(prompt).Turn("Unfinished").ID
}

func (w *watchWorld) awaitInOpik(id string) {
	w.t.Helper()
	await(w.t, "the turn in Opik", func() bool { return len(w.opik.Prompts(id)) > 0 })
}

// peek opens the index without catching up, as a command would.
func (w *watchWorld) peek() *index.Index {
	x, err := index.Open(w.t.Context(), w.DataDir(), index.Options{})
	apptest.Must(w.t, err)
	w.t.Cleanup(func() { _ = x.Close() })
	return x
}

func await(t testing.TB, what string, holds func() bool) {
	t.Helper()
	giveUp, ticks := time.After(5*time.Minute), time.Tick(20*time.Millisecond)
	for !holds() {
		select {
		case <-ticks:
		case <-giveUp:
			t.Fatal("waited in vain for " + what)
		}
	}
}

type watchProcess struct {
	*exec.Cmd
	t       testing.TB
	logFile string
}

// watch starts one outside every repository, and returns once it is at work.
func (w *watchWorld) watch(env ...string) *watchProcess {
	p := &watchProcess{Cmd: commandIn(w.t, w.World, "backstory", "watch"), t: w.t, logFile: filepath.Join(w.t.TempDir(), "log")}
	log, err := os.Create(p.logFile)
	apptest.Must(w.t, err)
	defer log.Close()
	p.Dir, p.Env, p.Stderr = "/", append(p.Env, env...), log
	apptest.Must(w.t, p.Start())
	w.t.Cleanup(func() { _ = p.Wait() })
	p.awaitLog("Automatic sync is")
	return p
}

func (p *watchProcess) log() string {
	text, err := os.ReadFile(p.logFile)
	apptest.Must(p.t, err)
	return string(text)
}

func (p *watchProcess) awaitLog(phrase string) {
	p.t.Helper()
	await(p.t, phrase, func() bool { return strings.Contains(p.log(), phrase) })
}

func (p *watchProcess) stop(signal os.Signal) {
	p.t.Helper()
	apptest.Must(p.t, p.Process.Signal(signal))
	apptest.Must(p.t, p.Wait())
}

func TestWatchFollowsConsentThatChangesAfterItStarted(t *testing.T) {
	w := newWatchWorld(t)
	p := w.watch()
	later := w.Git.Repo("code/later")
	w.run(w.Repo, "opik", "auto", "on")
	w.run(later, "opik", "auto", "on")
	first := w.finishedTurn(later, "Private words")
	w.awaitInOpik(first)

	w.run(later, "opik", "auto", "off")
	w.finishedTurn(later, "Withdrawn")
	w.awaitInOpik(w.finishedTurn(w.Repo, "Still on"))

	w.useProject("second")
	w.finishedTurn(w.Repo, "Elsewhere")
	p.awaitLog("project has changed")
	p.stop(syscall.SIGTERM)
	for _, trace := range w.opik.Traces() {
		if trace.Prompt() == "Withdrawn" {
			t.Error("a turn was sent after consent was withdrawn")
		}
	}
	apptest.Says(t, w.run(w.Repo, "opik", "auto"), "is off")
	apptest.Equal(t, strings.Contains(p.log(), "Private"), false)
}

func TestWatchersShareTheWorkAndTakeOver(t *testing.T) {
	w := newWatchWorld(t)
	w.run(w.Repo, "opik", "auto", "on")
	first, second := w.watch(), w.watch()
	window, stdin, _ := serve(t, w.World)
	shared := w.finishedTurn(w.Repo, "Shared")
	w.awaitInOpik(shared)

	apptest.Must(t, stdin.Close())
	apptest.Must(t, window.Wait())
	first.stop(os.Interrupt)
	alone := w.finishedTurn(w.Repo, "Alone")
	w.awaitInOpik(alone)
	second.stop(syscall.SIGTERM)
	apptest.Equal(t, [][]string{w.opik.Prompts(shared), w.opik.Prompts(alone)}, [][]string{{"Shared"}, {"Alone"}})
}

func TestWatchObeysChoicesThatAreMadeWhileItRuns(t *testing.T) {
	w := newWatchWorld(t)
	private := w.Git.Repo("code/private")
	excluded, forgotten := w.Chat("excluded").Turn("Old"), w.Chat("forgotten").Turn("Old")
	w.run(w.Repo, "opik", "auto", "on")
	w.run(private, "opik", "auto", "on")
	p := w.watch()
	w.run(private, "privacy", "local-only", "on")
	w.run(w.Repo, "privacy", "agent", "claude-code", "off")
	w.run(w.Repo, "opik", "exclude", excluded.ID)
	w.run(w.Repo, "forget", forgotten.ID)

	w.finishedTurn(private, "Local")
	w.Claude().Turn("Off").Turn("Unfinished")
	excluded.Turn("Excluded").Turn("Unfinished")
	forgotten.Turn("Forgotten").Turn("Unfinished")
	// The pass that sends the first has ended by the time that the second arrives.
	w.awaitInOpik(w.finishedTurn(w.Repo, "Allowed"))
	w.awaitInOpik(w.finishedTurn(w.Repo, "Allowed"))
	p.stop(syscall.SIGTERM)
	apptest.Equal(t, lists.Map(w.opik.Traces(), opiktest.Row.Prompt), []string{"Allowed", "Allowed"})
}

func TestWatchLeavesAConsentForOtherSettingsAlone(t *testing.T) {
	w := newWatchWorld(t)
	w.run(w.Repo, "opik", "auto", "on")
	w.finishedTurn(w.Repo, "One")
	p := w.watch("OPIK_PROJECT_NAME=other")
	p.awaitLog("does not send those turns")
	p.stop(syscall.SIGTERM)
	apptest.Equal(t, len(w.opik.Traces()), 0)
	apptest.Says(t, w.run(w.Repo, "opik", "auto"), "turns go to")
}

func TestWatchSaysOnceThatOpikFailsAndNotInItsWords(t *testing.T) {
	w := newWatchWorld(t)
	w.run(w.Repo, "opik", "auto", "on")
	w.opik.Change(func(options *opiktest.Options) {
		options.Reject = func(opiktest.Row) int { return http.StatusPaymentRequired }
	})
	p := w.watch()
	first, second := w.finishedTurn(w.Repo, "One"), w.finishedTurn(w.Repo, "Two")
	p.awaitLog("(HTTP 402)")
	p.stop(syscall.SIGTERM)
	apptest.Equal(t, strings.Count(p.log(), "HTTP 402"), 1)

	w.opik.Change(func(options *opiktest.Options) { options.Reject = nil })
	w.watch()
	w.awaitInOpik(first)
	w.awaitInOpik(second)
}

func TestWatchLinksAndSavesTimelinesInRepositoriesThatNobodyOpened(t *testing.T) {
	w := newWatchWorld(t)
	p, x := w.watch(), w.peek()
	isOn := func(id, branch string) func() bool {
		return func() bool {
			links, err := x.Links.ChatLinks(t.Context(), []string{id})
			apptest.Must(t, err)
			return slices.ContainsFunc(links[id].Branches, func(link chat.BranchLink) bool { return link.Name == branch })
		}
	}
	edited := w.Chat("tax").Turn("Add tax", apptest.Edit(w.Repo, "tax.go", apptest.Code("tax")...))
	await(t, "the first link", isOn(edited.ID, "main"))
	// These push the first repository out of those that are looked at on every poll.
	for i := range 6 {
		other := claudetest.New(w.Git.Path(".claude"), w.Git.Repo(fmt.Sprint("code/other", i)).Root, w.Git.Tick).Turn("Hello")
		await(t, "a link in a new repository", isOn(other.ID, "main"))
	}

	w.Repo.Git("switch", "-c", "tax")
	unread := w.Git.Tick()
	w.Repo.Commit("Add tax")
	await(t, "the link through git alone", isOn(edited.ID, "tax"))
	p.stop(syscall.SIGTERM)

	w.Repo.Git("switch", "main")
	w.Repo.Git("reflog", "expire", "--expire=all", "--all")
	w.Cursor.Now = func() time.Time { return unread }
	w.Chat("found late").Turn("Explain", cursortest.Say("It adds tax."))
	apptest.Says(t, w.run(w.Repo, "list", "--branch", "tax"), "found late")
}

func TestWatchEndsWithoutFailingWhenAllDataIsRemoved(t *testing.T) {
	w := newWatchWorld(t)
	w.Chat("tax").Turn("One")
	p := w.watch()
	service, err := app.NewService(w.Config())
	apptest.Must(t, err)
	apptest.Must(t, service.RemoveAllData(t.Context()))
	apptest.Must(t, p.Wait())
	apptest.Says(t, p.log(), "data was removed")
	left, _ := filepath.Glob(filepath.Join(w.DataDir(), "*.db"))
	apptest.Equal(t, len(left), 0)
}

func TestWatchFailsAtANewerFormat(t *testing.T) {
	w := newWatchWorld(t)
	p := w.watch()
	state, err := sql.Open("sqlite", filepath.Join(w.DataDir(), "state.db")+"?_pragma=busy_timeout(60000)")
	apptest.Must(t, err)
	defer state.Close()
	_, err = state.Exec(fmt.Sprint("PRAGMA user_version = ", index.Format+1))
	apptest.Must(t, err)
	_ = p.Wait()
	apptest.Equal(t, p.ProcessState.ExitCode(), 1)
	apptest.Says(t, p.log(), "update Backstory")
}
