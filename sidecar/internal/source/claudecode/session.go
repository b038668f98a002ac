package claudecode

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/clock"
	"backstory/sidecar/internal/source"
	"backstory/sidecar/internal/source/internal/rawjson"
	"backstory/sidecar/internal/source/internal/sessionlog"
	"backstory/sidecar/internal/source/internal/textlines"
)

// session is one file as it is read: a conversation, any subagents that lie among its lines, and facts about them all.
type session struct {
	files *sessionlog.Files
	file  sessionlog.File
	found source.Findings

	main   *conversation
	inline inlineSubagents
	// line is reused for each line, and offset is where that starts.
	line   record
	offset int64
	// resumed means that the lines before the first one are not read.
	resumed bool

	// id is that of the session itself, which a subagent shares with its parent.
	id, folder       string
	title            string
	titleRank        titleRank
	summaries        []summary
	began, lastHeard time.Time
}

// titleRank orders the kinds of title. Among equals the last one stands.
type titleRank int

const (
	summaryTitle titleRank = iota + 1
	generatedTitle
	usersTitle
)

// summary is an old kind of title, which is often another chat's.
type summary struct {
	text string
	leaf lineID
}

func newSession(files *sessionlog.Files, file sessionlog.File, from sessionlog.Bookmark) *session {
	s := &session{files: files, file: file, id: sessionOf(file.Name), resumed: from.Offset > 0}
	if !s.isSubagent() {
		s.id = file.ChatID
	}
	rank, folder, _ := strings.Cut(from.State, " ")
	number, _ := strconv.Atoi(rank)
	s.titleRank, s.folder = titleRank(number), folder
	s.main = newConversation(s, s.resumed)
	return s
}

// state is what newSession needs of the lines so far.
func (s *session) state() string { return strconv.Itoa(int(s.titleRank)) + " " + s.folder }

func (s *session) isSubagent() bool { return strings.HasPrefix(s.file.ChatID, subagentPrefix) }

// looksBack reports whether a resumed read met a line that changes what it skipped.
func (s *session) looksBack() bool { return s.main.looksBack || s.inline.looksBack }

// isWarmUp holds for the subagents that version 2.0 started with every chat, to fill a cache.
func (s *session) isWarmUp() bool {
	return s.isSubagent() && len(s.main.turns) == 1 && s.main.turns[0].Prompt == "Warmup"
}

func (s *session) AddPlaceholder(why error) { s.main.addPlaceholder(why) }

// bookkeeping are the kinds of line that hold nothing of a chat.
var bookkeeping = strings.Fields(`queue-operation file-history api-request last-prompt permission-mode mode pr-link cost-state
	continued-in agent-name agent-color agent-setting tag worktree-state attribution-snapshot content-replacement`)

func (s *session) AddLine(line textlines.Line) error {
	r := &s.line
	*r, s.offset = record{message: message{blocks: r.message.blocks[:0]}}, line.Start
	if err := rawjson.Scan(line.Text, func(scanner *rawjson.Scanner) { r.scan(scanner, false) }); err != nil {
		return err
	}
	if s.folder == "" {
		s.folder = r.cwd.Text()
	}
	if s.id == "" {
		s.id = r.session.Text()
	}
	switch r.kind {
	case `"user"`, `"assistant"`, `"system"`, `"attachment"`, `"progress"`:
		if r.sidechain && !s.isSubagent() {
			s.addSidechain(r)
		} else if s.main.add(r) && r.progress != nil {
			s.addProgress(r)
		}
	case `"custom-title"`:
		s.retitle(usersTitle, r.title.Text())
	case `"ai-title"`:
		s.retitle(generatedTitle, r.title.Text())
	case `"summary"`:
		s.summaries = append(s.summaries, summary{r.title.Text(), idOf(r.leaf)})
	case `"relocated"`:
		s.folder = cmp.Or(r.relocation.Text(), s.folder)
	default:
		if kind := r.kind.Text(); !slices.ContainsFunc(bookkeeping, func(known string) bool { return strings.HasPrefix(kind, known) }) {
			s.found.Meet("record", kind)
		}
	}
	return nil
}

// hear notes the time of a message. A fork begins with its first own one, so that it is younger than what it copied.
func (s *session) hear(r *record, at time.Time) {
	s.lastHeard = clock.Latest(s.lastHeard, at)
	if s.began.IsZero() && !s.isCopied(r) {
		s.began = at
	}
}

// isCopied holds for a line that shows itself to be another chat's. Some forks leave no such sign.
func (s *session) isCopied(r *record) bool { return r.forked || cmp.Or(r.session.Text(), s.id) != s.id }

// otherFolder is the one that a line was written in, unless that is the chat's own.
func (s *session) otherFolder(r *record) string {
	if folder := r.cwd.Text(); folder != s.folder {
		return folder
	}
	return ""
}

func (s *session) retitle(rank titleRank, title string) {
	if title != "" && rank >= s.titleRank {
		s.title, s.titleRank = title, rank
	}
}

// head leaves out what only the skipped lines know, which the stored chat then keeps.
func (s *session) head() *chat.Chat {
	for _, summary := range s.summaries {
		if _, own := s.main.under[summary.leaf]; own {
			s.retitle(summaryTitle, summary.text)
		}
	}
	head := &chat.Chat{ID: s.file.ChatID, Agent: chat.AgentClaudeCode, Source: chat.SourceCLI, Title: s.title, UpdatedAt: s.lastHeard}
	if !s.resumed {
		head.CreatedAt = cmp.Or(s.began, s.lastHeard)
	}
	if s.folder != "" {
		head.Place.Folders = []string{s.folder}
	}
	if s.isSubagent() {
		head.Parent = &chat.Parent{ChatID: s.id}
	}
	return head
}

// subagentID is the chat's id of one of the session's subagents. Version 2.0 kept them in no folder of the session's.
func (s *session) subagentID(agentID string) string {
	if beside := subagentID(agentID, ""); len(s.files.Of(beside)) > 0 {
		return beside
	}
	return subagentID(agentID, s.id)
}
