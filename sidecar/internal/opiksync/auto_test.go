package opiksync_test

import (
	"context"
	"os"
	"slices"
	"sync"
	"testing"
	"time"

	"backstory/protocol"
	"backstory/sidecar/internal/app"
	"backstory/sidecar/internal/dev/apptest"
	"backstory/sidecar/internal/dev/cursortest"
	"backstory/sidecar/internal/dev/opiktest"
	"backstory/sidecar/internal/opiksync"
)

// autoWorld has one window, whose background work the test does by hand.
type autoWorld struct {
	*opikWorld
	tick func()
}

func newAutoWorld(t *testing.T) *autoWorld {
	w := &autoWorld{opikWorld: newOpikWorld(t)}
	w.tick = tickOf(t, w.app)
	return w
}

func (w *autoWorld) setAuto(enabled bool) {
	w.t.Helper()
	_, err := w.app.SetAutoSync(w.t.Context(), protocol.AutoSyncParams{Folder: w.Repo.Root, Enabled: enabled})
	apptest.Must(w.t, err)
	w.clock.Advance(time.Second)
}

func (w *autoWorld) isOn() bool {
	list, err := w.app.ListChats(w.t.Context(), protocol.ListParams{Folder: w.Repo.Root})
	apptest.Must(w.t, err)
	return list.AutoSync
}

// after lets time pass, reads Cursor's changes and ticks.
func (w *autoWorld) after(d time.Duration) {
	w.t.Helper()
	w.clock.Advance(d)
	_, err := w.app.ListAllChats(w.t.Context(), protocol.None{})
	apptest.Must(w.t, err)
	w.tick()
}

const quiet = 3 * time.Minute

func TestAutoSyncSendsOnlyFinishedTurnsFromAfterConsent(t *testing.T) {
	w := newAutoWorld(t)
	c, old := w.Chat("tax").Turn("Before"), w.Chat("old").Turn("Before")
	w.after(quiet)
	apptest.Equal(t, w.isOn(), false)
	w.setAuto(true)
	w.after(quiet)
	apptest.Equal(t, []any{w.isOn(), len(w.server.TakeRequests())}, []any{true, 0})

	w.Cursor.Chat("another repository", w.Git.Repo("code/other").Root).TurnAt(w.clock.Now(), "Go")
	c.TurnAt(w.clock.Now(), "Running")
	w.after(10 * time.Second)
	apptest.Equal(t, []any{len(w.server.Traces()), w.state(c), w.state(old)}, []any{0, protocol.SyncWaiting, protocol.SyncState("")})

	c.TurnAt(w.clock.Now(), "Last", cursortest.Shell("make", "").WithTool("status", "loading"))
	w.after(quiet)
	apptest.Equal(t, w.server.Prompts(c.ID), []string{"Running"})
	c.More(cursortest.Say("Made."))
	w.after(quiet)
	apptest.Equal(t, []any{w.server.Prompts(c.ID), len(w.server.Traces()), w.state(c)}, []any{[]string{"Running", "Last"}, 2, protocol.SyncSynced})

	w.server.TakeRequests()
	w.after(quiet)
	tickOf(t, w.open())()
	apptest.Equal(t, len(w.server.TakeRequests()), 0)

	w.clock.Advance(72 * time.Hour)
	w.sync(protocol.SyncParams{IDs: []string{c.ID}})
	apptest.Equal(t, w.server.Prompts(c.ID), []string{"Before", "Running", "Last"})
}

func TestAutoSyncTellsNewUndatedTurnsFromOldOnes(t *testing.T) {
	w := newAutoWorld(t)
	const id = "11111111-2222-3333-4444-555555555555"
	messages := []cursortest.Message{cursortest.User("Before"), cursortest.Assistant("Done.")}
	write := func() {
		apptest.Must(t, os.Chtimes(w.Cursor.Transcript(w.Repo.Root, id, messages...), time.Time{}, w.clock.Now()))
	}
	write()
	w.setAuto(true)
	messages = append(messages, cursortest.User("After"), cursortest.Assistant("Done."))
	write()
	w.after(quiet)
	apptest.Equal(t, w.server.Prompts(id), []string{"After"})
}

