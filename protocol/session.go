package protocol

// Methods that set the sidecar up.
const (
	// Initialize answers at once; reading goes on behind it.
	Initialize Request[InitializeParams, InitializeResult] = "initialize"
	// SetFolders replaces the folders that are watched.
	SetFolders Request[FoldersParams, None] = "folders/set"
	// ListRepositories gives the checkouts in a folder of projects. A change to them is announced by chats/changed.
	ListRepositories Request[FolderParams, RepositoriesResult] = "folders/repositories"
	// Configure replaces the editor's settings. Send it after a saved secret changes, too.
	Configure Request[Settings, None] = "settings/set"
	// RemoveAllData deletes Backstory's own files. The sidecar refuses further work and should be stopped.
	RemoveAllData Request[None, None] = "data/remove"
)

// Methods that the sidecar calls on the editor.
const (
	// GetSecret asks for a token or key that the editor holds. It must not prompt.
	GetSecret Request[SecretParams, SecretResult] = "editor/secret"
	// ReadFile asks for a file of a folder on another machine.
	ReadFile Request[FileParams, FileResult] = "editor/readFile"
	// ReadDirectory asks for the names in a folder on another machine.
	ReadDirectory Request[FileParams, DirectoryResult] = "editor/readDirectory"
	// ReportProgress tells how far long work has come.
	ReportProgress Notification[Progress] = "work/progress"
	// Heartbeat tells a client that asked for it that the sidecar is alive, however busy.
	Heartbeat Notification[None] = "heartbeat"
)

// HeartbeatSeconds is the time between heartbeats.
const HeartbeatSeconds = 2

// InitializeParams opens a session.
type InitializeParams struct {
	Folders []string `json:"folders"`
	// CursorDir is Cursor's User folder. Without it, the usual places are searched.
	CursorDir string `json:"cursorDir,omitempty"`
	// Settings also tells the sidecar that the client answers editor/secret.
	Settings *Settings `json:"settings,omitempty"`
	// Heartbeat asks for the notification of that name.
	Heartbeat bool `json:"heartbeat,omitempty"`
}

// InitializeResult describes the sidecar.
type InitializeResult struct {
	Version string `json:"version"`
	// DataDir is where the local copy of chats is kept.
	DataDir string `json:"dataDir"`
}

// FoldersParams lists a window's folders.
type FoldersParams struct {
	Folders []string `json:"folders"`
}

// FolderParams names one folder.
type FolderParams struct {
	Folder string `json:"folder"`
}

// RepositoriesResult lists checkouts.
type RepositoriesResult struct {
	// Paths lead from the folder that was asked about, and have slashes.
	Paths []string `json:"paths"`
}

// Settings are the editor's user-level settings. They come before the environment.
type Settings struct {
	GitPath    string       `json:"gitPath,omitempty"`
	GhPath     string       `json:"ghPath,omitempty"`
	ForgeHosts []ForgeHost  `json:"forgeHosts,omitempty"`
	SSHHosts   []SSHHost    `json:"sshHosts,omitempty"`
	Opik       OpikSettings `json:"opik,omitzero"`
	// Proxy is the URL of the editor's HTTP proxy.
	Proxy string `json:"proxy,omitempty"`
	// NoProxy lists the hosts that the editor reaches without a proxy.
	NoProxy []string `json:"noProxy,omitempty"`
	// CertificateFile holds further certificate authorities, as PEM.
	CertificateFile string `json:"certificateFile,omitempty"`
}

// SecretKind says what a secret opens.
type SecretKind string

// The kinds of secret.
const (
	SecretForge SecretKind = "forge"
	SecretOpik  SecretKind = "opik"
)

// SecretParams names the one host that a secret will be sent to.
type SecretParams struct {
	Kind SecretKind `json:"kind"`
	// Host may carry a port.
	Host string `json:"host"`
}

// SecretResult holds the editor's secrets for a host, best first.
type SecretResult struct {
	Values []string `json:"values"`
}

// FileParams names a file or folder by URI.
type FileParams struct {
	URI string `json:"uri"`
}

// FileResult is a file's text, or null if there is no such file.
type FileResult struct {
	Text *string `json:"text"`
}

// DirectoryResult lists a folder. Both lists are empty if there is no such folder.
type DirectoryResult struct {
	Files   []string `json:"files"`
	Folders []string `json:"folders"`
}

// Task names a kind of long work.
type Task string

// The kinds of long work.
const (
	TaskIndex Task = "index"
	TaskSync  Task = "sync"
)

// Progress counts chats. The work has ended when Done equals Total.
type Progress struct {
	Task  Task `json:"task"`
	Done  int  `json:"done"`
	Total int  `json:"total"`
}
