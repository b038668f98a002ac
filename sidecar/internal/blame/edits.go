package blame

import (
	"encoding/binary"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"
	"github.com/tidwall/gjson"

	"backstory/sidecar/internal/chat"
)

// Edit is a change that a turn made to one file.
type Edit struct {
	Path string `json:"path"`
	// ID is the same for a fork's copy of the edit. It is 0 for one that was rejected or failed, or whose lines are lost.
	ID int64 `json:"id,omitempty"`
	// At is in Unix milliseconds, and 0 where it is unknown.
	At int64 `json:"at,omitempty"`
	// Diff is what NewPatch reads. It is stored apart.
	Diff string `json:"-"`
}

// EditsOf lists a turn's edits in order: those of its tools, and those that its shell commands spell out.
func EditsOf(turn *chat.Turn) (edits []Edit) {
	for _, step := range turn.Steps {
		tool := step.Tool
		add := func(path, diff string, applied bool) {
			edit := Edit{Path: path}
			if !step.StartedAt.IsZero() {
				edit.At = step.StartedAt.UnixMilli()
			}
			if applied {
				edit.Diff, edit.ID = diff, idOf(turn, len(edits), path, diff)
			}
			edits = append(edits, edit)
		}
		switch {
		case tool == nil:
		case tool.Kind == chat.ToolDelete:
			add(tool.Path, "", tool.Applied())
		case tool.Kind == chat.ToolEdit:
			diff := tool.Diff
			if gjson.Get(tool.Arguments, "replace_all").Bool() {
				diff = everywhereMark + diff
			}
			add(tool.Path, diff, tool.Applied() && strings.Contains(diff, "@@"))
		case tool.Ran():
			for _, edit := range readCommand(tool).edits {
				if !edit.deletes() || !refusedDeletion(tool, edit.Path) {
					add(edit.Path, edit.Diff, true)
				}
			}
		}
	}
	return edits
}

func (e Edit) deletes() bool { return e.Diff == "" || e.Diff == recursiveDeletion }

// refusedDeletion reports whether a command failed, and rm or git complained of that file.
func refusedDeletion(tool *chat.Tool, file string) bool {
	said := tool.Output + "\n" + tool.Error
	return (tool.ExitCode == nil || *tool.ExitCode != 0) && deletionRefusal.MatchString(said) && strings.Contains(said, path.Base(file))
}

var deletionRefusal = regexp.MustCompile(`(?m)^(rm: |fatal: (pathspec|not removing)|error: the following file)`)

// idOf goes by what a fork copies unchanged. It fits in a JSON number.
func idOf(turn *chat.Turn, position int, texts ...string) int64 {
	hash := xxhash.New()
	_, _ = hash.Write(binary.AppendVarint(binary.AppendVarint(nil, turn.StartedAt.UnixMilli()), int64(position)))
	for _, text := range append(texts, turn.Prompt) {
		_, _ = hash.WriteString(text)
	}
	return int64(hash.Sum64()>>11) | 1
}

// HasEdits reports whether a turn changed any file, itself or through subagents.
func HasEdits(work chat.Work) bool {
	return slices.ContainsFunc(work.All(), func(each chat.Work) bool {
		return len(each.Turn().Edits()) > 0 || slices.ContainsFunc(EditsOf(each.Turn()), func(edit Edit) bool { return edit.ID != 0 })
	})
}

// PathsChangedBy lists the files that a step changed, also where its lines are not known.
func PathsChangedBy(step chat.Step) (paths []string) {
	switch tool := step.Tool; {
	case tool == nil:
	case tool.Applied():
		paths = append(paths, tool.Path)
	case tool.Ran():
		for _, edit := range EditsOf(&chat.Turn{Steps: []chat.Step{step}}) {
			paths = append(paths, edit.Path)
		}
	}
	return paths
}
