package linker_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"backstory/gitlink"
	"backstory/sidecar/internal/dev/apptest"
	"backstory/sidecar/internal/dev/cursortest"
	"backstory/sidecar/internal/link"
)

const (
	day  = 24 * time.Hour
	year = 365 * day
)

type wrongClock func(time.Time) time.Time

func off(by time.Duration) wrongClock {
	return func(t time.Time) time.Time { return t.Add(by) }
}

var wrongClocks = map[string]wrongClock{
	"1970":          func(time.Time) time.Time { return time.Unix(0, 0) },
	"2001":          func(t time.Time) time.Time { return t.AddDate(2001-t.Year(), 0, 0) },
	"a day back":    off(-day),
	"an hour back":  off(-time.Hour),
	"an hour ahead": off(time.Hour),
	"a year ahead":  off(year),
}

// under runs a git command by a wrong clock.
func (w *world) under(clock wrongClock, args ...string) {
	now := w.Git.Tick()
	w.Git.Now = clock(now).Add(-w.Git.Step)
	w.Repo.Git(args...)
	w.Git.Now = now
}

// play runs git commands, with a turn after each. A "!" puts one under the wrong clock.
func (w *world) play(clock wrongClock, look func(), script string) *cursortest.Chat {
	c := w.Chat("played")
	for i, command := range strings.Split(script, "; ") {
		command, wrong := strings.CutPrefix(command, "!")
		args := strings.Fields(command)
		if args[0] == "commit" {
			args = append(args, "--allow-empty", "-m", fmt.Sprint(i))
		}
		if wrong {
			w.under(clock, args...)
		} else {
			w.Repo.Git(args...)
		}
		c.Turn(command)
		look()
	}
	return c
}

func TestTurnsAroundAWrongClock(t *testing.T) {
	const long = "switch -c a; commit; switch -c b; commit; !switch -c c; commit; switch -c d; commit; switch main"
	const renamedAway = "switch -c a; commit; switch main; switch a; switch main; !branch -m a b; switch b"
	for _, test := range []struct{ clock, script, afterwards, allAlong string }{
		{"2001", "status; !switch -c a", "- -", "main -"},
		{"a year ahead", "status; !switch -c a", "- -", "main -"},
		{"a day back", "status; !switch -c a; switch -c b", "- - b", "main - b"},
		{"1970", "status; switch -c a; !switch -c b; !switch -c c; !switch -c d; switch -c e", "main - - - - e", "main a - - - e"},
		{"an hour back", long, "a a b - - c d d main", "a a b b - c d d main"},
		{"an hour ahead", long, "a a b - - - - - -", "a a b - - - - - -"},
		{"a year ahead", "switch -c a; !commit; switch main", "a a main", "a a main"},
		{"1970", "switch -c a; commit; !branch -m b", "b - -", "b b -"},
		{"a day back", renamedAway, "b b main a main main b", "b b main a main main b"},
	} {
		t.Run(test.clock+" "+test.script, func(t *testing.T) {
			w := newWorld(t)
			w.wantBranches(w.play(wrongClocks[test.clock], func() {}, test.script), strings.Fields(test.afterwards)...)
			w = openWorld(t)
			w.wantBranches(w.play(wrongClocks[test.clock], w.readAll, test.script), strings.Fields(test.allAlong)...)
		})
	}
}

func TestABranchCreatedInTheFutureKeepsItsChats(t *testing.T) {
	for _, clock := range []string{"an hour ahead", "a year ahead"} {
		t.Run(clock, func(t *testing.T) {
			eitherWay(t, func(w *world, look func()) {
				w.play(wrongClocks[clock], look, "!branch a; switch a")
				w.wantChats(w.Repo, "a", "played")
			})
		})
	}
}

func TestANameUsedAgainUnderAWrongClockStartsEmpty(t *testing.T) {
	for _, clock := range []string{"1970", "a day back", "a year ahead"} {
		t.Run(clock, func(t *testing.T) {
			eitherWay(t, func(w *world, look func()) {
				w.play(nil, look, "switch -c fix; commit; commit; switch main; branch -D fix")
				w.under(wrongClocks[clock], "switch", "-c", "fix")
				look()
				w.Repo.Commit("New")
				w.Chat("new").Turn("B")
				w.wantChats(w.Repo, "fix", "new")
			})
		})
	}
}

func TestARenamedBranchKeepsItsChatsWhenItsNameIsTakenUnderAWrongClock(t *testing.T) {
	for _, script := range []string{"branch -m a b; !switch -c a", "!branch -m a b; switch -c a", "branch -m a b; !branch a"} {
		t.Run(script, func(t *testing.T) {
			w := newWorld(t)
			w.Repo.Git("switch", "-c", "a")
			w.Chat("old").Turn("A")
			w.play(wrongClocks["2001"], func() {}, "switch main; "+script+"; switch main")
			w.wantChats(w.Repo, "b", "old")
			if slices.Contains(apptest.Titles(w.list(w.Repo, "a")), "old") {
				t.Error("the new branch has the old one's chat")
			}
		})
	}
}

