package app

import (
	"context"

	"backstory/protocol"
	"backstory/sidecar/internal/catalog"
	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/index"
	"backstory/sidecar/internal/linker"
	"backstory/sidecar/internal/location"
)

// ListChats gives a branch's chats. While a Service watches, it answers at once with what is known so far,
// and a folder that is no checkout gets an empty list that says so.
func (a *App) ListChats(ctx context.Context, params protocol.ListParams) (protocol.ListResult, error) {
	// Asked before the chats are, so that a list that says it is whole is whole.
	watched, indexing := a.session.follow(params.Folder)
	result := protocol.ListResult{Chats: []protocol.Summary{}, Problems: []protocol.Problem{}, Indexing: indexing}
	w, err := a.quickWorkspace(ctx, params.Folder)
	if watched && protocol.IsProblem(err, protocol.ProblemNoRepository) {
		result.Indexing, result.Problems = false, append(result.Problems, *protocol.AsProblem(err))
		return result, nil
	}
	if err != nil {
		return result, err
	}
	result.Repo, result.Branch = new(string(w.Root)), protocol.Known(w.Branch)
	choices, err := a.gate.Choices(ctx)
	if err != nil {
		return result, err
	}
	result.LocalOnly, result.AutoSync = choices.Refusal(w.RepoID) != nil, a.autoSyncOn(ctx, w.RepoID)
	if params.Branch != "" {
		result.Branch = &params.Branch
	}
	if result.Branch == nil {
		result.Problems = append(result.Problems, *catalog.ErrNoBranch)
	} else if err := a.listBranch(ctx, w, &result); err != nil {
		return result, err
	}
	result.Problems = append(append(result.Problems, a.catalog.Problems(ctx)...), a.session.problems()...)
	return result, nil
}

func (a *App) listBranch(ctx context.Context, w *linker.Workspace, result *protocol.ListResult) error {
	branchID, ids, err := a.catalog.BranchChats(ctx, w, *result.Branch)
	if err != nil {
		return err
	}
	if result.Chats, err = a.summaries(ctx, ids); err != nil {
		return err
	}
	result.PullRequest, err = a.markAttached(ctx, branchID, result.Chats)
	return err
}

// quickWorkspace is workspace for requests that must not wait: a watcher, if there is one, does the catching up.
func (a *App) quickWorkspace(ctx context.Context, folder string) (*linker.Workspace, error) {
	if watched, _ := a.session.follow(folder); watched {
		return a.linker.Locate(ctx, location.Parse(folder))
	}
	return a.catalog.Workspace(ctx, folder)
}

// ListAllChats gives every chat on the machine.
func (a *App) ListAllChats(ctx context.Context, _ protocol.None) (protocol.ChatsResult, error) {
	if err := a.catalog.CatchUp(ctx); err != nil {
		return protocol.ChatsResult{}, err
	}
	ids, err := a.index.AllChats(ctx)
	if err != nil {
		return protocol.ChatsResult{}, err
	}
	chats, err := a.summaries(ctx, ids)
	return protocol.ChatsResult{Chats: chats}, err
}

// summaries describes chats, newest first.
func (a *App) summaries(ctx context.Context, ids []string) ([]protocol.Summary, error) {
	rows, err := a.index.Rows(ctx, ids)
	if err != nil {
		return nil, err
	}
	links, err := a.index.Links.ChatLinks(ctx, ids)
	if err != nil {
		return nil, err
	}
	running := a.runningChats(ctx, rows)
	summaries := make([]protocol.Summary, len(rows))
	for i, row := range rows {
		summaries[i] = summaryOf(row, links[row.ID])
		if held, known := running[row.ID]; known {
			summaries[i].Running = &held
		}
	}
	return summaries, a.markSynced(ctx, summaries)
}

// runningChats tells, where it can, which chats of the CLI are running. One may be known only by its transcript.
func (a *App) runningChats(ctx context.Context, rows []index.Row) map[string]bool {
	var ids []string
	for _, row := range rows {
		if row.Source != chat.SourceIDE {
			ids = append(ids, row.ID)
		}
	}
	running := a.readers.Running(ctx, ids)
	if a.session.noteRunning(ids, running) {
		a.notify() // another list may show it too
	}
	return running
}
