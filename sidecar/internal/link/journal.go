package link

import (
	"cmp"
	"slices"
	"strings"
	"time"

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
	// Renamed means that the branch has since given up this name.
	Renamed bool `json:"renamed,omitempty"`
	Correction
}

// Rename is a change of a branch's name.
type Rename struct {
	From string `json:"from"`
	To   string `json:"to"`
	At   Moment `json:"at"`
	Correction
}

// Correction is what was done to the moment of an event that git logged under a wrong clock.
type Correction struct {
	// Shift was added to git's time, by which the event is recognised.
	Shift Moment `json:"shift,omitempty"`
	// Settled means that it was wrong when first read. A later reading cannot tell, once a future time has come.
	Settled bool `json:"settled,omitempty"`
}

func correctionOf(at, stamp time.Time) Correction {
	shift := MomentOf(at) - MomentOf(cmp.Or(stamp, at))
	return Correction{shift, shift != 0}
}

// correct moves a saved event to where a later reading puts it.
func (c *Correction) correct(at *Moment, news Correction) {
	if !c.Settled {
		*at, c.Shift = *at-c.Shift+news.Shift, news.Shift
	}
}

// Made is a commit, and the branch that it was made on.
type Made struct {
	NameAt
	Hash string `json:"hash"`
	// Rebased means that a rebase copied it from another commit. Origin is where that one was made, if it was here.
	Rebased bool   `json:"rebased,omitempty"`
	Origin  NameAt `json:"origin,omitzero"`
	Correction
}

// AddBranch notes what a branch's own reflog says.
func (j *Journal) AddBranch(lineage gitlink.Lineage) {
	j.addRenames(lineage.Renames)
	j.addCommits(lineage.Commits)
	first, logged := lineage.Creation()
	// A branch is checked out before its root commit is made.
	if !logged || isRootCommit(first) {
		return
	}
	creation := Creation{NameAt: NameAt{lineage.Name, MomentOf(lineage.Created)}, Correction: correctionOf(lineage.Created, first.Time)}
	if len(lineage.Renames) > 0 {
		creation.Name, creation.Renamed = lineage.Renames[0].From, true
	}
	if strings.HasSuffix(first.Message, "/"+creation.Name) {
		creation.Upstream = first.New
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
		j.Renames = append(j.Renames, Rename{rename.From, rename.To, MomentOf(rename.Time), correctionOf(rename.Time, rename.Stamp)})
	}
}

func (j *Journal) addCommits(commits []gitlink.Made) {
	for _, made := range commits {
		j.Commits = append(j.Commits, Made{
			NameAt: NameAt{made.Branch, MomentOf(made.Time)}, Hash: made.Hash, Rebased: made.Rebased, Correction: correctionOf(made.Time, made.Stamp),
		})
	}
}

// Merge adds what only news holds and corrects the rest. It returns how many of the commits are new. Those come last.
func (j *Journal) Merge(news Journal) (newCommits int) {
	created, made := map[NameAt]int{}, map[string]int{}
	for i, creation := range j.Creations {
		created[NameAt{creation.Name, creation.At - creation.Shift}] = i
	}
	for _, creation := range news.Creations {
		if i, known := created[NameAt{creation.Name, creation.At - creation.Shift}]; known {
			j.Creations[i].correct(&j.Creations[i].At, creation.Correction)
			j.Creations[i].Renamed = creation.Renamed
		} else {
			j.Creations = append(j.Creations, creation)
		}
	}
	j.mergeRenames(news.Renames)
	for i, commit := range j.Commits {
		made[commit.Hash] = i
	}
	before := len(j.Commits)
	for _, commit := range news.Commits {
		if i, known := made[commit.Hash]; known {
			j.Commits[i].correct(&j.Commits[i].At, commit.Correction)
		} else {
			made[commit.Hash], j.Commits = len(j.Commits), append(j.Commits, commit)
		}
	}
	return len(j.Commits) - before
}

func (j *Journal) mergeRenames(news []Rename) {
	stamped := func(r Rename, later Moment) Rename {
		return Rename{From: r.From, To: r.To, At: (r.At - r.Shift).WholeSecond() + later}
	}
	known := map[Rename]int{}
	for i, rename := range slices.Backward(j.Renames) {
		known[stamped(rename, 0)] = i
	}
	for _, rename := range news {
		at := len(j.Renames)
		// Two logs may give one rename a second apart.
		for _, apart := range []Moment{-1000, 0, 1000} {
			if i, found := known[stamped(rename, apart)]; found {
				at = min(at, i)
			}
		}
		if at < len(j.Renames) {
			j.Renames[at].correct(&j.Renames[at].At, rename.Correction)
		} else {
			known[stamped(rename, 0)], j.Renames = at, append(j.Renames, rename)
		}
	}
}

// TraceRebases asks where the rebased ones among the last commits stem from.
func (j *Journal) TraceRebases(last int, origins func([]gitlink.Made) map[string]gitlink.Made) {
	recent := j.Commits[len(j.Commits)-last:]
	if !slices.ContainsFunc(recent, func(commit Made) bool { return commit.Rebased }) {
		return
	}
	var all []gitlink.Made
	for i, commit := range j.Commits {
		made := gitlink.Made{Hash: commit.Hash, Branch: commit.Name, Time: commit.At.Time()}
		if made.Rebased = commit.Rebased && i >= len(j.Commits)-last; commit.Origin.Name != "" {
			// Git may have lost the original, for which an earlier copy then stands.
			made.Branch, made.Time = commit.Origin.Name, commit.Origin.At.Time()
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
