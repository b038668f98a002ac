// Package browse is the user's own view of their chats: lists, transcripts, search and why, and the corrections that
// they make there. Only Export is redacted.
package browse

import (
	"context"

	"backstory/gitlink"
	"backstory/protocol"
	"backstory/sidecar/internal/blame"
	"backstory/sidecar/internal/catalog"
	"backstory/sidecar/internal/index"
	"backstory/sidecar/internal/linker"
	"backstory/sidecar/internal/location"
	"backstory/sidecar/internal/outbound"
)

// Browser is safe for concurrent use.
type Browser struct {
	Store   *index.Index
	Catalog *catalog.Catalog
	// Window is the state of the editor's window. In a terminal it watches nothing.
	Window interface {
		Follow(folder string) (watched, indexing bool)
		IsWatching() bool
		NoteRunning(ids []string, running map[string]bool) (stopped bool)
		Problems() []protocol.Problem
	}
	Opik interface {
		AutoSyncAgents(ctx context.Context, repoID int64) *protocol.AutoSyncAgents
		MarkSynced(ctx context.Context, rows []protocol.Summary) error
	}
	MarkAttached func(ctx context.Context, branchID int64, rows []protocol.Summary) (pull *protocol.PullRequest, hasComment bool, err error)
	FetchBehind  func(context.Context, *linker.Workspace, *gitlink.Repo, linker.FileVersion, blame.Run) (warnings []string, err error)
	Gate         *outbound.Gate
	ReadRemote   func(context.Context, location.Location) ([]byte, error)
	// Notify says that lists may have changed.
	Notify func()
}
