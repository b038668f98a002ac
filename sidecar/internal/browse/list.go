package browse

import (
	"context"
	"errors"

	"backstory/protocol"
	"backstory/sidecar/internal/catalog"
	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/index"
	"backstory/sidecar/internal/linker"
	"backstory/sidecar/internal/lists"
	"backstory/sidecar/internal/location"
	"backstory/sidecar/internal/wire"
)

// ListChats gives a branch's chats. While a Service watches, it answers at once with what is known so far,
// and a folder that is no checkout gets an empty list that says so.
func (b *Browser) ListChats(ctx context.Context, params protocol.ListParams) (protocol.ListResult, error) {
	// Asked before the chats are, so that a list that says it is whole is whole.
	watched, indexing := b.Window.Follow(params.Folder)
	result := protocol.ListResult{Chats: []protocol.Summary{}, Problems: []protocol.Problem{}, Indexing: indexing}
	w, err := b.quickWorkspace(ctx, params.Folder)
	if watched && protocol.IsProblem(err, protocol.ProblemNoRepository) {
		result.Indexing, result.Problems = false, append(result.Problems, *protocol.AsProblem(err))
		if errors.Is(err, linker.ErrJJWithoutGit) {
			result.Manager = protocol.ManagerJJ
		}
		return result, nil
	}
	if err != nil {
		return result, err
	}
	result.Repo, result.Branch, result.Manager = new(string(w.Root)), protocol.Known(w.Branch), w.Manager
	choices, err := b.Gate.Choices(ctx)
	if err != nil {
		return result, err
	}
	result.LocalOnly, result.AutoSyncAgents = choices.Refusal(w.RepoID) != nil, b.Opik.AutoSyncAgents(ctx, w.RepoID)
	result.AutoSync = result.AutoSyncAgents != nil
	if result.HasFetched, err = b.Store.HasFetchedIn(ctx, w.RepoID); err != nil {
		return result, err
	}
	if params.Branch != "" {
		result.Branch = &params.Branch
	}
	if result.Branch == nil {
		result.Problems = append(result.Problems, *catalog.NoBranch(w))
	} else if err := b.listBranch(ctx, w, &result); err != nil {
		return result, err
	}
	if w.Outdated != nil {
		_ = b.Catalog.Excuse(w.Outdated) // which puts it among the window's problems
	}
	result.Problems = append(append(result.Problems, b.Catalog.Problems(ctx)...), b.Window.Problems()...)
	return result, nil
}

func (b *Browser) listBranch(ctx context.Context, w *linker.Workspace, result *protocol.ListResult) error {
	branchID, ids, err := b.Catalog.BranchChats(ctx, w, *result.Branch)
	if err != nil {
		return err
	}
	if result.Chats, err = b.summaries(ctx, ids); err != nil {
		return err
	}
	if result.PullRequest, result.HasComment, err = b.MarkAttached(ctx, branchID, result.Chats); err == nil && *result.Branch != w.Branch {
		err = b.markAttachedHere(ctx, w, result.Chats)
	}
	if err != nil {
		return err
	}
	fetched, err := b.Catalog.FetchedOn(ctx, w, *result.Branch)
	result.Chats = append(result.Chats, lists.Map(fetched, wire.FetchedSummary)...)
	return err
}

// markAttachedHere marks the chats that are on the checked-out branch's pull request, to which any row can be attached.
func (b *Browser) markAttachedHere(ctx context.Context, w *linker.Workspace, rows []protocol.Summary) error {
	branchID, err := b.Catalog.Linker.Branch(ctx, w, "")
	if err == nil {
		_, _, err = b.MarkAttached(ctx, branchID, rows)
	}
	return err
}

// quickWorkspace is Catalog.Workspace for requests that must not wait: a watcher, if there is one, does the catching up.
func (b *Browser) quickWorkspace(ctx context.Context, folder string) (*linker.Workspace, error) {
	if watched, _ := b.Window.Follow(folder); watched {
		return b.Catalog.Locate(ctx, location.Parse(folder))
	}
	return b.Catalog.Workspace(ctx, folder)
}

// ListAllChats gives every chat on the machine.
func (b *Browser) ListAllChats(ctx context.Context, _ protocol.None) (result protocol.ChatsResult, err error) {
	if err := b.Catalog.CatchUp(ctx); err != nil {
		return result, err
	}
	ids, err := b.Store.AllChats(ctx)
	if err == nil {
		result.Chats, err = b.summaries(ctx, ids)
	}
	if err != nil {
		return result, err
	}
	fetched, err := b.Catalog.FetchedIn(ctx, 0)
	result.Chats = append(result.Chats, lists.Map(fetched, wire.FetchedSummary)...)
	return result, err
}

// summaries describes chats, newest first.
func (b *Browser) summaries(ctx context.Context, ids []string) ([]protocol.Summary, error) {
	rows, err := b.Store.Rows(ctx, ids)
	if err != nil {
		return nil, err
	}
	links, err := b.Store.Links.ChatLinks(ctx, ids)
	if err != nil {
		return nil, err
	}
	running := b.runningChats(ctx, rows)
	summaries := make([]protocol.Summary, len(rows))
	for i, row := range rows {
		summaries[i] = wire.Summary(row, links[row.ID])
		if held, known := running[row.ID]; known {
			summaries[i].Running = &held
		}
	}
	return summaries, b.Opik.MarkSynced(ctx, summaries)
}

// runningChats tells, where it can, which chats of the CLI are running. One may be known only by its transcript.
func (b *Browser) runningChats(ctx context.Context, rows []index.Row) map[string]bool {
	var ids []string
	for _, row := range rows {
		if row.Source != chat.SourceIDE {
			ids = append(ids, row.ID)
		}
	}
	running := b.Catalog.Readers.Running(ctx, ids)
	if b.Window.NoteRunning(ids, running) {
		b.Notify() // another list may show it too
	}
	return running
}

// ListUnplaced gives the chats that are on no branch, and in this repository or in none.
func (b *Browser) ListUnplaced(ctx context.Context, params protocol.FolderParams) (result protocol.ChatsResult, err error) {
	w, err := b.quickWorkspace(ctx, params.Folder)
	if err != nil {
		return result, err
	}
	ids, err := b.Store.Links.ChatsOnNoBranch(ctx, w.RepoID)
	if err == nil {
		result.Chats, err = b.summaries(ctx, ids)
	}
	if err == nil {
		err = b.markAttachedHere(ctx, w, result.Chats)
	}
	return result, err
}
