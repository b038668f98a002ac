package gitlink

import (
	"context"
	"errors"
	"os"
	"strings"
	"testing"

	"backstory/gitlink/gittest"
)

func TestRemotes(t *testing.T) {
	eachGit(t, func(t *testing.T, s *gittest.Sandbox) {
		repo := s.Repo("app")
		s.At(".").Append(".gitconfig", `[url "https://host.invalid/"]`, "insteadOf = h:", "insteadOf = host:",
			`[url "https://host.invalid/team/"]`, "insteadOf = h:t/", `[url "git@host.invalid:"]`, "pushInsteadOf = host:")
		repo.Append(".git/extra", `[remote "With.Dots"]`, "url = h:t/app", "url = h:mirror", "pushurl = h:fork/app")
		repo.Append(".git/config", "[include]", "path = extra", `[remote "origin"]`, "url = host:me/app",
			`[remote "web"]`, "url = https://me:"+"p@ss@host.invalid:8443/a@b.git", `[remote "ssh"]`, "url = ssh://git:"+"pass@host.invalid/a")
		equal(t, must(open(t, repo).Remotes(t.Context())), []Remote{
			{"With.Dots", "https://host.invalid/team/app", "https://host.invalid/fork/app"},
			{"origin", "https://host.invalid/me/app", "git@host.invalid:me/app"},
			{"web", "https://host.invalid:8443/a@b.git", "https://host.invalid:8443/a@b.git"},
			{"ssh", "ssh://git@host.invalid/a", "ssh://git@host.invalid/a"},
		})
		equal(t, len(must(openWithoutGit(t, repo).Remotes(t.Context()))), 3)
	})
}

func TestPushTarget(t *testing.T) {
	const (
		remotes = "remote.origin.url=/o remote.fork.url=/f "
		follows = remotes + "branch.feat.remote=origin branch.feat.merge=refs/heads/other "
	)
	for settings, want := range map[string]PushTarget{
		"user.name=x":                     {Branch: "feat"},
		"remote.only.url=/x":              {"only", "/x", "feat", "", ""},
		remotes:                           {"origin", "/o", "feat", "", ""},
		remotes + "branch.feat.remote=.":  {"origin", "/o", "feat", "", ""},
		follows:                           {"origin", "/o", "feat", "origin", "refs/heads/other"},
		follows + "push.default=upstream": {"origin", "/o", "other", "origin", "refs/heads/other"},
		follows + "push.default=upstream remote.pushdefault=fork":         {"fork", "/f", "feat", "origin", "refs/heads/other"},
		remotes + "remote.pushdefault=origin branch.feat.pushremote=fork": {"fork", "/f", "feat", "", ""},
		remotes + "remote.origin.push=+refs/heads/*:refs/heads/me/*":      {"origin", "/o", "me/feat", "", ""},
		remotes + "remote.origin.push=HEAD:refs/for/main":                 {"origin", "/o", "feat", "", ""},
		"branch.feat.pushremote=https://token@host.invalid/a":             {"https://host.invalid/a", "https://host.invalid/a", "feat", "", ""},
	} {
		var r Repo
		for pair := range strings.FieldsSeq(settings) {
			key, value, _ := strings.Cut(pair, "=")
			r.settings = append(r.settings, setting{key, value})
		}
		if got := must(r.PushTarget(t.Context(), "feat")); got != want {
			t.Errorf("%s:\ngot  %+v\nwant %+v", settings, got, want)
		}
	}
}

func TestOpenFiles(t *testing.T) {
	t.Parallel()
	s, ctx := gittest.New(t), t.Context()
	far := func(repo *gittest.Repo) *Repo {
		return OpenFiles("far://away", func(_ context.Context, name string) ([]byte, error) { return os.ReadFile(repo.Path(name)) })
	}
	app := s.Repo("app")
	app.Git("remote", "add", "origin", "https://token@host.invalid/app")
	app.Git("config", "branch.main.rebase", "merges")
	for branch, repo := range map[string]*gittest.Repo{"main": app, "tax": app.Worktree("tree", "tax")} {
		r := far(repo)
		equal(t, must(r.Head(ctx)), Head{Branch: branch})
		equal(t, branchAt(NewTimeline(whole(r.HeadLog(ctx)), must(r.Head(ctx)), nil), soon(s)), branch)
		equal(t, must(r.PushTarget(ctx, branch)), PushTarget{Remote: "origin", URL: "https://host.invalid/app", Branch: branch})
		equal(t, len(whole(r.BranchLog(ctx, branch))), 1)
		for name, err := range readObjectsAndRefs(ctx, r) {
			if !errors.Is(err, ErrUnavailable) && name != "BranchLog" {
				t.Errorf("%s: %v", name, err)
			}
		}
		equal(t, r.Close(), nil)
	}
	_, err := far(s.At("nothing")).Head(ctx)
	equal(t, errors.Is(err, ErrNoCheckout), true)
}
