package forge

import (
	"net"
	"net/netip"
	"net/url"
	"strings"

	"backstory/protocol"
)

const (
	githubCom = "github.com"
	gitlabCom = "gitlab.com"
)

// host is a forge that may be sent requests.
type host struct {
	kind protocol.ForgeKind
	// name is in lower case, and may carry a port.
	name string
	// prefix is the path of a forge that is not served from its host's root, such as "/gitlab".
	prefix string
	// plain is set for a loopback host that a remote reaches over http.
	plain bool
}

// hostVariables are the environment variables that name a self-hosted forge, and the host of its SSH remotes.
var hostVariables = []struct {
	kind      protocol.ForgeKind
	name, ssh string
}{
	{protocol.ForgeGitHub, "GH_HOST", "GH_SSH_HOST"},
	{protocol.ForgeGitLab, "GITLAB_HOST", "GITLAB_SSH_HOST"},
	{protocol.ForgeGitea, "GITEA_HOST", "GITEA_SSH_HOST"},
}

// namedHosts lists the forges in the order in which a remote is compared with them.
func namedHosts(settings []protocol.ForgeHost, getenv func(string) string) []host {
	hosts := []host{{kind: protocol.ForgeGitHub, name: githubCom}, {kind: protocol.ForgeGitLab, name: gitlabCom}}
	add := func(kind protocol.ForgeKind, text string) {
		if h := parseHost(kind, text); h.name != "" {
			hosts = append(hosts, h)
		}
	}
	for _, setting := range settings {
		switch setting.Kind {
		case protocol.ForgeGitHub, protocol.ForgeGitLab, protocol.ForgeGitea:
			add(setting.Kind, setting.Host)
		}
	}
	for _, variable := range hostVariables {
		add(variable.kind, getenv(variable.name))
	}
	return hosts
}

// parseHost also takes a pasted URL, whose scheme it ignores. The name is empty if text holds none.
func parseHost(kind protocol.ForgeKind, text string) host {
	text = strings.TrimSpace(text)
	if _, rest, found := strings.Cut(text, "://"); found {
		text = rest
	}
	u, err := url.Parse("https://" + text)
	if err != nil {
		return host{}
	}
	return host{kind: kind, name: withoutPort(u.Host, "443"), prefix: strings.TrimRight(u.Path, "/")}
}

func withoutPort(name, port string) string {
	return strings.TrimSuffix(strings.ToLower(name), ":"+port)
}

func hostname(name string) string {
	if bare, _, err := net.SplitHostPort(name); err == nil {
		return bare
	}
	return strings.Trim(name, "[]")
}

func (h host) isLoopback() bool {
	name := hostname(h.name)
	address, err := netip.ParseAddr(name)
	return name == "localhost" || err == nil && address.IsLoopback()
}

// isTenant reports whether the host is GitHub Enterprise Cloud under its own name.
func (h host) isTenant() bool {
	return h.kind == protocol.ForgeGitHub && strings.HasSuffix(h.name, ".ghe.com")
}

// limitsWrites reports whether the service wants writes a second apart. Self-hosted forges do not.
func (h host) limitsWrites() bool {
	return h.name == githubCom || h.name == gitlabCom || h.isTenant()
}

func (h host) webURL() string {
	if h.plain {
		return "http://" + h.name + h.prefix
	}
	return "https://" + h.name + h.prefix
}

func (h host) apiURL() string {
	switch {
	case h.name == githubCom || h.isTenant():
		return "https://api." + h.name + "/"
	case h.kind == protocol.ForgeGitLab:
		return h.webURL() + "/api/v4/"
	case h.kind == protocol.ForgeGitea:
		return h.webURL() + "/api/v1/"
	default:
		return h.webURL() + "/api/v3/"
	}
}

// creationURL is the page that opens a pull request for a branch of head.
func (h host) creationURL(target, head repository, branch string) string {
	if h.kind == protocol.ForgeGitLab {
		query := url.Values{"merge_request[source_branch]": {branch}}
		return h.webURL() + "/" + head.name + "/-/merge_requests/new?" + query.Encode()
	}
	if !target.is(head.repoRef) {
		owner, _ := head.split()
		branch = owner + ":" + branch
	}
	page := url.URL{Path: "/" + target.name + "/compare/" + target.defaultBranch + "..." + branch}
	if h.kind == protocol.ForgeGitHub {
		page.RawQuery = "expand=1"
	}
	return h.webURL() + page.String()
}
