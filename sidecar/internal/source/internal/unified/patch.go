package unified

import (
	"regexp"
	"strconv"
	"strings"

	"backstory/sidecar/internal/chat"
)

// FilePatch is one file's part of a patch.
type FilePatch struct {
	Path, Hunks string
	Deleted     bool
	// MovedFrom is set when the patch also renames the file.
	MovedFrom string
}

var patchFileLine = regexp.MustCompile(`(?m)^\*\*\* (Add|Update|Delete) File: *(.*?)\r?$`)

// ParsePatch reads the format of the apply_patch tool.
func ParsePatch(patch string) []FilePatch {
	starts := patchFileLine.FindAllStringSubmatchIndex(patch, -1)
	files := make([]FilePatch, len(starts))
	for i, at := range starts {
		end := len(patch)
		if i+1 < len(starts) {
			end = starts[i+1][0]
		}
		body := strings.TrimPrefix(patch[at[1]:end], "\n")
		files[i] = FilePatch{Path: strings.Clone(patch[at[4]:at[5]]), Deleted: patch[at[2]:at[3]] == "Delete"}
		if move, ok := strings.CutPrefix(body, "*** Move to:"); ok {
			target, _, _ := strings.Cut(move, "\n")
			files[i].MovedFrom, files[i].Path = files[i].Path, strings.Clone(strings.TrimSpace(target))
		}
		files[i].Hunks = markedHunks(body)
	}
	return files
}

// SplitByFile gives a copy of the call for each file of its patch.
func SplitByFile(tool *chat.Tool, patch []FilePatch) []*chat.Tool {
	tools := make([]*chat.Tool, len(patch))
	for i, file := range patch {
		part := *tool
		part.Path, part.Diff = file.Path, Diff(file.Path, file.Hunks)
		if file.Deleted {
			part.Kind = chat.ToolDelete
		}
		tools[i] = &part
	}
	return tools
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
	var h Hunk
	for line := range strings.Lines(text) {
		switch line = strings.TrimSuffix(line, "\n"); {
		case strings.HasPrefix(line, "@@"):
			hunks.WriteString(h.String())
			h = Hunk{}
			if match := hunkLine.FindStringSubmatch(line); match != nil {
				h.OldStart, h.NewStart = firstLine(match[1], match[2]), firstLine(match[3], match[4])
			}
		case strings.HasPrefix(line, "*** ") || strings.HasPrefix(line, `\ `):
		default:
			h.AddMarked(line, "")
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
