package gitlink

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"
)

// A Remote's URLs have insteadOf applied and credentials removed.
type Remote struct {
	Name    string
	URL     string
	PushURL string // equal to URL unless pushurl or pushInsteadOf says otherwise
}

// A PushTarget says where a local branch is published.
type PushTarget struct {
	Remote string // a remote's name, or a URL where the configuration gives one; "" if there is none
	URL    string // where a push to Remote goes, without credentials
	Branch string // the branch's name there

	// The branch that it pulls from, if set. It may be the base (refs/heads/main), the
	// branch itself under another name, or a pull request (refs/pull/1/head).
	UpstreamRemote, UpstreamRef string
}

// Remotes returns the remotes that have a URL, in the order of the configuration.
func (r *Repo) Remotes(ctx context.Context) ([]Remote, error) {
	settings, err := r.config(ctx)
	return settings.remotes(), err
}

// PushTarget returns where git push would send a branch.
func (r *Repo) PushTarget(ctx context.Context, branch string) (PushTarget, error) {
	c, err := r.config(ctx)
	if err != nil {
		return PushTarget{}, err
	}
	section := "branch." + branch
	upstream, merge := c.last(section+".remote"), c.last(section+".merge")
	if upstream == "." { // it follows a local branch
		upstream, merge = "", ""
	}
	remote := cmp.Or(c.last(section+".pushremote"), c.last("remote.pushdefault"), upstream, c.defaultRemote())
	target := PushTarget{
		Remote: withoutCredentials(remote), URL: c.remote(remote).PushURL, Branch: branch,
		UpstreamRemote: withoutCredentials(upstream), UpstreamRef: merge,
	}
	mode := c.last("push.default")
	if name, ok := mapRefspecs(c.all("remote."+remote+".push"), branch); ok {
		target.Branch = name
	} else if name, ok := branchOf(merge); ok && remote == upstream && (mode == "upstream" || mode == "tracking") {
		target.Branch = name
	}
	return target, nil
}

func (c config) remotes() []Remote {
	var remotes []Remote
	for _, s := range c {
		name, ok := s.subsection("remote", "url")
		if ok && s.value != "" && !slices.ContainsFunc(remotes, func(r Remote) bool { return r.Name == name }) {
			remotes = append(remotes, c.remote(name))
		}
	}
	return remotes
}

func (c config) defaultRemote() string {
	remotes := c.remotes()
	switch {
	case len(remotes) == 1:
		return remotes[0].Name
	case slices.ContainsFunc(remotes, func(r Remote) bool { return r.Name == "origin" }):
		return "origin"
	}
	return ""
}

// remote looks up a remote by name. As in git, an unknown name is itself a URL.
func (c config) remote(name string) Remote {
	given := cmp.Or(cmp.Or(c.all("remote."+name+".url")...), name)
	url, _ := c.rewrite(given, "insteadof")
	push := url
	if explicit := cmp.Or(c.all("remote." + name + ".pushurl")...); explicit != "" {
		push, _ = c.rewrite(explicit, "insteadof")
	} else if rewritten, ok := c.rewrite(given, "pushinsteadof"); ok {
		push = rewritten
	}
	return Remote{Name: name, URL: withoutCredentials(url), PushURL: withoutCredentials(push)}
}

// rewrite applies the longest url.<base>.<rule> that matches.
func (c config) rewrite(url, rule string) (string, bool) {
	rewritten, longest := url, 0
	for _, s := range c {
		if base, ok := s.subsection("url", rule); ok && len(s.value) > longest && strings.HasPrefix(url, s.value) {
			rewritten, longest = base+url[len(s.value):], len(s.value)
		}
	}
	return rewritten, longest > 0
}

// mapRefspecs returns the remote branch that the first matching push refspec sends branch to.
func mapRefspecs(refspecs []string, branch string) (string, bool) {
	for _, refspec := range refspecs {
		from, to, _ := strings.Cut(strings.TrimPrefix(refspec, "+"), ":")
		from, to = strings.TrimPrefix(from, "refs/heads/"), strings.TrimPrefix(to, "refs/heads/")
		if to == "" || strings.HasPrefix(to, "refs/") {
			continue
		}
		if from == branch || from == "HEAD" {
			return to, true
		}
		prefix, suffix, glob := strings.Cut(from, "*")
		rest, hasPrefix := strings.CutPrefix(branch, prefix)
		if middle, hasSuffix := strings.CutSuffix(rest, suffix); glob && hasPrefix && hasSuffix {
			return strings.Replace(to, "*", middle, 1), true
		}
	}
	return "", false
}

var (
	sshPassword = regexp.MustCompile(`(?i)(ssh://[^/:@\s]*):[^/\s]*@`)
	webUser     = regexp.MustCompile(`(?i)((?:https?|ftps?|git)://)[^/\s]*@`)
	webQuery    = regexp.MustCompile(`(?i)(https?://[^?\s]*)\?\S*[^\s:]`)
)

// withoutCredentials cleans every URL in text. Over HTTP the user name is often the token, so it goes too.
func withoutCredentials(text string) string {
	if !strings.Contains(text, "://") {
		return text
	}
	text = sshPassword.ReplaceAllString(text, "$1@")
	return webQuery.ReplaceAllString(webUser.ReplaceAllString(text, "$1"), "$1")
}
