package forge

import (
	"fmt"
	"testing"

	"backstory/protocol"
	"backstory/sidecar/internal/dev/forgetest"
)

// fork makes origin a fork of acme/app, and returns the parent as a remote.
func (r *rig) fork() Remote {
	upstream := Remote{"upstream", r.query.Remotes[0].URL}
	r.query.Remotes = []Remote{{"origin", r.forge.AddRepo(forgetest.Repo{Name: "dev/app", Parent: "acme/app", Public: true})}}
	return upstream
}

func TestFindPassesOverLookAlikes(t *testing.T) {
	onEachForge(t, func(r *rig) {
		r.forge.AddRepo(forgetest.Repo{Name: "other/app", Parent: "acme/app"})
		r.forge.AddPull(forgetest.Pull{Repo: "acme/app", Head: "tax", Closed: true})
		r.forge.AddPull(forgetest.Pull{Repo: "acme/app", Head: "tax", Base: "develop"})
		r.forge.AddPull(forgetest.Pull{Repo: "acme/app", Head: "tax", HeadRepo: "other/app"})
		r.forge.AddPull(forgetest.Pull{Repo: "acme/app", Head: "tax", HeadRepo: "deleted/app"})
		for i := range 120 {
			r.forge.AddPull(forgetest.Pull{Repo: "acme/app", Head: fmt.Sprint("tax", i)})
		}
		if found := r.finds("acme/app", 2); found.BaseBranch != "develop" || found.BaseRemote != "origin" || found.Public || found.URL == "" {
			r.Errorf("got %+v", found)
		}
	})
}

func TestFindFromAFork(t *testing.T) {
	onEachForge(t, func(r *rig) {
		upstream := r.fork()
		r.forge.AddPull(forgetest.Pull{Repo: "acme/app", Head: "tax", Author: forgetest.Someone})
		r.forge.AddPull(forgetest.Pull{Repo: "acme/app", Head: "tax", HeadRepo: "dev/app"})
		if found := r.finds("acme/app", 2); found.BaseRemote != "" || found.Public {
			r.Errorf("without upstream: %+v", found)
		}
		r.query.Remotes = append(r.query.Remotes, upstream, Remote{"stale", "http://" + r.forge.Host + "/gone/app"})
		if found := r.finds("acme/app", 2); found.BaseRemote != "upstream" {
			r.Errorf("with upstream: %+v", found)
		}
	})
}

func TestAnotherRemotesBranchCountsOnlyIfThePullRequestIsOurs(t *testing.T) {
	onEachForge(t, func(r *rig) {
		r.query.Remotes = append(r.query.Remotes, Remote{"fork", r.forge.AddRepo(forgetest.Repo{Name: "dev/app", Parent: "acme/app"})})
		r.forge.AddPull(forgetest.Pull{Repo: "acme/app", Head: "tax", HeadRepo: "dev/app", Author: forgetest.Someone})
		r.failsToFind(protocol.ProblemNoPullRequest)
		r.finds("acme/app", r.forge.AddPull(forgetest.Pull{Repo: "acme/app", Head: "tax", HeadRepo: "dev/app"}))
	})
}

func TestFindInNestedGroups(t *testing.T) {
	r := newRig(t, forgetest.Start(t, protocol.ForgeGitLab))
	r.query.Remotes[0].URL = r.forge.AddRepo(forgetest.Repo{Name: "acme/shop/back.end", Public: true})
	found := r.finds("acme/shop/back.end", r.forge.AddPull(forgetest.Pull{Repo: "acme/shop/back.end", Head: "tax"}))
	if !found.Public {
		t.Error("the project is public")
	}
	r.publishes(found, rendered(t, "Tax", 1))
}

func TestFindTriesNamesInOrder(t *testing.T) {
	r := onGitHub(t)
	r.query.Branches = []string{"dev/tax", "tax"}
	r.finds("acme/app", r.forge.AddPull(forgetest.Pull{Repo: "acme/app", Head: "tax"}))
	r.finds("acme/app", r.forge.AddPull(forgetest.Pull{Repo: "acme/app", Head: "dev/tax"}))
}

func TestSeveralMatchesAreLeftToTheUser(t *testing.T) {
	onEachForge(t, func(r *rig) {
		r.fork()
		r.forge.AddPull(forgetest.Pull{Repo: "acme/app", Head: "tax", HeadRepo: "dev/app"})
		r.forge.AddPull(forgetest.Pull{Repo: "dev/app", Head: "tax"})
		choices := r.failsToFind(protocol.ProblemSeveralPullRequests, "acme/app#1", "dev/app#1", "--pr").PullRequests
		r.query.Number = 1
		r.failsToFind(protocol.ProblemSeveralPullRequests)
		r.query.Repo = "dev/app"
		r.finds("dev/app", 1)
		r.query.Number, r.query.Repo, r.query.Preferred = 0, "", &choices[0]
		r.finds("acme/app", 1)
	})
}

func TestNoPullRequestAndAClosedOne(t *testing.T) {
	onEachForge(t, func(r *rig) {
		if problem := r.failsToFind(protocol.ProblemNoPullRequest, "tax", "pull request"); problem.URL == "" {
			r.Error("no page is offered")
		}
		found := r.open()
		r.forge.ClosePull("acme/app", 1)
		wantProblem(r.T, found.CheckOpen(r.Context()), protocol.ProblemClosedPullRequest)
		r.failsToFind(protocol.ProblemClosedPullRequest, "acme/app#1", "reopen")
		r.query.Number = 1
		r.failsToFind(protocol.ProblemClosedPullRequest)
		r.query.Closed = true
		r.finds("acme/app", 1)
		r.query.Number = 7
		r.failsToFind(protocol.ProblemNoPullRequest, "#7")
	})
}

func TestAnUnnamedHostGetsNoRequest(t *testing.T) {
	r := onGitHub(t)
	r.env["GH_HOST"], r.env["GH_TOKEN"] = forgetest.Start(t, protocol.ForgeGitHub).Host, forgetest.Token
	r.failsToFind(protocol.ProblemUnknownHost, r.forge.Host, "GH_HOST")
	if requests := r.forge.Requests(""); len(requests) > 0 {
		t.Errorf("sent %v", requests)
	}
}

func TestNoRemoteNoBranchAndAHiddenRepository(t *testing.T) {
	r := onGitHub(t)
	r.query.Branches = nil
	r.failsToFind(protocol.ProblemNoBranch)
	r.query.Remotes[0].URL = "http://" + r.forge.Host + "/secret/app"
	r.failsToFind(protocol.ProblemForgeToken, "secret/app")
	r.query.Remotes = nil
	r.failsToFind(protocol.ProblemNoPullRequest, "no remote")
}
