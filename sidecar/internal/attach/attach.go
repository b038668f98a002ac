// Package attach puts a branch's chats on its pull request, and takes them off.
package attach

import (
	"context"
	"time"

	"backstory/gitlink"
	"backstory/protocol"
	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/forge"
	"backstory/sidecar/internal/index"
	"backstory/sidecar/internal/linker"
	"backstory/sidecar/internal/location"
	"backstory/sidecar/internal/outbound"
)

// Attacher is safe for concurrent use.
type Attacher struct {
	Store interface {
		AttachChoices(ctx context.Context, branchID int64) (choices index.AttachChoices, err error)
		Attachment(ctx context.Context, on *protocol.PullRequest) (attachment index.Attachment, err error)
		ChangeAttachChoices(ctx context.Context, branchID int64, change func(*index.AttachChoices)) error
		Excluded(ctx context.Context, ids []string) ([]string, error)
		Lock(ctx context.Context, name string) (unlock func(), err error)
		Resolve(ctx context.Context, prefix string) (string, error)
		Rows(ctx context.Context, ids []string) ([]index.Row, error)
		SaveAttachment(ctx context.Context, on protocol.PullRequest, attachment index.Attachment) error
		TurnRows(ctx context.Context, chatID string) ([]index.TurnRow, error)
	}
	Links interface {
		ChatLinks(ctx context.Context, ids []string) (map[string]chat.Links, error)
		ChatsInRepo(ctx context.Context, repoID int64) ([]string, error)
		TurnLinks(ctx context.Context, chatID string) (map[string]chat.TurnLinks, error)
	}
	Catalog interface {
		BranchChats(ctx context.Context, w *linker.Workspace, name string) (branchID int64, ids []string, err error)
		Family(ctx context.Context, id string) (family chat.Family, err error)
		Reread(ctx context.Context, prefix string) (id string, err error)
		Resolve(ctx context.Context, prefix string) (string, error)
		Workspace(ctx context.Context, folder string) (*linker.Workspace, error)
	}
	Opik interface {
		CheckConnected(ctx context.Context) error
		Sync(ctx context.Context, params protocol.SyncParams) (protocol.SyncResult, error)
		ThreadURL(ctx context.Context, chatID string) (string, error)
	}
	Gate *outbound.Gate
	// Access stands for the tokens and settings that a comment would be posted with. It is only ever compared.
	Access     func(context.Context) any
	Locate     func(context.Context, location.Location) (*linker.Workspace, error)
	BranchName func(ctx context.Context, w *linker.Workspace, id int64) (string, error)
	OpenGit    func(context.Context, *linker.Workspace) (*gitlink.Repo, error)
	Account    func(context.Context, *linker.Workspace, *gitlink.Repo, linker.Proposal) ([]linker.FileAccount, error)
	FindPull   func(context.Context, forge.Query) (*forge.PullRequest, error)
	Now        func() time.Time
	// Notify says that lists may have changed.
	Notify func()

	previews previews
}
