package codex

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/source"
	"backstory/sidecar/internal/source/internal/sessionlog"
	"backstory/sidecar/internal/source/internal/textlines"
)

// thread is a chat as its files hold it.
type thread struct {
	meta
	files *sessionlog.Files
	// current is the file that grows. Each rewind starts a new one.
	current rollout
	// parentTurns is filled when it is first needed.
	parentTurns map[string]bool
}

func openThread(ctx context.Context, files *sessionlog.Files, id string) (t *thread, err error) {
	own := rolloutsOf(files, id)
	if len(own) == 0 {
		return nil, fs.ErrNotExist
	}
	t = &thread{files: files, current: own[len(own)-1]}
	if t.meta, err = readMeta(ctx, t.current); err != nil {
		return nil, err
	}
	// A rewind must not make a chat younger than its forks: the oldest chat that has a turn owns it.
	if len(own) > 1 {
		first, _ := readMeta(ctx, own[0]) // a read of the history counts the failure
		t.createdAt = cmp.Or(first.createdAt, t.createdAt)
	}
	return t, nil
}

func (t *thread) head() *chat.Chat {
	head := &chat.Chat{
		ID: t.current.ChatID, Agent: chat.AgentCodex, Source: chat.SourceCLI,
		CreatedAt: t.createdAt, Archived: t.current.isArchived(), Parent: t.parent,
	}
	if t.folder != "" {
		head.Place.Folders = []string{t.folder}
	}
	return head
}

// read fails with errBeforeBookmark if it went on after the held turns, and then needed one of them.
func (t *thread) read(ctx context.Context, held map[string]string) (source.Result, error) {
	log, err := sessionlog.Open(t.current.Path)
	if err != nil {
		return source.Result{}, err
	}
	defer log.Close()
	s := newSession(t, func(turnID string) bool { return t.parentHas(ctx, turnID) })
	offset := s.resume(log, held)
	if offset == 0 {
		t.readHistory(ctx, s)
	}
	s.file, s.end = t.current, noEnd
	if t.current.isCompressed() {
		err = s.readFile(ctx)
	} else {
		err = log.Scan(ctx, offset, s, &s.found)
	}
	result := s.result(log)
	if s.needsTop {
		return source.Result{}, errBeforeBookmark
	}
	result.Emptied = result.Emptied && err == nil
	return result, err
}

var (
	noEnd = historyBase{endOrdinal: -1, endOffset: -1}

	errHistoryGone    = errors.New("its file is gone")
	errHistoryDamaged = errors.New("its file cannot be read")
	errHistoryCircle  = errors.New("it leads back to itself")
)

// readHistory reads what the current file goes on from: the start of another, which may go on from a third.
func (t *thread) readHistory(ctx context.Context, s *session) {
	const what = "history before a fork or rewind"
	type part struct {
		file rollout
		end  historyBase
	}
	var parts []part
	seen := map[string]bool{t.current.id: true}
	for m, chatID := t.meta, t.current.ChatID; m.base.rolloutID != ""; {
		file, ok := rolloutWithID(t.files, m.base.rolloutID, chatID)
		if !ok {
			s.found.Skip(what, errHistoryGone)
			break
		}
		if seen[file.id] {
			s.found.Skip(what, errHistoryCircle)
			break
		}
		parts, seen[file.id], chatID = append(parts, part{file, m.base}), true, file.ChatID
		end := m.base.endOrdinal
		m, _ = readMeta(ctx, file) // fails again below
		if 0 <= end && end < m.base.endOrdinal {
			m.base.endOrdinal, m.base.endOffset = end, -1
		}
	}
	for _, part := range slices.Backward(parts) {
		s.file, s.end = part.file, part.end
		if s.readFile(ctx) != nil {
			s.found.Skip(what, errHistoryDamaged)
		}
	}
}

func (s *session) readFile(ctx context.Context) error {
	return s.file.eachLine(ctx, func(line textlines.Line) error { return textlines.Feed(line, s, &s.found) })
}

// parentHas reports whether a turn began in the chat that this one was forked from.
func (t *thread) parentHas(ctx context.Context, turnID string) bool {
	if t.parentTurns == nil {
		t.parentTurns = map[string]bool{}
		var r record
		for _, file := range rolloutsOf(t.files, cmp.Or(t.forkedFrom, t.parent.ChatID)) {
			// A turn that cannot be found there is taken for the subagent's own.
			_ = file.visit(ctx, func(line string) bool {
				if r.parse(line) == nil {
					t.parentTurns[r.turnEntered()] = true
				}
				return true
			})
		}
	}
	return t.parentTurns[turnID]
}
