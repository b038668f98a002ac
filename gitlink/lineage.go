package gitlink

import (
	"context"
	"slices"
	"sort"
	"time"
)

// A Rename is a change of a branch's name.
type Rename struct {
	From, To string
	Time     time.Time
	// Stamp is git's time for it, if that is wrong. Time then only keeps it in order.
	Stamp time.Time
}

// Made records that a commit was made on a branch: by commit, amend, cherry-pick, revert or am,
// or by a rebase. A pull, a fast-forward and a reset make nothing.
type Made struct {
	Hash   string
	Branch string // its name at Time
	Time   time.Time
	Stamp  time.Time // as in Rename
	// Rebased means that a rebase of Branch made this commit from another. That one may have been
	// made elsewhere, such as on the branch below it in a stack; Repo.Origins finds it.
	Rebased bool
}

// A Lineage is what a branch's own reflog says of it. That log follows the branch through
// renames and is deleted with it, so it tells today's branch from an older one of the same name.
type Lineage struct {
	Name    string
	Created time.Time // zero if that line has expired
	Renames []Rename  // oldest first, whether or not the branch was checked out
	Commits []Made    // oldest first; never Rebased, since this log has only a rebase's result

	log []line
}

// NewLineage reads the result of BranchLog for the branch that is now called name.
func NewLineage(name string, log []LogEntry) Lineage {
	return Clock{}.Lineage(name, log)
}

// Lineage is NewLineage, with times that agree with those of the checkouts' timelines.
func (c Clock) Lineage(name string, log []LogEntry) Lineage {
	l := Lineage{Name: name, log: c.date(log)}
	for i, entry := range slices.Backward(l.log) {
		e := parseEvent(entry.Message)
		switch {
		case e.kind == renamed && e.to == name && e.from != e.to:
			l.Renames = append(l.Renames, Rename{From: e.from, To: e.to, Time: entry.at, Stamp: entry.stamp()})
			name = e.from
		case e.kind == committed:
			l.Commits = append(l.Commits, Made{Hash: entry.New, Branch: name, Time: entry.at, Stamp: entry.stamp()})
		}
		// The lines before a copy are those of the branch that was copied.
		if e.kind == created || e.kind != renamed && startsHistory(entry.LogEntry) {
			l.Created, l.log = entry.at, l.log[i:]
			break
		}
	}
	slices.Reverse(l.Renames)
	slices.Reverse(l.Commits)
	return l
}

// Creation returns the line that created the branch, as git wrote it, and false if it has expired.
func (l Lineage) Creation() (LogEntry, bool) {
	if l.Created.IsZero() || len(l.log) == 0 {
		return LogEntry{}, false
	}
	return l.log[0].LogEntry, true
}

// NameAt returns what the branch was called at t, and false if it had not been created yet.
func (l Lineage) NameAt(t time.Time) (string, bool) {
	name := l.Name
	if next := sort.Search(len(l.Renames), func(i int) bool { return l.Renames[i].Time.After(t) }); next < len(l.Renames) {
		name = l.Renames[next].From
	}
	return name, !t.Before(l.Created)
}

// Origins returns, by the hash of each Rebased commit in made, the commit in made that it stems
// from through any number of rebases. Pass the commits of all the repository's worktrees. One
// whose origin is not among them, such as a colleague's, or whose object is gone, is left out.
func (r *Repo) Origins(ctx context.Context, made []Made) (map[string]Made, error) {
	origins := map[string]Made{}
	if !slices.ContainsFunc(made, func(m Made) bool { return m.Rebased }) {
		return origins, nil
	}
	// A rebase keeps the author and the author's date.
	type authorship struct {
		author  string
		seconds int64
	}
	type candidate struct {
		Made
		subject string
	}
	var rebased []candidate
	originals, keys := map[authorship][]candidate{}, map[string]authorship{}
	for _, m := range made {
		commit, err := r.Commit(ctx, m.Hash)
		if err != nil {
			continue
		}
		key := authorship{commit.author, commit.AuthorTime.Unix()}
		if m.Rebased {
			rebased, keys[m.Hash] = append(rebased, candidate{m, commit.Subject}), key
		} else {
			originals[key] = append(originals[key], candidate{m, commit.Subject})
		}
	}
	for _, successor := range rebased {
		best := -1
		for _, original := range originals[keys[successor.Hash]] {
			score := 2*oneIf(original.subject == successor.subject) + oneIf(original.Branch == successor.Branch)
			if score >= best && !original.Time.After(successor.Time) {
				best, origins[successor.Hash] = score, original.Made
			}
		}
	}
	return origins, r.local(ctx)
}

func oneIf(holds bool) int {
	if holds {
		return 1
	}
	return 0
}
