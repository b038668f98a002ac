package forge

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"backstory/protocol"
	"backstory/sidecar/internal/dev/forgetest"
	"backstory/sidecar/internal/location"
)

func writeFile(t *testing.T, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o700); err != nil {
		t.Fatal(err)
	}
}

func TestRemotesLeadToTheirAPI(t *testing.T) {
	home := t.TempDir()
	writeFile(t, filepath.Join(home, ".ssh", "config"), `Include conf.d/* ~/more-hosts
Match exec "exit 1"
  HostName wrong.example
Host work personal # two accounts
	HostName=GitHub.com
Host github.com
  Hostname ssh.github.com
Host gitea.example
  HostName 192.0.2.7
Host short
  HostName %h.ghe.com
Match host matched,other
  HostName gitlab.com
Host door
  HostName door.example
Host away
  HostName elsewhere.example
`)
	writeFile(t, filepath.Join(home, ".ssh", "conf.d", "lab"), "Host lab\r\n  HostName \"gitlab.example\"\r\n")
	writeFile(t, filepath.Join(home, "more-hosts"), "Include ~/more-hosts\nHost tea\nHostName gitea.example\n")
	env := map[string]string{"GH_HOST": "127.0.0.1:8080", "GITLAB_HOST": "https://GitLab.example/lab/", "GITEA_HOST": "gitea.example:3000", "GITLAB_SSH_HOST": "shell.example"}
	client := New(Options{Home: home, Getenv: func(name string) string { return env[name] }, Hosts: []protocol.ForgeHost{
		{Kind: protocol.ForgeGitHub, Host: "short.ghe.com"}, {Kind: protocol.ForgeGitea, Host: "[::1]:3000"}, {Kind: "bitbucket", Host: "bucket.example"},
		{Kind: protocol.ForgeGitLab, Host: "lab.example:8443"},
	}, SSHHosts: []protocol.SSHHost{
		{Host: "git@Door.example:2222", Forge: "https://lab.example:8443/"}, {Host: "relay.example", Forge: "github.com"}, {Host: "stray.example", Forge: "unnamed.example"},
	}})
	const github = "https://api.github.com/ acme/app"
	for remote, want := range map[string]string{
		"https://github.com/acme/app.git":              github,
		"https://user:secret@GitHub.com:443/acme/app/": github,
		"http://www.github.com/acme/app.git/":          github,
		"git@github.com:acme/app.git":                  github,
		"github.com:/acme/app":                         github,
		"ssh://git@ssh.github.com:443/acme/app.git":    github,
		"git+ssh://git@github.com/acme/app":            github,
		"git://github.com/acme/app.git":                github,
		"git@work:acme/app.git":                        github,
		"ssh://personal/acme/app":                      github,
		"short:acme/app":                               "https://api.short.ghe.com/ acme/app",
		"git@gitlab.com:group/sub/app.git":             "https://gitlab.com/api/v4/ group/sub/app",
		"matched:group/app":                            "https://gitlab.com/api/v4/ group/app",
		"https://gitlab.example/lab/group/sub/app.git": "https://gitlab.example/lab/api/v4/ group/sub/app",
		"lab:lab/app.git":                              "https://gitlab.example/lab/api/v4/ lab/app",
		"http://gitea.example:3000/acme/app.js.git":    "https://gitea.example:3000/api/v1/ acme/app.js",
		"ssh://git@gitea.example:2222/acme/app.git":    "https://gitea.example:3000/api/v1/ acme/app",
		"tea:acme/app":                                 "https://gitea.example:3000/api/v1/ acme/app",
		"http://127.0.0.1:8080/acme/app.git":           "http://127.0.0.1:8080/api/v3/ acme/app",
		"https://127.0.0.1:8080/acme/app.git":          "https://127.0.0.1:8080/api/v3/ acme/app",
		"git@127.0.0.1:acme/app.git":                   "https://127.0.0.1:8080/api/v3/ acme/app",
		"http://[::1]:3000/acme/app":                   "http://[::1]:3000/api/v1/ acme/app",
		"git@[::1]:acme/app":                           "https://[::1]:3000/api/v1/ acme/app",
		"http://127.0.0.1:8081/acme/app.git":           "unknown 127.0.0.1:8081",
		"http://localhost:8080/acme/app.git":           "unknown localhost:8080",
		"https://github.com.example/acme/app":          "unknown github.com.example",
		"https://github.com@other.example/acme/app":    "unknown other.example",
		"https://bucket.example/acme/app":              "unknown bucket.example",
		"ssh://git@altssh.gitlab.com:443/group/app":    "https://gitlab.com/api/v4/ group/app",
		"git@ssh.gitlab.example:group/app":             "https://gitlab.example/lab/api/v4/ group/app",
		"ssh://git@shell.example:2222/group/app":       "https://gitlab.example/lab/api/v4/ group/app",
		"git@door.example:acme/app":                    "https://lab.example:8443/api/v4/ acme/app",
		"door:acme/app":                                "https://lab.example:8443/api/v4/ acme/app",
		"git@relay.example:acme/app":                   github,
		"https://relay.example/acme/app":               "unknown relay.example",
		"https://ssh.gitlab.example/group/app":         "unknown ssh.gitlab.example",
		"git@pages.gitlab.example:group/app":           "unknown pages.gitlab.example",
		"git@ssh.unnamed.example:acme/app":             "unknown ssh.unnamed.example",
		"git@stray.example:acme/app":                   "unknown stray.example",
		"away:acme/app":                                "unknown elsewhere.example",
		"https://github.com/acme/../../user":           "none",
		"https://github.com/acme/app%3Fx=1":            "none",
		"https://github.com/acme":                      "none",
		"/srv/git/app.git":                             "none",
		"../a:b/app":                                   "none",
		`C:\code\app`:                                  "none",
		"C:/code/app":                                  "none",
		"file:///srv/git/app.git":                      "none",
		"ext::ssh github.com acme/app":                 "none",
		"":                                             "none",
	} {
		got := "none"
		if found, unknown := client.locations(Query{Remotes: []Remote{{"origin", remote}}}); len(found) > 0 {
			got = found[0].host.apiURL() + " " + found[0].repo
		} else if unknown != nil {
			got = "unknown " + wantProblem(t, unknown, protocol.ProblemUnknownHost).Host
		}
		if got != want {
			t.Errorf("%s leads to %s; want %s", remote, got, want)
		}
	}
}

