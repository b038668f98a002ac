package forge

import (
	"net/url"
	"regexp"
	"strings"
)

// Remote is a git remote.
type Remote struct {
	Name, URL string
}

// address is a remote's URL taken apart.
type address struct {
	// scheme is http, https, ssh or git.
	scheme string
	// host carries a port only for http and https: the port of ssh says nothing about the API's.
	host string
	path string
}

// scpLike matches [user@]host:path. A host of one letter is a Windows drive.
var scpLike = regexp.MustCompile(`^(?:[^/@]+@)?(\[[^\]/]+\]|[^/\\:]{2,}):([^:].*)$`)

// parseRemote reports false for a local path, and for anything else that names no host.
func parseRemote(remote string) (address, bool) {
	var a address
	if strings.Contains(remote, "://") {
		u, err := url.Parse(remote)
		if err != nil {
			return address{}, false
		}
		switch u.Scheme {
		case "https":
			a = address{u.Scheme, withoutPort(u.Host, "443"), u.Path}
		case "http":
			a = address{u.Scheme, withoutPort(u.Host, "80"), u.Path}
		case "ssh", "git+ssh", "ssh+git":
			a = address{"ssh", u.Hostname(), u.Path}
		case "git":
			a = address{u.Scheme, u.Hostname(), u.Path}
		}
	} else if match := scpLike.FindStringSubmatch(remote); match != nil {
		a = address{"ssh", strings.Trim(match[1], "[]"), match[2]}
	}
	a.path = strings.TrimSuffix(strings.Trim(a.path, "/"), ".git")
	return a, a.host != "" && a.path != ""
}

func (a address) isWeb() bool { return a.scheme == "http" || a.scheme == "https" }

// otherNames are further names under which the public forges serve git.
var otherNames = map[string]string{
	"ssh.github.com": githubCom, "www.github.com": githubCom,
	"altssh.gitlab.com": gitlabCom, "www.gitlab.com": gitlabCom,
}

// location is a remote's repository on a named forge.
type location struct {
	remote string
	host   host
	repo   string
}

// repoName matches owner/name and GitLab's nested groups, and nothing that could lead to another route of the API.
var repoName = regexp.MustCompile(`^[\w.+-]+(/[\w.+-]+)+$`)

func isRepoName(path string) bool {
	return repoName.MatchString(path) && !strings.Contains("/"+path+"/", "/../") && !strings.Contains("/"+path+"/", "/./")
}

// locate finds the forge of an address. Without one, the location's host holds only the name to tell the user.
func (c *Client) locate(a address) (location, bool) {
	names := []string{a.host}
	if a.scheme == "ssh" {
		names = []string{sshHostName(c.options.Home, a.host), a.host}
	}
	for _, name := range names {
		name = strings.ToLower(name)
		if usual, found := otherNames[name]; found {
			name = usual
		}
		for _, h := range c.hosts {
			if a.isWeb() && h.name == name || !a.isWeb() && hostname(h.name) == name {
				h.plain = a.scheme == "http" && h.isLoopback()
				return location{host: h, repo: a.repoUnder(h.prefix)}, true
			}
		}
	}
	return location{host: host{name: strings.ToLower(names[0])}}, false
}

func (a address) repoUnder(prefix string) string {
	if rest, found := strings.CutPrefix("/"+a.path, prefix+"/"); found && a.isWeb() {
		return rest
	}
	return a.path
}
