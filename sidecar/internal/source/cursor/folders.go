package cursor

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tailscale/hujson"

	"backstory/sidecar/internal/lists"
	"backstory/sidecar/internal/location"
	"backstory/sidecar/internal/source/internal/guestdb"
	"backstory/sidecar/internal/source/internal/rawjson"
)

// windowFolders gives the folders of the window whose storage is in dir.
func windowFolders(dir string) []string {
	window, _ := readObject(filepath.Join(dir, "workspace.json")) // an empty window has none
	if folder := absolute(uriOf(window["folder"])); folder != "" {
		return []string{folder}
	}
	return workspaceFolders(uriOf(window.First("workspace", "configuration")))
}

// openedFolders gives a folder itself, or the folders of a workspace file.
func openedFolders(opened location.URI) []string {
	if strings.HasSuffix(opened.Path, ".code-workspace") {
		return workspaceFolders(opened)
	}
	if folder := absolute(opened); folder != "" {
		return []string{folder}
	}
	return nil
}

// workspaceFolders reads a workspace file, which is JSON with comments. One on another machine is out of reach.
func workspaceFolders(file location.URI) []string {
	const maxBytes = 1 << 20
	path := absolute(file)
	if path == "" || file.IsRemote() {
		return nil
	}
	text, err := readFile(path)
	if err != nil || len(text) > maxBytes {
		return nil
	}
	standard, err := hujson.Standardize([]byte(strings.TrimLeft(text, rawjson.ByteOrderMark) + "\n"))
	if err != nil {
		return nil
	}
	workspace, _ := rawjson.ParseObject(string(standard))
	var folders []string
	for entry := range workspace["folders"].Items() {
		folder := absolute(uriOf(entry.Get("uri")))
		if named := entry.Get("path").Text(); named != "" {
			if folder = absolute(location.Split(named)); folder == "" {
				folder = filepath.Join(filepath.Dir(path), named)
			}
		}
		if folder != "" && !slices.Contains(folders, folder) {
			folders = append(folders, folder)
		}
	}
	return folders
}

var errNotFile = errors.New("not a regular file")

// readFile reads a text file that is within the limit for one value.
func readFile(path string) (string, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return "", err
	case !info.Mode().IsRegular():
		return "", errNotFile
	case info.Size() > guestdb.MaxValueBytes:
		return "", guestdb.ErrTooLarge
	}
	data, err := os.ReadFile(path)
	return string(data), err
}

func readObject(path string) (rawjson.Object, error) {
	text, err := readFile(path)
	if err != nil {
		return nil, err
	}
	return rawjson.ParseObject(text)
}

// knownFolders maps the hash of each folder that Cursor has had open to that folder.
type knownFolders struct {
	byHash map[string]string
	at     time.Time
}

// folderWithHash finds the working folder of an older CLI chat, which recorded only its hash.
func (r *Reader) folderWithHash(hash string) string {
	r.mu.Lock()
	defer r.mu.Unlock()
	if time.Since(r.folders.at) > time.Minute {
		r.folders = knownFolders{map[string]string{}, time.Now()}
		folders := slices.Concat(lists.Map(subfolders(r.env.userDirs(), "workspaceStorage"), windowFolders)...)
		for _, dir := range subfolders(r.env.agentRoots(), "projects") {
			folders = append(append(folders, r.projectAt(dir).folders...), r.sights().foldersWithKey(filepath.Base(dir))...)
		}
		for _, folder := range folders {
			for _, key := range r.FolderKeys(folder) {
				r.folders.byHash[key] = folder
			}
		}
	}
	return r.folders.byHash[hash]
}
