package forge

import (
	"regexp"
	"strings"

	"backstory/sidecar/internal/location"
)

// Remote is a git remote.
type Remote struct {
	Name, URL string
}

// otherNames are further names under which the public forges serve git.
var otherNames = map[string]string{
	"ssh.github.com": githubCom, "www.github.com": githubCom,
	"altssh.gitlab.com": gitlabCom, "www.gitlab.com": gitlabCom,
}

// hosted is a remote's repository on a named forge.
type hosted struct {
	remote string
	host   host
	repo   string
}

// repoName matches owner/name and GitLab's nested groups, and nothing that could lead to another route of the API.
var repoName = regexp.MustCompile(`^[\w.+-]+(/[\w.+-]+)+$`)

func isRepoName(path string) bool {
	return repoName.MatchString(path) && !strings.Contains("/"+path+"/", "/../") && !strings.Contains("/"+path+"/", "/./")
}

// locate finds the forge of an address. Without one, its host holds only the name to tell the user.
func (c *Client) locate(a location.Remote) (hosted, bool) {
	names := []string{a.Host}
	if a.Scheme == "ssh" {
		names = []string{sshHostName(c.options.Home, a.Host), a.Host}
	}
	for _, name := range names {
		name = strings.ToLower(name)
		if usual, found := otherNames[name]; found {
			name = usual
		}
		for _, h := range c.hosts {
			if a.IsWeb() && h.name == name || !a.IsWeb() && hostname(h.name) == name {
				h.plain = a.Scheme == "http" && h.isLoopback()
				return hosted{host: h, repo: repoUnder(a, h.prefix)}, true
			}
		}
	}
	return hosted{host: host{name: strings.ToLower(names[0])}}, false
}

func repoUnder(a location.Remote, prefix string) string {
	if rest, found := strings.CutPrefix("/"+a.Path, prefix+"/"); found && a.IsWeb() {
		return rest
	}
	return a.Path
}
