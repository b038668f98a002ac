package blame_test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"backstory/sidecar/internal/blame"
)

// history is one file on one branch, traced commit by commit as the linker does it.
type history struct {
	versions   []string
	landings   [][]blame.Landing
	candidates []blame.Candidate
	// stale makes its edits so.
	stale bool
}

func newHistory(text string) *history {
	return &history{versions: []string{text}, landings: [][]blame.Landing{nil}}
}

// edit returns the id of a new edit, which has a chat of its own.
func (h *history) edit(diff string) int64 {
	id := int64(len(h.candidates) + 1)
	h.candidates = append(h.candidates, blame.Candidate{Patch: blame.NewPatch(diff), ID: id, Chat: fmt.Sprint(id), Stale: h.stale})
	return id
}

func (h *history) commit(text string) []blame.Landing {
	before := blame.NewText(h.versions[len(h.versions)-1])
	var landings []blame.Landing
	if after := before.Revise(text); after.Rough().MayHold(h.candidates) {
		landings = blame.Compare("file", before, after.Text).Explain(h.candidates)
	}
	for _, landing := range landings {
		candidate := &h.candidates[landing.Edit-1]
		candidate.Earlier = append(candidate.Earlier, blame.EarlierLanding{Landing: landing, Kinship: blame.Ancestor})
	}
	h.versions, h.landings = append(h.versions, text), append(h.landings, landings)
	return landings
}

func versionAt(number int) blame.Version {
	return blame.Version{Commit: strconv.Itoa(number), Path: "file", At: int64(number)}
}

func (h *history) Known(v blame.Version) ([]blame.Credit, bool) { return nil, v.At == 0 }

func (h *history) Told(blame.Version) []blame.Credit { return nil }

func (h *history) Unchanged(v blame.Version) (blame.Version, bool) {
	return versionAt(int(v.At) - 1), h.versions[v.At] == h.versions[v.At-1]
}

func (h *history) Step(v blame.Version, _ []int) []blame.Step {
	change := blame.Compare("file", blame.NewText(h.versions[v.At-1]), blame.NewText(h.versions[v.At]), h.landings[v.At]...)
	change.Follow(change)
	return []blame.Step{change.StepFrom(versionAt(int(v.At) - 1))}
}

// writers has the credit of each line of the last version.
func (h *history) writers() []blame.Credit {
	last := len(h.versions) - 1
	credits := make([]blame.Credit, len(blame.NewText(h.versions[last])))
	for _, credit := range blame.Walk(h, versionAt(last), len(credits)) {
		for line := credit.Start; line < credit.End; line++ {
			credits[line] = credit
		}
	}
	return credits
}

func joined(lines []string) string {
	if len(lines) == 0 {
		return ""
	}
	return strings.Join(lines, "\n") + "\n"
}

func marked(marker string, lines []string) (diff string) {
	for _, line := range lines {
		diff += marker + line + "\n"
	}
	return diff
}

// hunkAt is the diff that replaces some lines of a file, with as many neighbours on each side.
func hunkAt(file []string, from, to int, added []string, neighbours int) string {
	start, end := max(from-neighbours, 0), min(to+neighbours, len(file))
	return fmt.Sprintf("@@ -%d +%d @@\n", start+1, start+1) +
		marked(" ", file[start:from]) + marked("-", file[from:to]) + marked("+", added) + marked(" ", file[to:end])
}

// quotedAt is hunkAt as a transcript has it: the old and the new text, and no position.
func quotedAt(file []string, from, to int, added []string, neighbours int) string {
	start, end := max(from-neighbours, 0), min(to+neighbours, len(file))
	return "@@ -1 +1 @@\n" + marked("-", file[start:end]) + marked("+", slices.Concat(file[start:from], added, file[to:end]))
}

func wholeFile(lines []string) string { return "@@ -0,0 +1 @@\n" + marked("+", lines) }