func TestAutoSyncWaitsOutDaysOfFailureAndFollowsACommit(t *testing.T) {
	w := newAutoWorld(t)
	w.setAuto(true)
	w.Warnings()
	first := w.Chat("first").TurnAt(w.clock.Now(), "One", apptest.Edit(w.Repo, "a.go", apptest.Code("tax")...))
	second := w.Chat("second").TurnAt(w.clock.Now(), "Two")
	w.server.SetFaults(slices.Repeat([]opiktest.Fault{{Match: "batch", Status: 402}}, 10)...)
	w.after(quiet)
	apptest.Equal(t, []protocol.SyncState{w.state(first), w.state(second)}, []protocol.SyncState{"waiting", "waiting"})
	apptest.Equal(t, w.Warnings()[0].Kind, protocol.ProblemOpikQuota)
	w.server.TakeRequests()
	w.after(5 * time.Second)
	apptest.Equal(t, len(w.server.TakeRequests()), 0)

	w.after(4 * 24 * time.Hour)
	w.server.SetFaults()
	w.after(quiet)
	apptest.Equal(t, []any{len(w.server.Traces()), w.state(first), w.state(second)}, []any{2, protocol.SyncSynced, protocol.SyncSynced})

	w.Git.Now = w.clock.Now()
	commit := w.Repo.Commit("Add tax")
	w.after(quiet)
	apptest.Equal(t, slices.Contains(w.server.Thread(first.ID)[0].Tags, "commit:"+commit[:7]), true)
}

func TestAutoSyncDoesNotRetryARefusedTurnUntilItChanges(t *testing.T) {
	w := newAutoWorld(t)
	w.setAuto(true)
	c := w.Chat("tax").TurnAt(w.clock.Now(), "Bad")
	w.server.SetFaults(opiktest.Fault{Match: "traces/batch", Status: 422})
	w.after(quiet)
	w.after(time.Hour)
	apptest.Equal(t, []any{len(w.server.Traces()), w.state(c)}, []any{0, protocol.SyncFailed})
	c.More(cursortest.Say("More."))
	w.after(quiet)
	apptest.Equal(t, w.state(c), protocol.SyncSynced)
}

func TestConsentHoldsOnlyAsItWasGiven(t *testing.T) {
	for name, change := range map[string]func(*autoWorld){
		"turned off":      func(w *autoWorld) { w.setAuto(false) },
		"another project": func(w *autoWorld) { w.Env["OPIK_PROJECT_NAME"] = "other" },
		"local-only for a while": func(w *autoWorld) {
			w.setPrivacy(protocol.SetPrivacyParams{Folder: w.Repo.Root, RepositoryLocalOnly: new(true)})
			w.setPrivacy(protocol.SetPrivacyParams{Folder: w.Repo.Root, RepositoryLocalOnly: new(false)})
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newAutoWorld(t)
			w.setAuto(true)
			w.Chat("tax").TurnAt(w.clock.Now(), "Go")
			change(w)
			w.after(quiet)
			apptest.Equal(t, []any{w.isOn(), len(w.server.TakeRequests())}, []any{false, 0})
		})
	}
}

func TestWindowsSendATurnOnceBetweenThem(t *testing.T) {
	w := newAutoWorld(t)
	w.setAuto(true)
	c := w.Chat("tax").TurnAt(w.clock.Now(), "Go")
	w.clock.Advance(quiet)
	ctx, stop := context.WithTimeout(t.Context(), time.Minute)
	w.server.Change(func(o *opiktest.Options) {
		o.Reject = func(row opiktest.Row) int {
			if row.Name == "assistant" {
				stop()
			}
			return 0
		}
	})
	var windows sync.WaitGroup
	for range 3 {
		config := w.Config()
		config.Now = w.clock.Now
		service, err := app.NewService(config)
		apptest.Must(t, err)
		defer service.Close()
		service.SetFolders([]string{w.Repo.Root})
		windows.Go(func() { service.Watch(ctx) })
	}
	windows.Wait()
	batches := slices.DeleteFunc(w.server.TakeRequests(), func(request opiktest.Request) bool { return request.Call != "POST /traces/batch" })
	apptest.Equal(t, []any{len(batches), w.server.Prompts(c.ID)}, []any{1, []string{"Go"}})
}

// tickOf returns a function that does one tick of a window's automatic sync.
func tickOf(t *testing.T, a *app.App) func() {
	var auto opiksync.Auto
	return func() {
		t.Helper()
		apptest.Must(t, auto.Tick(t.Context(), a.Syncer))
	}
}
