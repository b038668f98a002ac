package gitlink

import (
	"slices"
	"sort"
	"time"
)

// endOfTime stands in for an open end while intervals are compared.
var endOfTime = time.Date(9999, 12, 31, 0, 0, 0, 0, time.UTC)

// intervalsOf turns named stays into sorted intervals that do not overlap.
func intervalsOf(stays []stay) []Interval {
	var intervals []Interval
	joinable := false
	for _, s := range stays {
		from, to := s.span()
		if !s.known || from.IsZero() {
			joinable = false
			continue
		}
		// Only neighbours join: within one second a branch can be left, deleted and made anew.
		if last := len(intervals) - 1; joinable && intervals[last].Branch == s.branch && intervals[last].To.Equal(from) {
			intervals[last].To = to
		} else {
			intervals = append(intervals, Interval{From: from, To: to, Branch: s.branch})
		}
		joinable = true
	}
	return slices.DeleteFunc(intervals, func(i Interval) bool { return !i.From.Before(i.To) })
}

// fillGaps adds the parts of each observation that no interval covers, and opens the last end.
func fillGaps(intervals []Interval, seen []Observation, lines []line) []Interval {
	doubted := map[time.Time]bool{}
	for _, l := range lines {
		if l.doubted {
			doubted[l.Time.UTC()] = true
		}
	}
	for _, o := range seen {
		// Its end was read off a wrong clock, or off a line that has since been doubted.
		if isFuture(o.To) || doubted[o.To.UTC()] {
			continue
		}
		intervals = fill(intervals, Interval{From: o.From, To: o.To.Add(time.Nanosecond), Branch: o.Branch})
	}
	if last := len(intervals) - 1; last >= 0 && intervals[last].To.Equal(endOfTime) {
		intervals[last].To = time.Time{}
	}
	return intervals
}

func fill(intervals []Interval, rest Interval) []Interval {
	i := sort.Search(len(intervals), func(i int) bool { return intervals[i].To.After(rest.From) })
	for ; rest.From.Before(rest.To); i++ {
		if i == len(intervals) || !intervals[i].From.Before(rest.To) {
			return slices.Insert(intervals, i, rest)
		}
		if rest.From.Before(intervals[i].From) {
			intervals = slices.Insert(intervals, i, Interval{From: rest.From, To: intervals[i].From, Branch: rest.Branch})
			i++
		}
		rest.From = intervals[i].To
	}
	return intervals
}
