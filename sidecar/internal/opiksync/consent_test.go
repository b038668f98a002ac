package opiksync_test

import (
	"context"
	"os"
	"slices"
	"testing"
	"time"

	"backstory/protocol"
	"backstory/sidecar/internal/app"
	"backstory/sidecar/internal/dev/apptest"
	"backstory/sidecar/internal/dev/cursortest"
	"backstory/sidecar/internal/dev/opiktest"
	"backstory/sidecar/internal/lists"
)

// window starts an editor's sidecar that sends to a project, or to the usual one for "".
func (w *autoWorld) window(project string) *app.Service {
	config := w.Config()
	config.Now = w.clock.Now
	service, err := app.NewService(config)
	apptest.Must(w.t, err)
	w.t.Cleanup(func() { _ = service.Close() })
	service.Configure(inProject(project))
	service.SetFolders(nil)
	return service
}

func inProject(project string) protocol.Settings {
	return protocol.Settings{Opik: protocol.OpikSettings{Project: project}}
}

func inWindow[P, R any](w *autoWorld, window *app.Service, useCase func(*app.App, context.Context, P) (R, error), params P) R {
	w.t.Helper()
	result, err := app.Call(w.t.Context(), window, useCase, params)
	apptest.Must(w.t, err)
	return result
}

func (w *autoWorld) commandWithProject(project string) {
	w.Env["OPIK_PROJECT_NAME"] = project
	defer delete(w.Env, "OPIK_PROJECT_NAME")
	w.List(w.open())
}

func TestConsentEndsWithAChangeOfDestination(t *testing.T) {
	for name, change := range map[string]func(*autoWorld){
		"a setting that is changed back at once": func(w *autoWorld) {
			window := w.window("")
			window.Reconfigure(w.t.Context(), inProject("other"))
			window.Reconfigure(w.t.Context(), inProject(""))
		},
		"a file that changes under a window": func(w *autoWorld) {
			w.after(quiet)
			w.writeOpikConfig("[opik]\nproject_name = other\n")
			w.after(quiet)
			w.writeOpikConfig("")
		},
		"a window that opens the repository with other settings": func(w *autoWorld) {
			inWindow(w, w.window("other"), (*app.App).ListChats, protocol.ListParams{Folder: w.Repo.Root})
		},
		"a command, after a command gave it": func(w *autoWorld) { w.commandWithProject("other") },
	} {
		t.Run(name, func(t *testing.T) {
			w := newAutoWorld(t)
			w.setAuto(true)
			change(w)
			c := w.Chat("tax").TurnAt(w.clock.Now(), "In between")
			w.after(quiet)
			apptest.Equal(t, []any{w.isOn(), len(w.server.TakeRequests())}, []any{false, 0})

			w.setAuto(true)
			c.TurnAt(w.clock.Now(), "Later")
			w.after(quiet)
			apptest.Equal(t, w.server.Prompts(c.ID), []string{"Later"})
		})
	}
}

func TestConsentOutlivesWhatIsNoChangeOfItsDestination(t *testing.T) {
	w := newAutoWorld(t)
	window := w.window("")
	inWindow(w, window, (*app.App).SetAutoSync, protocol.AutoSyncParams{Folder: w.Repo.Root, Enabled: true})

	window.Reconfigure(t.Context(), inProject("CURSOR"))
	w.commandWithProject("the app's own")
	w.sync(protocol.SyncParams{Project: "once"})
	elsewhere := w.window("other")
	inWindow(w, elsewhere, (*app.App).ListChats, protocol.ListParams{Folder: w.Git.Repo("code/other").Root})
	elsewhere.Reconfigure(t.Context(), inProject("a third"))
	apptest.Equal(t, w.isOn(), true)
}

func TestWhatATurnGainedWhileAutoSyncWasOffStaysHere(t *testing.T) {
	for name, set := range map[string]func(*autoWorld, *cursortest.Chat, bool){
		"turned off": func(w *autoWorld, _ *cursortest.Chat, on bool) { w.setAuto(on) },
		"excluded":   func(w *autoWorld, c *cursortest.Chat, on bool) { w.setExcluded(c, !on) },
	} {
		t.Run(name, func(t *testing.T) {
			w := newAutoWorld(t)
			w.setAuto(true)
			c := w.Chat("tax").TurnAt(w.clock.Now(), "Sent")
			w.after(quiet)
			sent := w.server.Spans("")
			set(w, c, false)
			c.More(cursortest.Shell("cat notes", "private")).TurnAt(w.clock.Now(), "Held")
			w.after(time.Hour)
			set(w, c, true)
			w.after(quiet)
			apptest.Equal(t, []any{w.server.Spans(""), w.Show(w.app, c.ID).Sync.Reason != nil}, []any{sent, true})

			c.TurnAt(w.clock.Now(), "Later")
			w.after(quiet)
			apptest.Equal(t, w.server.Prompts(c.ID), []string{"Sent", "Later"})
			w.sync(protocol.SyncParams{IDs: []string{c.ID}})
			apptest.Equal(t, w.server.Prompts(c.ID), []string{"Sent", "Held", "Later"})
		})
	}
}

