package cursor

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"backstory/sidecar/internal/lists"
)

var productNames = []string{"Cursor", "Cursor Nightly"}

// userDirs lists the editor's User folders that exist.
func (e Env) userDirs() []string { return distinct(e.possibleUserDirs()) }

func (e Env) possibleUserDirs() []string {
	if e.UserDir != "" {
		return []string{userDirIn(e.UserDir)}
	}
	var dirs []string
	for _, config := range e.configDirs() {
		for _, product := range productNames {
			dirs = append(dirs, filepath.Join(config, product, "User"))
		}
	}
	return dirs
}

// userDirIn also accepts the folder above User, which is what Cursor's own --user-data-dir names.
func userDirIn(dir string) string {
	if full, err := filepath.Abs(dir); err == nil {
		dir = full
	}
	if inner := filepath.Join(dir, "User"); len(existing([]string{inner}, "globalStorage")) > 0 {
		return inner
	}
	return dir
}

// configDirs lists the folders in which this system's applications keep their data.
func (e Env) configDirs() []string {
	switch e.OS {
	case "darwin":
		return []string{filepath.Join(e.Home, "Library", "Application Support")}
	case "windows":
		return append(e.folderIn("APPDATA", ""), filepath.Join(e.Home, "AppData", "Roaming"))
	}
	dirs := append(e.folderIn("XDG_CONFIG_HOME", ""), filepath.Join(e.Home, ".config"))
	for _, app := range subfolders([]string{e.Home}, filepath.Join(".var", "app")) {
		if strings.Contains(strings.ToLower(filepath.Base(app)), "cursor") {
			dirs = append(dirs, filepath.Join(app, "config"))
		}
	}
	return append(dirs, filepath.Join(e.Home, "snap", "cursor", "current", ".config"))
}

// agentRoots lists the existing folders that hold CLI chats, transcripts and the tracking database.
func (e Env) agentRoots() []string { return distinct(e.possibleAgentRoots()) }

func (e Env) possibleAgentRoots() []string {
	return slices.Concat(
		e.folderIn("CURSOR_CONFIG_DIR", ""),
		e.folderIn("XDG_CONFIG_HOME", "cursor"),
		[]string{filepath.Join(e.Home, ".cursor"), filepath.Join(e.Home, ".config", "cursor")},
	)
}

// folderIn is a folder under the one that a variable names, if it is set.
func (e Env) folderIn(variable, name string) []string {
	if dir := e.Getenv(variable); dir != "" {
		return []string{filepath.Join(dir, name)}
	}
	return nil
}

// globalDirs lists the folders that may hold a global store: the default profile's, then the others'.
func globalDirs(user string) []string {
	profiles := append([]string{user}, subfolders([]string{user}, "profiles")...)
	return lists.Map(profiles, func(profile string) string { return filepath.Join(profile, "globalStorage") })
}

// cliDirs lists the folders of the CLI's chats, each named by its chat's id.
func cliDirs(roots []string) []string {
	return append(subfolders(subfolders(roots, "chats"), ""), subfolders(roots, acpDir)...)
}

// distinct keeps the first name of each folder that exists. A relative one would be read from wherever a command runs.
func distinct(dirs []string) []string {
	var kept []string
	var seen []os.FileInfo
	for _, dir := range dirs {
		info, err := os.Stat(dir)
		if err != nil || !filepath.IsAbs(dir) {
			continue
		}
		if !slices.ContainsFunc(seen, func(other os.FileInfo) bool { return os.SameFile(info, other) }) {
			kept, seen = append(kept, dir), append(seen, info)
		}
	}
	return kept
}

// namedBelow counts the folders, below each of Cursor's own, whose names come from the user's.
var namedBelow = map[string]int{"projects": 1, "workspaceStorage": 1, "profiles": 1, "chats": 2, acpDir: 1}

func (s storeAt) Description() string {
	env := s.reader.env
	for _, root := range slices.Concat(env.userDirs(), env.agentRoots()) {
		below, err := filepath.Rel(root, s.path)
		if err != nil || !filepath.IsLocal(below) {
			continue
		}
		parts := strings.Split(filepath.ToSlash(below), "/")
		for i := range min(namedBelow[parts[0]], len(parts)-1) {
			parts[1+i] = "*"
		}
		return env.rootName(root) + "/" + strings.Join(parts, "/")
	}
	return filepath.Base(s.path)
}

// rootName spells out only the usual places.
func (e Env) rootName(root string) string {
	usual := Env{OS: e.OS, Home: e.Home, Getenv: func(string) string { return "" }}
	below, err := filepath.Rel(e.Home, root)
	if err != nil || !slices.Contains(slices.Concat(usual.userDirs(), usual.agentRoots()), root) {
		return "(custom folder)"
	}
	return "~/" + filepath.ToSlash(below)
}
