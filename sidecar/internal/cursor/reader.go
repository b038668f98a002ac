// Package cursor reads Cursor's files, and is the only code that knows their formats.
//
// None of them is a published contract. So the code chooses by shape and never by version, reads named fields only,
// and lets a bad row cost no more than that row.
package cursor

import (
	"os"
	"path/filepath"
	"slices"
	"sync"
)

// Env says where to look for Cursor's files.
type Env struct {
	// OS is a value of runtime.GOOS.
	OS     string
	Home   string
	Getenv func(string) string
	// UserDir replaces the usual User folders. It does not move ~/.cursor.
	UserDir string
}

// Reader finds Cursor's stores. It holds no file open, and is safe for concurrent use.
type Reader struct {
	env      Env
	canvases canvases
	tracking tracking

	mu      sync.Mutex
	folders knownFolders
}

// NewReader opens nothing.
func NewReader(env Env) *Reader {
	if env.Getenv == nil {
		env.Getenv = func(string) string { return "" }
	}
	return &Reader{env: env}
}

const (
	editorDatabase = "state.vscdb"
	cliDatabase    = "store.db"
	transcriptsDir = "agent-transcripts"
	acpDir         = "acp-sessions"
)

// Stores lists those that exist now, richest kind first.
func (r *Reader) Stores() []Store {
	var stores []Store
	userDirs, roots := r.env.userDirs(), r.env.agentRoots()
	for _, user := range userDirs {
		for _, path := range existing(globalDirs(user), editorDatabase) {
			stores = append(stores, globalStore{database{path, KindGlobal}, r, user})
		}
	}
	for _, path := range existing(subfolders(userDirs, "workspaceStorage"), editorDatabase) {
		stores = append(stores, workspaceStore{database{path, KindWorkspace}})
	}
	for _, path := range existing(cliDirs(roots), cliDatabase) {
		stores = append(stores, cliStore{database{path, KindCLI}, r})
	}
	for _, path := range existing(subfolders(roots, "projects"), transcriptsDir) {
		stores = append(stores, transcriptStore{path, r})
	}
	for _, path := range r.trackingPaths() {
		stores = append(stores, trackingStore{database{path, KindTracking}, r})
	}
	return stores
}

// WatchDirs lists a few existing folders whose events hint at a change. They do not replace polling.
func (r *Reader) WatchDirs() []string {
	var dirs []string
	for _, user := range r.env.userDirs() {
		dirs = append(dirs, existing(globalDirs(user), "")...)
	}
	roots := r.env.agentRoots()
	return slices.Concat(dirs, existing(roots, "chats"), existing(roots, "projects"))
}

// existing joins name to each folder, and keeps the paths that exist.
// One that cannot be looked at is kept too: opening it will tell why, and its chats are not taken for deleted.
func existing(dirs []string, name string) []string {
	var paths []string
	for _, dir := range dirs {
		path := filepath.Join(dir, name)
		if _, err := os.Stat(path); err == nil || os.IsPermission(err) {
			paths = append(paths, path)
		}
	}
	return paths
}

// subfolders lists the folders, and the links, in the folder of that name under each parent.
func subfolders(parents []string, name string) []string {
	var dirs []string
	for _, parent := range parents {
		entries, _ := os.ReadDir(filepath.Join(parent, name)) // most of the places that are tried do not exist
		for _, entry := range entries {
			if !entry.Type().IsRegular() {
				dirs = append(dirs, filepath.Join(parent, name, entry.Name()))
			}
		}
	}
	return dirs
}
