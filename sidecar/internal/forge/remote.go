package forge

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"backstory/protocol"
	"backstory/sidecar/internal/advice"
	"backstory/sidecar/internal/lists"
	"backstory/sidecar/internal/location"
)

// Remote is a git remote.
type Remote struct {
	Name, URL string
}

// otherNames are further names under which the public forges serve git.
var otherNames = map[string]string{"www.github.com": githubCom, "www.gitlab.com": gitlabCom}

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
	names := []string{strings.ToLower(a.Host)}
	if a.Scheme == "ssh" {
		names = slices.Insert(names, 0, strings.ToLower(sshHostName(c.options.Home, a.Host)))
	}
	h := c.hostOf(a, names)
	if h.name == "" {
		return hosted{host: host{name: names[0]}}, false
	}
	h.plain = a.Scheme == "http" && h.isLoopback()
	return hosted{host: h, repo: repoUnder(a, h.prefix)}, true
}

// hostOf gives only a forge that the user named, so a remote can choose among those and lead a token nowhere else.
func (c *Client) hostOf(a location.Remote, names []string) host {
	if !a.IsWeb() {
		for _, ssh := range c.sshHosts() {
			if slices.Contains(names, sshName(ssh.Host)) {
				forge := parseHost("", ssh.Forge).name
				return lists.Find(c.hosts, func(h host) bool { return h.name == forge })
			}
		}
		names = append(names, lists.Map(names, location.WebHost)...)
	}
	for _, name := range names {
		name = cmp.Or(otherNames[name], name)
		for _, h := range c.hosts {
			if a.IsWeb() && h.name == name || !a.IsWeb() && hostname(h.name) == name {
				return h
			}
		}
	}
	return host{}
}

func (c *Client) sshHosts() []protocol.SSHHost {
	named := slices.Clone(c.options.SSHHosts)
	for _, variable := range hostVariables {
		named = append(named, protocol.SSHHost{Host: c.options.Getenv(variable.ssh), Forge: c.options.Getenv(variable.name)})
	}
	// Other tools read these variables too, and may be given the SSH host alone.
	return lists.Filter(named, func(ssh protocol.SSHHost) bool { return ssh.Forge != "" })
}

// sshName drops a user and a port, which say nothing of the forge.
func sshName(text string) string { return hostname(parseHost("", text).name) }

func unknownHost(remote string, a location.Remote, h host) *protocol.Problem {
	problem := h.problem(protocol.ProblemUnknownHost,
		"The remote %q is on %s, an unknown host; if it is your forge, "+advice.NameForge+".", remote, h.name)
	if problem.OverSSH = !a.IsWeb(); problem.OverSSH {
		problem.Message += " If the forge's web host is another, " + advice.NameSSHHost + "."
	}
	return problem
}

func repoUnder(a location.Remote, prefix string) string {
	if rest, found := strings.CutPrefix("/"+a.Path, prefix+"/"); found && a.IsWeb() {
		return rest
	}
	return a.Path
}
