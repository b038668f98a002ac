package toolcall

import (
	"bytes"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"backstory/sidecar/internal/location"
	"backstory/sidecar/internal/source/internal/rawjson"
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
	whole := diff.Diff("a", []byte(before), "b", []byte(after))
	return string(whole[bytes.Index(whole, []byte("\n@@"))+1:])
}

// hunk gathers marked lines, and counts them for its header.
type hunk struct {
	oldStart, newStart int
	oldLines, newLines int
	changed            bool
	body               []byte
}

func (h *hunk) add(marker byte, line string) {
	if marker != '+' {
		h.oldLines++
	}
	if marker != '-' {
		h.newLines++
	}
	h.changed = h.changed || marker != ' '
	h.body = append(append(append(h.body, marker), line...), '\n')
}

// addMarked adds a line that starts with a marker and then padding. One that does not is context.
func (h *hunk) addMarked(line, padding string) {
	if line != "" && strings.IndexByte("+- ", line[0]) >= 0 {
		h.add(line[0], strings.TrimPrefix(line[1:], padding))
	} else {
		h.add(' ', line)
	}
}

// String is empty for a hunk that changes nothing.
func (h *hunk) String() string {
	if !h.changed {
		return ""
	}
	return "@@ -" + lineRange(h.oldStart, h.oldLines) + " +" + lineRange(h.newStart, h.newLines) + " @@\n" + string(h.body)
}

// lineRange names an empty range by the line before it.
func lineRange(start, count int) string {
	start = max(start, 1)
	if count == 0 {
		start--
	}
	return strconv.Itoa(start) + "," + strconv.Itoa(count)
}

// chunkHunks reads Cursor's own form, in which a space follows each marker.
func chunkHunks(chunks rawjson.Value) string {
	var hunks strings.Builder
	for chunk := range chunks.Items() {
		fields := chunk.Members()
		text := fields.Get("diffString").Text()
		h := hunk{oldStart: fields.Get("oldStart").Int(), newStart: fields.Get("newStart").Int(), body: make([]byte, 0, len(text)+1)}
		for line := range strings.Lines(text) {
			h.addMarked(strings.TrimSuffix(line, "\n"), " ")
		}
		hunks.WriteString(h.String())
	}
	return hunks.String()
}

var lineMarkers = map[rawjson.Value]byte{`"added"`: '+', `"removed"`: '-', `"unchanged"`: ' '}

// precomputedHunks reads the lines that Cursor shows in the chat. A jump in their numbers starts a hunk.
func precomputedHunks(lines rawjson.Value) string {
	var hunks strings.Builder
	h := hunk{oldStart: 1, newStart: 1}
	for line := range lines.Items() {
		fields := line.Members()
		marker, known := lineMarkers[fields.Get("type")]
		if !known {
			continue
		}
		oldNext, newNext := h.oldStart+h.oldLines, h.newStart+h.newLines
		jump := fields.Get("modifiedLineNumber").Int() - newNext
		if marker == '-' {
			jump = fields.Get("originalLineNumber").Int() - oldNext
		}
		if jump > 0 {
			hunks.WriteString(h.String())
			h = hunk{oldStart: oldNext + jump, newStart: newNext + jump}
		}
		for part := range strings.Lines(strings.TrimSuffix(fields.Get("content").Text(), "\n") + "\n") {
			h.add(marker, strings.TrimSuffix(part, "\n"))
		}
	}
	return hunks.String() + h.String()
}
