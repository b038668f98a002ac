package link

import (
	"maps"
	"slices"
	"sort"

	"backstory/sidecar/internal/lists"
)

// HeadSpan is a time during which a checkout is known to have had one branch out, or none.
type HeadSpan struct {
	From Moment `json:"from"`
	// To is 0 while the span lasts.
	To Moment `json:"to,omitempty"`
	// Name is the branch's at From, and "" on a detached HEAD. Branch is its id, which Identify fills in.
	Name   string `json:"-"`
	Branch int64  `json:"branch,omitempty"`
}

// NameSpan is a time during which a name meant one branch. Until is 0 for the last branch that had the name.
type NameSpan struct {
	Branch int64  `json:"branch"`
	Since  Moment `json:"since,omitempty"`
	Until  Moment `json:"until,omitempty"`
}

// History says which branch was out where, and what each name meant when.
type History struct {
	HeadSpans map[int64][]HeadSpan  `json:"stays"`
	Names     map[string][]NameSpan `json:"tenures"`
	// Default is the repository's default branch, or 0 if it has none.
	Default int64 `json:"default,omitempty"`
}

// Resolve returns the branch that a name meant, or 0 for a name that is not known.
// A name that no branch had at that moment means the next one to take it, or else the last one that had it.
func (h *History) Resolve(named NameAt) int64 {
	spans := h.Names[named.Name]
	for i, span := range spans {
		last := i == len(spans)-1
		if last || (named.At <= span.Until && named.At < spans[i+1].Since) {
			return span.Branch
		}
	}
	return 0
}

// Named returns today's branch of that name or the last deleted one, and 0 if there is none.
func (h *History) Named(name string) int64 {
	if spans := h.Names[name]; len(spans) > 0 && spans[len(spans)-1].Until == 0 {
		return spans[len(spans)-1].Branch
	}
	return 0
}

// during returns the branch that a checkout had out all through a span: 0 for a detached HEAD.
func (h *History) during(checkout int64, from, to Moment) (branch int64, known bool) {
	spans := h.HeadSpans[checkout]
	i := sort.Search(len(spans), func(i int) bool { return spans[i].From > from }) - 1
	if from == 0 || i < 0 {
		return 0, false
	}
	branch = spans[i].Branch
	for ; spans[i].To != 0 && spans[i].To <= to; i++ {
		if i+1 == len(spans) || spans[i+1].From != spans[i].To || spans[i+1].Branch != branch {
			return 0, false
		}
	}
	return branch, true
}

// FirstChange returns the earliest moment for which h may answer otherwise than the older history does.
func (h *History) FirstChange(older *History) (at Moment, changed bool) {
	if h.Default != older.Default {
		return 0, true
	}
	for name, spans := range older.Names {
		sameBranch := func(a, b NameSpan) bool { return a.Branch == b.Branch }
		if !slices.EqualFunc(spans, h.Names[name], sameBranch) {
			return 0, true
		}
	}
	var changes []Moment
	for _, checkout := range slices.AppendSeq(slices.Collect(maps.Keys(h.HeadSpans)), maps.Keys(older.HeadSpans)) {
		changes = append(changes, firstDifference(h.HeadSpans[checkout], older.HeadSpans[checkout])...)
	}
	if changes = lists.Distinct(changes); len(changes) == 0 {
		return 0, false
	}
	return changes[0], true
}

func firstDifference(a, b []HeadSpan) []Moment {
	for ; len(a) > 0 && len(b) > 0; a, b = a[1:], b[1:] {
		if a[0].From != b[0].From || a[0].Branch != b[0].Branch {
			return []Moment{a[0].From, b[0].From}
		}
		if a[0].To != b[0].To {
			return []Moment{a[0].To, b[0].To}
		}
	}
	if rest := slices.Concat(a, b); len(rest) > 0 {
		return []Moment{rest[0].From}
	}
	return nil
}
