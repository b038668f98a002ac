package gitlink

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"
	"time"

	"backstory/gitlink/gittest"
)

const (
	detached = "(detached)"
	unknown  = "(unknown)"
)

func branchAt(timeline Timeline, when time.Time) string {
	switch interval, ok := timeline.At(when); {
	case !ok:
		return unknown
	case interval.Branch == "":
		return detached
	default:
		return interval.Branch
	}
}

// In a script each line is a git command, and after "=>" what the timeline must say of the minute that follows.
// "work NAME" commits a new file, "clash" commits a rewrite of the README, and "!" marks a command that must fail.
var scripts = map[string]string{
	"switches": `
		switch -c feat => feat
		work a => feat
		checkout - => main
		checkout main => main
		checkout HEAD => main
		checkout -B feat => feat
		checkout -B feat feat@{1} => feat
		reset --hard main => feat`,
	"tags and detached heads": `
		tag v1 => main
		checkout v1 => (detached)
		work a => (detached)
		switch -c kept => kept
		switch --detach kept => (detached)
		switch main => main
		checkout --detach => (detached)
		switch kept => kept
		checkout HEAD~1 => (detached)
		checkout refs/heads/main => (detached)`,
	"a tag and a branch of one name": `
		tag both
		branch both
		checkout tags/both => (detached)
		switch both => both
		switch main => main`,
	"rebases": `
		switch -c feat
		work a => feat
		switch main
		work b => main
		rebase main feat => feat
		switch main => main
		rebase main feat => feat
		switch -c other main => other
		rebase --force-rebase main feat => feat
		rebase --apply --force-rebase main => feat
		switch main => main`,
	"a rebase from the first line": `
		branch feat
		work a => main
		rebase main feat => feat`,
	"a rebase from a tag": `
		branch feat
		work a
		tag v1
		checkout v1 => (detached)
		rebase main feat => feat
		work b
		switch main
		work c
		switch --detach main => (detached)
		rebase main feat => feat
		checkout v1 => (unknown)
		rebase --force-rebase main feat => feat`,
	"a stopped rebase": `
		switch -c feat
		clash
		switch main
		clash
		switch feat
		! rebase main => feat
		rebase --abort => feat
		! rebase --apply main => feat
		rebase --skip => feat
		switch -c late main~1
		clash
		! rebase main => late`,
	"a rebase that was quit": `
		switch -c feat
		clash
		switch main
		clash
		switch feat => feat
		! rebase main => (unknown)
		rebase --quit => (unknown)
		checkout -f main => main`,
	"a look around during a rebase": `
		switch -c feat
		work a
		! rebase --exec false main => feat
		checkout main~0 => feat
		rebase --abort => feat`,
	"bisect": `
		switch -c feat
		work a
		work b
		work c
		work d => feat
		bisect start HEAD main => (detached)
		bisect good => (detached)
		bisect reset => feat`,
	"renames": `
		switch -c wip => wip
		branch -m tax => tax
		work a => tax
		branch -m tax tax => tax
		branch -m main trunk => tax
		switch trunk => trunk
		branch -m main => main`,
	"stash": `
		switch -c feat
		dirty
		stash => feat
		stash pop => feat
		stash
		stash branch other => other`,
	"symbolic-ref": `
		branch feat
		switch -c before => before
		symbolic-ref HEAD refs/heads/feat => feat
		work a => feat
		switch main => main`,
	"an orphan": `
		switch -c feat => feat
		work a => (unknown)
		switch --orphan fresh => (unknown)
		work b => fresh
		switch main => main`,
	"merges and picks": `
		switch -c feat
		work a
		work b
		switch main
		cherry-pick --ff feat~1 => main
		merge --no-ff feat => main
		revert --no-edit feat => main
		commit --amend -m again => main`,
}

func TestTimelineScripts(t *testing.T) {
	t.Parallel()
	for name, script := range scripts {
		t.Run(name, func(t *testing.T) {
			eachRefFormat(t, func(t *testing.T, repo *gittest.Repo) {
				lines, probes := records(script[1:], "\n"), map[int]time.Time{}
				for i, line := range lines {
					command, _, _ := strings.Cut(line, "=>")
					play(t, repo, strings.Fields(command))
					probes[i] = repo.Sandbox.Now.Add(time.Minute)
				}
				timeline := timelineOf(t, repo)
				for i, line := range lines {
					if _, want, ok := strings.Cut(line, "=> "); ok && branchAt(timeline, probes[i]) != want {
						t.Errorf("%s: got %s\n%s", strings.TrimSpace(line), branchAt(timeline, probes[i]), repo.Git("reflog"))
					}
				}
			})
		})
	}
}

