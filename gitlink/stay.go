package gitlink

import (
	"strings"
	"time"
)

// A stay is a run of reflog lines between which HEAD did not change branch.
type stay struct {
	entries []line
	until   *line  // the last that it is known to have lasted until; nil if it is still going on
	opening event  // the line that began it; unexplained where it follows a hole
	closing event  // the line after it, likewise; HEAD itself closes the last one
	tip     string // the commit that the closing line moved to

	known  bool
	branch string // "" with known set is a detached HEAD
}

// span returns the part of a stay that believed lines vouch for. It has no start if none of its own is believed.
func (s stay) span() (from, to time.Time) {
	switch from, to = believed(s.entries); {
	case s.until == nil:
		to = endOfTime
	case !s.until.doubted:
		to = s.until.at
	}
	return from, to
}

// splitStays cuts a reflog wherever HEAD changed branch, or may have.
func splitStays(log []line, head Head) []stay {
	if len(log) == 0 {
		return nil
	}
	stays := []stay{{entries: log[:1], opening: parseEvent(log[0].Message)}}
	rebasing := stays[0].opening.kind == rebaseStarted
	for i := 1; i < len(log); i++ {
		current, previous, entry, e := &stays[len(stays)-1], log[i-1], log[i], parseEvent(log[i].Message)
		repeated := e.kind == renamed && entry.Message == previous.Message // git writes a rename twice
		switch {
		case !repeated && !follows(previous.LogEntry, entry.LogEntry, e):
			current.until = &log[i-1]
		case !rebasing && current.opening.kind == switched && (e.kind == replayed || e.endsRebase()):
			// A rebase writes no first line when HEAD is already detached where it starts.
			current.until, current.closing = &log[i], event{kind: rebaseStarted, from: "HEAD"}
			if e.kind == replayed {
				e = event{kind: rebaseStarted}
			}
		case repeated || e.kind == stayed || e.kind == committed || e.kind == replayed:
			current.entries = log[i-len(current.entries) : i+1]
			continue
		default:
			current.until, current.closing, current.tip = &log[i], e, entry.New
		}
		rebasing = e.kind == rebaseStarted || rebasing && e.leavesDetached()
		stays = append(stays, stay{entries: log[i : i+1], opening: e})
	}
	stays[len(stays)-1].closeWith(head)
	return stays
}

// follows reports whether no line is missing between two, as far as their hashes show.
func follows(previous, next LogEntry, e event) bool {
	if e.kind == renamed && isNull(next.Old) { // some versions write only the second of its two lines
		return previous.New == next.New
	}
	return !startsHistory(next) && (next.Old == "" || next.Old == previous.New)
}

func startsHistory(entry LogEntry) bool {
	return isNull(entry.Old) || strings.HasPrefix(entry.Message, "commit (initial)") || strings.HasPrefix(entry.Message, "clone: ")
}

// closeWith treats HEAD as the next line of the log.
func (s *stay) closeWith(head Head) {
	last := s.entries[len(s.entries)-1]
	switch {
	case head == Head{} || head.Unborn || head.Commit != "" && head.Commit != last.New:
		s.until = &last
	case head.Branch == "":
		s.closing = event{kind: switched, from: "HEAD"}
	case head.Rebasing:
		s.closing = event{kind: rebaseFinished, to: head.Branch}
	default:
		s.closing = event{kind: switched, from: head.Branch}
	}
}
