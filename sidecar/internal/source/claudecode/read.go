package claudecode

import (
	"context"
	"io"
	"slices"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/source"
	"backstory/sidecar/internal/source/internal/rawjson"
	"backstory/sidecar/internal/source/internal/sessionlog"
	"backstory/sidecar/internal/source/internal/textlines"
)

func (format) Peek(ctx context.Context, files *sessionlog.Files, id string) (*chat.Chat, error) {
	file, ok := latest(files.Of(id), logSuffix)
	if !ok {
		return nil, nil
	}
	log, err := sessionlog.Open(file.Path)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	top := peeker{newSession(files, file, sessionlog.Bookmark{})}
	err = log.Scan(ctx, 0, top, &top.found)
	head := top.head()
	head.UpdatedAt = rawjson.Milliseconds(file.ModTime.UnixMilli())
	return head, err
}

// peeker stops at the first line that names the folder.
type peeker struct{ *session }

func (p peeker) AddLine(line textlines.Line) error {
	if err := p.session.AddLine(line); err != nil || p.folder == "" {
		return err
	}
	return textlines.ErrStop
}

func (format) Read(ctx context.Context, files *sessionlog.Files, id string, held map[string]string) (source.Result, error) {
	file, ok := latest(files.Of(id), logSuffix)
	if !ok {
		return source.Result{Gone: true}, nil
	}
	log, err := sessionlog.Open(file.Path)
	if err != nil {
		return source.Result{}, err
	}
	defer log.Close()
	from, skipped := log.Resume(held)
	s := newSession(files, file, from)
	err = log.Scan(ctx, from.Offset, s, &s.found)
	if err == nil && len(skipped) > 0 && (s.looksBack() || len(s.main.turns) == 0) {
		s, skipped = newSession(files, file, sessionlog.Bookmark{}), nil
		err = log.Scan(ctx, 0, s, &s.found)
	}
	if err != nil {
		return source.Result{}, err
	}
	if len(s.main.turns) == 0 || s.isWarmUp() {
		return source.Result{Unreadable: len(s.found.Skips) > 0, Findings: s.found}, nil
	}
	whole, turns := s.head(), s.main.finish()
	for i, next := range s.main.turns[1:] {
		turns[i].Shape = log.Shape(sessionlog.Bookmark{Turns: len(skipped) + i + 1, Offset: next.offset, State: next.state})
	}
	whole.Turns = slices.Concat(skipped, turns)
	whole.Model, whole.Mode = turns[len(turns)-1].Model, turns[len(turns)-1].Mode
	if meta, ok := latest(files.Of(id), metaSuffix); ok && whole.Parent != nil {
		if err := s.readMeta(meta.Path, whole); err != nil {
			s.found.Skip("subagent's description", sessionlog.CauseOf(err))
		}
	}
	return source.Result{Chat: whole, Inline: s.inlineChats(whole), NotRewound: !s.main.rewound, Findings: s.found}, nil
}

// readMeta learns which call started a subagent, and whether that was another subagent's.
func (s *session) readMeta(path string, subagent *chat.Chat) error {
	const mostBytes = 1 << 20
	log, err := sessionlog.Open(path)
	if err != nil {
		return err
	}
	defer log.Close()
	text, err := io.ReadAll(io.LimitReader(log.From(0), mostBytes))
	if err != nil {
		return err
	}
	meta, err := rawjson.ParseObject(string(text))
	subagent.Title, subagent.Parent.CallID = meta["description"].Text(), meta["toolUseId"].Text()
	if caller := meta["parentAgentId"].Text(); caller != "" {
		subagent.Parent.ChatID = s.subagentID(caller)
	}
	return err
}
