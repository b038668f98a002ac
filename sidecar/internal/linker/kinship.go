package linker

import (
	"context"

	"backstory/sidecar/internal/blame"
	"backstory/sidecar/internal/link"
)

// earlierLandings says where an edit has landed before a subject. Spent means that nothing of it is left.
func (t *tracer) earlierLandings(ctx context.Context, s *subject, edit int64) (earlier []blame.EarlierLanding, spent bool) {
	var kept []link.Landing
	for _, landing := range s.foundOf[edit] {
		if landing.Complete {
			return nil, true
		}
		earlier, kept = append(earlier, blame.EarlierLanding{Landing: landing.Landing, Kinship: blame.Ancestor}), append(kept, landing)
	}
	for _, landing := range t.landings[edit] {
		if landing.Commit.Number == s.Number {
			continue
		}
		if kinship := t.kinship(ctx, s, landing.Commit); kinship == blame.Ancestor && landing.Complete {
			return nil, true
		} else if kinship == blame.Ancestor || landing.Commit.Precedes(s.Commit) {
			earlier, kept = append(earlier, blame.EarlierLanding{Landing: landing.Landing, Kinship: kinship}), append(kept, landing)
		}
	}
	for i, landing := range kept {
		if earlier[i].Kinship < blame.Original {
			earlier[i].Standing = t.standing(ctx, s, landing)
		}
	}
	return earlier, false
}

func (t *tracer) kinship(ctx context.Context, s *subject, earlier *link.Commit) blame.Kinship {
	kinship, known := s.kinships[earlier.Number]
	if known {
		return kinship
	}
	held, known := t.holds(ctx, s, earlier)
	if !held {
		kinship = s.KinshipOf(earlier, t.defaultBranch)
	}
	// Where git cannot tell, an edit is taken to be spent.
	if held || !known && kinship != blame.Original && earlier.Precedes(s.Commit) {
		kinship = blame.Ancestor
	}
	s.kinships[earlier.Number] = kinship
	return kinship
}

func (t *tracer) holds(ctx context.Context, s *subject, earlier *link.Commit) (held, known bool) {
	if s.parent == "" {
		return false, true
	}
	for _, commit := range []*link.Commit{t.descendants[earlier.Number], earlier} {
		if commit == nil {
			continue
		}
		if held, known = t.ancestry.Holds(ctx, s.parent, commit.Hash, commit.At.Time()); held {
			if s.Hash != "" {
				t.descendants[earlier.Number] = s.Commit
			}
			break
		}
	}
	return held, known
}

// standing is the file of a landing as its branch last had it, which is what a squash of that branch holds.
func (t *tracer) standing(ctx context.Context, s *subject, landing link.Landing) blame.Text {
	asked := blame.Version{Commit: landing.Commit.Hash, Path: landing.Path}
	if text, known := s.standing[asked]; known || t.git == nil {
		return text
	}
	s.standing[asked] = nil
	last, err := t.links.LastChange(ctx, t.repo, landing.Path, landing.Commit, s.At)
	if t.note(err); last == "" || last == landing.Commit.Hash {
		return nil
	}
	file, _ := t.git.FileAt(ctx, last, landing.Path)
	if text, err := textOf(ctx, t.git, file); err == nil {
		s.standing[asked] = text
	}
	return s.standing[asked]
}
