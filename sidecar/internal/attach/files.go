package attach

import (
	"cmp"
	"os"
	"slices"
	"strings"

	"backstory/gitlink"
	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/lists"
	"backstory/sidecar/internal/location"
)

// repoFiles tells which of the paths in chats are files of one repository.
type repoFiles struct {
	// roots are all the places where its checkouts are or were.
	roots  []location.Location
	finder gitlink.Finder
}

// name is a file's name in the repository, or "" for one that is outside it or cannot be placed.
func (f *repoFiles) name(c *chat.Chat, path string) string {
	file := locateInChat(c, path)
	if file == "" {
		return ""
	}
	if !file.IsRemote() {
		if checkout, name, err := f.finder.Locate(string(file)); err == nil {
			if !slices.Contains(f.roots, location.Location(checkout.Root)) {
				return ""
			}
			return name
		}
	}
	roots := f.roots
	if slices.Contains(f.roots, location.Parse(c.Links.Repo)) { // its worktree may have gone before it was ever seen
		roots = append(slices.Clip(roots), location.Parse(c.Place.Worktree))
	}
	for _, root := range roots {
		if name, inside := root.Rel(file); inside {
			return name
		}
	}
	return ""
}

// locateInChat makes a path absolute. A relative one that several of the chat's folders could hold gives "".
func locateInChat(c *chat.Chat, path string) location.Location {
	folders := c.Place.Folders
	if c.Place.Worktree != "" || len(folders) == 0 {
		folders = []string{cmp.Or(c.Place.Worktree, c.Links.Repo)}
	}
	if path == "" || strings.HasPrefix(path, "~") {
		return ""
	}
	files := slices.Compact(lists.Map(folders, func(folder string) location.Location { return location.Parse(folder).Resolve(path) }))
	if len(files) > 1 {
		files = slices.DeleteFunc(files, func(file location.Location) bool {
			_, err := os.Lstat(string(file))
			return err != nil
		})
	}
	// With no folder at all, a relative path is still relative.
	if len(files) != 1 || !location.IsRooted(string(files[0])) {
		return ""
	}
	return files[0]
}

// firstRead is the first of some files that a chat read or was shown, or "".
func (f *repoFiles) firstRead(c *chat.Chat, among map[string]bool) string {
	for _, turn := range c.Turns {
		shown := lists.Map(turn.Attachments, func(attachment chat.Attachment) string { return attachment.Path })
		for _, path := range append(shown, turn.FilesRead()...) {
			if name := f.name(c, path); among[name] {
				return name
			}
		}
	}
	return ""
}

// withDiffs returns a copy of a family that has only the diffs that keep allows. keep is given each file's name.
func (f *repoFiles) withDiffs(family chat.Family, keep func(name string) bool) chat.Family {
	return lists.Map(family, func(c *chat.Chat) *chat.Chat {
		return c.WithSteps(func(step *chat.Step) bool {
			if tool := step.Tool; tool != nil && tool.Diff != "" && !keep(f.name(c, tool.Path)) {
				tool.DropContent()
			}
			return true
		})
	})
}

// diffed gives the names of all the repository's files that chats hold a diff of.
func (f *repoFiles) diffed(chosen []chosenChat) (names []string) {
	for _, c := range chosen {
		f.withDiffs(c.part, func(name string) bool {
			names = append(names, name)
			return true
		})
	}
	return lists.Distinct(names)
}
