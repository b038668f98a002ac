package cursor_test

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"backstory/sidecar/internal/source"
	"backstory/sidecar/internal/source/cursor"
)

func TestStoresAreFoundOnEverySystem(t *testing.T) {
	const database = "/User/globalStorage/state.vscdb"
	agentFiles := []string{".cursor/chats/hash/id/store.db", ".cursor/acp-sessions/id/store.db"}
	mac := []string{"Library/Application Support/Cursor" + database, "Library/Application Support/Cursor Nightly" + database}
	windows := []string{"roaming/Cursor" + database, "AppData/Roaming/Cursor" + database}
	linux := []string{
		"xdg/Cursor" + database, ".config/Cursor" + database, ".config/Cursor/User/profiles/p1/globalStorage/state.vscdb",
		".var/app/co.anysphere.cursor/config/Cursor" + database, "snap/cursor/current/.config/Cursor" + database,
		".config/Cursor/User/workspaceStorage/0a1b/state.vscdb",
	}
	custom, moved := []string{"custom" + database}, []string{"cli/chats/hash/id/store.db", "xdg/cursor/chats/hash/id/store.db"}
	w := newWorld(t)
	for _, path := range slices.Concat(agentFiles, mac, windows, linux, custom, moved, []string{".config/Code" + database}) {
		w.WriteFile(filepath.Join(w.Home, path), "")
	}
	for name, test := range map[string]struct {
		os, userDir string
		variables   map[string]string
		want        []string
	}{
		"macOS":   {os: "darwin", want: slices.Concat(mac, agentFiles)},
		"Windows": {os: "windows", variables: map[string]string{"APPDATA": "roaming"}, want: slices.Concat(windows, agentFiles)},
		"Linux": {
			os: "linux", variables: map[string]string{"XDG_CONFIG_HOME": "xdg", "CURSOR_CONFIG_DIR": "cli"},
			want: slices.Concat(linux, moved, agentFiles),
		},
		"one folder by two names": {os: "linux", variables: map[string]string{"XDG_CONFIG_HOME": ".config"}, want: slices.Concat(linux[1:], agentFiles)},
		"a User folder":           {os: "linux", userDir: "custom/User", want: slices.Concat(custom, agentFiles)},
		"a data folder":           {os: "darwin", userDir: "custom", want: slices.Concat(custom, agentFiles)},
		"no editor, as in WSL":    {os: "linux", userDir: "absent", want: agentFiles},
	} {
		t.Run(name, func(t *testing.T) {
			under := func(path string) string {
				if path == "" {
					return ""
				}
				return filepath.Join(w.Home, path)
			}
			getenv := func(name string) string { return under(test.variables[name]) }
			reader := cursor.NewReader(cursor.Env{OS: test.os, Home: w.Home, UserDir: under(test.userDir), Getenv: getenv})
			equal(t, mapped(reader.Stores(), source.Store.ID), mapped(test.want, under))
			for _, dir := range reader.WatchDirs() {
				equal(t, must(os.Stat(dir)).IsDir(), true)
			}
		})
	}
}

func TestAPathIsNotReadAsAURIOrAPattern(t *testing.T) {
	name := "100% #1 [a] é?"
	if runtime.GOOS == "windows" {
		name = strings.TrimSuffix(name, "?")
	}
	w := newWorld(t)
	w.UserDir = filepath.Join(w.Home, name, "User")
	w.reader = cursor.NewReader(cursor.Env{OS: runtime.GOOS, Home: w.Home, UserDir: w.UserDir})
	equal(t, prompts(w.read(w.Chat("odd", w.app).Turn("A"))), []string{"A"})
}

func TestFolderKeys(t *testing.T) {
	for folder, keys := range map[string][]string{
		"/home/a/.my app": {"home-a-my-app"},
		`C:\Users\a\app`:  {"c-Users-a-app", "C-Users-a-app"},
		"/srv/größe":      {"srv-größe", "srv-gr-e"},
		"abc":             {"900150983cd24fb0d6963f7d28e17f72"},
	} {
		for _, key := range keys {
			if got := new(cursor.Reader).FolderKeys(folder); !slices.Contains(got, key) {
				t.Errorf("the keys of %s lack %s: %q", folder, key, got)
			}
		}
	}
}