func TestANameUsedAgainStartsEmptyThoughItsWorktreeWasNeverLeft(t *testing.T) {
	w := newWorld(t)
	tree := w.Repo.Worktree("code/tree", "fix")
	w.Cursor.Chat("old", tree.Root).Turn("A")
	w.readAll()
	w.Repo.Git("worktree", "remove", tree.Root)
	w.Repo.Git("branch", "-D", "fix")
	w.Repo.Git("branch", "fix")
	w.wantChats(w.Repo, "fix")
}

func TestACommitMadeInTheFutureStaysWithItsBranch(t *testing.T) {
	eitherWay(t, func(w *world, look func()) {
		c := w.wrote(w.Repo, "work")
		w.Repo.Git("switch", "-c", "fix")
		w.Repo.Git("add", "-A")
		w.under(off(year), "commit", "-m", "Work")
		look()
		w.Repo.Git("branch", "-m", "tax")
		w.Repo.Git("switch", "-c", "fix", "main")
		w.wantEvidence(c, "main: checkout", "tax: edits")
		w.wantChats(w.Repo, "fix")
	})
}

func TestWhatWasDatedInTheFutureStaysWrongOnceThatHasCome(t *testing.T) {
	stamp := time.Now().Add(-time.Hour)
	var journal link.Journal
	for _, future := range []bool{true, false} {
		var news link.Journal
		news.AddBranch(gitlink.NewLineage("tax", []gitlink.LogEntry{{Time: stamp, Message: "branch: Created from main", Misdated: future}}))
		journal.Merge(news)
	}
	if c := journal.Creations; len(c) != 1 || c[0].At >= link.MomentOf(stamp) {
		t.Errorf("got %+v, want one creation before its stamp", c)
	}
}

func TestWhatWasSavedWhileOurOwnClockWasAheadIsCorrected(t *testing.T) {
	now, hash := link.MomentOf(time.Now()), strings.Repeat("a", 40)
	ahead := now + link.Moment(year.Milliseconds())
	seen := link.SeenHead{Branch: "main", Since: ahead, Seen: []link.Sighting{{From: now - 1, To: ahead, Branch: "old"}}}
	seen.Look(gitlink.Head{Branch: "main", Commit: hash}, "", nil, now)
	apptest.Equal(t, seen.HeadSpans(seen.Timeline(nil, gitlink.Lineages{}), nil, false), []link.HeadSpan{{From: now, Name: "main"}})

	journal := link.Journal{Creations: []link.Creation{{NameAt: link.NameAt{Name: "tax", At: ahead}}}}
	var news link.Journal
	news.AddBranch(gitlink.NewLineage("tax", []gitlink.LogEntry{{Time: time.UnixMilli(int64(ahead)), Message: "branch: Created from main"}}))
	if journal.Merge(news); len(journal.Creations) != 1 || journal.Creations[0].At > now {
		t.Errorf("got %+v, want one creation in the past", journal.Creations)
	}
}

// A third of the commands run under a clock that is plainly wrong.
func TestRandomWrongClocks(t *testing.T) {
	for seed := range uint64(20) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			w, random := newWorld(t), rand.New(rand.NewPCG(seed, 0))
			branches, current := map[string]int{"main": 0}, "main"
			deleted := map[string]bool{}
			var ranOn []int
			var chats []*cursortest.Chat
			for step := 1; step <= 14; step++ {
				name := string(rune('a' + random.IntN(3)))
				id, exists := branches[name]
				args := []string{"commit", "--allow-empty", "-m", fmt.Sprint(step)}
				switch choice := random.IntN(6); {
				case !exists && choice < 3:
					args, branches[name], current = []string{"switch", "-c", name}, step, name
				case !exists && choice == 3:
					args, branches[name] = []string{"branch", name}, step
				case exists && choice < 2:
					args, current = []string{"switch", name}, name
				case exists && choice == 2 && name != current:
					args, deleted[name] = []string{"branch", "-D", name}, true
					delete(branches, name)
				case exists && choice == 3:
					args = []string{"branch", "-m", name, fmt.Sprint("n", step)}
					delete(branches, name)
					if branches[args[3]] = id; current == name {
						current = args[3]
					}
				}
				var clock wrongClock
				if random.IntN(3) == 0 {
					clock = wrongClocks[[]string{"1970", "2001", "a year ahead"}[random.IntN(3)]]
				}
				// Where a name changes hands without a line in HEAD's log, only the time tells what came first.
				unordered := args[0] == "branch" && (len(args) == 2 && deleted[name] || len(args) == 4 && args[3] != current)
				if clock != nil && !unordered {
					w.under(clock, args...)
					t.Log("!", args)
				} else {
					w.Repo.Git(args...)
					t.Log(args)
				}
				chats, ranOn = append(chats, w.Chat(fmt.Sprint(step)).Turn("A")), append(ranOn, branches[current])
				if seed%2 == 1 {
					w.readAll()
				}
			}
			for name, id := range branches {
				listed := apptest.Titles(w.list(w.Repo, name))
				for i, c := range chats {
					known := w.Show(w.app, c.ID).Turns[0].Branch != nil
					if got, want := slices.Contains(listed, fmt.Sprint(i+1)), known && ranOn[i] == id; got != want {
						t.Errorf("chat %d is on %s: got %v, want %v", i+1, name, got, want)
					}
				}
			}
		})
	}
}
