package blame

import (
	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/lists"
)

// Edit is a file that was changed, and the meaningful lines that it gained.
type Edit struct {
	Path  string `json:"path"`
	Lines Lines  `json:"lines,omitempty"`
}

// EditsOf nets a turn's edits file by file, so a line that it wrote and took back again does not count.
func EditsOf(turn *chat.Turn) []Edit {
	var paths []string
	added, removed := map[string][]string{}, map[string][]string{}
	for _, step := range turn.Steps {
		tool := step.Tool
		if tool == nil || (tool.Kind != chat.ToolEdit && tool.Kind != chat.ToolDelete) {
			continue
		}
		paths = append(paths, tool.Path)
		if tool.Applied() {
			plus, minus := tool.ChangedLines()
			added[tool.Path] = append(added[tool.Path], plus...)
			removed[tool.Path] = append(removed[tool.Path], minus...)
		}
	}
	var edits []Edit
	for _, path := range lists.Distinct(paths) {
		edits = append(edits, Edit{Path: path, Lines: Written(added[path], removed[path])})
	}
	return edits
}
