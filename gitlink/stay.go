package gitlink

import (
	"slices"
	"strings"
	"time"
)

// A stay is a run of reflog lines between which HEAD did not change branch.
type stay struct {
	entries []LogEntry
	until   time.Time // zero for the stay that is still going on
	opening event     // the line that began it; unexplained where it follows a hole
	closing event     // the line after it, likewise; HEAD itself closes the last one
	tip     string    // the commit that the closing line moved to

	known  bool
	branch string // "" with known set is a detached HEAD
}

// splitStays cuts a reflog wherever HEAD changed branch, or may have.
func splitStays(log []LogEntry, head Head) []stay {
	var stays []stay
	for i, entry := range log {
		e := parseEvent(entry.Message)
		if i > 0 {
			current, previous := &stays[len(stays)-1], log[i-1]
			switch {
			case e.kind == renamed && entry.Message == previous.Message: // git writes it twice
				current.entries = append(current.entries, entry)
				continue
			case !follows(previous, entry, e):
				current.until = previous.Time
			case e.kind == stayed || e.kind == committed || e.kind == replayed:
				current.entries = append(current.entries, entry)
				continue
			default:
				current.until, current.closing, current.tip = entry.Time, e, entry.New
			}
		}
		stays = append(stays, stay{entries: []LogEntry{entry}, opening: e})
	}
	if len(stays) > 0 {
		stays[len(stays)-1].closeWith(head)
	}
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
		s.until = last.Time
	case head.Branch == "":
		s.closing = event{kind: switched, from: "HEAD"}
	case head.Rebasing:
		s.closing = event{kind: rebaseFinished, to: head.Branch}
	default:
		s.closing = event{kind: switched, from: head.Branch}
	}
}

// A namer decides which branch each stay was on.
type namer struct {
	branches map[string]bool      // names that are certainly branches, and not tags
	owners   map[entryKey]string  // lines that a branch's own log has too
	rebased  map[[2]string]string // a branch and its tip after a rebase, to its tip before
}

func newNamer(stays []stay, lineages []Lineage) namer {
	n := namer{map[string]bool{}, map[entryKey]string{}, map[[2]string]string{}}
	for _, s := range stays {
		for _, e := range []event{s.opening, s.closing} {
			n.branches[e.leaves()], n.branches[e.enters()] = true, true
		}
	}
	for _, l := range lineages {
		n.branches[l.Name] = true
		for _, rename := range l.Renames {
			n.branches[rename.From] = true
		}
		for i, entry := range l.log {
			name, _ := l.NameAt(entry.Time)
			if entry.Message != "" {
				n.owners[entry.key()] = name
			}
			if i > 0 && strings.Contains(entry.Message, " onto ") {
				n.rebased[[2]string{name, entry.New}] = l.log[i-1].New
			}
		}
	}
	delete(n.branches, "")
	return n
}

// leaves returns the branch that HEAD was certainly on before e, or "".
func (e event) leaves() string {
	if (e.kind == switched || e.kind == renamed) && !e.leavesDetached() && isRefName("refs/heads/"+e.from) && e.from != "(invalid)" {
		return e.from
	}
	return ""
}

func (e event) leavesDetached() bool {
	return e.kind == switched && (isHash(e.from) || e.from == "HEAD")
}

// enters returns the branch that HEAD is certainly on after e, or "".
func (e event) enters() string {
	if e.kind == renamed || e.endsRebase() {
		return e.to
	}
	return ""
}

func (e event) endsRebase() bool {
	return e.kind == rebaseFinished || e.kind == rebaseAborted
}

// name works backwards, because only a rebase's last line says which branch it was of.
func (n namer) name(stays []stay) {
	var rebase *stay // the last stay of the rebase that we are inside
	for i := range slices.Backward(stays) {
		s := &stays[i]
		started := rebase
		switch {
		case s.closing.endsRebase():
			rebase = s
		case s.closing.kind == rebaseStarted:
			rebase = nil
		case s.closing.kind == unexplained:
			rebase, started = nil, nil
		}
		s.branch, s.known = n.decide(s, rebase, started)
	}
}

// decide names a stay that lies inside the rebase during, or that the rebase next follows. Either may be nil.
func (n namer) decide(s, during, next *stay) (branch string, known bool) {
	opening, closing := s.opening, s.closing
	switch {
	case closing.leaves() != "":
		// Where the two ends disagree, lines are missing somewhere between them.
		if opening.kind == rebaseStarted || opening.to != "" && opening.to != "HEAD" && opening.to != closing.from {
			return "", false
		}
		return closing.from, true
	case closing.leavesDetached() || closing.endsRebase():
		if opening.enters() != "" {
			return "", false
		}
		if during != nil {
			return during.closing.to, true
		}
		return "", opening.kind != rebaseStarted // nothing records when a rebase was quit
	case opening.enters() != "":
		return opening.to, true
	case opening.kind == rebaseStarted:
		return "", false
	}
	for _, entry := range s.entries {
		if owner, ok := n.owners[entry.key()]; ok {
			return owner, true
		}
	}
	if opening.to != "" {
		return n.typed(s)
	}
	if closing.kind == rebaseStarted && next != nil && n.couldRebase(s, next) {
		return next.closing.to, true
	}
	return "", false
}

// typed names a stay from what the user typed to begin it, which may be a tag or any revision.
func (n namer) typed(s *stay) (branch string, known bool) {
	name := s.opening.to
	switch {
	case n.branches[name]:
		return name, true
	case name == "HEAD" || !isRefName("refs/heads/"+name) || len(name) >= 4 && strings.HasPrefix(s.entries[0].New, name):
		return "", true
	}
	// Before a hole, a commit shows a branch: git expires the lines of commits that none holds.
	hasCommit := slices.ContainsFunc(s.entries, func(e LogEntry) bool { return parseEvent(e.Message).kind == committed })
	if hasCommit && s.closing.kind == unexplained {
		return name, true
	}
	return "", false
}

// couldRebase reports whether a rebase may have been of the branch that s was on,
// and not of another, as with "git rebase main other".
func (n namer) couldRebase(s, rebase *stay) bool {
	tip := s.entries[len(s.entries)-1].New
	if rebase.closing.kind == rebaseAborted {
		return rebase.tip == tip
	}
	before, ok := n.rebased[[2]string{rebase.closing.to, rebase.tip}]
	return !ok || before == tip
}
