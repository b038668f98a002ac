// Package location is the one type and parser for a path or URI, here or on another machine.
//
// A path is read by its spelling and not by the system that runs, since a chat may come from another.
package location

import (
	"fmt"
	"iter"
	"path/filepath"
	"strings"
)

// Location is a path, or a URI on another machine, in the one spelling that Parse gives it. Empty means unknown.
type Location string

const (
	// longestPath is what Linux allows, in bytes.
	longestPath = 4096
	// LongestFollowed bounds the paths that are taken from a command, so that its folder does not grow with each cd.
	LongestFollowed = 1024
)

// Parse takes a path or a URI. A file URI becomes a path.
func Parse(text string) Location { return Split(text).Location() }

// Abs takes a relative path to start at the working folder.
func (l Location) Abs() (Location, error) {
	if IsRooted(string(l)) {
		return l, nil
	}
	full, err := filepath.Abs(string(l))
	if err != nil {
		return "", fmt.Errorf("cannot tell the current folder: %w; change to one that exists", err)
	}
	return Parse(full), nil
}

// IsRemote reports whether the location is on another machine.
func (l Location) IsRemote() bool { return strings.Contains(string(l), "://") }

// IsForeign reports whether the location is on another machine, or in the spelling of another system. This one would
// take such a path to start at the working folder, or on its drive.
func (l Location) IsForeign() bool { return IsRooted(string(l)) && !filepath.IsAbs(string(l)) }

// Join returns the location of a slash-separated path under a folder.
func (l Location) Join(relative string) Location {
	u := Split(string(l))
	if l != "" {
		relative = strings.TrimSuffix(u.Path, "/") + "/" + relative
	}
	u.Path = relative
	return u.Location()
}

// Parent is the folder that holds the location. A root is its own.
func (l Location) Parent() Location { return l.Join("..") }

// Resolve is Join for a path that may also be a URI, or absolute on the machine that holds the folder.
func (l Location) Resolve(file string) Location {
	switch {
	case !IsRooted(file):
		return l.Join(file)
	case !l.IsRemote() || Split(file).Scheme != "":
		return Parse(file)
	}
	u := Split(string(l))
	u.Path = Slashed(file)
	return u.Location()
}

// Rel returns the slash-separated path of a location under a folder: "" for the folder itself.
func (l Location) Rel(inner Location) (relative string, inside bool) {
	separator := "/"
	if isWindows(string(l)) {
		separator = `\`
	}
	relative, inside = strings.CutPrefix(string(inner), strings.TrimSuffix(string(l), separator)+separator)
	switch {
	case inner == l || !inside || l == "":
		return "", inner == l && l != ""
	case l.IsRemote():
		return unescape(relative), true
	default:
		return strings.ReplaceAll(relative, separator, "/"), true
	}
}

// Contains reports whether a location is the folder or lies under it.
func (l Location) Contains(inner Location) bool {
	_, inside := l.Rel(inner)
	return inside
}

// Upward yields the location and the folders above it, nearest first, less those that are too deep to exist.
func (l Location) Upward() iter.Seq[Location] {
	return func(yield func(Location) bool) {
		for at := l; at != "" && yield(at); {
			above := at[:max(strings.LastIndexAny(string(at[:min(len(at), longestPath+1)]), `/\`), 0)]
			if len(above) == len("C:") && HasDrive(string(above)) {
				above += `\` // a checkout may be a whole drive
			}
			if above == at {
				return
			}
			at = above
		}
	}
}

// Names lists the names on the way to the location, on its own machine. A drive is the first.
func (l Location) Names() []string {
	return strings.FieldsFunc(Slashed(Split(string(l)).Path), func(char rune) bool { return char == '/' })
}

// Name is the last of a path's or URI's names, in any spelling, or "" if it has none.
func Name(text string) string {
	file := strings.TrimRight(Slashed(Split(text).Path), "/")
	return file[strings.LastIndexByte(file, '/')+1:]
}
