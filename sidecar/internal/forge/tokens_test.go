package forge

import (
	"context"
	"net/http"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"backstory/protocol"
	"backstory/sidecar/internal/dev/forgetest"
	"backstory/sidecar/internal/lists"
	"backstory/sidecar/internal/render"
)

func TestTokensAreBoundToTheirHost(t *testing.T) {
	settings := []protocol.ForgeHost{
		{Kind: protocol.ForgeGitHub, Host: "hub.example"}, {Kind: protocol.ForgeGitHub, Host: "acme.ghe.com"},
		{Kind: protocol.ForgeGitLab, Host: "lab.example"}, {Kind: protocol.ForgeGitea, Host: "tea.example"},
	}
	for _, test := range []struct{ hosts, want map[string]string }{
		{nil, map[string]string{"github.com": "GH_TOKEN GITHUB_TOKEN", "gitlab.com": "GITLAB_TOKEN"}},
		{
			map[string]string{"GH_HOST": "hub.example", "GITLAB_HOST": "lab.example", "GITEA_HOST": "tea.example"},
			map[string]string{
				"github.com": "GH_TOKEN GITHUB_TOKEN", "hub.example": "GH_ENTERPRISE_TOKEN GITHUB_ENTERPRISE_TOKEN",
				"lab.example": "GITLAB_TOKEN", "tea.example": "GITEA_TOKEN",
			},
		},
		{
			map[string]string{"GH_HOST": "acme.ghe.com", "GITLAB_HOST": "not a host"},
			map[string]string{"acme.ghe.com": "GH_TOKEN GITHUB_TOKEN GH_ENTERPRISE_TOKEN GITHUB_ENTERPRISE_TOKEN"},
		},
	} {
		client := New(Options{Hosts: settings, Getenv: func(name string) string {
			if strings.HasSuffix(name, "_TOKEN") {
				return name
			}
			return test.hosts[name]
		}})
		for _, h := range client.hosts {
			if got := strings.Join(slices.Collect(client.tokens(t.Context(), h)), " "); got != test.want[h.name] {
				t.Errorf("with %v, %s gets %q; want %q", test.hosts, h.name, got, test.want[h.name])
			}
		}
	}
}

func TestTheNextTokenIsTried(t *testing.T) {
	r := onGitHub(t)
	r.env["GH_ENTERPRISE_TOKEN"] = "from-the-environment"
	r.options.SavedTokens = func(context.Context, string) []string { return []string{"from-the-editor", "from-the-editor"} }
	r.options.GhToken = func(context.Context, string) string { return forgetest.Token }
	r.publishes(r.open(), rendered(t, "Tax", 1))
	var tried []string
	for _, request := range r.forge.Requests("") {
		tried = append(tried, request.Token)
	}
	if want := []string{"from-the-editor", "from-the-environment", forgetest.Token}; !slices.Equal(slices.Compact(tried), want) {
		t.Errorf("tried %v; want %v", tried, want)
	}
}

func TestATokenWithoutTheScopeGivesWayOnlyToTheSameAccount(t *testing.T) {
	onEachForge(t, func(r *rig) {
		saved := []string{"expired", forgetest.ReadOnlyToken, forgetest.SomeonesToken}
		r.options.SavedTokens = func(context.Context, string) []string { return saved }
		for name := range r.env {
			if strings.HasSuffix(name, "TOKEN") {
				delete(r.env, name)
			}
		}
		pull, comments := r.open(), rendered(r.T, "Tax", 1)
		_, err := pull.Publish(r.Context(), comments)
		wantProblem(r.T, err, protocol.ProblemForgeToken, r.forge.Host, "scope", "acme/app#1")
		saved = append(saved, forgetest.Token)
		r.publishes(pull, comments)
		if bodies := r.forge.Bodies(forgetest.Someone); len(bodies) > 0 {
			r.Errorf("posted as another account: %q", bodies)
		}
	})
}

func TestMissingAndWrongTokens(t *testing.T) {
	r := onGitHub(t)
	r.env["GH_ENTERPRISE_TOKEN"], r.env["GH_TOKEN"] = "", forgetest.Token
	r.failsToFind(protocol.ProblemForgeToken, "no token", "GH_ENTERPRISE_TOKEN", "gh auth login")
	if requests := r.forge.Requests(""); len(requests) > 0 {
		t.Errorf("sent %v without a token", requests)
	}
	r.env["GH_ENTERPRISE_TOKEN"] = "a-wrong-one"
	r.forge.Fail(forgetest.Fault{Status: http.StatusUnauthorized, Message: "\x1b[31ma-wrong-one\nis unknown"})
	if problem := r.failsToFind(protocol.ProblemForgeToken, "rejected"); strings.ContainsAny(problem.Message, "\x1b\n") || strings.Contains(problem.Message, "a-wrong-one") {
		t.Errorf("the message repeats too much: %q", problem.Message)
	}
}

func TestGhIsAskedForOneHostAndSeesNoOtherToken(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the stand-in for gh is a shell script")
	}
	t.Setenv("GH_ENTERPRISE_TOKEN", "another-hosts")
	program := filepath.Join(t.TempDir(), "gh")
	writeFile(t, program, "#!/bin/sh\n[ \"$*\" = 'auth token --hostname hub.example' ] && echo \"login$GH_ENTERPRISE_TOKEN\"\n")
	for host, want := range map[string]string{"hub.example": "login", "other.example": ""} {
		if got := GhToken(t.Context(), program, host); got != want {
			t.Errorf("%s: got %q; want %q", host, got, want)
		}
	}
}

func TestAnAppsTokenKeepsItsOwnComment(t *testing.T) {
	for name, variable := range map[string]string{githubCom: "GITHUB_TOKEN", "forge.invalid": "GH_ENTERPRISE_TOKEN"} {
		r := newRig(t, forgetest.New(protocol.ForgeGitHub, name))
		r.options.HTTP, r.env[variable] = &http.Client{Transport: r.forge}, forgetest.AppToken
		r.forge.AddPull(forgetest.Pull{Repo: "acme/app", Head: "tax"})
		authors := rendered(t, "the author's", 1)[0].String()
		r.forge.AddComment("acme/app", 1, forgetest.Me, authors)
		for _, comments := range [][]render.Comment{rendered(t, "first", 1), rendered(t, "second", 1), nil} {
			_, err := r.finds("acme/app", 1).Publish(t.Context(), comments)
			if got := r.forge.Bodies(forgetest.Bot); err != nil || !slices.Equal(got, lists.Map(comments, render.Comment.String)) {
				t.Fatalf("%s has %d comments of the app's, %v; want %d", name, len(got), err, len(comments))
			}
		}

		r.forge.Fail(forgetest.Fault{Match: "graphql", Status: http.StatusNotFound})
		pull := r.finds("acme/app", 1)
		_, err := pull.Publish(t.Context(), nil)
		wantProblem(t, err, protocol.ProblemForgeToken, "App or of Actions", "a person's token")
		if fetched, err := pull.AuthorComments(t.Context()); err != nil || !slices.Equal(fetched, []string{authors}) {
			t.Errorf("fetched %d comments, %v; want the author's", len(fetched), err)
		}
	}
}

func TestSingleSignOnAsksForANewSignIn(t *testing.T) {
	r := onGitHub(t)
	r.forge.Fail(forgetest.Fault{Match: "/repos/", Status: http.StatusForbidden, Message: "Resource protected by organization SAML enforcement."})
	r.failsToFind(protocol.ProblemForgeToken, "single sign-on", "sign in again")
}
