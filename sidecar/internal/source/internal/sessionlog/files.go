package sessionlog

import (
	"cmp"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"time"
)

// File is one of the files that a Format names.
type File struct {
	// Path is absolute. Name is the path from the root, with slashes.
	Path, Name string
	// ChatID is empty for a file that is about all chats.
	ChatID  string
	Size    int64
	ModTime time.Time

	// changedAt is when this process saw it change, which a copied file's own time would not tell.
	changedAt time.Time
	mode      fs.FileMode
	hash      uint64
}

// Files is what a root held at one moment. It never changes.
type Files struct {
	// recent has the file that changed last first.
	recent []*File
	byChat map[string][]File
	// unlisted are the folders that could not be looked into, and why.
	unlisted map[string]error
	version  uint64
}

func newFiles(files map[string]*File, unlisted map[string]error) *Files {
	all := &Files{recent: make([]*File, 0, len(files)), byChat: make(map[string][]File, len(files)), unlisted: unlisted, version: uint64(len(unlisted))}
	for _, file := range files {
		all.recent, all.version = append(all.recent, file), all.version+file.hash
		all.byChat[file.ChatID] = append(all.byChat[file.ChatID], *file)
	}
	slices.SortFunc(all.recent, func(a, b *File) int { return cmp.Or(b.changedAt.Compare(a.changedAt), strings.Compare(a.Name, b.Name)) })
	for _, own := range all.byChat {
		slices.SortFunc(own, func(a, b File) int { return strings.Compare(a.Name, b.Name) })
	}
	return all
}

// Of gives a chat's files in the order of their names, or for "" those that are about all chats.
func (f *Files) Of(chatID string) []File { return f.byChat[chatID] }

// Find gives a file of any chat. It may look at them all.
func (f *Files) Find(matches func(File) bool) (file File, ok bool) {
	if at := slices.IndexFunc(f.recent, func(file *File) bool { return matches(*file) }); at >= 0 {
		return *f.recent[at], true
	}
	return File{}, false
}

// Stamp changes with the name, size or time of any of a chat's files.
func (f *Files) Stamp(chatID string) string {
	var sum uint64
	for _, file := range f.byChat[chatID] {
		sum += file.hash
	}
	return strconv.FormatUint(sum, 36)
}

// chatsSince lists the chats with a file that changed after a time, latest first.
func (f *Files) chatsSince(since time.Time) (ids []string) {
	seen := map[string]bool{"": true}
	for _, file := range f.recent {
		if !file.changedAt.After(since) {
			break
		}
		if !seen[file.ChatID] {
			ids, seen[file.ChatID] = append(ids, file.ChatID), true
		}
	}
	return ids
}
