package browse

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strconv"

	"backstory/gitlink"
	"backstory/protocol"
	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/index"
	"backstory/sidecar/internal/linker"
	"backstory/sidecar/internal/wire"
)

// writers describes the turns behind one answer, and reads each of them once.
type writers struct {
	store   *index.Index
	fetched func(ctx context.Context, id string) (*chat.Chat, error)
	git     *gitlink.Repo
	chats   map[string]*writingChat
	// excerpts cuts prompts and requests to about what a hover can show.
	excerpts bool
	err      error
}

const hoverLength = 500

type writingChat struct {
	title   string
	agent   chat.Agent
	turns   []index.TurnRow
	links   map[string]chat.TurnLinks
	writers map[string]protocol.Writer
	// fetched is set instead of the above for somebody else's chat.
	fetched *chat.Chat
}

func (b *Browser) newWriters(git *gitlink.Repo) *writers {
	return &writers{store: b.Store, fetched: b.Catalog.Fetched, git: git, chats: map[string]*writingChat{}}
}

func (w *writers) note(err error) { w.err = cmp.Or(w.err, err) }

// of reports false for a turn that has gone since, or whose agent is off.
func (w *writers) of(ctx context.Context, run linker.WrittenRun) (protocol.Writer, bool) {
	c := w.chat(ctx, run.ChatID)
	if run.Pull != nil && c.fetched != nil {
		if own := run.Pull.TurnID(run.TurnID); slices.ContainsFunc(c.fetched.Turns, func(turn chat.Turn) bool { return turn.ID == own }) {
			run.TurnID = own
		}
	}
	if _, described := c.writers[run.TurnID]; !described {
		writer := w.describe(ctx, c, run)
		if w.excerpts {
			writer.Prompt, writer.Request = chat.PromptExcerpt(writer.Prompt, hoverLength), chat.PromptExcerpt(writer.Request, hoverLength)
		}
		c.writers[run.TurnID] = writer
	}
	writer := c.writers[run.TurnID]
	if writer.Commit, writer.Match = protocol.Known(run.Commit), protocol.MatchExact; run.Changed {
		writer.Match = protocol.MatchChanged
	}
	if run.Pull != nil {
		// Lines of a chat that is the user's own are not for a comment to give away.
		writer.PullRequest, writer.PullRequestURL = &run.Pull.Number, run.Pull.URL
		return writer, writer.Author != nil && *writer.Author == run.Pull.Author
	}
	switch number := w.squashedPull(ctx, run.Commit); {
	case writer.PullRequest != nil && *writer.PullRequest == number:
	case number != 0 || run.Commit == "":
		writer.PullRequest, writer.PullRequestURL = protocol.Known(number), ""
	}
	return writer, writer.ChatID != ""
}

func (w *writers) chat(ctx context.Context, id string) *writingChat {
	if w.chats[id] != nil {
		return w.chats[id]
	}
	c := &writingChat{writers: map[string]protocol.Writer{}}
	w.chats[id] = c
	rows, err := w.store.Rows(ctx, []string{id})
	if w.note(err); len(rows) == 0 {
		if fetched, err := w.fetched(ctx, id); fetched != nil && fetched.ID == id {
			c.fetched = fetched
		} else if !protocol.IsProblem(err, protocol.ProblemInvalid) { // the id may be the start of others
			w.note(err)
		}
		return c
	}
	c.title, c.agent = rows[0].Title, rows[0].Agent
	c.turns, err = w.store.TurnRows(ctx, id)
	w.note(err)
	c.links, err = w.store.Links.TurnLinks(ctx, id)
	w.note(err)
	return c
}

func (w *writers) describe(ctx context.Context, c *writingChat, run linker.WrittenRun) protocol.Writer {
	if c.fetched != nil {
		return wire.Writer(c.fetched, run.TurnID)
	}
	position := slices.IndexFunc(c.turns, func(row index.TurnRow) bool { return row.ID == run.TurnID })
	own, err := w.store.TurnHead(ctx, run.ChatID, run.TurnID)
	if w.note(err); own == nil || position < 0 {
		return protocol.Writer{}
	}
	request, proposal := chat.RequestOf(position, func(at int) *chat.Turn {
		if at == position {
			return own
		}
		turn, err := w.store.Turn(ctx, run.ChatID, c.turns[at].ID)
		w.note(err)
		return turn
	})
	pull := w.branchPull(ctx, c.links[own.ID].WroteIn)
	return protocol.Writer{
		ChatID: run.ChatID, TurnID: own.ID, Turn: position, Title: c.title, Prompt: own.Prompt, Request: request, Proposal: protocol.Known(proposal),
		Agent: c.agent.ID(), Model: protocol.Known(own.Model), StartedAt: protocol.Known(own.StartedAt.UTC()),
		Branch: protocol.Known(c.links[own.ID].Branch), PullRequest: protocol.Known(pull.Number), PullRequestURL: pull.URL,
	}
}

// squashSubject is how forges end the subject of a pull request that they squash.
var squashSubject = regexp.MustCompile(`\([#!](\d{1,9})\)$`)

func (w *writers) squashedPull(ctx context.Context, hash string) (number int) {
	if hash == "" {
		return 0
	}
	if commit, err := w.git.Commit(ctx, hash); err == nil {
		if match := squashSubject.FindStringSubmatch(commit.Subject); match != nil {
			number, _ = strconv.Atoi(match[1])
		}
	}
	return number
}

// branchPull is the pull request that was found for some branches, if that is just one.
func (w *writers) branchPull(ctx context.Context, branches []int64) protocol.PullRequest {
	var found protocol.PullRequest
	for _, branch := range branches {
		choices, err := w.store.AttachChoices(ctx, branch)
		if w.note(err); choices.PullRequest == nil {
			continue
		}
		if found.Number != 0 && found.URL != choices.PullRequest.URL {
			return protocol.PullRequest{}
		}
		found = *choices.PullRequest
	}
	return found
}
