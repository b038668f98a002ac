package gitlink

import (
	"cmp"
	"slices"
	"sort"
	"time"
)

// An Interval is a time during which one thing was checked out.
type Interval struct {
	// From is included and To is not. To is zero for the interval that is still going on.
	From, To time.Time
	// Branch is the name that the branch had then; during a rebase, the branch being rebased.
	// It is "" for a detached HEAD.
	Branch string
}

// An Observation says that HEAD was watched from From to To, both included, and stayed on Branch.
type Observation struct {
	From, To time.Time
	Branch   string // "" for a detached HEAD
}

// A Timeline says what one checkout had checked out, and when. It never guesses: before the
// reflog's first line, where lines are missing, and around a switch whose time is in doubt, it says nothing.
type Timeline struct {
	intervals []Interval
	renames   []Rename
	commits   []Made
}

// NewTimeline reads the results of HeadLog and Head. Observations fill the times of which the log
// says nothing. The lineages of today's branches are optional: they add the renames of branches
// that were not checked out, and settle the few cases in which HEAD's log names no branch.
func NewTimeline(log []LogEntry, head Head, seen []Observation, branches ...Lineage) Timeline {
	return NewLineages(branches...).Timeline(log, head, seen)
}

// Timeline is NewTimeline with these lineages.
func (branches Lineages) Timeline(log []LogEntry, head Head, seen []Observation) Timeline {
	lines := date(log)
	stays := splitStays(lines, head)
	newNamer(stays, branches).name(stays)
	var t Timeline
	for _, s := range stays {
		t.record(s)
	}
	t.addRenames(branches.renames)
	slices.SortStableFunc(t.renames, func(a, b Rename) int { return a.Time.Compare(b.Time) })
	t.intervals = fillGaps(intervalsOf(stays), seen, lines)
	return t
}

// At returns the interval that holds when, or false if nothing is known of that time.
// A reflog has whole seconds, so a change counts from the start of its second.
func (t Timeline) At(when time.Time) (Interval, bool) {
	if i := t.index(when); i >= 0 {
		return t.intervals[i], true
	}
	return Interval{}, false
}

// Between returns the interval that holds from, if the same branch stayed checked out until to.
// A rename is no change of branch.
func (t Timeline) Between(from, to time.Time) (Interval, bool) {
	first, last := t.index(from), t.index(to)
	if first < 0 || last < first {
		return Interval{}, false
	}
	for i := first; i < last; i++ {
		a, b := t.intervals[i], t.intervals[i+1]
		if !a.To.Equal(b.From) || t.nameAfter(a.Branch, b.From) != b.Branch {
			return Interval{}, false
		}
	}
	return t.intervals[first], true
}

// Intervals returns all that is known, oldest first. There are gaps where nothing is.
func (t Timeline) Intervals() []Interval {
	return slices.Clone(t.intervals)
}

// Renames returns the renames of branches, oldest first.
func (t Timeline) Renames() []Rename {
	return slices.Clone(t.renames)
}

// Commits returns the commits that were made on a known branch in this checkout, oldest first.
func (t Timeline) Commits() []Made {
	return slices.Clone(t.commits)
}

func (t Timeline) index(when time.Time) int {
	i := sort.Search(len(t.intervals), func(i int) bool { return t.intervals[i].From.After(when) }) - 1
	if i < 0 || !t.intervals[i].To.IsZero() && !when.Before(t.intervals[i].To) {
		return -1
	}
	return i
}

// nameAfter applies the renames of one second.
func (t Timeline) nameAfter(name string, second time.Time) string {
	for _, rename := range t.renames {
		if rename.From == name && rename.Time.Equal(second) {
			name = rename.To
		}
	}
	return name
}

func (t *Timeline) record(s stay) {
	if e := s.opening; e.kind == renamed && e.from != e.to {
		t.renames = append(t.renames, Rename{From: e.from, To: e.to, Time: s.entries[0].at, Stamp: s.entries[0].stamp()})
	}
	for _, entry := range s.entries {
		if kind := parseEvent(entry.Message).kind; s.branch != "" && (kind == committed || kind == replayed) {
			t.commits = append(t.commits, Made{Hash: entry.New, Branch: s.branch, Time: entry.at, Stamp: entry.stamp(), Rebased: kind == replayed})
		}
	}
}

// addRenames skips those that HEAD's log has too, perhaps a second apart.
func (t *Timeline) addRenames(renames []Rename) {
	type key struct {
		from, to string
		second   int64
	}
	keyOf := func(r Rename, later int64) key { return key{r.From, r.To, cmp.Or(r.Stamp, r.Time).Unix() + later} }
	known := map[key]bool{}
	for _, r := range t.renames {
		known[keyOf(r, 0)] = true
	}
	for _, r := range renames {
		if !known[keyOf(r, -1)] && !known[keyOf(r, 0)] && !known[keyOf(r, 1)] {
			t.renames, known[keyOf(r, 0)] = append(t.renames, r), true
		}
	}
}
