package cursor

import (
	"cmp"
	"net/url"
	"strings"

	"backstory/sidecar/internal/source/cursor/internal/toolcall"
	"backstory/sidecar/internal/source/internal/rawjson"
)

// uri is one of the editor's, with its parts decoded. net/url refuses their authorities, such as ssh-remote%2Bhost.
type uri struct{ scheme, authority, path string }

// parseURI also takes a plain path.
func parseURI(text string) uri {
	scheme, rest, ok := strings.Cut(text, "://")
	if !ok {
		return uri{path: text}
	}
	authority, path, _ := strings.Cut(rest, "/")
	return uri{scheme, unescape(authority), unescape("/" + path)}
}

func unescape(text string) string {
	if decoded, err := url.PathUnescape(text); err == nil {
		return decoded
	}
	return text
}

// uriOf reads a URI that is stored as text, or as an object with any of its many spellings.
func uriOf(value rawjson.Value) uri {
	if !value.IsObject() {
		return parseURI(value.Text())
	}
	fields := value.Object()
	parts := uri{fields["scheme"].Text(), fields["authority"].Text(), fields["path"].Text()}
	if text := fields.First("external", "_formatted").Text(); text != "" && (parts.path == "" || parts.isRemote()) {
		return parseURI(text)
	}
	if !parts.isRemote() && parts.authority == "" {
		parts.path = cmp.Or(fields.First("fsPath", "_fsPath").Text(), parts.path)
	}
	return parts
}

func (u uri) isRemote() bool { return u.scheme != "" && u.scheme != "file" }

// location is an absolute path, a URI for a place on another machine, or else empty.
func (u uri) location() string {
	path := strings.ToValidUTF8(u.path, "\ufffd")
	switch {
	case u.isRemote() && u.authority != "":
		return u.scheme + "://" + strings.ReplaceAll(url.QueryEscape(u.authority), "+", "%20") + (&url.URL{Path: path}).EscapedPath()
	case u.isRemote():
		return "" // an unsaved file, or the like
	case u.authority != "":
		return `\\` + u.authority + strings.ReplaceAll(path, "/", `\`)
	case hasDrive(strings.TrimPrefix(path, "/")):
		path = strings.TrimPrefix(path, "/")
		return strings.ToUpper(path[:1]) + strings.ReplaceAll(path[1:], "/", `\`)
	case toolcall.IsAbsolute(path):
		return strings.Clone(path)
	default:
		return ""
	}
}

// pathOf is the path of a file on whichever machine has it, as a tool call would name it.
func pathOf(value rawjson.Value) string {
	u := uriOf(value)
	if u.isRemote() {
		return u.path
	}
	return cmp.Or(u.location(), u.path)
}

// onMachineOf places a bare path on the machine of a folder.
func onMachineOf(folder, path string) string {
	if host := parseURI(folder); host.isRemote() && strings.HasPrefix(path, "/") {
		host.path = path
		return host.location()
	}
	return path
}
