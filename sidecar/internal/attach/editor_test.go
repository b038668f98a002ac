package attach_test

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"backstory/protocol"
	"backstory/sidecar/internal/dev/apptest"
	"backstory/sidecar/internal/dev/cursortest"
	"backstory/sidecar/internal/dev/forgetest"
	"backstory/sidecar/internal/location"
)

const attachRemoteRoot = "vscode-remote://ssh-remote%2Bbox/srv/app"

// attachEditor holds the stand-in's token, and shows the world's checkout as one on another machine.
type attachEditor struct{ world *attachWorld }

func (e attachEditor) Secrets(_ context.Context, kind protocol.SecretKind, host string) ([]string, error) {
	if kind != protocol.SecretForge || host != e.world.forge.Host {
		return nil, nil
	}
	return []string{"an-expired-session", forgetest.Token}, nil
}

func (e attachEditor) ReadFile(_ context.Context, at location.Location) ([]byte, error) {
	uri := string(at)
	if _, name, inside := strings.Cut(uri, "/srv/app/"); inside {
		return os.ReadFile(e.world.Repo.Path(name))
	}
	return nil, fs.ErrNotExist
}

func (attachEditor) ReadDirectory(context.Context, location.Location) (protocol.DirectoryResult, error) {
	return protocol.DirectoryResult{}, nil
}

func (attachEditor) ChatsChanged() {}

func TestAttachInARemoteWindowWithTheEditorsToken(t *testing.T) {
	w := newAttachWorld(t)
	delete(w.Env, "GH_ENTERPRISE_TOKEN")
	config := w.Config()
	config.Editor = attachEditor{w}
	w.app = w.OpenWith(config)
	w.Cursor.Chat("Remote", attachRemoteRoot).Turn("Add fees with an-expired-session", cursortest.Edit("/srv/app/fee.go", "perhaps an ignored line"))
	for mode, shown := range map[protocol.AttachMode]string{protocol.ModeBrief: "| `fee.go` | +1 |", protocol.ModeFull: "Edited `fee.go`"} {
		preview, err := w.app.PreviewAttach(t.Context(), protocol.AttachParams{Folder: attachRemoteRoot, Mode: mode})
		apptest.Must(t, err)
		w.says(preview.Warnings, "on another machine")
		_, err = w.post(preview)
		apptest.Must(t, err)
		w.shows("Add fees", shown, "!an ignored line", "!an-expired-session")
	}
}

func TestGhsTokenIsUsedAndRedacted(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the stand-in for gh is a shell script")
	}
	bin := t.TempDir()
	apptest.Must(t, os.WriteFile(filepath.Join(bin, "gh"), []byte("#!/bin/sh\necho "+forgetest.Token+"\n"), 0o700))
	t.Setenv("PATH", bin+string(os.PathListSeparator)+os.Getenv("PATH"))
	w := newTaxBranch(t).withRemote(protocol.ForgeGitHub, false).withPull()
	delete(w.Env, "GH_ENTERPRISE_TOKEN")
	w.tax.Turn("Try " + forgetest.Token + " instead")
	w.attach()
	w.shows("instead", "!"+forgetest.Token)
}
