package location

import (
	"net/url"
	"regexp"
	"strings"
)

// Remote is the URL of a git remote, taken apart.
type Remote struct {
	// Scheme is http, https, ssh or git.
	Scheme string
	// Host carries a port only for http and https: the port of ssh says nothing about the API's.
	Host string
	Path string
}

// scpLike matches [user@]host:path. A host of one letter is a Windows drive.
var scpLike = regexp.MustCompile(`^(?:[^/@]+@)?(\[[^\]/]+\]|[^/\\:]{2,}):([^:].*)$`)

// ParseRemote reports false for a local path, and for anything else that names no host.
func ParseRemote(remote string) (Remote, bool) {
	var r Remote
	if strings.Contains(remote, "://") {
		u, err := url.Parse(remote)
		if err != nil {
			return Remote{}, false
		}
		switch u.Scheme {
		case "https":
			r = Remote{u.Scheme, strings.TrimSuffix(strings.ToLower(u.Host), ":443"), u.Path}
		case "http":
			r = Remote{u.Scheme, strings.TrimSuffix(strings.ToLower(u.Host), ":80"), u.Path}
		case "ssh", "git+ssh", "ssh+git":
			r = Remote{"ssh", u.Hostname(), u.Path}
		case "git":
			r = Remote{u.Scheme, u.Hostname(), u.Path}
		}
	} else if match := scpLike.FindStringSubmatch(remote); match != nil {
		r = Remote{"ssh", strings.Trim(match[1], "[]"), match[2]}
	}
	r.Path = strings.TrimSuffix(strings.Trim(r.Path, "/"), ".git")
	return r, r.Host != "" && r.Path != ""
}

// IsWeb reports whether git reaches it over HTTP.
func (r Remote) IsWeb() bool { return r.Scheme == "http" || r.Scheme == "https" }

// WebHost is the forge that a host such as ssh.github.com or altssh.gitlab.com serves SSH for. Any other is its own.
func WebHost(host string) string {
	if first, rest, _ := strings.Cut(host, "."); (first == "ssh" || first == "altssh") && strings.Contains(rest, ".") {
		return rest
	}
	return host
}

// Project is equal for the URLs of one remote, whatever their protocols.
func Project(remote string) string {
	r, named := ParseRemote(remote)
	if !named {
		return remote
	}
	return WebHost(strings.ToLower((&url.URL{Host: r.Host}).Hostname())) + "/" + strings.ToLower(r.Path)
}
