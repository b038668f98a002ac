package app

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"backstory/protocol"
)

const remoteEnvRoot = "vscode-remote://ssh-remote+box/home/dev/app"

// envEditor serves a folder on another machine.
type envEditor struct {
	Editor
	files     fstest.MapFS
	readError error
}

func (e envEditor) name(uri string) string {
	_, name, _ := strings.Cut(strings.ReplaceAll(uri, "%20", " "), "/home/dev/")
	return name
}

func (e envEditor) ReadFile(_ context.Context, uri string) ([]byte, error) {
	content, err := e.files.ReadFile(e.name(uri))
	return content, errors.Join(err, e.readError)
}

func (e envEditor) ReadDirectory(_ context.Context, uri string) (listing protocol.DirectoryResult, err error) {
	entries, err := e.files.ReadDir(e.name(uri))
	for _, entry := range entries {
		if entry.IsDir() {
			listing.Folders = append(listing.Folders, entry.Name())
		} else {
			listing.Files = append(listing.Files, entry.Name())
		}
	}
	return listing, err
}

func TestRemoteEnvFilesAreReadThroughTheEditor(t *testing.T) {
	files := fstest.MapFS{"app/.env": {Data: []byte("PASSWORD=mauve-walrus")}, "app/my api/.env.test": {Data: []byte("SECRET=oak-meadow")}}
	a := &App{config: Config{Editor: envEditor{files: files}}}
	if got, err := a.envSecrets(t.Context(), remoteEnvRoot); err != nil || !slices.Equal(got, []string{"mauve-walrus", "oak-meadow"}) {
		t.Errorf("got %q, %v", got, err)
	}
	for name, editor := range map[string]Editor{"no editor": nil, "a refused read": envEditor{files: files, readError: fs.ErrPermission}} {
		a.config.Editor = editor
		if _, err := a.envSecrets(t.Context(), remoteEnvRoot); err == nil || !strings.Contains(err.Error(), "nothing was sent") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
