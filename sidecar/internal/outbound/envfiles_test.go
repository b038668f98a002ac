package outbound

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"backstory/protocol"
	"backstory/sidecar/internal/location"
)

const remoteEnvRoot = "vscode-remote://ssh-remote+box/home/dev/app"

// envEditor serves a folder on another machine.
type envEditor struct {
	files                fstest.MapFS
	readError, listError error
}

func (e envEditor) name(uri location.Location) string {
	_, name, _ := strings.Cut(strings.ReplaceAll(string(uri), "%20", " "), "/home/dev/")
	return name
}

func (e envEditor) ReadFile(_ context.Context, uri location.Location) ([]byte, error) {
	content, err := e.files.ReadFile(e.name(uri))
	return content, errors.Join(err, e.readError)
}

func (e envEditor) ReadDirectory(_ context.Context, uri location.Location) (listing protocol.DirectoryResult, err error) {
	entries, err := e.files.ReadDir(e.name(uri))
	for _, entry := range entries {
		if entry.IsDir() {
			listing.Folders = append(listing.Folders, entry.Name())
		} else {
			listing.Files = append(listing.Files, entry.Name())
		}
	}
	return listing, errors.Join(err, e.listError)
}

func TestRemoteEnvFilesAreReadThroughTheEditor(t *testing.T) {
	files := fstest.MapFS{"app/.env": {Data: []byte("PASSWORD=mauve-walrus")}, "app/my api/.env.test": {Data: []byte("SECRET=oak-meadow")}}
	a := &Gate{Remote: envEditor{files: files}}
	if got, err := a.envSecrets(t.Context(), remoteEnvRoot); err != nil || !slices.Equal(got, []string{"mauve-walrus", "oak-meadow"}) {
		t.Errorf("got %q, %v", got, err)
	}
	for name, editor := range map[string]Remote{"no listing": envEditor{files: files, listError: errors.ErrUnsupported}, "a refused read": envEditor{files: files, readError: fs.ErrPermission}} {
		a.Remote = editor
		if _, err := a.envSecrets(t.Context(), remoteEnvRoot); err == nil || !strings.Contains(err.Error(), "nothing was sent") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
