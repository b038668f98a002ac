package gitlink

import (
	"testing"
	"time"

	"backstory/gitlink/gittest"
)

func lineageOf(t *testing.T, repo *gittest.Repo, name string) Lineage {
	return NewLineage(name, whole(open(t, repo).BranchLog(t.Context(), name)))
}

func TestLineage(t *testing.T) {
	eachRefFormat(t, func(t *testing.T, repo *gittest.Repo) {
		s := repo.Sandbox
		equal(t, lineageOf(t, repo, "main").Created, s.Now)
		repo.Git("switch", "-c", "wip")
		commitLine(repo, "old")
		repo.Git("switch", "main")
		repo.Git("branch", "-D", "wip")
		equal(t, lineageOf(t, repo, "wip"), Lineage{Name: "wip"})

		repo.Git("switch", "-c", "wip")
		created := s.Now
		made := Made{Hash: commitLine(repo, "new"), Branch: "wip", Time: s.Now}
		repo.Git("switch", "main")
		repo.Git("branch", "-m", "wip", "feat/tax")
		renames := []Rename{{From: "wip", To: "feat/tax", Time: s.Now}}
		lineage := lineageOf(t, repo, "feat/tax")
		equal(t, lineage, Lineage{Name: "feat/tax", Created: created, Renames: renames, Commits: []Made{made}})
		equal(t, timelineOf(t, repo).Renames(), renames)
		for when, want := range map[time.Time]string{created.Add(-time.Second): "", created: "wip", s.Now: "feat/tax"} {
			if name, ok := lineage.NameAt(when); ok != (want != "") || ok && name != want {
				t.Errorf("NameAt(%v) = %q, %v; want %q", when, name, ok, want)
			}
		}

		repo.Git("branch", "-c", "feat/tax", "copy")
		equal(t, lineageOf(t, repo, "copy"), Lineage{Name: "copy", Created: s.Now})
		for _, name := range []string{"feat", "copy/below", "../../HEAD", "--all"} {
			equal(t, lineageOf(t, repo, name), Lineage{Name: name})
		}
	})
}

func TestCommitsMadeOnABranch(t *testing.T) {
	eachRefFormat(t, func(t *testing.T, repo *gittest.Repo) {
		want := map[string]string{repo.Rev("HEAD"): "main"}
		clone := repo.Clone("clone")
		commitLine(clone, "theirs")
		repo.Git("switch", "-c", "feat")
		repo.Git("pull", clone.Root, "main")
		want[commitLine(repo, "a")] = "feat"
		repo.Git("commit", "--amend", "-m", "rebase (finish): returning to refs/heads/trap")
		want[repo.Rev("HEAD")] = "feat"
		repo.Git("switch", "-c", "picks", "main")
		repo.Git("cherry-pick", "--ff", "feat~1")
		for _, verb := range []string{"cherry-pick", "revert"} {
			repo.Git(verb, "--no-edit", "feat")
			want[repo.Rev("HEAD")] = "picks"
		}
		repo.Git("switch", "main")
		repo.Git("merge", "feat")
		repo.Git("merge", "picks")
		repo.Git("reset", "--hard", "picks")
		got := map[string]string{}
		for _, m := range timelineOf(t, repo).Commits() {
			got[m.Hash] = m.Branch
		}
		equal(t, got, want)
	})
}

func TestRebasedCommitsKeepTheirOrigins(t *testing.T) {
	eachRefFormat(t, func(t *testing.T, repo *gittest.Repo) {
		repo.Git("switch", "-c", "theirs")
		theirs := repo.Clone("clone")
		commitLine(theirs, "theirs")
		repo.Git("pull", theirs.Root, "theirs")
		for _, name := range []string{"lower", "upper"} {
			repo.Git("switch", "-c", name)
			repo.Append(name, name)
			repo.Commit("The same subject")
		}
		repo.Git("rebase", "--force-rebase", "main")
		repo.Git("rebase", "--force-rebase", "--apply", "main")
		origins := must(open(t, repo).Origins(t.Context(), timelineOf(t, repo).Commits()))
		for rev, want := range map[string]string{"upper": "upper", "upper~1": "lower", "upper~2": ""} {
			equal(t, origins[repo.Rev(rev)].Branch, want)
		}
		equal(t, origins[repo.Rev("upper~1")].Hash, repo.Rev("lower"))
	})
}
