package blame

import (
	"cmp"
	"slices"

	"backstory/sidecar/internal/lists"
)

// Version is a file as one commit has it.
type Version struct {
	Commit, Path string
	// At is the commit's time. Later versions are looked at first, so that one where two branches meet is read once.
	At int64
}

// History is what Walk asks about a repository.
type History interface {
	// Known returns the credits of a version if they need no walk: it is older than every edit, or was walked before.
	Known(Version) ([]Credit, bool)
	// Unchanged returns the version of a parent that has the very same file.
	Unchanged(Version) (Version, bool)
	// Told returns the credits that a pull request's author gave to a version, which come before any other.
	Told(Version) []Credit
	// Step compares a version with its parents, of which a merge has several. Only the origins of some lines matter, and
	// of equally good ones the first.
	Step(version Version, lines []int) []Step
}

// Step is a change, explained and followed, and the commit before it.
type Step struct {
	origins []Origin
	from    []string
	// parent's Path is not set: each origin has its own.
	parent Version
}

// StepFrom is the change as a step from its parent. Clone it to keep it past a later Follow.
func (c *Change) StepFrom(parent Version) Step { return Step{c.Origins, c.from, parent} }

func (s Step) Clone() Step { return Step{slices.Clone(s.origins), s.from, s.parent} }

// Credit gives a run of lines to the edit that wrote them.
type Credit struct {
	Run
	Edit int64 `json:"edit"`
	// Commit is the one in which they landed, and "" while they are uncommitted.
	Commit string `json:"commit,omitempty"`
}

// suspect is a line of the file that was asked about, and where it stands in an earlier version.
type suspect struct {
	asked, line int
	changed     bool
}

type walk struct {
	History
	credits []Credit
	waiting map[Version][]suspect
}

// Walk credits each line of a version to the edit that wrote it. The credits are in order, and leave out other lines.
func Walk(history History, version Version, lines int) []Credit {
	w := walk{History: history, credits: make([]Credit, lines), waiting: map[Version][]suspect{}}
	for line := range lines {
		w.waiting[version] = append(w.waiting[version], suspect{asked: line, line: line})
	}
	for len(w.waiting) > 0 {
		var latest Version
		for v := range w.waiting {
			if latest.Commit == "" || cmp.Or(cmp.Compare(v.At, latest.At), cmp.Compare(v.Commit, latest.Commit)) > 0 {
				latest = v
			}
		}
		suspects := w.waiting[latest]
		delete(w.waiting, latest)
		w.visit(latest, suspects)
	}
	return joined(w.credits)
}

func (w *walk) visit(version Version, suspects []suspect) {
	if credits, known := w.Known(version); known {
		for _, s := range suspects {
			w.credits[s.asked] = creditAt(credits, s.line, s.changed)
		}
		return
	}
	if parent, unchanged := w.Unchanged(version); unchanged {
		w.wait(parent, suspects)
		return
	}
	if told := w.Told(version); len(told) > 0 {
		if suspects = slices.DeleteFunc(suspects, func(s suspect) bool {
			w.credits[s.asked] = creditAt(told, s.line, s.changed)
			return w.credits[s.asked].Edit != 0
		}); len(suspects) == 0 {
			return
		}
	}
	steps := w.Step(version, lists.Map(suspects, func(s suspect) int { return s.line }))
	last, start, end := Version{}, 0, 0
	for _, s := range suspects {
		origin, parent := Origin{Line: none}, Version{}
		for _, step := range steps {
			if o := step.origins[s.line]; o.known() && (!origin.known() || origin.Changed && !o.Changed) {
				origin, parent = o, Version{step.parent.Commit, step.from[o.file], step.parent.At}
			}
		}
		s.line, s.changed = origin.Line, s.changed || origin.Changed
		if origin.Edit != 0 {
			w.credits[s.asked] = Credit{Run{Changed: s.changed}, origin.Edit, version.Commit}
		} else if origin.known() {
			if parent != last {
				w.wait(last, suspects[start:end])
				last, start = parent, end
			}
			suspects[end], end = s, end+1
		}
	}
	w.wait(last, suspects[start:end])
}

// wait takes over the suspects' slice if it can: most of a file goes on to one parent, version after version.
func (w *walk) wait(version Version, suspects []suspect) {
	if waiting := w.waiting[version]; len(waiting) > 0 {
		w.waiting[version] = append(waiting, suspects...)
	} else if len(suspects) > 0 {
		w.waiting[version] = slices.Clip(suspects)
	}
}

func creditAt(credits []Credit, line int, changed bool) Credit {
	at, _ := slices.BinarySearchFunc(credits, line+1, func(c Credit, end int) int { return cmp.Compare(c.End, end) })
	if at == len(credits) || credits[at].Start > line {
		return Credit{}
	}
	credit := credits[at]
	credit.Changed = credit.Changed || changed
	return credit
}

// Credits lays an uncommitted change over the credits of the files that its lines came from.
func (c *Change) Credits(committed func(path string) []Credit) []Credit {
	credits, earlier := make([]Credit, len(c.Origins)), map[string][]Credit{}
	for line, origin := range c.Origins {
		if origin.Edit != 0 || !origin.known() {
			credits[line] = Credit{Run: Run{Changed: origin.Changed}, Edit: origin.Edit}
			continue
		}
		path := c.from[origin.file]
		if _, asked := earlier[path]; !asked {
			earlier[path] = committed(path)
		}
		credits[line] = creditAt(earlier[path], origin.Line, origin.Changed)
	}
	return joined(credits)
}

// joined turns a credit for each line into runs.
func joined(byLine []Credit) (credits []Credit) {
	for line, credit := range byLine {
		last := len(credits) - 1
		switch {
		case credit.Edit == 0:
		case last >= 0 && credits[last].End == line && credits[last].Edit == credit.Edit &&
			credits[last].Commit == credit.Commit && credits[last].Changed == credit.Changed:
			credits[last].End++
		default:
			credit.Start, credit.End = line, line+1
			credits = append(credits, credit)
		}
	}
	return credits
}
