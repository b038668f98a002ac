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
	ends := make([]time.Time, 0, 2*len(stays))
	for _, s := range stays {
		if s.until.IsZero() {
			s.until = endOfTime
		}
		ends = append(ends, s.entries[0].Time, s.until)
	}
	ends = inOrder(ends)
	var intervals []Interval
	for i, s := range stays {
		next := Interval{From: ends[2*i], To: ends[2*i+1], Branch: s.branch}
		if !s.known {
			continue
		}
		// Only neighbours join: within one second a branch can be left, deleted and made anew.
		if last := len(intervals) - 1; i > 0 && stays[i-1].known && intervals[last].joins(next) {
			intervals[last].To = next.To
		} else {
			intervals = append(intervals, next)
		}
	}
	return slices.DeleteFunc(intervals, func(i Interval) bool { return !i.From.Before(i.To) })
}

func (i Interval) joins(next Interval) bool {
	return i.Branch == next.Branch && i.To.Equal(next.From) && !next.To.Before(next.From)
}

// inOrder repairs alternating starts and ends, some of which a wrong clock or GIT_COMMITTER_DATE
// has put out of order. It trusts the longest ordered sequence among them, and moves each of the
// others to a trusted neighbour, in the direction that claims less.
func inOrder(ends []time.Time) []time.Time {
	trusted := longestOrdered(ends)
	repaired := slices.Clone(ends)
	var earlier time.Time
	for i, end := range ends {
		if trusted[i] {
			earlier = end
		} else if i%2 == 1 {
			repaired[i] = earlier
		}
	}
	later := endOfTime
	for i, end := range slices.Backward(ends) {
		if trusted[i] {
			later = end
		} else if i%2 == 0 {
			repaired[i] = later
		}
	}
	return repaired
}

// longestOrdered marks a longest subsequence that never goes back in time.
func longestOrdered(times []time.Time) []bool {
	var tails []int // tails[n] ends the best subsequence of length n+1
	previous := make([]int, len(times))
	for i, t := range times {
		n := sort.Search(len(tails), func(n int) bool { return times[tails[n]].After(t) })
		if previous[i] = -1; n > 0 {
			previous[i] = tails[n-1]
		}
		if n == len(tails) {
			tails = append(tails, i)
		} else {
			tails[n] = i
		}
	}
	marked := make([]bool, len(times))
	if len(tails) > 0 {
		for i := tails[len(tails)-1]; i >= 0; i = previous[i] {
			marked[i] = true
		}
	}
	return marked
}

// fillGaps adds the parts of each observation that no interval covers, and opens the last end.
func fillGaps(intervals []Interval, seen []Observation) []Interval {
	for _, o := range seen {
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
