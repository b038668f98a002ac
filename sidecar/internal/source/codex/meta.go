package codex

import (
	"cmp"
	"context"
	"regexp"
	"strings"
	"time"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/location"
	"backstory/sidecar/internal/source/internal/rawjson"
)

// meta is what the top of a file says of its chat.
type meta struct {
	createdAt time.Time
	folder    string
	// parent is set for a subagent, whose lines below firstOwnOrdinal are copies of its parent's.
	parent          *chat.Parent
	firstOwnOrdinal int
	forkedFrom      string
	// internal marks Codex's own business, such as the review of a request for approval.
	internal bool
	base     historyBase
}

// historyBase names the start of another file as the history that a file goes on from.
type historyBase struct {
	rolloutID string
	// Either end is -1 where it is unknown.
	endOrdinal, endOffset int
}

// topLines is how far the oldest files go before they name their folder.
const topLines = 8

func readMeta(ctx context.Context, file rollout) (m meta, err error) {
	var r record
	count := 0
	err = file.visit(ctx, func(line string) bool {
		switch count++; {
		case r.parse(line) != nil:
		case r.kind == recordMeta && (count == 1 || r.payload.Get("id").Text() == file.ChatID):
			m = metaOf(&r)
		case r.kind == recordItem:
			m.folder = folderInContext(strings.Join(textsOf(r.payload.Get("content")), "\n"))
		}
		return m.folder == "" && count < topLines
	})
	return m, err
}

func metaOf(r *record) meta {
	fields := r.payload
	m := meta{
		createdAt: cmp.Or(fields.Get("timestamp").Time(), r.at), folder: pathOf(fields.Get("cwd")),
		firstOwnOrdinal: fields.Get("subagent_history_start_ordinal").Int(), forkedFrom: fields.Get("forked_from_id").Text(),
	}
	base := fields.Get("history_base")
	end := func(name string) int {
		if number, ok := base.Get(name).Number(); ok {
			return int(number)
		}
		return -1
	}
	m.base = historyBase{base.Get("thread_id").Text(), end("end_ordinal_exclusive"), end("end_byte_offset")}

	subagent := fields.Get("source").Get("subagent")
	m.internal = subagent.Get("other") != "" || fields.Get("source").Get("internal") != "" ||
		subagent == `"compact"` || subagent == `"memory_consolidation"`
	parentID := cmp.Or(fields.Get("parent_thread_id").Text(), subagent.Get("thread_spawn", "parent_thread_id").Text())
	if parentID != "" || !subagent.IsEmpty() {
		m.parent = &chat.Parent{ChatID: cmp.Or(parentID, m.forkedFrom)}
	}
	return m
}

var contextFolder = regexp.MustCompile(`<cwd>([^<\n]+)</cwd>|Current working directory: ([^\n]+)`)

// folderInContext finds the working folder in what Codex tells the model of its surroundings.
func folderInContext(text string) string {
	if !strings.HasPrefix(text, "<environment_context>") {
		return ""
	}
	if match := contextFolder.FindStringSubmatch(text); match != nil {
		return strings.TrimSpace(match[1] + match[2])
	}
	return ""
}

// pathOf reads a path that may be spelled as a URI.
func pathOf(value rawjson.Value) string { return location.Split(value.Text()).String() }

// resolve makes a path absolute, where its folder is known.
func resolve(folder, path string) string {
	switch {
	case path == "":
		return folder
	case folder == "" || location.IsRooted(path):
		return path
	default:
		return string(location.Parse(folder).Resolve(path))
	}
}