func TestAllowingAChatAgainSendsNoTurnThatWasWaitingUntilTheUserAsks(t *testing.T) {
	w := newAutoWorld(t)
	w.setAuto(true)
	c := w.Chat("tax").TurnAt(w.clock.Now(), "Waiting")
	quotaSpent := opiktest.Fault{Match: "traces/batch", Status: 402}
	w.server.SetFaults(quotaSpent)
	w.after(quiet)
	w.setExcluded(c, true)
	w.setExcluded(c, false)
	w.sync(protocol.SyncParams{Project: "elsewhere"})
	w.after(time.Hour)
	apptest.Equal(t, lists.Map(w.server.Traces(), func(row opiktest.Row) string { return row.ProjectName }), []string{"elsewhere"})

	w.server.SetFaults(quotaSpent)
	_, err := w.app.Sync(t.Context(), protocol.SyncParams{IDs: []string{c.ID}})
	wantProblemKind(t, err, protocol.ProblemOpikQuota)
	w.after(time.Hour)
	apptest.Equal(t, len(w.server.Traces()), 2)
}

func TestEndingLocalOnlyElsewhereSendsOnlyLaterTurns(t *testing.T) {
	w := newAutoWorld(t)
	w.setAuto(true)
	private := w.Git.Repo("code/private")
	w.setPrivacy(protocol.SetPrivacyParams{Folder: private.Root, RepositoryLocalOnly: new(true)})
	c := w.Chat("tax").TurnAt(w.clock.Now(), "Held", cursortest.Read(private.Path("plan.md"), "Plans"))
	w.after(quiet)
	w.setPrivacy(protocol.SetPrivacyParams{Folder: private.Root, RepositoryLocalOnly: new(false)})
	c.TurnAt(w.clock.Now().Add(time.Second), "Later")
	w.after(time.Hour)
	apptest.Equal(t, w.server.Prompts(c.ID), []string{"Later"})
}

func TestAllowingAChatAgainTellsUndatedTurnsApart(t *testing.T) {
	w := newAutoWorld(t)
	w.setAuto(true)
	const id = "11111111-2222-3333-4444-555555555555"
	var messages []cursortest.Message
	say := func(prompt string) {
		messages = slices.Concat(messages, []cursortest.Message{cursortest.User(prompt), cursortest.Assistant("Done.")})
		apptest.Must(t, os.Chtimes(w.Cursor.Transcript(w.Repo.Root, id, messages...), time.Time{}, w.clock.Now()))
	}
	c := &cursortest.Chat{ID: id}
	say("Sent")
	w.setExcluded(c, false) // it was not excluded, so this holds nothing back
	w.after(quiet)
	w.setExcluded(c, true)
	say("Held")
	w.setExcluded(c, false)
	say("Later")
	w.after(quiet)
	apptest.Equal(t, w.server.Prompts(id), []string{"Sent", "Later"})
}

func TestConsentCoversOnlyTheAgentsThatItNames(t *testing.T) {
	for name, c := range map[string]struct {
		agents []string
		sent   int
	}{"one from before agents were named": {nil, 1}, "another agent's": {[]string{"another"}, 0}} {
		t.Run(name, func(t *testing.T) {
			w := newAutoWorld(t)
			w.setAuto(true)
			var stored map[int64]map[string]any
			apptest.Must(t, w.app.Syncer.Store.ChangeSetting(t.Context(), "opik.auto", &stored, func() error {
				for _, given := range stored {
					apptest.Equal[any](t, given["agents"], []any{"cursor", "claude-code", "codex"})
					given["agents"] = c.agents
				}
				return nil
			}))
			w.Chat("tax").TurnAt(w.clock.Now(), "Go")
			w.after(quiet)
			apptest.Equal(t, len(w.server.Traces()), c.sent)
		})
	}
}
