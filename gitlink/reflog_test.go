package gitlink

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"
)

func logText(lines ...string) string {
	return strings.NewReplacer("<A>", strings.Repeat("a", 40), "<B>", strings.Repeat("b", 40), "<0>", strings.Repeat("0", 40),
		"<who>", "A Dev <dev@example.invalid>").Replace(strings.Join(lines, "\n"))
}

func TestParseLog(t *testing.T) {
	log, damaged := parseLog(logText(
		"<0> <A> <who> 100 +0100",
		"<A> <B> <who> 200 -0800\tcommit: a > b\tc\r",
		"",
		"garbage",
		"<A> <B> <who> soon +0000\tcommit: no date",
		"<A> <B> <who> 99999999999999 +0000\tcommit: far off",
		"<A> abc <who> 300 +0000\tcommit: short hash",
		"\x00\x00<B> <B>  <> 400 +0000\tpull https://me:"+"secret@host.invalid/r.git?key=1: Fast-forward",
		"<B> <B> <who> 500 +0000\tcheckout: moving from main to half",
	))
	a, b := logText("<A>"), logText("<B>")
	equal(t, damaged, 5)
	equal(t, log, []LogEntry{
		{Old: logText("<0>"), New: a, Time: time.Unix(100, 0).UTC()},
		{Old: a, New: b, Time: time.Unix(200, 0).UTC(), Message: "commit: a > b\tc"},
		{Old: b, New: b, Time: time.Unix(400, 0).UTC(), Message: "pull https://host.invalid/r.git: Fast-forward"},
	})
}

func TestMessagesOfOlderGitAndOtherTools(t *testing.T) {
	for message, want := range map[string]event{
		"rebase -i (start): checkout main":                      {kind: rebaseStarted},
		"pull --rebase origin main (start): checkout 1234":      {kind: rebaseStarted},
		"pull -r ssh://host:22/r (pick): fix (start): x":        {kind: replayed},
		"rebase finished: returning to refs/heads/a":            {kind: rebaseFinished, to: "a"},
		"rebase (continue) (finish): returning to refs/heads/a": {kind: rebaseFinished, to: "a"},
		"rebase: checkout feat":                                 {kind: rebaseSwitched, to: "feat"},
		"rebase: fast-forward":                                  {kind: stayed},
		"commit: checkout: moving from a to b":                  {kind: committed},
		"commit:":                                               {kind: committed},
		"checkout: moving from a to refs/heads/b":               {kind: switched, from: "a", to: "b"},
		"checkout: moving from to to :/how to":                  {kind: switched, from: "to", to: ":/how to"},
		"branch: renamed refs/heads/a to refs/heads/b":          {kind: renamed, from: "a", to: "b"},
		"merge feat: Merge made by the 'ort' strategy.":         {kind: stayed},
		"checkout: something new":                               {},
		"filter-branch: rewrite":                                {},
	} {
		if got := parseEvent(message); got != want {
			t.Errorf("%q: got %+v, want %+v", message, got, want)
		}
	}
}

func TestMergeLogsRestoresTheWholeLog(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		var full, current, saved []LogEntry
		for range 8 {
			for range random.IntN(5) {
				entry := LogEntry{Time: second(random.Int64())} // in no order: the clock is no guide
				for range 1 + random.IntN(2) {
					full, current = append(full, entry), append(current, entry)
				}
			}
			saved = MergeLogs(saved, current)
			equal(t, saved, full)
			// Expiry goes by date, so equal lines go together.
			current = slices.DeleteFunc(current, func(e LogEntry) bool { return e.Time.Unix()%int64(len(full)+2) < 3 })
		}
	}
	log, _ := switches(1, 2, 3)
	equal(t, MergeLogs([]LogEntry{log[0], log[2]}, log), log)
}

func FuzzReflog(f *testing.F) {
	f.Add(logText(
		"<0> <A> <who> 100 +0000\tcommit (initial): Start",
		"<A> <A> <who> 200 +0000\tcheckout: moving from main to wip",
		"<A> <0> <who> 300 +0000\tBranch: renamed refs/heads/wip to refs/heads/tax",
		"<0> <A> <who> 300 +0000\tBranch: renamed refs/heads/wip to refs/heads/tax",
		"<A> <B> <who> 400 +0000\trebase (start): checkout main",
		"<B> <A> <who> 250 +0000\trebase (pick): Work",
		"<A> <A> <who> 500 +0000\trebase (finish): returning to refs/heads/tax",
		"<A> <A> <who> 600 +0000", ""), int64(150), int64(450))
	f.Fuzz(func(t *testing.T, text string, from, to int64) {
		log, damaged := parseLog(text)
		if len(log)+damaged > strings.Count(text, "\n")+1 {
			t.Fatalf("%d entries and %d damaged lines from too few lines", len(log), damaged)
		}
		if !slices.Equal(MergeLogs(log, log), log) {
			t.Fatal("merging a log with itself changed it")
		}
		timeline := NewTimeline(log, Head{Branch: "tax"}, []Observation{{second(from % 1e9), second(to % 1e9), "seen"}}, NewLineage("tax", log))
		intervals := timeline.Intervals()
		for i, interval := range intervals {
			last := i == len(intervals)-1
			ongoing := last && interval.To.IsZero()
			if !ongoing && !interval.From.Before(interval.To) || !last && intervals[i+1].From.Before(interval.To) {
				t.Fatalf("empty or overlapping interval %d: %v", i, intervals)
			}
			if found, _ := timeline.At(interval.From); found != interval {
				t.Fatalf("At found %v, want %v", found, interval)
			}
		}
	})
}
