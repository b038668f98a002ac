package attach_test

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"backstory/protocol"
	"backstory/sidecar/internal/app"
	"backstory/sidecar/internal/dev/apptest"
	"backstory/sidecar/internal/dev/cursortest"
	"backstory/sidecar/internal/dev/forgetest"
)

// void is what has changed since a preview, or "".
func (w *attachWorld) void(preview protocol.AttachPreview, askForge bool) string {
	w.t.Helper()
	result, err := w.app.CheckPreview(w.t.Context(), protocol.CheckParams{PreviewID: preview.ID, AskForge: askForge})
	apptest.Must(w.t, err)
	if result.Void == nil {
		return ""
	}
	return *result.Void
}

func (w *attachWorld) addPattern(in *app.App, pattern string) {
	if _, err := in.SetPrivacy(w.t.Context(), protocol.SetPrivacyParams{AddPatterns: []string{pattern}}); err != nil {
		w.t.Error(err)
	}
}

func TestAPreviewIsVoidOnceWhatItRestsOnChanges(t *testing.T) {
	errorOf := func(_ any, err error) error { return err }
	for name, test := range map[string]struct {
		change  func(w *attachWorld, other *app.App) error
		reason  string
		onForge bool
	}{
		"a pattern": {reason: "privacy choice", change: func(w *attachWorld, other *app.App) error {
			w.addPattern(other, "Round")
			return nil
		}},
		"an exclusion": {reason: "privacy choice", change: func(w *attachWorld, other *app.App) error {
			return errorOf(other.ExcludeFromOpik(w.t.Context(), protocol.ExcludeParams{IDs: []string{w.tax.ID}, Excluded: true}))
		}},
		"a tick": {reason: "what to post", change: func(w *attachWorld, other *app.App) error {
			return errorOf(other.ChooseAttach(w.t.Context(), protocol.ChooseParams{Folder: w.Repo.Root, Choices: w.turnTicks(false, 1)}))
		}},
		"the mode": {reason: "what to post", change: func(w *attachWorld, other *app.App) error {
			return errorOf(other.ChooseAttach(w.t.Context(), protocol.ChooseParams{Folder: w.Repo.Root, Mode: protocol.ModeLink}))
		}},
		"an unlink": {reason: "left the branch", change: func(w *attachWorld, other *app.App) error {
			return errorOf(other.Unlink(w.t.Context(), protocol.LinkParams{Folder: w.Repo.Root, IDs: []string{w.tax.ID}}))
		}},
		"the token": {reason: "token", change: func(w *attachWorld, _ *app.App) error {
			delete(w.Env, "GH_ENTERPRISE_TOKEN")
			return nil
		}},
		"Detach All": {reason: "comment", change: func(w *attachWorld, other *app.App) error {
			return errorOf(other.Detach(w.t.Context(), protocol.DetachParams{Folder: w.Repo.Root}))
		}},
		"an edit by hand": {reason: "comment", onForge: true, change: func(w *attachWorld, _ *app.App) error {
			w.forge.EditComments(forgetest.Me, func(body string) string { return strings.ReplaceAll(body, "per state", "") })
			return nil
		}},
		"a deletion by hand": {reason: "comment", onForge: true, change: func(w *attachWorld, _ *app.App) error {
			w.forge.DeleteComments(forgetest.Me)
			return nil
		}},
	} {
		t.Run(name, func(t *testing.T) {
			w := newAttachWorld(t)
			w.attach()
			w.tax.Turn("Round it")
			checked, posted := w.preview(protocol.AttachParams{}), w.preview(protocol.AttachParams{})
			apptest.Equal(t, w.void(checked, true), "")
			apptest.Must(t, test.change(w, w.Open()))

			requests := len(w.forge.Requests(""))
			apptest.Equal(t, w.void(checked, false) == "", test.onForge)
			apptest.Equal(t, len(w.forge.Requests("")), requests)
			w.says([]string{w.void(checked, true)}, test.reason)
			w.says([]string{w.failsWith(protocol.ProblemInvalid)(w.post(posted)).Message}, test.reason, "preview it again")
			w.says([]string{w.void(posted, false)}, test.reason)
			w.says(w.bodies(), "!Round it")
			apptest.Equal(t, w.void(w.preview(protocol.AttachParams{}), true), "")
		})
	}
}

func TestNewTurnsAndOtherPreviewsVoidNothing(t *testing.T) {
	w := newAttachWorld(t)
	tips := w.ask("Tips", "Add tips")
	preview := w.preview(protocol.AttachParams{IDs: []string{tips.ID}, Mode: protocol.ModeFull})
	tips.Turn("More")
	w.forge.AddComment("acme/app", 1, forgetest.Someone, "Looks good")
	whole := w.preview(protocol.AttachParams{})
	w.preview(protocol.AttachParams{TickedOnly: true})
	apptest.Equal(t, []string{w.void(preview, true), w.void(whole, true)}, []string{"", ""})
	w.says([]string{w.void(protocol.AttachPreview{ID: "of a process that has ended"}, false)}, "expired")
}

