// Package catalog is where a use case gets its chats: it brings the index up to date as far as a request needs, and
// loads them with their links.
package catalog

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"backstory/protocol"
	"backstory/sidecar/internal/advice"
	"backstory/sidecar/internal/bug"
	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/index"
	"backstory/sidecar/internal/ingest"
	"backstory/sidecar/internal/linker"
	"backstory/sidecar/internal/lists"
	"backstory/sidecar/internal/location"
	"backstory/sidecar/internal/source"
)

// Catalog is safe for concurrent use.
type Catalog struct {
	Index    *index.Index
	Readers  source.Readers
	Ingester *ingest.Ingester
	Linker   *linker.Linker
	// Warn is told of problems that do not stop a request.
	Warn     func(protocol.Problem)
	Progress func(done, total int)
	// Behind is set for requests that only read. It is told why the index could not be brought up to date, or nil when it
	// could. Without it, such a request fails.
	Behind func(*index.UnwritableError)
}

// Workspace finds a folder's checkout, reads the chats that may concern its repository, and links them.
func (c *Catalog) Workspace(ctx context.Context, folder string) (*linker.Workspace, error) {
	w, err := c.locate(ctx, location.Parse(folder))
	if err != nil {
		return nil, err
	}
	return w, c.CatchUpOn(ctx, w)
}

// CatchUpOn reads and links the new and changed chats of a workspace that is already located.
func (c *Catalog) CatchUpOn(ctx context.Context, w *linker.Workspace) error {
	err := c.catchUp(ctx, w.Concerns, func() error { return c.Linker.Update(ctx, w) })
	_ = w.Excuse(err)
	return c.Excuse(err)
}

// CatchUp reads and links every new and changed chat on the machine.
func (c *Catalog) CatchUp(ctx context.Context) error {
	return c.Excuse(c.catchUp(ctx, nil, func() error { return c.Linker.UpdateAll(ctx) }))
}

// CatchUpBeside is CatchUp that links the chats while work that needs no links goes on.
func (c *Catalog) CatchUpBeside(ctx context.Context, work func() error) error {
	if err := c.Excuse(c.catchUp(ctx, nil, func() error { return nil })); err != nil {
		return err
	}
	return bug.Together(work, func() error { return c.Excuse(c.Linker.UpdateAll(ctx)) })
}

func (c *Catalog) catchUp(ctx context.Context, concerns func(chat.Place) bool, link func() error) error {
	defer c.warnOfStores(ctx)
	err := c.Ingester.Survey(ctx)
	var backlog []string
	if err == nil {
		backlog, err = c.Ingester.Pending(ctx, concerns)
	}
	if err == nil {
		err = c.readMany(ctx, backlog, ingest.Changes)
	}
	if err == nil && concerns != nil && len(backlog) > 0 {
		err = c.Ingester.ReadRelatives(ctx)
	}
	if err == nil {
		err = link()
	}
	if err == nil && c.Behind != nil {
		c.Behind(nil)
	}
	return err
}

func (c *Catalog) readMany(ctx context.Context, ids []string, depth ingest.Depth) error {
	return c.Linker.PlaceDuring(ctx, func(saved func()) error {
		return c.Ingester.Read(ctx, ids, depth, func(done, total int) {
			c.Progress(done, total)
			if 0 < done && done < total {
				saved()
			}
		})
	})
}

// RereadAll reads every chat in full, whether or not a change was seen.
func (c *Catalog) RereadAll(ctx context.Context) (result protocol.IndexResult, err error) {
	defer c.warnOfStores(ctx)
	if err := c.Excuse(c.audit(ctx)); err != nil {
		return result, err
	}
	if result.Unreadable, err = c.unreadableChats(ctx); err != nil {
		return result, err
	}
	ids, err := c.Index.AllChats(ctx)
	result.Chats = len(ids)
	return result, err
}

