package linker

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"backstory/sidecar/internal/blame"
	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/link"
	"backstory/sidecar/internal/location"
)

// Writer is a turn that wrote a line.
type Writer struct {
	ChatID string
	Turn   *chat.Turn
	// Position counts from 0.
	Position int
	start    link.Moment
}

// Why returns the turns that wrote a line of a file in a workspace, the latest first.
// A subagent's line counts for the turn that started it.
func (l *Linker) Why(ctx context.Context, w *Workspace, file location.Location, line *blame.Line) ([]Writer, error) {
	path, _ := w.Root.Rel(withoutSymlinks(&w.finder, file))
	writers, err := l.writersUnder(ctx, w, []string{path}, line)
	if err == nil && len(writers) == 0 {
		writers, err = l.writersUnder(ctx, w, l.formerNames(ctx, w, path), line)
	}
	if err == nil {
		writers, err = l.withoutTwins(ctx, w, path, line, writers)
	}
	// A fork holds copies of its original's turns.
	if slices.ContainsFunc(writers, func(w Writer) bool { return !w.Turn.Copied }) {
		writers = slices.DeleteFunc(writers, func(w Writer) bool { return w.Turn.Copied })
	}
	slices.SortFunc(writers, func(a, b Writer) int {
		return cmp.Or(cmp.Compare(b.start, a.start), strings.Compare(a.ChatID, b.ChatID), b.Position-a.Position)
	})
	return writers, err
}

// withoutTwins drops the turns that wrote an equal line on another branch, while this one stood here all along.
func (l *Linker) withoutTwins(ctx context.Context, w *Workspace, path string, line *blame.Line, writers []Writer) (kept []Writer, err error) {
	if len(writers) == 0 || w.Root.IsRemote() {
		return writers, nil
	}
	here, err := l.Branch(ctx, w, "")
	if err != nil {
		return nil, err
	}
	git, err := l.Git(ctx, w)
	if err != nil {
		return writers, ctx.Err()
	}
	defer func() { _ = git.Close() }()
	for _, writer := range writers {
		links, err := l.links.TurnLinks(ctx, writer.ChatID)
		if err != nil {
			return nil, err
		}
		if branch := links[writer.Turn.ID].BranchID; branch != 0 && branch != here {
			if stood, _ := git.HeldSince(ctx, path, time.UnixMilli(int64(writer.start)), line.StandsIn); stood {
				continue
			}
		}
		kept = append(kept, writer)
	}
	return kept, nil
}

// formerNames finds the renames that came with other people's commits, which are never diffed.
func (l *Linker) formerNames(ctx context.Context, w *Workspace, path string) []string {
	since, edits, err := l.links.FirstEdit(ctx, w.RepoID)
	if err != nil || !edits || w.Root.IsRemote() {
		return nil
	}
	git, err := l.Git(ctx, w)
	if err != nil {
		return nil
	}
	defer func() { _ = git.Close() }()
	names, _ := git.FormerNames(ctx, path, time.UnixMilli(int64(since)))
	return names
}

func (l *Linker) writersUnder(ctx context.Context, w *Workspace, paths []string, line *blame.Line) ([]Writer, error) {
	if len(paths) == 0 {
		return nil, nil
	}
	anchors := line.Anchors()
	names, err := l.links.Aliases(ctx, w.RepoID, paths)
	if err != nil {
		return nil, err
	}
	ids, err := l.links.Writers(ctx, w.RepoID, paths, anchors)
	if err != nil {
		return nil, err
	}
	placements, err := l.links.Placements(ctx, w.RepoID, ids)
	if err != nil {
		return nil, err
	}
	wrote := func(edit blame.Edit) bool { return slices.Contains(names, edit.Path) && edit.Lines.Meets(anchors) }
	var writers []Writer
	for id, placement := range placements {
		for position, start := range placement.Starts() {
			if !slices.ContainsFunc(placement.Turns[position].Edits, wrote) {
				continue
			}
			turn, err := l.turnThatAdded(ctx, id, placement.Turns[position].ID, line, names)
			if err != nil {
				return nil, err
			}
			if turn != nil {
				writers = append(writers, Writer{ChatID: id, Turn: turn, Position: position, start: start})
			}
		}
	}
	return writers, nil
}

// turnThatAdded returns a turn if its diffs, or those of its chat's subagents, bear out its hashes.
func (l *Linker) turnThatAdded(ctx context.Context, chatID, turnID string, line *blame.Line, names []string) (*chat.Turn, error) {
	turn, err := l.index.Turn(ctx, chatID, turnID)
	if err != nil || turn == nil || line.AddedBy(turn, names) {
		return turn, err
	}
	members, err := l.index.Family(ctx, []string{chatID})
	if err != nil {
		return nil, err
	}
	subagents, err := l.index.Rows(ctx, slices.DeleteFunc(members, func(id string) bool { return id == chatID }))
	for _, row := range subagents {
		subagent, err := l.index.Chat(ctx, row.ID)
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(subagent.Turns, func(child chat.Turn) bool { return line.AddedBy(&child, names) }) {
			return turn, nil
		}
	}
	return nil, err
}
