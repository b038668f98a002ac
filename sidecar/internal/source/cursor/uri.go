package cursor

import (
	"cmp"
	"strings"

	"backstory/sidecar/internal/location"
	"backstory/sidecar/internal/source/internal/rawjson"
)

// uriOf reads a URI that is stored as text, or as an object with any of its many spellings.
func uriOf(value rawjson.Value) location.URI {
	if !value.IsObject() {
		return location.Split(value.Text())
	}
	fields := value.Object()
	parts := location.URI{Scheme: fields["scheme"].Text(), Authority: fields["authority"].Text(), Path: fields["path"].Text()}
	if text := fields.First("external", "_formatted").Text(); text != "" && (parts.Path == "" || parts.IsRemote()) {
		return location.Split(text)
	}
	if !parts.IsRemote() && parts.Authority == "" {
		parts.Path = cmp.Or(fields.First("fsPath", "_fsPath").Text(), parts.Path)
	}
	return parts
}

// absolute is an absolute path, a URI for a place on another machine, or else empty, as for an unsaved file.
func absolute(u location.URI) string {
	if u.Authority == "" && (u.IsRemote() || !location.IsAbs(u.Path)) {
		return ""
	}
	u.Path = strings.Clone(strings.ToValidUTF8(u.Path, "\ufffd"))
	return u.String()
}

// pathOf is the path of a file on whichever machine has it, as a tool call would name it.
func pathOf(value rawjson.Value) string {
	u := uriOf(value)
	if u.IsRemote() {
		return u.Path
	}
	return cmp.Or(absolute(u), u.Path)
}

// onMachineOf places a bare path on the machine of a folder.
func onMachineOf(folder, path string) string {
	if host := location.Split(folder); host.IsRemote() && strings.HasPrefix(path, "/") {
		host.Path = path
		return absolute(host)
	}
	return path
}
