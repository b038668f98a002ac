package link

import (
	"cmp"
	"slices"

	"backstory/sidecar/internal/blame"
	"backstory/sidecar/internal/lists"
)

// Placement is a chat as one repository sees it.
type Placement struct {
	Repo int64 `json:"repo,omitempty"`
	// Checkout is set in the chat's own repository. Any other is reached only by edits or by the agent's record.
	Checkout int64 `json:"checkout,omitempty"`
	// InLostWorktree means that the chat ran in a worktree that is gone, so the timeline of Checkout is not its own.
	InLostWorktree bool `json:"away,omitempty"`
	// First is when the chat began, and Last the last that is known of it. With OpenEnded it may have gone on since,
	// until Read at the latest.
	First     Moment `json:"first,omitempty"`
	Last      Moment `json:"last,omitempty"`
	OpenEnded bool   `json:"openEnded,omitempty"`
	Read      Moment `json:"read,omitempty"`
	// Rough means that a start on a whole minute may stand for any time in it.
	Rough bool `json:"rough,omitempty"`
	// Namesake is a hash of the chat's folder, if this machine lacks it and only its name leads to the repository.
	Namesake string `json:"namesake,omitempty"`
	// Recorded are the branches of this repository that the agent's chat-level fields name.
	Recorded []NameAt `json:"recorded,omitempty"`
	// Turns hold only edits that were applied here, under paths relative to the root.
	Turns []Turn `json:"turns"`
}

// NameAt is a branch's name, and a moment at which it was in use.
type NameAt struct {
	Name string `json:"name"`
	At   Moment `json:"at,omitempty"`
}

// BranchNames returns the names that the agent recorded, which the history must know before Decide is called.
func (p *Placement) BranchNames() []string {
	names := lists.Map(p.Recorded, func(named NameAt) string { return named.Name })
	for _, turn := range p.Turns {
		names = append(names, turn.RecordedBranch)
	}
	return lists.Distinct(names)
}

// Starts returns the earliest moment at which each turn can have begun: an undated one, no sooner than the one before.
func (p *Placement) Starts() []Moment {
	starts, last := make([]Moment, len(p.Turns)), p.First
	for i, turn := range p.Turns {
		last = cmp.Or(turn.Start, last)
		starts[i] = last.WholeSecond()
	}
	return starts
}

// CommitsPath stands for a file among a chat's Files, and lists the commits that it made.
const CommitsPath = "."

// ForeignWindow is for how long an edit is looked for in other files than its own.
const ForeignWindow = 14 * 24 * 60 * Minute

// FileEdit is an edit in the list of its file.
type FileEdit struct {
	ID   int64  `json:"id"`
	Turn string `json:"turn"`
	// Since is when its turn can have begun, and At when it can have been made.
	Since Moment `json:"since,omitempty"`
	At    Moment `json:"at,omitempty"`
	// Namesake is the placement's.
	Namesake string `json:"namesake,omitempty"`
	// Committing is set under CommitsPath.
	Committing *blame.Committing `json:"committing,omitempty"`
}

// Files returns the chat's edits to each file, in the order of its turns. A nil placement has none.
func (p *Placement) Files() map[string][]FileEdit {
	if p == nil {
		return nil
	}
	files := map[string][]FileEdit{}
	for i, start := range p.Starts() {
		turn := p.Turns[i]
		for _, edit := range turn.Edits {
			files[edit.Path] = append(files[edit.Path], FileEdit{
				ID: edit.ID, Turn: turn.ID, Since: start, At: max(Moment(edit.At), start), Namesake: p.Namesake,
			})
		}
		for _, made := range turn.Committings {
			files[CommitsPath] = append(files[CommitsPath], FileEdit{ID: made.ID, Turn: turn.ID, Since: start, At: start, Committing: &made})
		}
	}
	return files
}

// FirstEdit returns the earliest moment at which the chat can have changed anything here, if it did.
func (p *Placement) FirstEdit() (at Moment, edits bool) {
	for i, start := range p.Starts() {
		if len(p.Turns[i].Edits)+len(p.Turns[i].Committings) > 0 && (!edits || start < at) {
			at, edits = start, true
		}
	}
	return at, edits
}

// RecentPaths returns the files that the chat edited last.
func (p *Placement) RecentPaths(limit int) []string {
	paths := []string{}
	for _, turn := range slices.Backward(p.Turns) {
		for _, edit := range turn.Edits {
			if len(paths) == limit {
				return paths
			}
			if !slices.Contains(paths, edit.Path) {
				paths = append(paths, edit.Path)
			}
		}
	}
	return paths
}
