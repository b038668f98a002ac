package link

import (
	"net/url"
	"path"
	"path/filepath"
	"regexp"
	"strings"
)

var (
	uriParts  = regexp.MustCompile(`^([A-Za-z][A-Za-z0-9+.-]+)://([^/]*)(.*)$`)
	drivePath = regexp.MustCompile(`^/?[A-Za-z]:[\\/]`)
)

// IsRemote reports whether a canonical location is on another machine.
func IsRemote(location string) bool { return strings.Contains(location, "://") }

// Canonical gives each location one spelling. A file URI becomes a path, and any other URI is encoded afresh.
func Canonical(location string) string {
	if !IsRemote(location) {
		return filepath.Clean(location)
	}
	parts := uriParts.FindStringSubmatch(location)
	if parts == nil {
		return filepath.Clean(location)
	}
	scheme, authority, file := strings.ToLower(parts[1]), strings.ToLower(unescape(parts[2])), unescape(parts[3])
	switch {
	case scheme != "file":
		return scheme + "://" + strings.ReplaceAll(url.QueryEscape(authority), "+", "%20") + escapePath(file)
	case authority != "" && authority != "localhost":
		file = "//" + authority + file
	case drivePath.MatchString(file):
		file = file[1:]
	}
	return filepath.Clean(filepath.FromSlash(file))
}

// Join returns the canonical location of a slash-separated path under a canonical folder.
func Join(folder, relative string) string {
	if !IsRemote(folder) {
		return filepath.Join(folder, filepath.FromSlash(relative))
	}
	machine, file := splitRemote(folder)
	return machine + escapePath(file+"/"+relative)
}

// Locate is Join for a path that may also be absolute on the machine that holds folder.
func Locate(folder, file string) string {
	if isRooted(file) {
		return beside(folder, file)
	}
	return Join(folder, file)
}

// Within returns the slash-separated path of a canonical location under a canonical folder: "" for the folder itself.
func Within(folder, location string) (relative string, ok bool) {
	separator := string(filepath.Separator)
	if IsRemote(folder) {
		separator = "/"
	}
	if location == folder {
		return "", true
	}
	relative, ok = strings.CutPrefix(location, strings.TrimSuffix(folder, separator)+separator)
	if IsRemote(folder) {
		return unescape(relative), ok
	}
	return filepath.ToSlash(relative), ok
}

// isRooted also knows the absolute paths of other systems, which a remote or copied chat may hold.
func isRooted(file string) bool {
	return strings.HasPrefix(file, "/") || filepath.IsAbs(file) || drivePath.MatchString(file) || IsRemote(file)
}

// beside reads a rooted path as one on the machine that holds folder.
func beside(folder, file string) string {
	if IsRemote(file) || !IsRemote(folder) {
		return Canonical(file)
	}
	machine, _ := splitRemote(folder)
	return machine + escapePath(strings.ReplaceAll(file, `\`, "/"))
}

func splitRemote(uri string) (machine, file string) {
	scheme, rest, _ := strings.Cut(uri, "://")
	authority, file, _ := strings.Cut(rest, "/")
	return scheme + "://" + authority, "/" + unescape(file)
}

func escapePath(file string) string {
	return (&url.URL{Path: path.Clean("/" + file)}).EscapedPath()
}

// unescape leaves text that was never encoded as it is.
func unescape(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}
