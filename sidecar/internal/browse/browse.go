// Package browse is the user's own view of their chats: lists, transcripts, search and why, and the corrections that
// they make there. Only Export is redacted.
package browse

import (
	"context"

	"backstory/protocol"
	"backstory/sidecar/internal/blame"
	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/index"
	"backstory/sidecar/internal/linker"
	"backstory/sidecar/internal/location"
	"backstory/sidecar/internal/outbound"
)

// Browser is safe for concurrent use.
type Browser struct {
	Store interface {
		AllChats(ctx context.Context) ([]string, error)
		Forget(ctx context.Context, ids []string) error
		Head(ctx context.Context, id string) (*chat.Chat, error)
		HitText(ctx context.Context, hit index.Hit) (string, error)
		Rows(ctx context.Context, ids []string) ([]index.Row, error)
		Search(ctx context.Context, query string, within []string) ([]index.Hit, error)
		Turn(ctx context.Context, chatID, turnID string) (*chat.Turn, error)
		TurnRows(ctx context.Context, chatID string) ([]index.TurnRow, error)
	}
	Links interface {
		ChatLinks(ctx context.Context, ids []string) (map[string]chat.Links, error)
		ChatsInRepo(ctx context.Context, repoID int64) ([]string, error)
		ChatsOnBranches(ctx context.Context, branchIDs []int64) (map[int64][]string, error)
		ChatsOnNoBranch(ctx context.Context, repoID int64) ([]string, error)
		SetManualLinks(ctx context.Context, branchID int64, ids []string, linked bool) error
		TurnLinks(ctx context.Context, chatID string) (map[string]chat.TurnLinks, error)
	}
	Catalog interface {
		BranchChats(ctx context.Context, w *linker.Workspace, name string) (branchID int64, ids []string, err error)
		CatchUp(ctx context.Context) error
		CatchUpBeside(ctx context.Context, work func() error) error
		Chat(ctx context.Context, id string) (*chat.Chat, error)
		Family(ctx context.Context, id string) (family chat.Family, err error)
		Problems(ctx context.Context) (problems []protocol.Problem)
		Reread(ctx context.Context, prefix string) (id string, err error)
		Workspace(ctx context.Context, folder string) (*linker.Workspace, error)
	}
	Linker interface {
		Branches(ctx context.Context, w *linker.Workspace) (map[string]int64, error)
		Locate(ctx context.Context, folder location.Location) (*linker.Workspace, error)
		Why(ctx context.Context, w *linker.Workspace, file location.Location, line *blame.Line) ([]linker.Writer, error)
	}
	// Window is the state of the editor's window. In a terminal it watches nothing.
	Window interface {
		Follow(folder string) (watched, indexing bool)
		IsWatching() bool
		NoteRunning(ids []string, running map[string]bool) (stopped bool)
		Problems() []protocol.Problem
	}
	Opik interface {
		AutoSyncOn(ctx context.Context, repoID int64) bool
		MarkSynced(ctx context.Context, rows []protocol.Summary) error
	}
	MarkAttached func(ctx context.Context, branchID int64, rows []protocol.Summary) (*protocol.PullRequest, error)
	Gate         *outbound.Gate
	Running      func(ctx context.Context, chatIDs []string) map[string]bool
	ReadRemote   func(context.Context, location.Location) ([]byte, error)
	// Notify says that lists may have changed.
	Notify func()
}
