package codex

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/lists"
	"backstory/sidecar/internal/location"
	"backstory/sidecar/internal/source/internal/rawjson"
	"backstory/sidecar/internal/source/internal/unified"
)

// parsePatch gives the files with absolute paths, in the order that changedFiles does, so that their steps keep their ids.
func parsePatch(patch, folder string) []unified.FilePatch {
	patch, _, _ = strings.Cut(patch, "\n*** End Patch")
	files := unified.ParsePatch(patch)
	written := map[string]bool{}
	for i, file := range files {
		if files[i].Path = resolve(folder, file.Path); file.MovedFrom != "" {
			files[i].MovedFrom = resolve(folder, file.MovedFrom)
		}
		written[files[i].Path] = written[files[i].Path] || !file.Deleted
	}
	// To write a file anew, a model deletes it and adds it.
	return byPath(slices.DeleteFunc(files, func(file unified.FilePatch) bool { return file.Deleted && written[file.Path] }))
}

func byPath(files []unified.FilePatch) []unified.FilePatch {
	slices.SortStableFunc(files, func(a, b unified.FilePatch) int { return cmp.Compare(pathKey(a), pathKey(b)) })
	return files
}

func pathKey(file unified.FilePatch) location.Location { return location.Parse(file.Path) }

// changedFiles reads an event's account of a patch, which has the line numbers that the patch lacks.
func changedFiles(changes rawjson.Value, folder string) (files []unified.FilePatch) {
	for name, change := range changes.Fields() {
		kind := change.Get("type").Text()
		for _, tag := range []string{"add", "delete", "update"} {
			if inner := change.Get(tag); inner.IsObject() { // the older spelling
				kind, change = tag, inner
			}
		}
		file := unified.FilePatch{Path: resolve(folder, pathOf(rawjson.Quote(name))), Deleted: kind == "delete"}
		switch content := change.Get("content").Text(); {
		case file.Deleted:
			file.Hunks = unified.ReplacementHunks(content, "")
		case content != "":
			file.Hunks = unified.ReplacementHunks("", content)
		default:
			file.Hunks = unified.TextHunks(change.Get("unified_diff").Text())
		}
		if target := pathOf(change.Get("move_path")); target != "" {
			file.MovedFrom, file.Path = file.Path, resolve(folder, target)
		}
		files = append(files, file)
	}
	return byPath(files)
}

// reconcile fills the gaps in an event's account of a patch from the patch itself.
// Of a file that a patch names several times, the event has only the last change.
func reconcile(reported, asked []unified.FilePatch) (files []unified.FilePatch) {
	parts := map[location.Location][]unified.FilePatch{}
	for _, file := range asked {
		parts[pathKey(file)] = append(parts[pathKey(file)], file)
	}
	// With as many files, a path that differs is the same one in another spelling.
	lacksSome := len(reported) < len(parts)
	for _, file := range reported {
		if own := parts[pathKey(file)]; len(own) > 1 || len(own) == 1 && file.Hunks == "" {
			files = append(files, own...)
		} else {
			files = append(files, file)
		}
		delete(parts, pathKey(file))
	}
	if lacksSome {
		files = append(files, lists.Filter(asked, func(file unified.FilePatch) bool { return parts[pathKey(file)] != nil })...)
	}
	return byPath(files)
}

const patchSuccess = "Success. Updated the following files:"

var patchFailure = regexp.MustCompile(`apply_patch verification failed|(?m:^)(?:Failed to (?:find|read|write|apply|delete)|Invalid patch|patch rejected)|apply_patch: .*not found|not found: apply_patch`)

// editsOf gives a call for each file. Only the first has the output, which is about them all.
func editsOf(tool chat.Tool, files []unified.FilePatch) []*chat.Tool {
	if len(files) == 0 {
		return nil
	}
	if tool.Kind == chat.ToolShell {
		tool = patchOfCommand(tool)
	}
	tool.ExitCode = nil
	edits := unified.SplitByFile(&tool, files)
	for i, edit := range edits {
		if from := files[i].MovedFrom; from != "" {
			edit.Arguments = `{"moved_from":` + string(rawjson.Quote(from)) + "}"
		}
		if i > 0 {
			edit.Output, edit.OutputLength = "", 0
		}
	}
	return edits
}

// patchOfCommand tells how a patch fared among other commands, whose exit code may be any one's.
func patchOfCommand(command chat.Tool) chat.Tool {
	patch := chat.Tool{Name: toolPatch, Kind: chat.ToolEdit, CallID: command.CallID, Status: command.Status, Decision: command.Decision}
	switch {
	case patchFailure.MatchString(command.Output):
		patch.Status = chat.StatusError
	case strings.Contains(command.Output, patchSuccess):
		patch.Status = chat.StatusCompleted
	}
	return patch
}
