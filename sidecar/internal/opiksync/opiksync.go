// Package opiksync sends chats to Opik, when asked and as their turns finish, and keeps the record of what arrived.
package opiksync

import (
	"context"
	"net/http"
	"sync"
	"time"

	"backstory/gitlink"
	"backstory/protocol"
	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/index"
	"backstory/sidecar/internal/linker"
	"backstory/sidecar/internal/location"
	"backstory/sidecar/internal/opik"
	"backstory/sidecar/internal/outbound"
)

// Syncer is safe for concurrent use.
type Syncer struct {
	Store Store
	Links interface {
		ChatLinks(ctx context.Context, ids []string) (map[string]chat.Links, error)
		ChatsInRepo(ctx context.Context, repoID int64) ([]string, error)
		RepoOfChat(ctx context.Context, id string) (repoID int64, err error)
		TurnLinks(ctx context.Context, chatID string) (map[string]chat.TurnLinks, error)
	}
	Catalog interface {
		BranchChats(ctx context.Context, w *linker.Workspace, name string) (branchID int64, ids []string, err error)
		CatchUp(ctx context.Context) error
		Family(ctx context.Context, id string) (family chat.Family, err error)
		Reread(ctx context.Context, prefix string) (id string, err error)
		RereadAll(ctx context.Context) (result protocol.IndexResult, err error)
		RereadIn(ctx context.Context, w *linker.Workspace, ids []string) error
		Workspace(ctx context.Context, folder string) (*linker.Workspace, error)
	}
	Linker interface {
		Git(ctx context.Context, w *linker.Workspace) (*gitlink.Repo, error)
		Locate(ctx context.Context, folder location.Location) (*linker.Workspace, error)
	}
	Gate *outbound.Gate
	// Sources are where the connection's settings and keys may be.
	Sources  func(context.Context) opik.Sources
	HTTP     func() (*http.Client, error)
	Now      func() time.Time
	Warn     func(protocol.Problem)
	Progress func(done, total int)
	// Notify says that lists may have changed.
	Notify func()
	// InWindow tells an editor's window, which has settings of its own, from a command.
	InWindow func() bool

	// following guards lastDestination, which is the one in use when this process last looked.
	following       sync.Mutex
	lastDestination string
}

// Store is what syncing needs of the index.
type Store interface {
	AllChats(ctx context.Context) ([]string, error)
	Ancestors(ctx context.Context, id string) ([]string, error)
	AttachChoices(ctx context.Context, branchID int64) (choices index.AttachChoices, err error)
	Origins(ctx context.Context, chatID string) (map[string][]string, error)
	ChangeSetting(ctx context.Context, name string, value any, change func() error) error
	ContentHashes(ctx context.Context, ids []string) (map[string]string, error)
	Excluded(ctx context.Context, ids []string) ([]string, error)
	Head(ctx context.Context, id string) (*chat.Chat, error)
	LedgerThreads(ctx context.Context, ids []string) ([]index.LedgerThread, error)
	Lock(ctx context.Context, name string) (unlock func(), err error)
	Rows(ctx context.Context, ids []string) ([]index.Row, error)
	SaveThreadRecord(ctx context.Context, destination, chatID string, record any) error
	SaveThreadStatus(ctx context.Context, destination, chatID string, status index.ThreadStatus) error
	SetExcluded(ctx context.Context, ids []string, excluded bool) error
	SetSetting(ctx context.Context, name string, value any) error
	Setting(ctx context.Context, name string, value any) error
	ThreadRecord(ctx context.Context, destination, chatID string, record any) error
	ThreadStatuses(ctx context.Context, destination string, ids []string) (map[string]index.ThreadStatus, error)
	TryLock(name string) (unlock func(), ok bool, err error)
	UsesOpik(ctx context.Context) (used bool, err error)
	Version(ctx context.Context) (string, error)
}