func play(t *testing.T, repo *gittest.Repo, words []string) {
	switch words[0] {
	case "work":
		commitLine(repo, words[1])
	case "dirty", "clash":
		if repo.Write("README.md", fmt.Sprintln(repo.Sandbox.Now)); words[0] == "clash" {
			repo.Commit("Clash")
		}
	case "!":
		if _, err := repo.Try(words[1:]...); err == nil {
			t.Fatalf("%v did not fail", words)
		}
	default:
		repo.Git(words...)
	}
}

func soon(s *gittest.Sandbox) time.Time {
	return s.Now.Add(time.Minute)
}

func TestTimelineOfClonesAndWorktrees(t *testing.T) {
	eachRefFormat(t, func(t *testing.T, origin *gittest.Repo) {
		s := origin.Sandbox
		origin.Git("branch", "shared")
		before := s.Now
		clone := origin.Clone("clone")
		cloned := soon(s)
		commitLine(origin, "upstream")
		commitLine(clone, "local")
		clone.Git("pull", "--rebase")
		clone.Git("checkout", "shared")
		timeline := timelineOf(t, clone)
		equal(t, []string{branchAt(timeline, before), branchAt(timeline, cloned), branchAt(timeline, soon(s))}, []string{unknown, "main", "shared"})

		tree := origin.Worktree("tree", "tax")
		added := soon(s)
		equal(t, branchAt(timelineOf(t, tree), added), "tax")
		commitLine(origin, "more")
		tree.Git("rebase", "main")
		origin.Git("branch", "-m", "tax", "vat")
		timeline = timelineOf(t, tree)
		equal(t, []string{branchAt(timeline, added), branchAt(timeline, soon(s))}, []string{"tax", "vat"})
		equal(t, timeline.Renames(), []Rename{{From: "tax", To: "vat", Time: s.Now}})
		equal(t, branchAt(timelineOf(t, origin), added), "main")
	})
}

func TestTimelineWithACustomReflogAction(t *testing.T) {
	eachRefFormat(t, func(t *testing.T, repo *gittest.Repo) {
		s := repo.Sandbox
		repo.Git("switch", "-c", "before")
		before := soon(s)
		s.Tick()
		cmd := exec.Command(s.Program, "checkout", "-b", "after")
		cmd.Dir, cmd.Env = repo.Root, append(s.Env(), "GIT_REFLOG_ACTION=some tool")
		must(cmd.Output())
		timeline := timelineOf(t, repo)
		equal(t, []string{branchAt(timeline, before), branchAt(timeline, soon(s))}, []string{"before", "after"})
	})
}

func TestExpiryLeavesHolesThatASavedLogFills(t *testing.T) {
	eachGit(t, func(t *testing.T, s *gittest.Sandbox) {
		repo := s.Repo("app")
		var probes []time.Time
		for _, command := range []string{"work a", "switch -c gone", "work b", "switch main", "branch -D gone", "switch -c feat"} {
			play(t, repo, strings.Fields(command))
			probes = append(probes, soon(s))
		}
		r, ctx := open(t, repo), t.Context()
		names := func(log []LogEntry) (names []string) {
			for _, probe := range probes {
				names = append(names, branchAt(NewTimeline(log, must(r.Head(ctx)), nil), probe))
			}
			return names
		}
		saved := whole(r.HeadLog(ctx))
		repo.Git("reflog", "expire", "--expire=never", "--expire-unreachable=now", "--all")
		equal(t, names(whole(r.HeadLog(ctx))), []string{"main", unknown, unknown, unknown, unknown, "feat"})
		equal(t, MergeLogs(saved, whole(r.HeadLog(ctx))), saved)
		repo.Git("reflog", "expire", "--expire=all", "--all")
		equal(t, names(whole(r.HeadLog(ctx))), []string{unknown, unknown, unknown, unknown, unknown, unknown})
		repo.Git("switch", "main")
		equal(t, names(MergeLogs(saved, whole(r.HeadLog(ctx)))), []string{"main", "gone", "gone", "main", "main", "feat"})
	})
}