func (c *Catalog) audit(ctx context.Context) error {
	if err := c.Ingester.Survey(ctx); err != nil {
		return err
	}
	everything, err := c.Ingester.Unaudited(ctx, time.Now().AddDate(1000, 0, 0), -1)
	if err == nil {
		err = c.readMany(ctx, everything, ingest.Whole)
	}
	if err != nil {
		return err
	}
	return c.Linker.Audit(ctx)
}

// RereadIn reads some of a workspace's chats and their subagents in full, and links them.
func (c *Catalog) RereadIn(ctx context.Context, w *linker.Workspace, ids []string) error {
	family, err := c.Index.Family(ctx, ids)
	if err == nil {
		err = c.Ingester.Read(ctx, family, ingest.Whole, c.Progress)
	}
	if err != nil {
		return err
	}
	return c.Linker.Update(ctx, w)
}

func (c *Catalog) warnOfStores(ctx context.Context) {
	for _, problem := range c.Problems(ctx) {
		c.Warn(problem)
	}
}

// WarnOfUnread is for a process that shows no chats, and goes on trying to read them.
func (c *Catalog) WarnOfUnread(ctx context.Context) {
	for _, problem := range c.problems(ctx, "It will be tried again.", "") {
		c.Warn(problem)
	}
}

// Problems says why chats may be missing.
func (c *Catalog) Problems(ctx context.Context) []protocol.Problem {
	return c.problems(ctx, "Showing the chats that were read before.", "Showing those that were read before.")
}

// problems takes the sentences that say what happens instead.
func (c *Catalog) problems(ctx context.Context, afterFailure, withNoStore string) (problems []protocol.Problem) {
	add := func(kind protocol.ProblemKind, format string, args ...any) {
		problems = append(problems, *protocol.NewProblem(kind, format, args...))
	}
	if problem := c.Readers.Check(); problem != nil {
		problems = append(problems, *problem)
	} else if c.Ingester.FoundNoStore() && !c.servesAReviewer(ctx) {
		add(protocol.ProblemNoCursor, "%s", c.noStoreAdvice(ctx, withNoStore))
	}
	for _, failure := range c.Ingester.Failures() {
		add(protocol.ProblemUnreadableStore, "%v. %s", failure, afterFailure)
	}
	if count, err := c.unreadableChats(ctx); err == nil && count > 0 {
		add(protocol.ProblemUnreadableChats, "%s could not be read, perhaps because an agent changed its format. Update Backstory, or "+advice.ReportDoctor+".",
			english.Plural(count, "chat", ""))
	}
	return problems
}

func (c *Catalog) unreadableChats(ctx context.Context) (int, error) {
	return c.Index.UnreadableChats(ctx, lists.Map(c.Ingester.Stores(), source.Store.ID))
}

func (c *Catalog) hasSavedChats(ctx context.Context) bool {
	saved, _ := c.Index.AllChats(ctx) // the request meets the same failure
	return len(saved) > 0
}

// noStoreAdvice is for a machine on which no agent that is on has a store.
func (c *Catalog) noStoreAdvice(ctx context.Context, ofSavedChats string) string {
	off, _ := c.Index.AgentsOff(ctx) // the request meets the same failure
	on := lists.Without(chat.Agents, off)
	var sentences []string
	if len(on) > 0 {
		sentences = append(sentences, fmt.Sprintf("No chats of %s were found on this machine.", english.WordSeries(lists.Map(on, chat.Agent.Name), "or")))
	}
	if ofSavedChats != "" && c.hasSavedChats(ctx) {
		sentences = append(sentences, ofSavedChats)
	}
	if len(off) > 0 {
		sentences = append(sentences, fmt.Sprintf("%s %s turned off, "+advice.TurnAgentsOn+".",
			english.WordSeries(lists.Map(off, chat.Agent.Name), "and"), english.PluralWord(len(off), "is", "are")))
	}
	if slices.Contains(on, chat.AgentCursor) {
		sentences = append(sentences, "Start a chat, or "+advice.NameCursorDir+".")
	}
	return strings.Join(sentences, " ")
}
