package link

import (
	"cmp"
	"slices"
	"strings"

	"backstory/sidecar/internal/blame"
	"backstory/sidecar/internal/lists"
)

// Commit is what is kept of one. Git may lose it.
type Commit struct {
	// Number tells the order in which commits were found.
	Number int64
	Hash   string
	At     Moment
	// Author is a hash. So is Identity, which a rebase or a cherry-pick keeps.
	Author, Identity string
	Paths            []string
	Claims           []Claim
	// Mainline means that the default branch holds it.
	Mainline bool
}

// Precedes orders the commits of which neither is the other's ancestor.
func (c *Commit) Precedes(other *Commit) bool {
	return cmp.Or(cmp.Compare(c.At, other.At), cmp.Compare(c.Number, other.Number)) < 0
}

// KinshipOf says what an earlier commit, which is not its ancestor, is to this one.
func (c *Commit) KinshipOf(earlier *Commit, defaultBranch int64) blame.Kinship {
	owners := Owners(c.Claims, defaultBranch)
	rewritten := slices.ContainsFunc(Owners(earlier.Claims, defaultBranch), func(branch int64) bool { return slices.Contains(owners, branch) })
	squashed := len(c.Claims) == 0 && c.Author == earlier.Author
	switch shared := len(earlier.Paths) - len(lists.Without(earlier.Paths, c.Paths)); {
	case rewritten || squashed || c.Identity == earlier.Identity:
		return blame.Original
	case 2*shared >= len(earlier.Paths) || c.Hash == "":
		return blame.Alike
	default:
		return blame.Unrelated
	}
}

// Landing is the part of an edit that one file of a commit holds.
type Landing struct {
	blame.Landing
	Commit *Commit
	// Source is the file that was edited, and Path the one in which it landed.
	Source, Path string
}

// CommitLink says that a commit holds a turn's work. It is kept, since git may lose the commit.
type CommitLink struct {
	Turn     string  `json:"turn"`
	Commit   string  `json:"commit"`
	At       Moment  `json:"at"`
	Branches []int64 `json:"branches"`
	// OnlyMade means that the turn made the commit, and none of its edits is in it.
	OnlyMade bool `json:"onlyMade,omitempty"`
}

func (r *Result) findEdits(placement *Placement, facts Facts) {
	earlier := map[string][]CommitLink{}
	for _, commitLink := range facts.Earlier {
		earlier[commitLink.Turn] = append(earlier[commitLink.Turn], commitLink)
	}
	for _, turn := range placement.Turns {
		if len(turn.Edits)+len(turn.Committings) == 0 {
			continue
		}
		result := r.Turns[turn.ID]
		result.Edited = len(turn.Edits) > 0
		for _, edit := range turn.Edits {
			result.WroteIn = append(result.WroteIn, facts.Uncommitted[edit.ID]...)
			result.addLandings(copiesOf(facts.Landings[edit.ID])...)
		}
		for _, branch := range result.WroteIn {
			result.Uncommitted = true
			r.note(branch, func(evidence *BranchEvidence) { evidence.Uncommitted = true })
		}
		for _, commitLink := range facts.commitLinks(turn, earlier[turn.ID]) {
			result.Commits, result.WroteIn = append(result.Commits, commitLink.Commit), append(result.WroteIn, commitLink.Branches...)
			if !commitLink.OnlyMade && !slices.Contains(slices.Concat(result.Landings...), commitLink.Commit) {
				result.addLandings([]string{commitLink.Commit})
			}
			r.CommitLinks = append(r.CommitLinks, commitLink)
		}
		result.WroteIn = lists.Distinct(result.WroteIn)
		r.Turns[turn.ID] = result
	}
	r.countCommits()
}

func (t *TurnResult) addLandings(parts ...[]string) {
	for _, commits := range parts {
		t.Landings = appendIf(t.Landings, !slices.ContainsFunc(t.Landings, func(known []string) bool { return slices.Equal(known, commits) }), commits)
	}
}

// copiesOf groups the commits that hold the same part of an edit.
func copiesOf(landings []Landing) (parts [][]string) {
	var firsts []blame.Landing
	for _, landing := range landings {
		copied := false
		for part, first := range firsts {
			if first.Overlaps(landing.Landing) {
				parts[part], copied = append(parts[part], landing.Commit.Hash), true
			}
		}
		if !copied {
			firsts, parts = append(firsts, landing.Landing), append(parts, []string{landing.Commit.Hash})
		}
	}
	return parts
}

// claimsOn gives those on a landing's commit. Where no reflog says who made it, as after a tool has restacked it, a branch
// that holds it and made an earlier copy of the landing did.
func claimsOn(landing Landing, all []Landing) []Claim {
	claims := slices.Clone(landing.Commit.Claims)
	if slices.ContainsFunc(claims, func(claim Claim) bool { return claim.Made }) {
		return claims
	}
	for i, claim := range claims {
		claims[i].Made = slices.ContainsFunc(all, func(other Landing) bool {
			return other.Commit.Precedes(landing.Commit) && other.Overlaps(landing.Landing) &&
				slices.Contains(other.Commit.Claims, Claim{Branch: claim.Branch, Made: true})
		})
	}
	return claims
}

// commitLinks keeps what was found before, unless the commit was read again and no longer holds the turn's work.
// The oldest commit comes first.
func (f Facts) commitLinks(turn Turn, earlier []CommitLink) (commitLinks []CommitLink) {
	find := func(among []CommitLink, hash string) CommitLink {
		return lists.Find(among, func(commitLink CommitLink) bool { return commitLink.Commit == hash })
	}
	add := func(edit int64, onlyMade bool) {
		for _, landing := range f.Landings[edit] {
			commit, claims := landing.Commit, claimsOn(landing, f.Landings[edit])
			for _, branch := range find(earlier, commit.Hash).Branches {
				claims = append(claims, Claim{Branch: branch})
			}
			owners := lists.Distinct(Owners(claims, f.History.Default))
			if find(commitLinks, commit.Hash).Commit == "" && (commit.Mainline || len(owners) > 0) {
				commitLinks = append(commitLinks, CommitLink{turn.ID, commit.Hash, commit.At, owners, onlyMade})
			}
		}
	}
	for _, edit := range turn.Edits {
		add(edit.ID, false)
	}
	for _, made := range turn.Committings {
		add(made.ID, true)
	}
	for _, commitLink := range earlier {
		commitLinks = appendIf(commitLinks, f.Unreadable[commitLink.Commit] && find(commitLinks, commitLink.Commit).Commit == "", commitLink)
	}
	slices.SortFunc(commitLinks, func(a, b CommitLink) int {
		return cmp.Or(cmp.Compare(a.At, b.At), strings.Compare(a.Commit, b.Commit))
	})
	return commitLinks
}

func (r *Result) countCommits() {
	written, made := map[int64][]string{}, map[int64][]string{}
	for _, commitLink := range r.CommitLinks {
		for _, branch := range commitLink.Branches {
			made[branch], written[branch] = append(made[branch], commitLink.Commit), appendIf(written[branch], !commitLink.OnlyMade, commitLink.Commit)
		}
	}
	for branch := range made {
		r.note(branch, func(evidence *BranchEvidence) {
			evidence.Commits = len(lists.Distinct(written[branch]))
			evidence.Made = len(lists.Distinct(made[branch])) - evidence.Commits
		})
	}
}
