package catalog

import (
	"context"

	"backstory/protocol"
	"backstory/sidecar/internal/advice"
	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/ingest"
	"backstory/sidecar/internal/linker"
	"backstory/sidecar/internal/lists"
)

// Resolve turns an id or a prefix into an id. A whole id that the index knows needs no survey.
func (c *Catalog) Resolve(ctx context.Context, prefix string) (string, error) {
	if id, err := c.Index.Resolve(ctx, prefix); err == nil && id == prefix && len(c.Ingester.Stores()) > 0 {
		return id, nil
	}
	if err := c.Excuse(c.Ingester.Survey(ctx)); err != nil {
		return "", err
	}
	c.warnOfStores(ctx)
	id, err := c.Index.Resolve(ctx, prefix)
	return id, c.orFetched(ctx, prefix, err)
}

// Reread is Resolve that also reads the chat and its subagents in full, and links them.
func (c *Catalog) Reread(ctx context.Context, prefix string) (id string, err error) {
	if id, err = c.Resolve(ctx, prefix); err != nil {
		return "", err
	}
	defer c.warnOfStores(ctx)
	return id, c.Excuse(c.reread(ctx, id))
}

func (c *Catalog) reread(ctx context.Context, id string) error {
	for read, unread := []string(nil), []string{id}; len(unread) > 0; {
		if len(read) > 0 {
			// A subagent may be newer than the last survey.
			if err := c.Ingester.Survey(ctx); err != nil {
				return err
			}
		}
		if err := c.Ingester.Read(ctx, unread, ingest.Whole, nil); err != nil {
			return err
		}
		family, err := c.Index.Family(ctx, []string{id})
		if err != nil {
			return err
		}
		read = append(read, unread...)
		unread = lists.Without(family, read)
	}
	// Nothing in an attempt names the run that says whether it was chosen.
	if awaits, err := c.Index.Links.AwaitsItsRun(ctx, id); err != nil {
		return err
	} else if awaits {
		return c.CatchUp(ctx)
	}
	return c.Linker.UpdateChat(ctx, id)
}

// Chat returns a chat as the archive has it, with its links.
func (c *Catalog) Chat(ctx context.Context, id string) (*chat.Chat, error) {
	whole, err := c.Index.Chat(ctx, id)
	if err != nil {
		return nil, err
	}
	links, err := c.Index.Links.ChatLinks(ctx, []string{id})
	if err != nil {
		return nil, err
	}
	turnLinks, err := c.Index.Links.TurnLinks(ctx, id)
	whole.Links = links[id]
	for i := range whole.Turns {
		whole.Turns[i].Links = turnLinks[whole.Turns[i].ID]
	}
	return whole, err
}

// Family is Chat with the subagents, less those that were forgotten or never saved.
func (c *Catalog) Family(ctx context.Context, id string) (family chat.Family, err error) {
	ids, err := c.Index.Family(ctx, []string{id})
	for _, member := range ids {
		if whole, err := c.Chat(ctx, member); err == nil {
			family = append(family, whole)
		} else if member == id || !protocol.IsProblem(err, protocol.ProblemNotFound) {
			return nil, err
		}
	}
	return family, err
}

// NoBranch is what a request for the current branch meets where there is none.
func NoBranch(w *linker.Workspace) *protocol.Problem {
	if w.Manager == "" {
		return protocol.NewProblem(protocol.ProblemNoBranch, "HEAD is detached, so there is no current branch. Switch to a branch, or name one.")
	}
	return protocol.NewProblem(protocol.ProblemNoBranch,
		"%s checks out none of your branches, so there is no current one, and a chat joins a branch once its edits are committed there; "+advice.NameBranch+".", w.Manager)
}

// NoSuchBranch is for a name that the repository does not know.
func NoSuchBranch(w *linker.Workspace, name string) *protocol.Problem {
	return protocol.NewProblem(protocol.ProblemNoBranch, "%s has no branch %q; `git branch` lists the branches", w.Root, name)
}

// BranchChats lists a branch's chats, newest first. An empty name means the branch that is checked out.
func (c *Catalog) BranchChats(ctx context.Context, w *linker.Workspace, name string) (branchID int64, ids []string, err error) {
	if name == "" && w.Branch == "" {
		return 0, nil, NoBranch(w)
	}
	if branchID, err = c.Linker.Branch(ctx, w, name); err != nil || branchID == 0 {
		return 0, nil, err
	}
	ids, err = c.Index.Links.ChatsOnBranch(ctx, branchID)
	return branchID, ids, err
}
