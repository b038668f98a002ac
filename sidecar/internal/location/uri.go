package location

import (
	"net/url"
	"path"
	"path/filepath"
	"regexp"
	"strings"
)

// URI has its parts decoded. net/url refuses the editor's authorities, such as ssh-remote%2Bhost.
// A plain path has only a Path.
type URI struct{ Scheme, Authority, Path string }

var schemeShape = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9+.-]+$`)

// Split takes a URI or a plain path apart.
func Split(text string) URI {
	scheme, rest, isURI := strings.Cut(text, "://")
	if !isURI || !schemeShape.MatchString(scheme) {
		return URI{Path: text}
	}
	authority, file, _ := strings.Cut(rest, "/")
	return URI{strings.ToLower(scheme), unescape(authority), unescape("/" + file)}
}

// unescape leaves text that was never encoded as it is.
func unescape(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}

// IsRemote reports whether the URI names anything but a file of this machine or its network shares.
func (u URI) IsRemote() bool { return u.Scheme != "" && u.Scheme != "file" }

// String is a path as its own system spells it, or else the encoded URI.
func (u URI) String() string {
	switch file := strings.TrimPrefix(u.Path, "/"); {
	case u.IsRemote():
		return u.Scheme + "://" + strings.ReplaceAll(url.QueryEscape(u.Authority), "+", "%20") + (&url.URL{Path: u.Path}).EscapedPath()
	case u.Authority != "":
		return `\\` + u.Authority + strings.ReplaceAll(u.Path, "/", `\`)
	case HasDrive(file):
		return strings.ToUpper(file[:1]) + strings.ReplaceAll(file[1:], "/", `\`)
	default:
		return u.Path
	}
}

// verbatim starts a path that Windows itself has resolved.
const verbatim = `\\?\`

// Location is String without what differs between two spellings of one place.
func (u URI) Location() Location {
	if u.Authority = plainAuthority(u.Authority); u.Authority == "localhost" && !u.IsRemote() {
		u.Authority = ""
	}
	switch file := strings.TrimPrefix(u.Path, "/"); {
	case u.IsRemote() || u.Authority != "":
		u.Path = path.Clean("/" + u.Path)
	case HasDrive(file):
		u.Path = file[:2] + path.Clean("/"+Slashed(file[2:]))
	case strings.HasPrefix(file, verbatim+`UNC\`):
		return Parse(`\\` + file[len(verbatim+`UNC\`):])
	case strings.HasPrefix(file, verbatim) && HasDrive(file[len(verbatim):]):
		return Parse(file[len(verbatim):])
	case isWindows(u.Path):
		server, share, _ := strings.Cut(Slashed(u.Path[2:]), "/")
		u.Authority, u.Path = strings.ToLower(server), path.Clean("/"+share)
	case strings.HasPrefix(u.Path, "/") && filepath.VolumeName(u.Path) == "":
		u.Path = path.Clean(u.Path)
	case u.Path != "":
		u.Path = filepath.Clean(u.Path)
	}
	return Location(u.String())
}

// HasDrive reports whether a path starts as C:\ and c:/ do.
func HasDrive(file string) bool {
	return len(file) >= 2 && file[1] == ':' && 'a' <= file[0]|0x20 && file[0]|0x20 <= 'z' && (len(file) == 2 || file[2] == '/' || file[2] == '\\')
}

func isWindows(file string) bool { return HasDrive(file) || strings.HasPrefix(file, `\\`) }

// IsAbs reports whether a path is absolute on any system.
func IsAbs(file string) bool { return strings.HasPrefix(file, "/") || isWindows(file) }

// IsRooted reports whether text is an absolute path or a URI, and so needs no folder to make sense of it.
func IsRooted(text string) bool { return IsAbs(text) || Split(text).Scheme != "" }

// Slashed spells a path of any system with slashes.
func Slashed(file string) string { return strings.ReplaceAll(file, `\`, "/") }
