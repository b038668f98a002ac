package browse

import (
	"cmp"
	"context"
	"maps"
	"regexp"
	"slices"
	"strconv"

	"backstory/gitlink"
	"backstory/protocol"
	"backstory/sidecar/internal/bug"
	"backstory/sidecar/internal/catalog"
	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/index"
	"backstory/sidecar/internal/linker"
	"backstory/sidecar/internal/wire"
)

// rangesOf names the writers of some runs, in their order. It leaves out a turn that has gone since, or whose agent is off.
// Excerpts cuts prompts and requests to about what a hover can show.
func (b *Browser) rangesOf(ctx context.Context, git *gitlink.Repo, runs []linker.WrittenRun, excerpts bool) ([]protocol.BlameRange, error) {
	byChat := map[string][]int{}
	for at, run := range runs {
		byChat[run.ChatID] = append(byChat[run.ChatID], at)
	}
	ranges := make([]protocol.BlameRange, len(runs))
	failures, err := bug.MapTogether(slices.Sorted(maps.Keys(byChat)), func(id string) error {
		w := &writers{store: b.Store, git: git, excerpts: excerpts, described: map[string]protocol.Writer{}}
		w.load(ctx, id, b.Catalog)
		for _, at := range byChat[id] {
			if writer, known := w.of(ctx, runs[at]); known {
				ranges[at] = protocol.BlameRange{Start: runs[at].Start + 1, End: runs[at].End, Writer: writer}
			}
		}
		return w.err
	})
	return slices.DeleteFunc(ranges, func(r protocol.BlameRange) bool { return r.Start == 0 }), cmp.Or(err, cmp.Or(failures...))
}

const hoverLength = 500

// writers describes the turns of one chat, and reads each of them once.
type writers struct {
	store     *index.Index
	git       *gitlink.Repo
	excerpts  bool
	described map[string]protocol.Writer
	err       error

	title string
	agent chat.Agent
	turns []index.TurnRow
	links map[string]chat.TurnLinks
	// fetched is set instead of those four for somebody else's chat.
	fetched *chat.Chat
}

func (w *writers) note(err error) { w.err = cmp.Or(w.err, err) }

func (w *writers) of(ctx context.Context, run linker.WrittenRun) (protocol.Writer, bool) {
	if run.Pull != nil && w.fetched != nil {
		if own := run.Pull.TurnID(run.TurnID); slices.ContainsFunc(w.fetched.Turns, func(turn chat.Turn) bool { return turn.ID == own }) {
			run.TurnID = own
		}
	}
	if _, described := w.described[run.TurnID]; !described {
		writer := w.describe(ctx, run)
		if w.excerpts {
			writer.Prompt, writer.Request = chat.PromptExcerpt(writer.Prompt, hoverLength), chat.PromptExcerpt(writer.Request, hoverLength)
		}
		w.described[run.TurnID] = writer
	}
	writer := w.described[run.TurnID]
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

func (w *writers) load(ctx context.Context, id string, others *catalog.Catalog) {
	rows, err := w.store.Rows(ctx, []string{id})
	if w.note(err); len(rows) == 0 {
		if fetched, err := others.Fetched(ctx, id); fetched != nil && fetched.ID == id {
			w.fetched = fetched
		} else if !protocol.IsProblem(err, protocol.ProblemInvalid) { // the id may be the start of others
			w.note(err)
		}
		return
	}
	w.title, w.agent = rows[0].Title, rows[0].Agent
	w.turns, err = w.store.TurnRows(ctx, id)
	w.note(err)
	w.links, err = w.store.Links.TurnLinks(ctx, id)
	w.note(err)
}

func (w *writers) describe(ctx context.Context, run linker.WrittenRun) protocol.Writer {
	if w.fetched != nil {
		return wire.Writer(w.fetched, run.TurnID)
	}
	position := slices.IndexFunc(w.turns, func(row index.TurnRow) bool { return row.ID == run.TurnID })
	own, err := w.store.TurnHead(ctx, run.ChatID, run.TurnID)
	if w.note(err); own == nil || position < 0 {
		return protocol.Writer{}
	}
	request, proposal := chat.RequestOf(position, func(at int) *chat.Turn {
		if at == position {
			return own
		}
		turn, err := w.store.Turn(ctx, run.ChatID, w.turns[at].ID)
		w.note(err)
		return turn
	})
	pull := w.branchPull(ctx, w.links[own.ID].WroteIn)
	return protocol.Writer{
		ChatID: run.ChatID, TurnID: own.ID, Turn: position, Title: w.title, Prompt: own.Prompt, Request: request, Proposal: protocol.Known(proposal),
		Agent: w.agent.ID(), Model: protocol.Known(own.Model), StartedAt: protocol.Known(own.StartedAt.UTC()),
		Branch: protocol.Known(w.links[own.ID].Branch), PullRequest: protocol.Known(pull.Number), PullRequestURL: pull.URL,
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