func TestAPatternAddedWhileTheForgeIsSlowStopsThePost(t *testing.T) {
	w := newAttachWorld(t)
	preview := w.preview(protocol.AttachParams{})
	w.forge.Fail(forgetest.Fault{Match: "GET .*/comments", Before: func() { w.addPattern(w.app, "per state") }})
	w.failsWith(protocol.ProblemInvalid)(w.post(preview))
	apptest.Equal(t, len(w.bodies()), 0)
}

func TestAPostThatFailedHalfWayDoesNotVoidItsPreview(t *testing.T) {
	w := newAttachWorld(t)
	w.attach()
	for i := range 30 {
		w.tax.Turn(fmt.Sprintf("Request %d.", i), cursortest.Say(strings.Repeat("A long answer. ", 200)))
	}
	preview := w.preview(protocol.AttachParams{Mode: protocol.ModeFull})
	w.forge.Fail(forgetest.Fault{Match: "POST", Status: http.StatusForbidden})
	w.failsWith(protocol.ProblemForgeToken)(w.post(preview))
	w.shows("part 1 of 2")
	_, err := w.post(preview)
	apptest.Must(t, err)
	apptest.Equal(t, w.bodies(), previewedBodies(preview))
}

func TestLoggingOutOfGhVoidsAPreview(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the stand-in for gh is a shell script")
	}
	bin := t.TempDir()
	logIn := func(token string) {
		apptest.Must(t, os.WriteFile(filepath.Join(bin, "gh"), []byte("#!/bin/sh\necho "+token+"\n"), 0o700))
	}
	logIn(forgetest.Token)
	t.Setenv("PATH", bin+string(os.PathListSeparator)+os.Getenv("PATH"))
	w := newTaxBranch(t).withRemote(protocol.ForgeGitHub, false).withPull()
	delete(w.Env, "GH_ENTERPRISE_TOKEN")
	preview := w.preview(protocol.AttachParams{})
	apptest.Equal(t, w.void(preview, true), "")
	logIn("")
	w.says([]string{w.failsWith(protocol.ProblemInvalid)(w.post(preview)).Message}, "token")
	apptest.Equal(t, len(w.bodies()), 0)
}

func TestACommandAsksAgainWhenItsPreviewHasBecomeVoid(t *testing.T) {
	w := newAttachWorld(t)
	w.tax.Turn("Round it")
	var shown []protocol.AttachPreview
	_, err := w.Open().Attach(t.Context(), protocol.AttachParams{Folder: w.Repo.Root}, func(preview protocol.AttachPreview) error {
		switch shown = append(shown, preview); len(shown) {
		case 1:
			w.addPattern(w.app, "per state")
		case 2:
			w.choose(protocol.AttachPreview{}, w.turnTicks(false, 1)...)
		}
		return nil
	})
	apptest.Must(t, err)
	apptest.Equal(t, len(shown), 3)
	w.says(shown[1].Warnings, "A privacy choice changed")
	apptest.Equal(t, w.bodies(), previewedBodies(shown[2]))
	w.shows("Charge tax", "!per state", "!Round it")
}

func TestAYesToAVoidPreviewRemembersNothing(t *testing.T) {
	w := newAttachWorld(t)
	params := protocol.AttachParams{Folder: w.Repo.Root, IDs: []string{w.Cursor.Chat("Elsewhere", "").Turn("Private plans").ID}}
	declined, asked := errors.New("no"), 0
	_, err := w.app.Attach(t.Context(), params, func(protocol.AttachPreview) error {
		if asked++; asked > 1 {
			return declined
		}
		w.addPattern(w.app, "per state")
		return nil
	})
	apptest.Equal(t, errors.Is(err, declined), true)
	w.attach()
	w.shows("!Private plans")
}

func TestACommandNoticesARewindWhileItAsks(t *testing.T) {
	w := newAttachWorld(t)
	w.tax.Turn("Pasted by mistake")
	asked := 0
	_, err := w.app.Attach(t.Context(), protocol.AttachParams{Folder: w.Repo.Root}, func(protocol.AttachPreview) error {
		if asked++; asked == 1 {
			w.tax.Rewind(1)
		}
		return nil
	})
	apptest.Must(t, err)
	apptest.Equal(t, asked, 2)
	w.shows("Charge tax", "!Pasted by mistake")
}
