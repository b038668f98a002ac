package link

import (
	"cmp"
	"maps"
	"slices"

	"backstory/sidecar/internal/lists"
)

// Branch is an identity of our own. It outlives a rename, and differs when a name is used again.
type Branch struct {
	ID int64
	// Name is the latest one.
	Name string
	// Anchor is a name that the branch had and a moment when it had it. It finds the branch again in the journal.
	Anchor Naming
	// MergedInto is set once the branch has turned out to be another one under a second name.
	MergedInto int64
}

// Past is all that was saved of a repository's branches.
type Past struct {
	Journal Journal
	// Stays are the timelines of the checkouts, by id.
	Stays map[int64][]Stay
	// Present are the names of the branches that exist now, and Mentioned those that Cursor recorded.
	Present, Mentioned []string
	Known              []Branch
	// FreeID is the first id that no branch of any repository has.
	FreeID int64
}

// lineage is one branch, as it is followed from name to name.
type lineage struct {
	Branch
	// born: git logged its making. shown: a timeline has it checked out.
	born, shown bool
	absorbedBy  *lineage
}

func (l *lineage) survivor() *lineage {
	for l.absorbedBy != nil {
		l = l.absorbedBy
	}
	return l
}

// hold is the time during which a lineage had a name.
type hold struct {
	holder       *lineage
	since, until Moment
	released     bool
}

type event struct {
	at    Moment
	rank  int
	apply func()
}

// Git's clock has whole seconds. Within one, a branch is taken to be made, used, renamed, and used under its new name.
const (
	rankBirth = iota
	rankBeforeRename
	rankRename
	rankAfterRename
)

type replay struct {
	holds    map[string][]*hold
	lineages []*lineage
	renamed  map[Naming]bool
	events   []event
}

// Identify replays the past to tell its branches apart. It returns their history, and every branch with its id.
// Known branches keep theirs. The result depends on the facts alone, and not on the order in which they were learnt.
func Identify(past Past) (*History, []Branch) {
	r := &replay{holds: map[string][]*hold{}, renamed: map[Naming]bool{}}
	r.addJournal(past.Journal)
	stayed := map[*Stay]*lineage{}
	history := &History{Stays: map[int64][]Stay{}, Tenures: map[string][]Tenure{}}
	for _, checkout := range slices.Sorted(maps.Keys(past.Stays)) {
		stays := slices.Clone(past.Stays[checkout])
		history.Stays[checkout] = stays
		for i := range stays {
			if stay := &stays[i]; stay.Name != "" {
				r.addSighting(Naming{stay.Name, stay.From}, func(l *lineage) { l.shown, stayed[stay] = true, l })
			}
		}
	}
	anchored := make([]*lineage, len(past.Known))
	for i, known := range past.Known {
		r.addSighting(known.Anchor, func(l *lineage) { anchored[i] = l })
	}
	r.run()
	r.addUnlogged(past.Present, past.Mentioned)
	branches := r.number(past, anchored)
	for stay, l := range stayed {
		stay.Branch = l.survivor().ID
	}
	for name, holds := range r.holds {
		for _, h := range holds {
			history.Tenures[name] = append(history.Tenures[name], Tenure{h.holder.survivor().ID, h.since, h.until})
		}
	}
	return history, branches
}

func (r *replay) addJournal(journal Journal) {
	for _, rename := range journal.Renames {
		r.renamed[Naming{rename.From, rename.At}] = true
		r.events = append(r.events, event{rename.At, rankRename, func() { r.rename(rename) }})
	}
	madeUnder := map[string]string{}
	for _, commit := range journal.Commits {
		madeUnder[commit.Hash] = commit.Name
		r.addSighting(commit.Naming, func(l *lineage) { l.born = true })
	}
	for _, birth := range journal.Births {
		// Checking out one's own pushed work again brings the old branch back.
		restored := madeUnder[birth.Upstream] == birth.Name
		r.events = append(r.events, event{birth.At, rankBirth, func() {
			if !restored && r.holder(birth.Naming).shown {
				r.begin(birth.Naming)
			}
			r.holder(birth.Naming).born = true
		}})
	}
}

func (r *replay) addSighting(sighting Naming, seen func(*lineage)) {
	rank := rankAfterRename
	if r.renamed[sighting] {
		rank = rankBeforeRename
	}
	r.events = append(r.events, event{sighting.At, rank, func() { seen(r.holder(sighting)) }})
}

func (r *replay) run() {
	slices.SortStableFunc(r.events, func(a, b event) int { return cmp.Or(cmp.Compare(a.at, b.at), a.rank-b.rank) })
	for _, event := range r.events {
		event.apply()
	}
}

// addUnlogged gives a lineage to the names that no reflog explains.
func (r *replay) addUnlogged(present, mentioned []string) {
	for _, name := range lists.Distinct(slices.Concat(present, mentioned)) {
		holds := r.holds[name]
		if len(holds) == 0 {
			r.begin(Naming{Name: name})
		} else if last := holds[len(holds)-1]; last.released && slices.Contains(present, name) {
			r.begin(Naming{name, last.until + 1})
		}
	}
}

func (r *replay) current(name string) *hold {
	if holds := r.holds[name]; len(holds) > 0 && !holds[len(holds)-1].released {
		return holds[len(holds)-1]
	}
	return nil
}

func (r *replay) holder(naming Naming) *lineage {
	if r.current(naming.Name) == nil {
		first := len(r.holds[naming.Name]) == 0
		r.begin(naming)
		if first {
			// The first to hold a name is found by the name alone, whatever is learnt of its earlier life.
			r.current(naming.Name).holder.Anchor.At = 0
		}
	}
	return r.current(naming.Name).holder
}

func (r *replay) begin(naming Naming) {
	l := &lineage{Branch: Branch{Anchor: naming}}
	r.lineages = append(r.lineages, l)
	r.take(l, naming)
}

func (r *replay) take(l *lineage, naming Naming) {
	r.release(naming)
	l.Name = naming.Name
	r.holds[naming.Name] = append(r.holds[naming.Name], &hold{holder: l, since: naming.At})
}

func (r *replay) release(naming Naming) {
	if h := r.current(naming.Name); h != nil {
		h.until, h.released = naming.At, true
	}
}

func (r *replay) rename(rename Rename) {
	from := Naming{rename.From, rename.At}
	l := r.holder(from)
	r.release(from)
	// A name that was only ever mentioned belongs to the first branch that takes it.
	if h := r.current(rename.To); h != nil && !h.holder.born && !h.holder.shown {
		h.holder.absorbedBy, l.Name = l, rename.To
		h.holder = l
		return
	}
	r.take(l, Naming{rename.To, rename.At})
}

// number hands out the ids. Where several known branches prove to be one, the oldest id stands.
func (r *replay) number(past Past, anchored []*lineage) []Branch {
	for i, known := range past.Known {
		if l := anchored[i].survivor(); l.ID == 0 || known.ID < l.ID {
			l.ID, l.Anchor = known.ID, known.Anchor
		}
	}
	var branches []Branch
	for _, l := range r.lineages {
		if l.absorbedBy != nil {
			continue
		}
		if l.ID == 0 {
			l.ID = past.FreeID
			past.FreeID++
		}
		branches = append(branches, l.Branch)
	}
	for i, known := range past.Known {
		if l := anchored[i].survivor(); l.ID != known.ID {
			known.Name, known.MergedInto = l.Name, l.ID
			branches = append(branches, known)
		}
	}
	return branches
}
