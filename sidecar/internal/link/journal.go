package link

import (
	"slices"
	"strings"

	"backstory/gitlink"
)

// Journal is what a repository's reflogs have said of its branches. Git expires those, so it only ever grows.
type Journal struct {
	Creations []Creation `json:"births,omitempty"`
	Renames   []Rename   `json:"renames,omitempty"`
	Commits   []Made     `json:"commits,omitempty"`
}

// Creation is the making of a branch.
type Creation struct {
	NameAt
	// Upstream is its first tip, if it was made from the remote branch of the same name.
	Upstream string `json:"upstream,omitempty"`
}

// Rename is a change of a branch's name.
type Rename struct {
	From string `json:"from"`
	To   string `json:"to"`
	At   Moment `json:"at"`
}

// Made is a commit, and the branch that it was made on.
type Made struct {
	NameAt
	Hash string `json:"hash"`
	// Rebased means that a rebase copied it from another commit. Origin is where that one was made, if it was here.
	Rebased bool   `json:"rebased,omitempty"`
	Origin  NameAt `json:"origin,omitzero"`
}

// AddBranch notes what a branch's own reflog says.
func (j *Journal) AddBranch(lineage gitlink.Lineage, log Log) {
	j.addRenames(lineage.Renames)
	j.addCommits(lineage.Commits)
	first := slices.IndexFunc(log, func(entry gitlink.LogEntry) bool { return entry.Time.Equal(lineage.Created) })
	// A branch is checked out before its root commit is made.
	if first < 0 || isRootCommit(log[first]) {
		return
	}
	creation := Creation{NameAt: NameAt{lineage.Name, MomentOf(lineage.Created)}}
	if len(lineage.Renames) > 0 {
		creation.Name = lineage.Renames[0].From
	}
	if strings.HasSuffix(log[first].Message, "/"+creation.Name) {
		creation.Upstream = log[first].New
	}
	j.Creations = append(j.Creations, creation)
}

// AddTimeline notes what a checkout's reflog says.
func (j *Journal) AddTimeline(timeline gitlink.Timeline) {
	j.addRenames(timeline.Renames())
	j.addCommits(timeline.Commits())
}

func (j *Journal) addRenames(renames []gitlink.Rename) {
	for _, rename := range renames {
		j.Renames = append(j.Renames, Rename{rename.From, rename.To, MomentOf(rename.Time)})
	}
}

func (j *Journal) addCommits(commits []gitlink.Made) {
	for _, made := range commits {
		j.Commits = append(j.Commits, Made{NameAt: NameAt{made.Branch, MomentOf(made.Time)}, Hash: made.Hash, Rebased: made.Rebased})
	}
}

// Merge adds what only news holds, and returns how many of the commits are new. Those come last.
func (j *Journal) Merge(news Journal) (newCommits int) {
	created, made := map[NameAt]bool{}, map[string]bool{}
	for _, creation := range j.Creations {
		created[creation.NameAt] = true
	}
	for _, creation := range news.Creations {
		j.Creations = appendIf(j.Creations, !created[creation.NameAt], creation)
	}
	for _, rename := range news.Renames {
		// Two logs may give one rename a second apart.
		known := slices.ContainsFunc(j.Renames, func(r Rename) bool {
			return r.From == rename.From && r.To == rename.To && max(r.At-rename.At, rename.At-r.At) <= 1000
		})
		j.Renames = appendIf(j.Renames, !known, rename)
	}
	for _, commit := range j.Commits {
		made[commit.Hash] = true
	}
	before := len(j.Commits)
	for _, commit := range news.Commits {
		j.Commits = appendIf(j.Commits, !made[commit.Hash], commit)
		made[commit.Hash] = true
	}
	return len(j.Commits) - before
}

// TraceRebases asks where the rebased ones among the last commits stem from.
func (j *Journal) TraceRebases(last int, origins func([]gitlink.Made) map[string]gitlink.Made) {
	recent := j.Commits[len(j.Commits)-last:]
	if !slices.ContainsFunc(recent, func(commit Made) bool { return commit.Rebased }) {
		return
	}
	var all []gitlink.Made
	for i, commit := range j.Commits {
		made := gitlink.Made{Hash: commit.Hash, Branch: commit.Name, Time: commit.At.time()}
		if made.Rebased = commit.Rebased && i >= len(j.Commits)-last; commit.Origin.Name != "" {
			// Git may have lost the original, for which an earlier copy then stands.
			made.Branch, made.Time = commit.Origin.Name, commit.Origin.At.time()
		}
		all = appendIf(all, made.Rebased || !commit.Rebased || commit.Origin.Name != "", made)
	}
	found := origins(all)
	for i, commit := range recent {
		if origin, ok := found[commit.Hash]; ok {
			recent[i].Origin = NameAt{origin.Branch, MomentOf(origin.Time)}
		}
	}
}

// Claim says that a commit was made on a branch, or else that the branch held it and the default branch did not.
type Claim struct {
	Branch int64 `json:"branch"`
	Made   bool  `json:"made"`
}

// ClaimOf returns the claim that the making of a commit gives. A rebase leaves a commit with the branch that it was
// first made on, so that a stacked branch does not take over its parent's.
func (h *History) ClaimOf(commit Made) Claim {
	branch := h.Resolve(commit.NameAt)
	switch origin := h.Resolve(commit.Origin); {
	case !commit.Rebased || (origin != 0 && origin == h.Default):
		return Claim{Branch: branch, Made: true}
	case origin != 0:
		return Claim{Branch: origin, Made: true}
	default:
		return Claim{Branch: branch}
	}
}

// Owners returns the branches whose commit it is: those it was made on, and those that hold it,
// unless it was made on a branch other than the default one.
func Owners(claims []Claim, defaultBranch int64) []int64 {
	taken := slices.ContainsFunc(claims, func(claim Claim) bool { return claim.Made && claim.Branch != defaultBranch })
	var owners []int64
	for _, claim := range claims {
		owners = appendIf(owners, claim.Made || !taken, claim.Branch)
	}
	return owners
}
