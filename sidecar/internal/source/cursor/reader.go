// Package cursor reads Cursor's files, and is the only code that knows their formats.
//
// None of them is a published contract. So the code chooses by shape and never by version, reads named fields only,
// and lets a bad row cost no more than that row.
package cursor

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"

	"backstory/protocol"
	"backstory/sidecar/internal/lists"
	"backstory/sidecar/internal/source"
)

// ReaderVersion is that of every kind of store.
const ReaderVersion = 3

// The kinds of store, richest first.
var (
	KindGlobal      = source.Kind{Name: "global", ReaderVersion: ReaderVersion, Live: true}
	KindWorkspace   = source.Kind{Name: "workspace", ReaderVersion: ReaderVersion, Side: true}
	KindCLI         = source.Kind{Name: "cli", ReaderVersion: ReaderVersion}
	KindTranscripts = source.Kind{Name: "transcripts", ReaderVersion: ReaderVersion}
	KindTracking    = source.Kind{Name: "tracking", ReaderVersion: ReaderVersion, Side: true}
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

// Reader is Cursor's source.Reader.
type Reader struct {
	env      Env
	canvases canvases
	tracking tracking
	seen     atomic.Pointer[sights]

	mu      sync.Mutex
	folders knownFolders
}

// NewReader opens nothing.
func NewReader(env Env) *Reader {
	if env.Getenv == nil {
		env.Getenv = func(string) string { return "" }
	}
	r := &Reader{env: env}
	r.forgetSights()
	return r
}

const (
	editorDatabase = "state.vscdb"
	cliDatabase    = "store.db"
	transcriptsDir = "agent-transcripts"
	acpDir         = "acp-sessions"
)

func (r *Reader) Stores() []source.Store {
	r.forgetSights()
	var stores []source.Store
	userDirs, roots := r.env.userDirs(), r.env.agentRoots()
	for _, user := range userDirs {
		for _, path := range existing(globalDirs(user), editorDatabase) {
			stores = append(stores, globalStore{storeAt{path, KindGlobal, r}, user})
		}
	}
	for _, path := range existing(subfolders(userDirs, "workspaceStorage"), editorDatabase) {
		stores = append(stores, workspaceStore{storeAt{path, KindWorkspace, r}})
	}
	for _, path := range existing(cliDirs(roots), cliDatabase) {
		stores = append(stores, cliStore{storeAt{path, KindCLI, r}})
	}
	for _, path := range existing(subfolders(roots, "projects"), transcriptsDir) {
		stores = append(stores, transcriptStore{storeAt{path, KindTranscripts, r}})
	}
	for _, path := range r.trackingPaths() {
		stores = append(stores, trackingStore{storeAt{path, KindTracking, r}})
	}
	return stores
}

func (r *Reader) Searched() []string {
	return lists.Filter(lists.Union(r.env.possibleUserDirs(), r.env.possibleAgentRoots()), filepath.IsAbs)
}

func (r *Reader) WatchDirs() []string {
	global, roots := slices.Concat(lists.Map(r.env.userDirs(), globalDirs)...), r.env.agentRoots()
	return slices.Concat(existing(global, ""), existing(roots, "chats"), existing(roots, "projects"))
}

// Deleted holds for stores whose files are the chats themselves. A missing database of the editor proves nothing,
// since Cursor moves it while it restores a backup, and neither does a folder that is missing as a whole.
func (*Reader) Deleted(kind, id string) bool {
	if kind != KindCLI.Name && kind != KindTranscripts.Name {
		return false
	}
	_, missing := os.Stat(id)
	_, rootMissing := os.Stat(filepath.Dir(filepath.Dir(filepath.Dir(id))))
	return errors.Is(missing, fs.ErrNotExist) && rootMissing == nil
}

func (r *Reader) Check() *protocol.Problem {
	if _, err := os.Stat(r.env.UserDir); r.env.UserDir == "" || err == nil {
		return nil
	}
	return protocol.NewProblem(protocol.ProblemNoCursor, "There is no Cursor folder at %s. Name the folder called User that holds globalStorage.", r.env.UserDir)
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
