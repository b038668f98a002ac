package app_test

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"backstory/protocol"
	"backstory/sidecar/internal/app"
	"backstory/sidecar/internal/dev/apptest"
	"backstory/sidecar/internal/dev/cursortest"
	"backstory/sidecar/internal/location"
)

func exported(t *testing.T, a *app.App, ids ...string) protocol.ExportResult {
	t.Helper()
	result, err := a.Export(t.Context(), protocol.ChatsParams{IDs: ids})
	apptest.Must(t, err)
	return result
}

func TestExportHidesEnvValuesAndPatterns(t *testing.T) {
	w := apptest.New(t)
	tree := w.Repo.Worktree("code/app-tax", "tax")
	w.Repo.Write(".env", "\ufeffexport PAYMENTS_PASSWORD='mauve-walrus'\r\nNODE_ENV=development\r\n")
	tree.Write("services/api/.env.local", "SIGNING_SECRET=oak-meadow")
	tree.Write("node_modules/pkg/.env", "SECRET=development")
	c := w.Cursor.Chat("Deploy CUST-123456", tree.Path("")).Turn("Try mauve-walrus or oak-meadow in development, see " + tree.Path("tax.go"))
	helper := c.Subagent("helper").Turn("Use oak-meadow")
	c.More(cursortest.Task("Help", helper.ID))
	_, err := w.Open().SetPrivacy(t.Context(), protocol.SetPrivacyParams{AddPatterns: []string{`CUST-\d+`}})
	apptest.Must(t, err)

	result := exported(t, w.Open(), c.ID, c.ID)
	for _, want := range []string{"# Deploy [REDACTED]", "Try [REDACTED] or [REDACTED] in development, see tax.go", "Use [REDACTED]"} {
		if strings.Count(result.Markdown, want) != 1 {
			t.Errorf("want %q once in\n%s", want, result.Markdown)
		}
	}
	apptest.Equal(t, result.Redactions, 4)
	apptest.Equal(t, strings.Contains(result.Markdown, w.Env["HOME"]), false)
}

func TestAnUnreadableEnvFileStopsTheExport(t *testing.T) {
	if runtime.GOOS == "windows" || os.Geteuid() == 0 {
		t.Skip("needs file permissions that apply to this user")
	}
	w := apptest.New(t)
	c := w.Chat("tax").Turn("Try mauve-walrus")
	w.Repo.Write(".env", "PASSWORD=mauve-walrus")
	apptest.Must(t, os.Chmod(w.Repo.Path(".env"), 0))
	result, err := w.Open().Export(t.Context(), protocol.ChatsParams{IDs: []string{c.ID}})
	if err == nil || !strings.Contains(err.Error(), ".env") || result.Markdown != "" {
		t.Errorf("got %q, %v", result.Markdown, err)
	}
}

func TestLocalOnlyBelongsToARepository(t *testing.T) {
	w := apptest.New(t)
	a := w.Open()
	folders := []string{w.Repo.Path(""), w.Repo.Worktree("code/app-tax", "tax").Path(""), w.Git.Repo("code/other").Path("")}
	localOnly := func(change protocol.SetPrivacyParams) (flags []bool) {
		change.Folder = folders[0]
		_, err := w.Open().SetPrivacy(t.Context(), change)
		apptest.Must(t, err)
		for _, folder := range folders {
			list, err := a.ListChats(t.Context(), protocol.ListParams{Folder: folder})
			apptest.Must(t, err)
			flags = append(flags, list.LocalOnly)
		}
		return flags
	}
	apptest.Equal(t, localOnly(protocol.SetPrivacyParams{RepositoryLocalOnly: new(true)}), []bool{true, true, false})
	apptest.Equal(t, localOnly(protocol.SetPrivacyParams{MachineLocalOnly: new(true)}), []bool{true, true, true})
	apptest.Equal(t, localOnly(protocol.SetPrivacyParams{MachineLocalOnly: new(false)}), []bool{true, true, false})

	moved := w.Git.Path("code/moved")
	apptest.Must(t, os.Rename(folders[0], moved))
	privacy, err := w.Open().GetPrivacy(t.Context(), protocol.PrivacyParams{Folder: moved})
	apptest.Must(t, err)
	apptest.Equal(t, privacy.RepositoryLocalOnly, true)
}

func TestTheMachineTurnsLocalOnlyWhenPrivacyChoicesAreLost(t *testing.T) {
	w := apptest.New(t)
	reopenDamaged := func(a *app.App) *app.App {
		apptest.Must(t, a.Close())
		files, err := filepath.Glob(filepath.Join(w.DataDir(), "state*.db"))
		apptest.Must(t, err)
		apptest.Must(t, os.Truncate(files[0], 0))
		return w.Open()
	}
	localOnly := func(a *app.App) bool {
		privacy, err := a.GetPrivacy(t.Context(), protocol.PrivacyParams{})
		apptest.Must(t, err)
		return privacy.MachineLocalOnly
	}
	a := reopenDamaged(w.Open())
	apptest.Equal(t, localOnly(a), false) // there was no choice to lose

	pattern := protocol.SetPrivacyParams{AddPatterns: []string{"project falcon"}}
	_, err := a.SetPrivacy(t.Context(), pattern)
	apptest.Must(t, err)
	a = reopenDamaged(a)
	_, err = a.SetPrivacy(t.Context(), pattern)
	apptest.Must(t, err)
	apptest.Equal(t, localOnly(a), true)

	_, err = a.SetPrivacy(t.Context(), protocol.SetPrivacyParams{MachineLocalOnly: new(false)})
	apptest.Must(t, err)
	apptest.Equal(t, localOnly(a), false)
}

func TestATerminalExportsNoChatWhoseEnvFilesAreOnAnotherMachine(t *testing.T) {
	w := apptest.New(t)
	const folder = "vscode-remote://ssh-remote+box/home/dev/app"
	c := w.Cursor.Chat("remote", folder).Turn("Try mauve-walrus")
	config := w.Config()
	config.Editor = remoteCheckout{}
	_, err := w.OpenWith(config).ListChats(t.Context(), protocol.ListParams{Folder: folder})
	apptest.Must(t, err)

	result, err := w.Open().Export(t.Context(), protocol.ChatsParams{IDs: []string{c.ID}})
	if err == nil || !strings.Contains(err.Error(), "only through the editor") || result.Markdown != "" {
		t.Errorf("got %q, %v", result.Markdown, err)
	}
}

// remoteCheckout is an editor on whose other machine every folder is a checkout of main.
type remoteCheckout struct{ app.Editor }

func (remoteCheckout) ReadFile(_ context.Context, file location.Location) ([]byte, error) {
	if strings.HasSuffix(string(file), ".git/HEAD") {
		return []byte("ref: refs/heads/main\n"), nil
	}
	return nil, fs.ErrNotExist
}