func TestEventsInOneSecond(t *testing.T) {
	eachRefFormat(t, func(t *testing.T, repo *gittest.Repo) {
		s := repo.Sandbox
		start, first := s.Now, repo.Rev("HEAD")
		second := s.Tick()
		s.Step = 0
		repo.Git("switch", "-c", "a")
		onA := commitLine(repo, "a")
		repo.Git("switch", "-c", "b")
		onB := commitLine(repo, "b")
		repo.Git("branch", "-m", "c")
		timeline := timelineOf(t, repo)
		equal(t, timeline.Intervals(), []Interval{{start, second, "main"}, {second, time.Time{}, "c"}})
		equal(t, timeline.Commits(), []Made{
			{Hash: first, Branch: "main", Time: start}, {Hash: onA, Branch: "a", Time: second}, {Hash: onB, Branch: "b", Time: second},
		})
	})
}

func TestBetween(t *testing.T) {
	t.Parallel()
	s := gittest.New(t)
	repo := s.Repo("app")
	onMain := soon(s)
	repo.Git("switch", "-c", "wip")
	early := soon(s)
	commitLine(repo, "a")
	repo.Git("rebase", "--force-rebase", "main")
	repo.Git("branch", "-m", "tax")
	late := soon(s)
	repo.Git("switch", "main")
	timeline := timelineOf(t, repo)
	if interval, ok := timeline.Between(early, late); !ok || interval.Branch != "wip" {
		t.Errorf("across a rebase and a rename: got %v, %v", interval, ok)
	}
	for _, span := range [][2]time.Time{{onMain, early}, {onMain, soon(s)}, {{}, onMain}, {late, early}} {
		if interval, ok := timeline.Between(span[0], span[1]); ok {
			t.Errorf("%v: got %v", span, interval)
		}
	}
}

func second(n int64) time.Time {
	return time.Unix(1_700_000_000+n, 0).UTC()
}

// switches makes a log that goes from branch b0 to b1, b2 and so on, at the given seconds.
func switches(times ...int64) ([]LogEntry, Head) {
	var log []LogEntry
	hash := strings.Repeat("a", 40)
	for i, at := range times {
		log = append(log, LogEntry{Old: hash, New: hash, Time: second(at), Message: fmt.Sprintf("checkout: moving from b%d to b%d", i, i+1)})
	}
	return log, Head{Branch: fmt.Sprint("b", len(times)), Commit: hash}
}

func TestObservationsFillOnlyWhatTheLogLeavesOpen(t *testing.T) {
	log, head := switches(100, 200, 300, 400, 500)
	log = append(log[:2], log[3:]...)
	timeline := NewTimeline(log, head, []Observation{{second(10), second(20), "early"}, {second(150), second(250), "b2"}, {second(390), second(600), ""}})
	var got []string
	for _, at := range []int64{9, 10, 20, 21, 160, 200, 250, 251, 395, 400, 9999} {
		got = append(got, branchAt(timeline, second(at)))
	}
	equal(t, got, []string{unknown, "early", "early", unknown, "b1", "b2", "b2", unknown, detached, "b4", "b5"})
}

func TestHeadDoesNotNameAPastThatDisagreesWithIt(t *testing.T) {
	log, head := switches(100, 200)
	for _, now := range []Head{{Branch: "other", Commit: head.Commit}, {Branch: head.Branch, Commit: strings.Repeat("b", 40)}, {Branch: "new", Unborn: true}, {}} {
		equal(t, NewTimeline(log, now, nil).Intervals(), []Interval{{second(100), second(200), "b1"}})
	}
}

func TestADetachedHeadIsNotNamedAfterALaterBranch(t *testing.T) {
	log, head := switches(100, 200)
	log[0].Message = "checkout: moving from b0 to HEAD" // the line that came back to b1 is lost
	equal(t, branchAt(NewTimeline(log, head, nil), second(150)), unknown)
}

func TestJJLeavesHEADDetachedThoughABookmarkMovesWithIt(t *testing.T) {
	start := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	export := func(hour int, commit string) LogEntry {
		return LogEntry{Old: strings.Repeat("0", 40), New: strings.Repeat(commit, 40), Time: start.Add(time.Duration(hour) * time.Hour), Message: "export from jj"}
	}
	first, second := export(0, "a"), export(2, "b")
	second.Old = first.New
	timeline := NewTimeline([]LogEntry{first, second}, Head{Commit: second.New}, nil, NewLineage("tax", []LogEntry{first}))
	interval, known := timeline.At(start.Add(time.Hour))
	equal(t, []any{interval.Branch, known}, []any{"", true})
}
