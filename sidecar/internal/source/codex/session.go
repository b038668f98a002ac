package codex

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/clock"
	"backstory/sidecar/internal/source"
	"backstory/sidecar/internal/source/internal/rawjson"
	"backstory/sidecar/internal/source/internal/textlines"
)

// session builds a chat from its lines.
type session struct {
	state
	thread *thread
	found  source.Findings

	// file is being read, up to end. record is its line at offset.
	file   rollout
	end    historyBase
	record record
	offset int64

	// skipped are the turns before the bookmark, and needsTop means that a line has referred to one of them.
	skipped  []chat.Turn
	needsTop bool
	// inheriting holds while a subagent's lines are copies of its parent's.
	inheriting bool
	parentHas  func(turnID string) bool

	turns []*turn
	// byID has the last part of each of Codex's turns, or nil for a skipped one.
	byID  map[string]*turn
	calls map[string]*call
	// running has the commands and scripts that outlasted their call, by the number that later calls name them by.
	running map[string]*call
	// script is the last call in code mode, and foreseen are the calls that scripts spell out and no event has reported.
	script   *call
	foreseen map[string][]*call
	// prompts counts those of the turns without ids, and eldestID is the chat's that the first of them came from.
	prompts  map[string]int
	eldestID string

	title     string
	updatedAt time.Time
	rewound   bool
}

func newSession(t *thread, parentHas func(string) bool) *session {
	s := &session{
		thread: t, parentHas: parentHas, rewound: t.current.isRewind(),
		inheriting: t.parent != nil && t.forkedFrom != "" && t.firstOwnOrdinal == 0,
		byID:       map[string]*turn{}, calls: map[string]*call{}, running: map[string]*call{},
		foreseen: map[string][]*call{}, prompts: map[string]int{},
	}
	s.workIn(t.folder)
	return s
}

func (s *session) AddLine(line textlines.Line) error {
	r := &s.record
	if err := r.parse(line.Text); err != nil {
		return err
	}
	if s.end.excludes(r, line) {
		return textlines.ErrStop
	}
	if s.offset = line.Start; r.kind == recordMeta {
		s.addMeta(r.payload)
	} else if !s.isInherited(r) {
		s.updatedAt = clock.Latest(s.updatedAt, r.at)
		s.add(r)
	} else if r.payloadType() == "token_count" {
		s.Totals = totalsOf(r.payload, s.Totals)
	}
	if s.needsTop || s.end.endsWith(r, line) {
		return textlines.ErrStop
	}
	return nil
}

// excludes goes by ordinals where it can, since they outlast a change to the lines' length.
func (end historyBase) excludes(r *record, line textlines.Line) bool {
	if r.hasOrdinal && end.endOrdinal >= 0 {
		return r.ordinal >= end.endOrdinal
	}
	return end.endOffset >= 0 && line.Start >= int64(end.endOffset)
}

// endsWith tells the last line from a later one with the same ordinal, which Codex writes after some resumes.
func (end historyBase) endsWith(r *record, line textlines.Line) bool {
	return line.End == int64(end.endOffset) && r.ordinal == end.endOrdinal-1
}

func (s *session) isInherited(r *record) bool {
	if s.inheriting && r.turnEntered() != "" {
		id := r.turnEntered()
		age := compareAges(id, s.thread.current.ChatID)
		s.inheriting = age < 0 || age == 0 && s.parentHas(id)
	}
	return s.inheriting || r.hasOrdinal && r.ordinal < s.thread.firstOwnOrdinal
}

func (s *session) AddPlaceholder(why error) {
	if !s.inheriting {
		t := s.current()
		t.entries = append(t.entries, entry{Step: chat.Placeholder(t.newID("unread"), why)})
	}
}

// reader takes one type of payload.
type reader func(*session, rawjson.Members)

func ignore(*session, rawjson.Members) {}

func (s *session) add(r *record) {
	switch r.kind {
	case recordItem:
		s.dispatch("item", itemReaders, r.payloadType(), r.payload)
	case recordEvent:
		s.dispatch("event", eventReaders, r.payloadType(), r.payload)
	default:
		s.dispatch("record", recordReaders, r.kind, r.payload)
	}
}

func (s *session) dispatch(what string, readers map[string]reader, kind string, fields rawjson.Members) {
	if read := readers[kind]; read != nil {
		read(s, fields)
	} else {
		s.found.Meet(what, kind)
	}
}

// addMeta notes the branch that a chat began on. A legacy fork repeats the first lines of its ancestors after its own.
func (s *session) addMeta(fields rawjson.Members) {
	start := origin{fields.Get("id").Text(), fields.Get("git").Get("branch").Text()}
	if start.Branch == "HEAD" {
		start.Branch = ""
	}
	switch {
	case s.offset == 0 && (!s.file.isRewind() || len(s.turns) == 0):
		s.Origins = []origin{start}
	case start.ChatID == s.file.ChatID || len(s.turns) > 0 || s.skipped != nil:
		return
	case s.thread.parent != nil:
		s.inheriting = s.thread.firstOwnOrdinal == 0
		return
	default:
		s.Origins = append(slices.Clip(s.Origins), start)
	}
	if len(s.turns) == 0 {
		s.eldestID = start.ChatID
	}
}

func (s *session) addContext(fields rawjson.Members) {
	id := turnIDOf(fields)
	t := s.enter(id)
	s.workIn(pathOf(fields.Get("cwd")))
	s.Model = cmp.Or(fields.Get("model").Text(), s.Model)
	s.Mode = cmp.Or(modeOf(fields.Get("collaboration_mode").Get("mode")), s.Mode)
	// Without an id, a context that follows some answers may be that of the next prompt.
	if t != nil && (id != "" || len(t.entries) == 0 || t.Model == "") {
		t.Model, t.Mode = s.Model, s.Mode
	}
}

func modeOf(kind rawjson.Value) string {
	if kind == `"default"` {
		return "agent"
	}
	return kind.Text()
}

// mostFolders keeps a bookmark small.
const mostFolders = 16

func (s *session) workIn(folder string) {
	if s.Folder = cmp.Or(folder, s.Folder); folder != "" && len(s.Folders) < mostFolders && !slices.Contains(s.Folders, folder) {
		s.Folders = append(slices.Clip(s.Folders), folder)
	}
}

func (s *session) rename(fields rawjson.Members) {
	if id := fields.Get("thread_id").Text(); id == "" || id == s.thread.current.ChatID {
		s.title = strings.TrimSpace(fields.Get("thread_name").Text())
	}
}
