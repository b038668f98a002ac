package browse

import (
	"context"
	"fmt"
	"slices"

	"github.com/cespare/xxhash/v2"
	"github.com/dustin/go-humanize/english"

	"backstory/protocol"
	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/index"
	"backstory/sidecar/internal/lists"
	"backstory/sidecar/internal/render"
	"backstory/sidecar/internal/wire"
)

// ShowChat gives a chat as its agent has it now, with all its turns or the one that is named.
func (b *Browser) ShowChat(ctx context.Context, params protocol.ShowParams) (protocol.Chat, error) {
	c, turns, err := b.shown(ctx, params)
	if err != nil {
		return protocol.Chat{}, err
	}
	facts, err := b.facts(ctx, c)
	return protocol.Chat{ChatFacts: facts, Turns: lists.Map(turns, wire.Turn)}, err
}

// ShowMarkdown is ShowChat for people. It is a local view, and is not redacted.
func (b *Browser) ShowMarkdown(ctx context.Context, params protocol.ShowParams) (string, error) {
	c, _, err := b.shown(ctx, params)
	if err != nil {
		return "", err
	}
	if params.Turn != 0 {
		return render.TurnMarkdown(c, params.Turn-1) + "\n", nil
	}
	return render.Markdown(c), nil
}

// shown returns a whole chat, and those of its turns that are asked for.
func (b *Browser) shown(ctx context.Context, params protocol.ShowParams) (*chat.Chat, []chat.Turn, error) {
	c, err := b.Catalog.Fetched(ctx, params.ID)
	if c == nil && err == nil {
		c, err = b.freshChat(ctx, params.ID)
	}
	switch {
	case err != nil:
		return nil, nil, err
	case params.Turn == 0:
		return c, c.Turns, nil
	case params.Turn < 0 || params.Turn > len(c.Turns):
		return nil, nil, protocol.NewProblem(protocol.ProblemNotFound,
			"the chat has no turn %d; it has %s, counted from 1", params.Turn, english.Plural(len(c.Turns), "turn", ""))
	default:
		return c, c.Turns[params.Turn-1 : params.Turn], nil
	}
}

func (b *Browser) facts(ctx context.Context, head *chat.Chat) (protocol.ChatFacts, error) {
	if head.Author != "" {
		return wire.Facts(head, wire.FetchedSummary(head)), nil
	}
	summaries, err := b.summaries(ctx, []string{head.ID})
	if err != nil {
		return protocol.ChatFacts{}, err
	}
	if len(summaries) == 0 {
		return protocol.ChatFacts{}, protocol.NewProblem(protocol.ProblemNotFound, "the chat %s has just been forgotten", head.ID)
	}
	return wire.Facts(head, summaries[0]), nil
}

// GetOutline gives a chat without its steps.
func (b *Browser) GetOutline(ctx context.Context, params protocol.OutlineParams) (protocol.Outline, error) {
	var outline protocol.Outline
	if fetched, err := b.Catalog.Fetched(ctx, params.ID); err != nil {
		return outline, err
	} else if fetched != nil {
		return fetchedOutline(fetched), nil
	}
	head, err := b.head(ctx, params)
	if err != nil {
		return outline, err
	}
	if outline.ChatFacts, err = b.facts(ctx, head); err != nil {
		return outline, err
	}
	rows, err := b.Store.TurnRows(ctx, head.ID)
	if err != nil {
		return outline, err
	}
	links, err := b.Store.Links.TurnLinks(ctx, head.ID)
	outline.Files = changedFiles(rows)
	outline.Turns = lists.Map(rows, func(row index.TurnRow) protocol.TurnOutline {
		return protocol.TurnOutline{
			ID: row.ID, Prompt: row.Excerpt, StartedAt: protocol.Known(row.StartedAt.UTC()), StepCount: row.StepCount,
			Revision: fmt.Sprintf("%s-%x", row.Hash, xxhash.Sum64String(fmt.Sprint(links[row.ID].Branch, links[row.ID].Commits, row.Removed))),
		}
	})
	return outline, err
}

// head comes from the archive when it can, so that it never waits for the agent's files.
func (b *Browser) head(ctx context.Context, params protocol.OutlineParams) (*chat.Chat, error) {
	if !params.Reread {
		if head, err := b.Store.Head(ctx, params.ID); err == nil {
			return head, nil
		}
	}
	id, err := b.Catalog.Reread(ctx, params.ID)
	if err != nil {
		return nil, err
	}
	return b.Store.Head(ctx, id)
}

func changedFiles(rows []index.TurnRow) []protocol.ChangedFile {
	files := []protocol.ChangedFile{}
	for _, row := range rows {
		for _, edited := range row.Files {
			at := slices.IndexFunc(files, func(file protocol.ChangedFile) bool { return file.Path == edited.Path })
			if at < 0 {
				at, files = len(files), append(files, protocol.ChangedFile{Path: edited.Path})
			}
			files[at].LinesAdded += edited.Added
			files[at].LinesRemoved += edited.Removed
			files[at].TurnID = row.ID
		}
	}
	return files
}

// freshChat returns a chat as its agent has it now, with its links.
func (b *Browser) freshChat(ctx context.Context, prefix string) (*chat.Chat, error) {
	id, err := b.Catalog.Reread(ctx, prefix)
	if err != nil {
		return nil, err
	}
	return b.Catalog.Chat(ctx, id)
}
