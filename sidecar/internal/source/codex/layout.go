package codex

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"backstory/sidecar/internal/lists"
	"backstory/sidecar/internal/source/internal/sessionlog"
)

const (
	titlesFile       = "session_index.jsonl"
	archiveFolder    = "archived_sessions"
	compressedSuffix = ".zst"
)

var (
	folderName  = regexp.MustCompile(`^(?:sessions|` + archiveFolder + `)(?:/\d{1,4}){0,3}$`)
	rolloutTime = regexp.MustCompile(`^rollout-\d{4}-\d\d-\d\d(?:T\d\d-\d\d-\d\d)?-`)
)

func (*format) Enters(name string) bool { return folderName.MatchString(name) }

func (f *format) ChatOf(name string) (id string, ok bool) {
	if name == titlesFile {
		return "", true
	}
	if id, _ = idsInName(name); id == "" || !f.Enters(path.Dir(name)) {
		return "", false
	}
	return id, true
}

// idsInName gives the ids of a file's chat and of the file itself. They differ only for a file that a rewind began.
func idsInName(name string) (chatID, rolloutID string) {
	stem, ok := strings.CutSuffix(strings.TrimSuffix(path.Base(name), compressedSuffix), ".jsonl")
	start := rolloutTime.FindString(stem)
	if !ok || start == "" {
		return "", ""
	}
	chatID, rolloutID, _ = strings.Cut(stem[len(start):], "_")
	return chatID, cmp.Or(rolloutID, chatID)
}

// rollout is one file of a chat.
type rollout struct {
	sessionlog.File
	id string
}

func (r rollout) isCompressed() bool { return strings.HasSuffix(r.Name, compressedSuffix) }
func (r rollout) isArchived() bool   { return strings.HasPrefix(r.Name, archiveFolder+"/") }
func (r rollout) isRewind() bool     { return r.id != r.ChatID }

// rolloutsOf gives a chat's files, oldest first. Of two copies it takes the plain one, and then the one in use.
func rolloutsOf(files *sessionlog.Files, chatID string) []rollout {
	best := map[string]rollout{}
	for _, file := range files.Of(chatID) {
		_, id := idsInName(file.Name)
		found := rollout{file, id}
		if other, ok := best[id]; !ok || cmp.Or(falseFirst(found.isCompressed(), other.isCompressed()), falseFirst(found.isArchived(), other.isArchived())) <= 0 {
			best[id] = found
		}
	}
	delete(best, "")
	// The time in a name is local, so it can go backwards.
	return slices.SortedFunc(maps.Values(best), func(a, b rollout) int {
		return cmp.Or(falseFirst(a.isRewind(), b.isRewind()), compareAges(a.id, b.id), strings.Compare(path.Base(a.Name), path.Base(b.Name)))
	})
}

func falseFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case b:
		return -1
	default:
		return 1
	}
}

// rolloutWithID looks first among the files of a chat that is likely to have it.
func rolloutWithID(files *sessionlog.Files, id, likelyChatID string) (found rollout, ok bool) {
	among := func(chatID string) bool {
		found = lists.Find(rolloutsOf(files, chatID), func(r rollout) bool { return r.id == id })
		return found.id != ""
	}
	if among(id) || among(likelyChatID) {
		return found, true
	}
	file, ok := files.Find(func(file sessionlog.File) bool { return strings.Contains(file.Name, "_"+id+".") })
	ok = ok && among(file.ChatID)
	return found, ok
}
