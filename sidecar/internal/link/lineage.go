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
	Anchor NameAt
	// MergedInto is set once the branch has turned out to be another one under a second name.
	MergedInto int64
}

// BranchFacts is all that was saved of a repository's branches.
type BranchFacts struct {
	Journal Journal
	// HeadSpans are the timelines of the checkouts, by id.
	HeadSpans map[int64][]HeadSpan
	// Present are the names of the branches that exist now, and Mentioned those that an agent recorded.
	Present, Mentioned []string
	Known              []Branch
	// FreeID is the first id that no branch of any repository has.
	FreeID int64
}

// lineage is one branch, as it is followed from name to name.
type lineage struct {
	Branch
	// created: git logged its making. shown: a timeline has it checked out.
	created, shown bool
	absorbedBy     *lineage
}

func (l *lineage) survivor() *lineage {
	for l.absorbedBy != nil {
		l = l.absorbedBy
	}
	return l
}

// linkID is the id that chats are linked to, which is 0 for what is no branch of the user's.
func (l *lineage) linkID() int64 {
	if l = l.survivor(); IsGitButlers(l.Name) {
		return 0
	}
	return l.ID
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
	rankCreation = iota
	rankBeforeRename
	rankRename
	rankAfterRename
)

type replay struct {
	holds    map[string][]*hold
	lineages []*lineage
	renamed  map[NameAt]bool
	// spans and freed say, by name, when it was checked out and when a rename gave it up.
	spans  map[string][]HeadSpan
	freed  map[string][]Moment
	events []event
}

// Identify replays the past to tell its branches apart. It returns their history, and every branch with its id.
// Known branches keep theirs. The result depends on the facts alone, and not on the order in which they were learnt.
func Identify(facts BranchFacts) (*History, []Branch) {
	r := &replay{holds: map[string][]*hold{}, renamed: map[NameAt]bool{}, spans: map[string][]HeadSpan{}, freed: map[string][]Moment{}}
	r.addJournal(facts.Journal)
	branchOf := map[*HeadSpan]*lineage{}
	history := &History{HeadSpans: map[int64][]HeadSpan{}, Names: map[string][]NameSpan{}}
	for _, checkout := range slices.Sorted(maps.Keys(facts.HeadSpans)) {
		spans := slices.Clone(facts.HeadSpans[checkout])
		history.HeadSpans[checkout] = spans
		for i := range spans {
			if span := &spans[i]; span.Name != "" {
				r.spans[span.Name] = append(r.spans[span.Name], *span)
				r.addSighting(NameAt{span.Name, span.From}, func(l *lineage) { l.shown, branchOf[span] = true, l })
			}
		}
	}
	anchored := make([]*lineage, len(facts.Known))
	for i, known := range facts.Known {
		r.addSighting(known.Anchor, func(l *lineage) { anchored[i] = l })
	}
	r.run()
	r.addUnlogged(facts.Present, facts.Mentioned)
	branches := r.number(facts, anchored)
	for span, l := range branchOf {
		span.Branch = l.linkID()
	}
	for name, holds := range r.holds {
		for _, h := range holds {
			history.Names[name] = append(history.Names[name], NameSpan{h.holder.linkID(), h.since, h.until})
		}
	}
	return history, branches
}

func (r *replay) addJournal(journal Journal) {
	for _, rename := range journal.Renames {
		r.renamed[NameAt{rename.From, rename.At}], r.freed[rename.From] = true, append(r.freed[rename.From], rename.At)
		r.events = append(r.events, event{rename.At, rankRename, func() { r.rename(rename) }})
	}
	madeUnder := map[string]string{}
	for _, commit := range journal.Commits {
		madeUnder[commit.Hash] = commit.Name
		r.addSighting(commit.NameAt, func(l *lineage) { l.created = true })
	}
	for _, creation := range journal.Creations {
		// Checking out one's own pushed work again brings the old branch back.
		restored := madeUnder[creation.Upstream] == creation.Name
		r.events = append(r.events, event{creation.At, rankCreation, func() {
			if !restored && r.holder(creation.NameAt).shown && !r.mayBeTaken(creation) {
				r.begin(creation.NameAt)
			}
			r.holder(creation.NameAt).created = true
		}})
	}
}

// mayBeTaken reports whether a creation's name may have been in use at its moment. Git allows no such thing, so the
// moment is wrong, and ends no older branch.
func (r *replay) mayBeTaken(c Creation) bool {
	if c.Shift != 0 {
		// It was moved back, perhaps past the rename by which another branch freed the name.
		later := lists.Filter(r.freed[c.Name], func(at Moment) bool { return at >= c.At })
		return len(later) > 1 || (len(later) == 1 && !c.Renamed)
	}
	return slices.ContainsFunc(r.spans[c.Name], func(s HeadSpan) bool { return s.From < c.At && (s.To == 0 || c.At < s.To) })
}

func (r *replay) addSighting(sighting NameAt, seen func(*lineage)) {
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
	isPresent := lists.Set(present)
	for _, name := range lists.Distinct(slices.Concat(present, mentioned)) {
		holds := r.holds[name]
		if len(holds) == 0 {
			r.begin(NameAt{Name: name})
		} else if last := holds[len(holds)-1]; last.released && isPresent[name] {
			r.begin(NameAt{name, last.until + 1})
		}
	}
}

func (r *replay) current(name string) *hold {
	if holds := r.holds[name]; len(holds) > 0 && !holds[len(holds)-1].released {
		return holds[len(holds)-1]
	}
	return nil
}

func (r *replay) holder(named NameAt) *lineage {
	if r.current(named.Name) == nil {
		first := len(r.holds[named.Name]) == 0
		r.begin(named)
		if first {
			// The first to hold a name is found by the name alone, whatever is learnt of its earlier life.
			r.current(named.Name).holder.Anchor.At = 0
		}
	}
	return r.current(named.Name).holder
}

func (r *replay) begin(named NameAt) {
	l := &lineage{Branch: Branch{Anchor: named}}
	r.lineages = append(r.lineages, l)
	r.take(l, named)
}

func (r *replay) take(l *lineage, named NameAt) {
	r.release(named)
	l.Name = named.Name
	r.holds[named.Name] = append(r.holds[named.Name], &hold{holder: l, since: named.At})
}

func (r *replay) release(named NameAt) {
	if h := r.current(named.Name); h != nil {
		h.until, h.released = named.At, true
	}
}

func (r *replay) rename(rename Rename) {
	from := NameAt{rename.From, rename.At}
	l := r.holder(from)
	r.release(from)
	// A name that was only ever mentioned belongs to the first branch that takes it.
	if h := r.current(rename.To); h != nil && !h.holder.created && !h.holder.shown {
		h.holder.absorbedBy, l.Name = l, rename.To
		h.holder = l
		return
	}
	r.take(l, NameAt{rename.To, rename.At})
}

// number hands out the ids. Where several known branches prove to be one, the oldest id stands.
func (r *replay) number(facts BranchFacts, anchored []*lineage) []Branch {
	for i, known := range facts.Known {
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
			l.ID = facts.FreeID
			facts.FreeID++
		}
		branches = append(branches, l.Branch)
	}
	for i, known := range facts.Known {
		if l := anchored[i].survivor(); l.ID != known.ID {
			known.Name, known.MergedInto = l.Name, l.ID
			branches = append(branches, known)
		}
	}
	return branches
}
