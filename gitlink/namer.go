package gitlink

import (
	"slices"
	"strings"
)

// Lineages are those of today's branches, read once for the timelines of any number of checkouts.
type Lineages struct {
	names   map[string]bool      // those that the branches have or had
	owners  map[entryKey]string  // the lines of their logs
	rebased map[[2]string]string // a branch and its tip after a rebase, to its tip before
	renames []Rename
}

// NewLineages takes the Lineage of each branch.
func NewLineages(branches ...Lineage) Lineages {
	all := Lineages{names: map[string]bool{}, owners: map[entryKey]string{}, rebased: map[[2]string]string{}}
	for _, l := range branches {
		all.names[l.Name], all.renames = true, append(all.renames, l.Renames...)
		for _, rename := range l.Renames {
			all.names[rename.From] = true
		}
		for i, entry := range l.log {
			name, _ := l.NameAt(entry.at)
			if entry.Message != "" {
				all.owners[entry.key()] = name
			}
			if i > 0 && strings.Contains(entry.Message, " onto ") {
				all.rebased[[2]string{name, entry.New}] = l.log[i-1].New
			}
		}
	}
	return all
}

// A namer decides which branch each stay was on.
type namer struct {
	Lineages
	visited map[string]bool // further names that are certainly branches, and not tags
}

func newNamer(stays []stay, lineages Lineages) namer {
	n := namer{lineages, map[string]bool{}}
	for _, s := range stays {
		for _, e := range []event{s.opening, s.closing} {
			n.visited[e.leaves()], n.visited[e.enters()] = true, true
		}
	}
	return n
}

// name works backwards, because only a rebase's last line says which branch it was of.
func (n namer) name(stays []stay) {
	var rebase *stay // the last stay of the rebase that we are inside
	for i := range slices.Backward(stays) {
		s := &stays[i]
		next := rebase
		switch {
		case s.closing.endsRebase():
			rebase = s
		case s.closing.kind == rebaseStarted:
			rebase = nil
		case s.closing.kind == unexplained:
			rebase, next = nil, nil
		}
		s.branch, s.known = n.decide(s, rebase, next)
	}
}

// decide names a stay that lies inside the rebase during, or that the rebase next follows. Either may be nil.
func (n namer) decide(s, during, next *stay) (branch string, known bool) {
	opening, closing := s.opening, s.closing
	switch {
	case closing.leaves() != "":
		// Where the two ends disagree, lines are missing somewhere between them.
		if opening.kind == rebaseStarted || opening.to != "" && opening.to != closing.from {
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
	case opening.byJJ:
		return "", true // though a bookmark that moved with HEAD has the same line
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
	case n.names[name] || n.visited[name]:
		return name, true
	case name == "HEAD" || !isRefName("refs/heads/"+name) || len(name) >= 4 && strings.HasPrefix(s.entries[0].New, name):
		return "", true
	}
	// Before a hole, a commit shows a branch: git expires the lines of commits that none holds.
	hasCommit := slices.ContainsFunc(s.entries, func(e line) bool { return parseEvent(e.Message).kind == committed })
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