func TestCreationURL(t *testing.T) {
	parent := repository{repoRef: repoRef{name: "acme/app"}, defaultBranch: "main"}
	fork := repository{repoRef: repoRef{name: "dev/app"}}
	for _, test := range []struct {
		host host
		head repository
		want string
	}{
		{host{kind: protocol.ForgeGitHub, name: githubCom}, parent, "https://github.com/acme/app/compare/main...fix/%2312?expand=1"},
		{host{kind: protocol.ForgeGitea, name: "gitea.example"}, fork, "https://gitea.example/acme/app/compare/main...dev:fix/%2312"},
		{host{kind: protocol.ForgeGitLab, name: gitlabCom}, fork, "https://gitlab.com/dev/app/-/merge_requests/new?merge_request%5Bsource_branch%5D=fix%2F%2312"},
	} {
		if got := test.host.creationURL(parent, test.head, "fix/#12"); got != test.want {
			t.Errorf("got %s; want %s", got, test.want)
		}
	}
}

func TestAnSSHHostLeadsToItsForgeOnceItIsNamed(t *testing.T) {
	for _, kind := range forgetest.Kinds {
		r := newRig(t, forgetest.New(kind, "forge.invalid"))
		r.options.HTTP, r.query.Remotes = &http.Client{Transport: r.forge}, []Remote{{"origin", "ssh://git@shell.invalid:2222/acme/app.git"}}
		r.forge.AddPull(forgetest.Pull{Repo: "acme/app", Head: "tax"})
		if problem := r.failsToFind(protocol.ProblemUnknownHost, "GITLAB_SSH_HOST"); !problem.OverSSH || len(r.forge.Requests("")) > 0 {
			t.Errorf("got %+v after %v", problem, r.forge.Requests(""))
		}
		r.env[strings.Replace(host{kind: kind}.tokenSource().hostVariable, "_", "_SSH_", 1)] = "shell.invalid"
		r.finds("acme/app", 1)
		for _, request := range r.forge.Requests("") {
			if request.Host != "forge.invalid" {
				t.Errorf("%s went to %s", request.Call, request.Host)
			}
		}
	}
}

func TestAnSSHHostWithNoForgeBesideItChangesNothing(t *testing.T) {
	env := map[string]string{"GITLAB_SSH_HOST": "altssh.gitlab.com"}
	client := New(Options{Home: t.TempDir(), Getenv: func(name string) string { return env[name] }})
	remote, _ := location.ParseRemote("ssh://git@altssh.gitlab.com:443/group/app")
	if found, named := client.locate(remote); !named || found.host.name != gitlabCom {
		t.Errorf("got %+v", found)
	}
}
