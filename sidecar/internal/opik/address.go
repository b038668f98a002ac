package opik

import (
	"net"
	"net/url"
	"slices"
	"strings"

	"backstory/protocol"
)

const cloudURL = "https://www.comet.com/opik/api"

// address is what a pasted URL says.
type address struct {
	api string
	// workspace is known when the URL is that of a page in Opik.
	workspace string
}

// workspacePages follow the workspace's name in the address of a page.
var workspacePages = []string{"projects", "home", "get-started", "quickstart", "experiments", "datasets", "prompts", "configuration"}

// parseAddress accepts the API's address, the site's, or that of a page, with or without a scheme.
func parseAddress(pasted string) (address, error) {
	u, err := parseURL(pasted)
	if err != nil {
		return address{}, err
	}
	segments := strings.FieldsFunc(u.EscapedPath(), func(r rune) bool { return r == '/' })
	base, workspace := splitPath(segments)
	if u.Host == "comet.com" || u.Host == "www.comet.com" {
		if workspace == "" && len(base) == 2 && base[0] == "opik" {
			workspace = base[1]
		}
		return address{cloudURL, workspace}, nil
	}
	return address{strings.Join(slices.Concat([]string{u.Scheme + "://" + u.Host}, base, []string{"api"}), "/"), workspace}, nil
}

// splitPath finds the segments under which Opik is served.
func splitPath(segments []string) (base []string, workspace string) {
	for i, segment := range segments {
		if segment == "api" && (i == len(segments)-1 || segments[i+1] == "v1" || segments[i+1] == "is-alive") {
			return segments[:i], ""
		}
	}
	for i, segment := range segments {
		if i > 0 && slices.Contains(workspacePages, segment) {
			workspace, _ = url.PathUnescape(segments[i-1]) // it came from a parsed URL
			return segments[:i-1], workspace
		}
	}
	return segments, ""
}

// parseURL never quotes its input, which may be a key pasted into the wrong field.
func parseURL(pasted string) (*url.URL, error) {
	schemeless := !strings.Contains(pasted, "://")
	if schemeless {
		pasted = "https://" + pasted
	}
	u, err := url.Parse(pasted)
	if err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https" {
		return nil, protocol.NewProblem(protocol.ProblemInvalid, "The Opik URL is not a web address. Give one such as http://localhost:5173 or https://www.comet.com/opik.")
	}
	if u.User != nil {
		return nil, protocol.NewProblem(protocol.ProblemInvalid, "The Opik URL holds a user name or password. Remove it, and give an API key instead.")
	}
	u.Host = strings.ToLower(u.Host)
	if schemeless && (u.Hostname() == "localhost" || net.ParseIP(u.Hostname()).IsLoopback()) {
		u.Scheme = "http"
	}
	u.Host = strings.TrimSuffix(u.Host, map[string]string{"http": ":80", "https": ":443"}[u.Scheme])
	return u, nil
}

// hostOf is the host that a URL leads to, or "" if it is not valid.
func hostOf(pasted string) string {
	where, err := parseAddress(pasted)
	if err != nil {
		return ""
	}
	_, rest, _ := strings.Cut(where.api, "://")
	host, _, _ := strings.Cut(rest, "/")
	return host
}

// ProjectPage is the address of a project's page in Opik.
type ProjectPage string

func (c Config) projectPage(workspace, projectID string) ProjectPage {
	site := strings.TrimSuffix(c.URL, "/api")
	return ProjectPage(site + "/" + url.PathEscape(workspace) + "/projects/" + url.PathEscape(projectID))
}

// Thread is the address of a chat's thread, whatever its age. Every version of Opik's interface has /traces, and the
// newest forwards it to /logs. Older ones choose the list by `type`, and later ones by `tab` and `logsType`.
func (p ProjectPage) Thread(chatID string) string {
	return string(p) + "/traces?tab=logs&logsType=threads&type=threads&thread=" + url.QueryEscape(chatID) + "&time_range=alltime" //nolint:misspell // Opik's word
}
