package toolcall

import (
	"regexp"
	"strconv"
	"strings"
)

// filePatch is one file's part of a patch.
type filePatch struct {
	path, hunks string
	deleted     bool
}

var patchFileLine = regexp.MustCompile(`(?m)^\*\*\* (Add|Update|Delete) File: *(.*?)\r?$`)

// parsePatch reads the format of the apply_patch tool.
func parsePatch(patch string) []filePatch {
	starts := patchFileLine.FindAllStringSubmatchIndex(patch, -1)
	files := make([]filePatch, len(starts))
	for i, at := range starts {
		end := len(patch)
		if i+1 < len(starts) {
			end = starts[i+1][0]
		}
		body := strings.TrimPrefix(patch[at[1]:end], "\n")
		files[i] = filePatch{path: strings.Clone(patch[at[4]:at[5]]), deleted: patch[at[2]:at[3]] == "Delete"}
		if move, ok := strings.CutPrefix(body, "*** Move to:"); ok {
			target, _, _ := strings.Cut(move, "\n")
			files[i].path = strings.Clone(strings.TrimSpace(target))
		}
		files[i].hunks = markedHunks(body)
	}
	return files
}

// TextHunks tidies the diff of one file, which may lack its headers or have wrong counts in them.
func TextHunks(text string) string {
	if start := strings.Index(text, "\n@@"); start >= 0 && (strings.HasPrefix(text, "--- ") || strings.HasPrefix(text, "diff ")) {
		text = text[start+1:]
	}
	return markedHunks(text)
}

var hunkLine = regexp.MustCompile(`^@@ -(\d+)(,\d+)? \+(\d+)(,\d+)?`)

func markedHunks(text string) string {
	var hunks strings.Builder
	var h hunk
	for line := range strings.Lines(text) {
		switch line = strings.TrimSuffix(line, "\n"); {
		case strings.HasPrefix(line, "@@"):
			hunks.WriteString(h.String())
			h = hunk{}
			if match := hunkLine.FindStringSubmatch(line); match != nil {
				h.oldStart, h.newStart = firstLine(match[1], match[2]), firstLine(match[3], match[4])
			}
		case strings.HasPrefix(line, "*** ") || strings.HasPrefix(line, `\ `):
		default:
			h.addMarked(line, "")
		}
	}
	return hunks.String() + h.String()
}

// firstLine undoes lineRange.
func firstLine(start, count string) int {
	line, _ := strconv.Atoi(start)
	if count == ",0" {
		line++
	}
	return line
}
