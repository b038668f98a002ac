package app

import (
	"context"
	"slices"
	"time"

	"github.com/dustin/go-humanize/english"

	"backstory/protocol"
	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/index"
	"backstory/sidecar/internal/ingest"
	"backstory/sidecar/internal/linker"
	"backstory/sidecar/internal/location"
)

// workspace finds a folder's checkout, reads the chats that may concern its repository, and links them.
func (a *App) workspace(ctx context.Context, folder string) (*linker.Workspace, error) {
	w, err := a.linker.Locate(ctx, location.Parse(folder))
	if err != nil {
		return nil, err
	}
	return w, a.catchUp(ctx, w.Concerns, func() error { return a.linker.Update(ctx, w) })
}

// catchUpAll reads and links every new and changed chat on the machine.
func (a *App) catchUpAll(ctx context.Context) error {
	return a.catchUp(ctx, nil, func() error { return a.linker.UpdateAll(ctx) })
}

func (a *App) catchUp(ctx context.Context, concerns func(chat.Place) bool, link func() error) error {
	defer a.warnOfStores(ctx)
	err := a.ingester.Survey(ctx)
	var backlog []string
	if err == nil {
		backlog, err = a.ingester.Pending(ctx, concerns)
	}
	if err == nil {
		err = a.readMany(ctx, backlog, ingest.Changes)
	}
	if err == nil && concerns != nil && len(backlog) > 0 {
		err = a.ingester.ReadRelatives(ctx)
	}
	if err == nil {
		err = link()
	}
	return a.survivingFullDisk(err)
}

// survivingFullDisk lets a request answer from what the index already holds.
func (a *App) survivingFullDisk(err error) error {
	if !index.IsFull(err) {
		return err
	}
	a.warn(*protocol.AsProblem(err))
	return nil
}

func (a *App) readMany(ctx context.Context, ids []string, depth ingest.Depth) error {
	return a.linker.PlaceDuring(ctx, func(saved func()) error {
		return a.ingester.Read(ctx, ids, depth, func(done, total int) {
			a.reportIndexing(done, total)
			if 0 < done && done < total {
				saved()
			}
		})
	})
}

func (a *App) reportIndexing(done, total int) {
	a.config.Progress(protocol.Progress{Task: protocol.TaskIndex, Done: done, Total: total})
}

// Index reads every chat in full, whether or not a change was seen.
func (a *App) Index(ctx context.Context, _ protocol.None) (protocol.IndexResult, error) {
	defer a.warnOfStores(ctx)
	return a.readEverything(ctx)
}

func (a *App) readEverything(ctx context.Context) (protocol.IndexResult, error) {
	var result protocol.IndexResult
	if err := a.ingester.Survey(ctx); err != nil {
		return result, err
	}
	everything, err := a.ingester.Unaudited(ctx, time.Now().AddDate(1000, 0, 0), -1)
	if err != nil {
		return result, err
	}
	if err := a.readMany(ctx, everything, ingest.Whole); err != nil {
		return result, err
	}
	if err := a.linker.Audit(ctx); err != nil {
		return result, err
	}
	if result.Unreadable, err = a.index.UnreadableChats(ctx); err != nil {
		return result, err
	}
	ids, err := a.index.AllChats(ctx)
	result.Chats = len(ids)
	return result, err
}

// resolve turns an id or a prefix into an id. A whole id that the index knows needs no survey.
func (a *App) resolve(ctx context.Context, prefix string) (string, error) {
	if id, err := a.index.Resolve(ctx, prefix); err == nil && id == prefix && len(a.ingester.Stores()) > 0 {
		return id, nil
	}
	if err := a.survivingFullDisk(a.ingester.Survey(ctx)); err != nil {
		return "", err
	}
	a.warnOfStores(ctx)
	return a.index.Resolve(ctx, prefix)
}

// reread reads a chat and its subagents in full, and links them.
func (a *App) reread(ctx context.Context, id string) error {
	defer a.warnOfStores(ctx)
	var read []string
	for unread := []string{id}; len(unread) > 0; {
		if len(read) > 0 {
			// A subagent may be newer than the last survey.
			if err := a.ingester.Survey(ctx); err != nil {
				return a.survivingFullDisk(err)
			}
		}
		if err := a.ingester.Read(ctx, unread, ingest.Whole, nil); err != nil {
			return a.survivingFullDisk(err)
		}
		read = append(read, unread...)
		family, err := a.index.Family(ctx, []string{id})
		if err != nil {
			return err
		}
		unread = slices.DeleteFunc(family, func(member string) bool { return slices.Contains(read, member) })
	}
	// Nothing in an attempt names the run that says whether it was chosen.
	if awaits, err := a.index.Links.AwaitsItsRun(ctx, id); err != nil {
		return err
	} else if awaits {
		return a.catchUpAll(ctx)
	}
	return a.survivingFullDisk(a.linker.UpdateChat(ctx, id))
}

// freshChat returns a chat as Cursor has it now, with its links.
func (a *App) freshChat(ctx context.Context, idOrPrefix string) (*chat.Chat, error) {
	id, err := a.resolve(ctx, idOrPrefix)
	if err == nil {
		err = a.reread(ctx, id)
	}
	if err != nil {
		return nil, err
	}
	return a.storedChat(ctx, id)
}

// storedChat returns a chat as the archive has it, with its links.
func (a *App) storedChat(ctx context.Context, id string) (*chat.Chat, error) {
	c, err := a.index.Chat(ctx, id)
	if err != nil {
		return nil, err
	}
	links, err := a.index.Links.ChatLinks(ctx, []string{id})
	if err != nil {
		return nil, err
	}
	turnLinks, err := a.index.Links.TurnLinks(ctx, id)
	c.Links = links[id]
	for i := range c.Turns {
		c.Turns[i].Links = turnLinks[c.Turns[i].ID]
	}
	return c, err
}

func (a *App) warnOfStores(ctx context.Context) {
	for _, problem := range a.storeProblems(ctx) {
		a.warn(problem)
	}
}

// storeProblems says why chats may be missing.
func (a *App) storeProblems(ctx context.Context) []protocol.Problem {
	var problems []protocol.Problem
	add := func(kind protocol.ProblemKind, format string, args ...any) {
		problems = append(problems, *protocol.NewProblem(kind, format, args...))
	}
	if problem := a.readers.Check(); problem != nil {
		problems = append(problems, *problem)
	} else if a.ingester.FoundNoStore() {
		add(protocol.ProblemNoCursor, "No Cursor chats were found on this machine. Start a chat in Cursor, or name its User folder with --cursor-dir or Backstory's settings.")
	}
	for _, failure := range a.ingester.Failures() {
		add(protocol.ProblemUnreadableStore, "%v. Showing the chats that were read before.", failure)
	}
	if count, err := a.index.UnreadableChats(ctx); err == nil && count > 0 {
		add(protocol.ProblemUnreadableChats, "%s could not be read, perhaps because Cursor changed its format. Update Backstory, or report what `backstory doctor` prints.",
			english.Plural(count, "chat", ""))
	}
	return problems
}
