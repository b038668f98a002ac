package review_test

import (
	"strings"
	"testing"
	"time"

	"backstory/protocol"
	"backstory/sidecar/internal/dev/apptest"
	"backstory/sidecar/internal/dev/forgetest"
)

// shiftedLines is taxLines once moveMainOn has put a line above them.
var shiftedLines = []string{"6-9 me: Charge tax per state", "10-13 me: Round half up"}

func (p *pair) moveMainOn() {
	p.Repo.Git("switch", "-q", "main")
	p.Repo.Write("tax.go", "package shop\n"+p.Repo.Read("tax.go"))
	p.Repo.Commit("Name the package")
}

// merges are a forge's three buttons. Each returns the commit that the forge then names.
var merges = map[string]func(*pair) string{
	"merge": func(p *pair) string {
		p.Repo.Git("merge", "--no-ff", "-m", "Merge", "tax")
		return p.Repo.Rev("HEAD")
	},
	"squash": func(p *pair) string {
		p.Repo.Git("merge", "--squash", "tax")
		return p.Repo.Commit("Charge tax")
	},
	"rebase": func(p *pair) string {
		p.Repo.Git("cherry-pick", "main..tax")
		return p.Repo.Rev("HEAD")
	},
}

func TestLinesAreFollowedThroughLaterCommitsAndEdits(t *testing.T) {
	p := underReview(t)
	p.fetch()
	p.clone.Write("tax.go", "package shop\n"+p.clone.Read("tax.go"))
	apptest.Equal(t, p.blame("tax.go"), shiftedLines)
	p.clone.Append("tax.go", apptest.Code("byHand")...)
	p.clone.Commit("Go on by hand")
	p.clone.Git("mv", "tax.go", "levy.go")
	p.clone.Commit("Rename")
	apptest.Equal(t, p.blame("levy.go"), shiftedLines)

	p.clone.Write("levy.go", strings.Replace(p.clone.Read("levy.go"), "func tax(cart ", "func tax(basket ", 1))
	apptest.Equal(t, p.blame("levy.go"), []string{"6-6 me: Charge tax per state (changed)", "7-9 me: Charge tax per state", "10-13 me: Round half up"})
}

func TestLinesAreFoundAfterARebaseThatTheCommentDoesNotDescribe(t *testing.T) {
	p := newPair(t, protocol.ForgeGitHub)
	p.forge.AddPull(forgetest.Pull{Repo: "acme/app", Head: "tax"})
	p.attach(protocol.AttachParams{})
	p.moveMainOn()
	p.Repo.Git("rebase", "main", "tax")
	p.pull("tax")
	p.fetch()
	apptest.Equal(t, p.blame("tax.go"), shiftedLines)
}

func TestWhatWasFetchedSurvivesTheMerge(t *testing.T) {
	for name, merge := range merges {
		t.Run(name, func(t *testing.T) {
			p := underReview(t)
			p.fetch()
			p.moveMainOn()
			merge(p)
			p.pull("main")
			apptest.Equal(t, p.blame("tax.go"), shiftedLines)
			apptest.Equal(t, p.listed(), nil)
		})
	}
}

func TestWhyGoesFromALineOnMainToItsPullRequest(t *testing.T) {
	for _, kind := range forgetest.Kinds {
		for name, merge := range merges {
			t.Run(string(kind)+" "+name, func(t *testing.T) {
				p := newPair(t, kind)
				p.forge.AddPull(forgetest.Pull{Repo: "acme/app", Head: "tax"})
				p.attach(protocol.AttachParams{})
				p.moveMainOn()
				p.forge.MergePull("acme/app", 1, merge(p))
				p.Repo.Git("branch", "-D", "tax")
				p.Git.Advance(200 * 24 * time.Hour)
				p.Repo.Append("tax.go", apptest.Code("byHand")...)
				p.Repo.Commit("Months later")
				p.pull("main")

				asked := len(p.forge.Requests(""))
				apptest.Equal(t, p.why(7, false).Writers, []protocol.Writer{})
				apptest.Equal(t, len(p.forge.Requests("")), asked)
				apptest.Equal(t, p.why(7, true).Writers[0].Request, "Charge tax per state")
				apptest.Equal(t, p.blame("tax.go"), shiftedLines)

				byHand := p.why(15, true)
				apptest.Equal(t, byHand.Writers, []protocol.Writer{})
				p.says(byHand.Warnings, "no pull request that brought the commit")
			})
		}
	}
}

func TestWhyLooksInTheBranchsOpenPullRequest(t *testing.T) {
	p := underReview(t)
	apptest.Equal(t, p.why(10, true).Writers[0].Request, "Round half up")
	p.clone.Append("tax.go", "var uncommitted = true")
	p.says(p.why(13, true).Warnings, "No commit")
}

func TestEqualLinesOfAnotherBranchAreNotTheAuthors(t *testing.T) {
	p := underReview(t)
	p.fetch()
	p.clone.Git("switch", "-q", "-c", "mine", "main")
	p.clone.Append("tax.go", apptest.Code("tax")...)
	p.clone.Commit("Type half of it by hand")
	apptest.Equal(t, p.blame("tax.go"), nil)
}

func TestACopyOfTheCommentCannotClaimLinesThatWereMerged(t *testing.T) {
	for name, merge := range merges {
		for _, state := range []string{"open", "merged"} {
			t.Run(name+" "+state, func(t *testing.T) {
				p := underReview(t)
				p.moveMainOn()
				p.forge.MergePull("acme/app", 1, merge(p))
				if p.copyToAnotherPull(); state == "merged" {
					p.Repo.Append("README.md", "A typo is gone.")
					p.forge.MergePull("acme/app", 2, p.Repo.Commit("Fix a typo"))
				}
				p.pull("main")
				_, err := p.tryFetch(2)
				apptest.Must(t, err)
				apptest.Equal(t, p.blame("tax.go"), nil)
				apptest.Equal(t, p.why(11, true).Writers[0].Request, "Round half up")
			})
		}
	}
}

func TestAFileThatWasRenamedAfterTheCommentIsFound(t *testing.T) {
	for name, rewrite := range map[string]func(*pair){
		"by the base, before a rebase": func(p *pair) {
			p.Repo.Git("switch", "-q", "main")
			p.Repo.Git("mv", "tax.go", "levy.go")
			p.Repo.Commit("Rename")
			p.Repo.Git("rebase", "main", "tax")
		},
		"in an amended commit": func(p *pair) {
			p.Repo.Git("mv", "tax.go", "levy.go")
			p.Repo.Git("commit", "--amend", "--no-edit")
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := underReview(t)
			rewrite(p)
			p.pull("tax")
			p.fetch()
			apptest.Equal(t, p.blame("levy.go"), taxLines)
		})
	}
}
