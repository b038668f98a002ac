package app

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"backstory/protocol"
	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/linker"
	"backstory/sidecar/internal/outbound"
)

// Recall is what an agent may learn of one repository's chats. All that it returns has been redacted before any cut.
// It lasts for one request, so a change to local-only, a pattern or a .env file holds from the next.
type Recall struct {
	app       *App
	workspace *linker.Workspace
	// chats are the repository's, newest first, less those that worked in another one that is local-only.
	chats []string
	gate  *outbound.Gate
}

// WithRecall answers an agent's request about a folder's repository. Errors go to the agent, so they are redacted too.
func WithRecall[P, R any](ctx context.Context, s *Service, folder string, ask func(*Recall, context.Context, P) (R, error), params P) (result R, err error) {
	err = s.Do(ctx, func(a *App) error {
		recall, err := a.recall(ctx, folder)
		if err == nil {
			result, err = ask(recall, ctx, params)
		}
		return err
	})
	if err == nil {
		return result, nil
	}
	var nothing R
	problem := protocol.AsProblem(err)
	_, message, err := outbound.Standalone(s.config.Home).Release(ctx, outbound.Request{Texts: []string{problem.Message}})
	if err != nil {
		return nothing, err
	}
	return nothing, &protocol.Problem{Kind: problem.Kind, Message: message[0].String()}
}

func (a *App) recall(ctx context.Context, folder string) (*Recall, error) {
	w, err := a.catalog.Workspace(ctx, folder)
	if err != nil {
		return nil, err
	}
	if err := a.gate.Allow(ctx, w.RepoID); err != nil {
		return nil, err
	}
	ids, err := a.index.Links.ChatsInRepo(ctx, w.RepoID)
	if err != nil {
		return nil, err
	}
	ids, err = a.withoutLocalOnly(ctx, ids)
	return &Recall{app: a, workspace: w, chats: ids, gate: a.gate.ForBatch(ctx)}, err
}

// withoutLocalOnly leaves out the chats that also worked in a local-only repository.
func (a *App) withoutLocalOnly(ctx context.Context, ids []string) (allowed []string, err error) {
	choices, err := a.gate.Choices(ctx)
	if err != nil || len(choices.LocalOnlyRepos) == 0 {
		return ids, err
	}
	for _, id := range ids {
		if err := a.gate.Allow(ctx, 0, id); err == nil {
			allowed = append(allowed, id)
		} else if protocol.AsProblem(err).Kind != protocol.ProblemLocalOnly {
			return nil, err
		}
	}
	return allowed, nil
}

// offered keeps those of some chats that an agent may be told of unasked: the repository's, and still in Cursor.
func (r *Recall) offered(ctx context.Context, ids []string) ([]string, error) {
	rows, err := r.app.index.Rows(ctx, r.chats)
	allowed := make(map[string]bool, len(rows))
	for _, row := range rows {
		allowed[row.ID] = !row.Removed
	}
	return slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return !allowed[id] }), err
}

// resolve looks among the repository's chats alone, so that not even an error tells of another's.
func (r *Recall) resolve(ctx context.Context, prefix string) (string, error) {
	ids, err := r.app.index.Family(ctx, append([]string{}, r.chats...))
	if err != nil || slices.Contains(ids, prefix) {
		return prefix, err
	}
	ids = slices.DeleteFunc(ids, func(id string) bool { return prefix == "" || !strings.HasPrefix(id, prefix) })
	switch len(ids) {
	case 0:
		return "", protocol.NewProblem(protocol.ProblemNotFound, "this repository has no chat with that id; list_chats and search_chats give the ids")
	case 1:
		return ids[0], nil
	default:
		return "", protocol.NewProblem(protocol.ProblemInvalid, "%d chats have an id that starts like that; give more of it", len(ids))
	}
}

// load is the only way in which a chat's text gets here. No list, snippet or short reading needs the details.
func (r *Recall) load(ctx context.Context, id string, details bool) (outbound.Chat, error) {
	family, err := r.app.catalog.Family(ctx, id)
	if err != nil {
		return outbound.Chat{}, err
	}
	part := family[0]
	if !details {
		part = part.WithSteps(withoutDetails)
	}
	released, _, err := r.gate.Release(ctx, outbound.Request{Family: family, Part: chat.Family{part}, Roots: append(family.Roots(), string(r.workspace.Root))})
	return released, err
}

// withoutDetails takes out thinking, tool output and diffs.
func withoutDetails(step *chat.Step) bool {
	if step.Tool != nil {
		step.Tool.DropContent()
	}
	return step.Kind != chat.StepThinking
}

// pageOf returns one page of items, and the number of the next or nil. Pages count from 1, and 0 means the first.
func pageOf[T any](items []T, page, size int) (shown []T, next *int, err error) {
	page, pages := cmp.Or(page, 1), max(1, (len(items)+size-1)/size)
	if page < 1 || page > pages {
		return nil, nil, protocol.NewProblem(protocol.ProblemInvalid, "there is no page %d; the pages go from 1 to %d", page, pages)
	}
	if page < pages {
		next = new(page + 1)
	}
	return items[(page-1)*size : min(len(items), page*size)], next, nil
}
