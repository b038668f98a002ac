// Package unified makes the model's unified diffs from what agents record of their edits.
package unified

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"backstory/sidecar/internal/location"
)

var oneLine = strings.NewReplacer("\n", " ", "\r", " ")

// Diff puts a file's header on its hunks. Without hunks there is no diff.
func Diff(path, hunks string) string {
	if hunks == "" {
		return ""
	}
	before := oneLine.Replace(path)
	after := before
	if !location.IsAbs(path) {
		before, after = "a/"+before, "b/"+after
	}
	return "--- " + before + "\n+++ " + after + "\n" + hunks
}

// CompareHunks gives the hunks that turn one text into another.
func CompareHunks(before, after string) string {
	if before == after {
		return ""
	}
	if before == "" && strings.HasSuffix(after, "\n") { // the usual new file needs no comparing
		var added Hunk
		added.Grow(len(after) + strings.Count(after, "\n"))
		for line := range strings.Lines(after) {
			added.Add('+', line[:len(line)-1])
		}
		return added.String()
	}
	whole := diff.Diff("a", []byte(before), "b", []byte(after))
	return string(whole[bytes.Index(whole, []byte("\n@@"))+1:])
}

// Hunk gathers marked lines, and counts them for its header.
type Hunk struct {
	OldStart, NewStart int
	OldLines, NewLines int
	changed            bool
	body               []byte
}

// Grow makes room for so many more bytes of lines.
func (h *Hunk) Grow(size int) { h.body = slices.Grow(h.body, size) }

// Add takes a line without its end. The marker is +, - or a space.
func (h *Hunk) Add(marker byte, line string) {
	if marker != '+' {
		h.OldLines++
	}
	if marker != '-' {
		h.NewLines++
	}
	h.changed = h.changed || marker != ' '
	h.body = append(append(append(h.body, marker), line...), '\n')
}

// AddMarked adds a line that starts with a marker and then padding. One that does not is context.
func (h *Hunk) AddMarked(line, padding string) {
	if line != "" && strings.IndexByte("+- ", line[0]) >= 0 {
		h.Add(line[0], strings.TrimPrefix(line[1:], padding))
	} else {
		h.Add(' ', line)
	}
}

// String is empty for a hunk that changes nothing.
func (h *Hunk) String() string {
	if !h.changed {
		return ""
	}
	return "@@ -" + lineRange(h.OldStart, h.OldLines) + " +" + lineRange(h.NewStart, h.NewLines) + " @@\n" + string(h.body)
}

// lineRange names an empty range by the line before it.
func lineRange(start, count int) string {
	start = max(start, 1)
	if count == 0 {
		start--
	}
	return strconv.Itoa(start) + "," + strconv.Itoa(count)
}

// ReplacementHunks compares a piece of a file with what took its place. Its lines count from the start of the piece.
func ReplacementHunks(before, after string) string {
	return CompareHunks(WholeLines(before), WholeLines(after))
}

// WholeLines ends the last line of a text.
func WholeLines(text string) string {
	if text == "" || strings.HasSuffix(text, "\n") {
		return text
	}
	return text + "\n"
}
