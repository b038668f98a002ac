package toolcall

import (
	"strings"

	"backstory/sidecar/internal/source/internal/rawjson"
	"backstory/sidecar/internal/source/internal/unified"
)

// chunkHunks reads Cursor's own form, in which a space follows each marker.
func chunkHunks(chunks rawjson.Value) string {
	var hunks strings.Builder
	for chunk := range chunks.Items() {
		fields := chunk.Members()
		text := fields.Get("diffString").Text()
		h := unified.Hunk{OldStart: fields.Get("oldStart").Int(), NewStart: fields.Get("newStart").Int()}
		h.Grow(len(text) + 1)
		for line := range strings.Lines(text) {
			h.AddMarked(strings.TrimSuffix(line, "\n"), " ")
		}
		hunks.WriteString(h.String())
	}
	return hunks.String()
}

var lineMarkers = map[rawjson.Value]byte{`"added"`: '+', `"removed"`: '-', `"unchanged"`: ' '}

// precomputedHunks reads the lines that Cursor shows in the chat. A jump in their numbers starts a hunk.
func precomputedHunks(lines rawjson.Value) string {
	var hunks strings.Builder
	h := unified.Hunk{OldStart: 1, NewStart: 1}
	for line := range lines.Items() {
		fields := line.Members()
		marker, known := lineMarkers[fields.Get("type")]
		if !known {
			continue
		}
		oldNext, newNext := h.OldStart+h.OldLines, h.NewStart+h.NewLines
		jump := fields.Get("modifiedLineNumber").Int() - newNext
		if marker == '-' {
			jump = fields.Get("originalLineNumber").Int() - oldNext
		}
		if jump > 0 {
			hunks.WriteString(h.String())
			h = unified.Hunk{OldStart: oldNext + jump, NewStart: newNext + jump}
		}
		for part := range strings.Lines(strings.TrimSuffix(fields.Get("content").Text(), "\n") + "\n") {
			h.Add(marker, strings.TrimSuffix(part, "\n"))
		}
	}
	return hunks.String() + h.String()
}
