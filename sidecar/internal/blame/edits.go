package blame

import (
	"slices"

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
	return lists.Map(lists.Distinct(paths), func(path string) Edit { return Edit{path, Written(added[path], removed[path])} })
}

// EditedFiles names the file of each edit that a turn made, itself or through subagents. Name turns a path as a chat
// has it into the name to give, or into "" to leave the edit out.
func EditedFiles(work chat.Work, name func(*chat.Chat, string) string) (names []string) {
	for _, each := range work.All() {
		names = append(names, lists.Map(each.Turn().Edits(), func(edit *chat.Tool) string { return name(each.Chat, edit.Path) })...)
	}
	return lists.Without(names, []string{""})
}

// HasEdits reports whether a turn changed any file, itself or through subagents.
func HasEdits(work chat.Work) bool {
	return slices.ContainsFunc(work.All(), func(each chat.Work) bool { return len(each.Turn().Edits()) > 0 })
}
