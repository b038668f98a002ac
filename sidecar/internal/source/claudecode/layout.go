// Package claudecode reads Claude Code's files, and is the only code that knows their formats.
//
// None of them is a published contract. So the code chooses by shape and never by version, and a bad line costs no more
// than that line.
package claudecode

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"backstory/sidecar/internal/lists"
	"backstory/sidecar/internal/source"
	"backstory/sidecar/internal/source/internal/sessionlog"
)

// Kind is that of a folder of Claude Code's.
var Kind = source.Kind{Name: "claude-code", ReaderVersion: 1, Live: true, AppendOnly: true}

// NewReader opens nothing.
func NewReader(home string, getenv func(string) string) *sessionlog.Reader {
	if dir := getenv("CLAUDE_CONFIG_DIR"); dir != "" {
		return sessionlog.NewReader(Kind, format{}, sessionlog.NamedRoot(home, dir, "$CLAUDE_CONFIG_DIR"))
	}
	return sessionlog.NewReader(Kind, format{},
		sessionlog.Root{Path: filepath.Join(home, ".claude"), Description: "~/.claude"},
		sessionlog.Root{Path: filepath.Join(home, ".config", "claude"), Description: "~/.config/claude"})
}

type format struct{}

const (
	logSuffix, metaSuffix = ".jsonl", ".meta.json"
	subagentPrefix        = "agent-"
)

// The parts of projects/KEY/SESSION/subagents/…, and the most that a folder's name may have.
const (
	keyPart, sessionPart, subagentsPart = 1, 2, 3
	mostParts                           = 8
)

func (format) Enters(name string) bool {
	parts := strings.Split(name, "/")
	return parts[0] == "projects" && len(parts) <= mostParts && (len(parts) <= subagentsPart || parts[subagentsPart] == "subagents")
}

// notChats are in the names of files that were set aside, and of copies of a chat that Claude Code made for its own use.
var notChats = []string{".orphaned-", ".superseded-", "agent-acompact-", "agent-aprompt_suggestion-", "agent-aside_question-"}

func (f format) ChatOf(name string) (id string, ok bool) {
	dir, file := path.Split(name)
	id, ok = strings.CutSuffix(file, logSuffix)
	session := sessionOf(name)
	if !ok && session != "" {
		id, ok = strings.CutSuffix(file, metaSuffix)
	}
	switch {
	case !ok || id == "" || id == "journal" || id[0] == '.' || !f.Enters(path.Clean(dir)):
		return "", false
	case slices.ContainsFunc(notChats, func(mark string) bool { return strings.Contains(file, mark) }):
		return "", false
	case session != "":
		agentID, isSubagent := strings.CutPrefix(id, subagentPrefix)
		return subagentID(agentID, session), isSubagent
	default:
		return id, strings.Count(name, "/") == keyPart+1
	}
}

// sessionOf gives the chat in whose folder of subagents a file lies, if it does.
func sessionOf(name string) string {
	if strings.Count(name, "/") <= subagentsPart {
		return ""
	}
	return strings.Split(name, "/")[sessionPart]
}

// subagentID adds the start of its session's id to one of seven characters, of which a busy user has two alike.
func subagentID(agentID, session string) string {
	const shortID, sessionStart = 7, 8
	if len(agentID) > shortID || session == "" {
		return subagentPrefix + agentID
	}
	return subagentPrefix + agentID + "-" + session[:min(len(session), sessionStart)]
}

func (format) Stamp(files *sessionlog.Files, id string) string { return files.Stamp(id) }

// latest picks among a chat's files. It has two of a kind when it was moved to another project.
func latest(files []sessionlog.File, suffix string) (file sessionlog.File, ok bool) {
	files = lists.Filter(files, func(file sessionlog.File) bool { return strings.HasSuffix(file.Name, suffix) })
	if len(files) == 0 {
		return file, false
	}
	return slices.MaxFunc(files, func(a, b sessionlog.File) int { return a.ModTime.Compare(b.ModTime) }), true
}
