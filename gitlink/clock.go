package gitlink

import (
	"slices"
	"time"
)

// gitEpoch is when git was first written.
var gitEpoch = time.Date(2005, 4, 1, 0, 0, 0, 0, time.UTC)

const (
	// leeway is how far a log's time may step back and still count as right.
	leeway = time.Minute
	// horizon is how far a line may be ahead of this machine's clock, since another machine may have written it.
	horizon = time.Minute
	// tick keeps misdated lines in order, between the whole seconds of the others.
	tick = time.Millisecond
	// majority is by how many times lines must outnumber those that contradict them, to be believed.
	majority = 3
)

// isFuture says no while this machine's own clock is plainly wrong.
func isFuture(t time.Time) bool {
	now := time.Now()
	return now.After(gitEpoch) && t.Sub(now) > horizon
}

// A line is a reflog's entry with a verdict on its time, which may come from a dead battery or GIT_COMMITTER_DATE.
type line struct {
	LogEntry
	at      time.Time // in the order of the log; Time where that fits
	doubted bool      // at only orders the line, and says nothing of when it was written
}

// stamp returns git's time for a line that was moved, and otherwise zero.
func (l line) stamp() time.Time {
	if l.at.Equal(l.Time) {
		return time.Time{}
	}
	return l.Time
}

// date doubts each line whose time is impossible or goes backwards, and moves it to just after the line before.
func date(log []LogEntry) []line {
	lines, latest := make([]line, len(log)), gitEpoch
	for i, entry := range log {
		doubted := entry.Misdated || isFuture(entry.Time) || latest.Sub(entry.Time) > leeway
		if doubted {
			latest = latest.Add(tick)
		} else if entry.Time.After(latest) {
			latest = entry.Time
		}
		lines[i] = line{entry, latest, doubted}
	}
	doubtContradicted(lines)
	return lines
}

// doubtContradicted doubts the lines before a step back too, since the clock may as well have been ahead for those.
func doubtContradicted(lines []line) {
	var believed, behind []*line
	for i := range lines {
		switch l := &lines[i]; {
		case !l.doubted:
			believed, behind = append(believed, l), nil
		case !l.Misdated && !isFuture(l.Time) && l.Time.After(gitEpoch):
			behind = append(behind, l)
			first, _ := slices.BinarySearchFunc(believed, behind[0].Time.Add(leeway), func(b *line, t time.Time) int { return b.at.Compare(t) })
			if ahead := believed[first:]; len(ahead) <= majority*len(behind) {
				for _, b := range ahead {
					b.doubted = true
				}
				believed = believed[:first]
			}
		}
	}
}

// believed returns the times of the first and the last line that is not doubted, or zeros.
func believed(lines []line) (first, last time.Time) {
	for _, l := range lines {
		if !l.doubted {
			if last = l.at; first.IsZero() {
				first = l.at
			}
		}
	}
	return first, last
}

// LogSpan returns the first and the last time in a reflog that can be believed. Both are zero if none can.
func LogSpan(log []LogEntry) (first, last time.Time) {
	return believed(date(log))
}

// A Clock dates the lines of branches' reflogs by the reflogs of HEAD, which are longer and so show
// better which times are wrong. The zero Clock goes by each branch's own log.
type Clock struct {
	at map[entryKey]time.Time
}

// NewClock reads the HeadLog of each of a repository's checkouts.
func NewClock(logs ...[]LogEntry) Clock {
	c := Clock{map[entryKey]time.Time{}}
	for _, log := range logs {
		for _, l := range slices.Backward(date(log)) {
			c.at[l.key()], c.at[entryKey{hash: l.New, seconds: l.Time.Unix()}] = l.at, l.at
		}
	}
	return c
}

// shared returns the place of the line that the same command wrote to a log of HEAD.
func (c Clock) shared(entry LogEntry) (time.Time, bool) {
	key := entry.key()
	if parseEvent(entry.Message).kind == created {
		key.message = "" // HEAD's log calls it a checkout
	}
	at, ok := c.at[key]
	return at, ok
}

// date keeps a branch's own lines in order among those that it shares with HEAD.
func (c Clock) date(log []LogEntry) []line {
	fitted, ceiling := slices.Clone(log), endOfTime
	for i, entry := range slices.Backward(log) {
		if at, ok := c.shared(entry); ok {
			fitted[i], ceiling = LogEntry{Time: at}, at
		} else if entry.Time.After(ceiling) {
			fitted[i].Misdated = true
		}
	}
	lines := date(fitted)
	for i := range lines {
		lines[i].LogEntry = log[i]
	}
	return lines
}
