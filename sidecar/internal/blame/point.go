package blame

import (
	"cmp"
	"slices"
	"strings"

	"backstory/sidecar/internal/chat"
)

// Sought is a line of a file as it reads now, with some of its neighbours in the file's order.
type Sought struct {
	Line         string
	Above, Below []string
	// SameFile says how surely an edit's path names the line's file: 0 for not at all, and more for surer.
	SameFile func(path string) int
}

// Pointer names the place in a turn that shows how a line was written.
type Pointer struct {
	// Step is a position among the steps that were given.
	Step      int
	InCommand bool
	// Line counts from 0 in the command, or from the diff's first hunk header. It is negative if none is much alike.
	Line int
}

// PointAt finds the best fit for a line among the edits of the turn that is known to have written it. Of equals, the
// last is taken. It is not ok if no step wrote any line.
func PointAt(steps []chat.Step, sought Sought) (pointer Pointer, ok bool) {
	target := newSoughtLine(sought)
	var best resemblance
	for i, step := range steps {
		for _, edit := range EditsOf(&chat.Turn{Steps: []chat.Step{step}}) {
			found, wrote := target.inPatch(NewPatch(edit.Diff))
			if found.sameFile = sought.SameFile(edit.Path); wrote && (!ok || found.compare(best) >= 0) {
				best, pointer, ok = found, Pointer{Step: i, InCommand: step.Tool.Kind == chat.ToolShell}, true
			}
		}
	}
	switch {
	case !ok || !best.alike:
		pointer.Line = none
	case pointer.InCommand:
		pointer.Line = target.inCommand(steps[pointer.Step].Tool.Command)
	default:
		pointer.Line = rowOfNewLine(steps[pointer.Step].Tool.Diff, best.at)
	}
	return pointer, ok
}

// resemblance says how well a written line stands for the sought one.
type resemblance struct {
	at       int
	alike    bool
	sameFile int
	// score is 1 for the same text, and the neighbours add to it.
	score float64
}

func (r resemblance) compare(other resemblance) int {
	return cmp.Or(cmp.Compare(oneIf(r.alike), oneIf(other.alike)), cmp.Compare(r.sameFile, other.sameFile), cmp.Compare(r.score, other.score))
}

// What it is worth to be a line with another style, one part of a re-wrapped one, or one that was changed a little.
const (
	restyledScore  = 0.95
	partScore      = 0.5
	changedScore   = 0.9
	neighbourScore = 0.1
)

type soughtLine struct {
	line         line
	above, below Text
}

func newSoughtLine(sought Sought) *soughtLine {
	target := &soughtLine{line: newLine(sought.Line)}
	for _, text := range slices.Backward(sought.Above) {
		target.above = append(target.above, newLine(text))
	}
	for _, text := range sought.Below {
		target.below = append(target.below, newLine(text))
	}
	return target
}

// inPatch counts the lines that a patch leaves standing, through all its hunks.
func (s *soughtLine) inPatch(patch *Patch) (best resemblance, wrote bool) {
	before := 0
	for _, h := range patch.hunks {
		for at, number := range h.new.numbers {
			if number == none {
				continue
			}
			if found := s.resemble(h.new.lines, at); !wrote || found.compare(best) > 0 {
				best, wrote = found, true
				best.at += before
			}
		}
		before += len(h.new.lines)
	}
	return best, wrote
}

func (s *soughtLine) inCommand(command string) int {
	lines, best := NewText(command), resemblance{at: none}
	for at := range lines {
		if found := s.resemble(lines, at); found.alike && found.compare(best) > 0 {
			best = found
		}
	}
	return best.at
}

func (s *soughtLine) resemble(lines Text, at int) resemblance {
	mine, theirs := s.line.wording(), lines[at].wording()
	found := resemblance{at: at, alike: true, score: mine.likeness(theirs)}
	switch {
	case s.line.key == lines[at].key:
		found.score = 1
	case mine.hash == theirs.hash && len(mine.tokens) > 0:
		found.score = restyledScore
	case mine.hasWords() && theirs.holds(mine), theirs.hasName() && mine.holds(theirs):
		found.score = partScore + (changedScore-partScore)*found.score
	case mine.isLike(theirs):
		found.score *= changedScore
	default:
		found.alike = false
	}
	found.score += neighbourScore * float64(agreeing(s.above, lines, at, -1)+agreeing(s.below, lines, at, 1))
	return found
}

func (w *wording) hasName() bool { return slices.ContainsFunc(w.tokens, token.isName) }

// agreeing counts the neighbours, nearest first, that also follow a line in one direction.
func agreeing(neighbours, lines Text, at, direction int) (count int) {
	for i := range neighbours {
		if at += direction; at < 0 || at >= len(lines) || lines[at].wording().hash != neighbours[i].wording().hash {
			break
		}
		count++
	}
	return count
}

// rowOfNewLine finds one of the lines that a diff leaves standing among all its rows.
func rowOfNewLine(diff string, wanted int) int {
	row := none
	for each := range strings.Lines(diff) {
		isHeader := strings.HasPrefix(each, "@@")
		if row += oneIf(row != none || isHeader); row == none || isHeader || each[0] == '-' || each[0] == '\\' {
			continue
		}
		if wanted == 0 {
			return row
		}
		wanted--
	}
	return none
}
