package attach

import (
	"cmp"
	"os"
	pathpkg "path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"backstory/gitlink"
	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/lists"
	"backstory/sidecar/internal/location"
)

// repoFiles tells which of the paths in chats are files of one repository.
type repoFiles struct {
	// root is the checkout in use, and roots are all the places where the repository's checkouts are or were.
	root   location.Location
	roots  []location.Location
	finder gitlink.Finder
	// behindLink holds the answers of isBehindLink.
	behindLink sync.Map
}

// name is the name in the repository of the file that a path leads to, through any links. It is "" for one that is
// outside the repository or cannot be placed.
func (f *repoFiles) name(c *chat.Chat, path string) string {
	folder, file := locateInChat(c, path)
	if file == "" || isOnDisk(file) && climbsOutOfLink(folder, path) {
		return ""
	}
	if name, decided := f.nameOnDisk(file); decided {
		return name
	}
	roots := f.roots
	if slices.Contains(f.roots, location.Parse(c.Links.Repo)) { // its worktree may have gone before it was ever seen
		roots = append(slices.Clip(roots), location.Parse(c.Place.Worktree))
	}
	for _, root := range roots {
		if name, inside := f.followed(root).Rel(f.followed(file)); inside {
			// A checkout that is gone is likely to have had the links that this one has.
			if here, _ := f.nameOnDisk(f.root.Join(name)); isOnDisk(f.root) {
				return here
			}
			return name
		}
	}
	return ""
}

// folder is as in check.Evidence. One that cannot be placed, such as a variable, is taken to be inside.
func (f *repoFiles) folder(c *chat.Chat, typed string) (fromRoot string, inside bool) {
	spellings := []string{typed}
	if rest, fromHome := strings.CutPrefix(typed, "~"); fromHome {
		spellings = nil
		for home := range f.root.Upward() {
			spellings = append(spellings, string(home)+rest)
		}
		spellings = spellings[1:]
	} else if _, place := locateInChat(c, typed); place == "" || strings.HasPrefix(typed, "$") {
		return typed, true
	}
	for _, spelling := range spellings {
		// The root has no name of its own.
		if name := f.name(c, spelling+"/file"); name != "" {
			return pathpkg.Dir(name), true
		}
	}
	return "", false
}

// nameOnDisk is undecided for a file that leads into no checkout of this machine.
func (f *repoFiles) nameOnDisk(file location.Location) (name string, decided bool) {
	if !isOnDisk(file) {
		return "", false
	}
	if f.isBehindLink(f.followed(file)) { // one that could not be followed may have led anywhere
		return "", true
	}
	checkout, name, err := f.finder.Locate(string(file))
	if err != nil || !slices.Contains(f.roots, location.Location(checkout.Root)) {
		return "", err == nil
	}
	return name, true
}

// isBehindLink reports whether a place, or a folder above it, is a link.
func (f *repoFiles) isBehindLink(place location.Location) (behind bool) {
	var unknown []location.Location
	for at := range place.Upward() {
		if known, ok := f.behindLink.Load(at); ok {
			behind = known.(bool)
			break
		}
		unknown = append(unknown, at)
	}
	for _, at := range slices.Backward(unknown) {
		behind = behind || isLink(at)
		f.behindLink.Store(at, behind)
	}
	return behind
}

// followed is a place with its links resolved, as far as they can be.
func (f *repoFiles) followed(place location.Location) location.Location {
	if !isOnDisk(place) {
		return place
	}
	return location.Location(f.finder.Canonical(string(place)))
}

// isOnDisk is false for a place on another machine, or in another system's spelling.
func isOnDisk(place location.Location) bool { return filepath.IsAbs(string(place)) }

// isLink also knows the junctions of Windows, which have no mode of their own.
func isLink(place location.Location) bool {
	_, err := os.Readlink(string(place))
	return err == nil
}

// climbsOutOfLink reports whether a path has a .. that takes back a link. The system then goes to the parent of the
// link's target, and a program that tidies the path first does not, so nobody can say which file was meant.
func climbsOutOfLink(folder location.Location, path string) bool {
	names := strings.Split(location.Slashed(path), "/")
	for i, name := range names {
		if name == ".." && isLink(folder.Resolve(strings.Join(names[:i], "/"))) {
			return true
		}
	}
	return false
}

// locateInChat makes a path absolute, and gives the chat's folder that it starts from. A relative one that several of
// the folders could hold gives "".
func locateInChat(c *chat.Chat, path string) (folder, file location.Location) {
	folders := lists.Map(c.Place.Folders, location.Parse)
	if c.Place.Worktree != "" || len(folders) == 0 {
		folders = []location.Location{location.Parse(cmp.Or(c.Place.Worktree, c.Links.Repo))}
	}
	if path == "" || strings.HasPrefix(path, "~") {
		return "", ""
	}
	folders = slices.CompactFunc(folders, func(a, b location.Location) bool { return a.Resolve(path) == b.Resolve(path) })
	if len(folders) > 1 {
		folders = slices.DeleteFunc(folders, func(folder location.Location) bool {
			_, err := os.Lstat(string(folder.Resolve(path)))
			return err != nil
		})
	}
	// With no folder at all, a relative path is still relative.
	if len(folders) != 1 || !location.IsRooted(string(folders[0].Resolve(path))) {
		return "", ""
	}
	return folders[0], folders[0].Resolve(path)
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
