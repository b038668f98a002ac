package claudecode

import (
	"strings"

	"backstory/sidecar/internal/source/internal/rawjson"
	"backstory/sidecar/internal/source/internal/unified"
)

// editHunks prefers Claude Code's own patch, which has the edit's place and neighbours. Where the user changed the edit
// before accepting it, that patch also holds lines that the agent never wrote.
func editHunks(file string, input, details rawjson.Members) string {
	whole, original, patch := input.First("content", "new_source"), details.First("originalFile", "originalFileContents"), details.Get("structuredPatch")
	replacements := replacementsOf(input)
	if !details.Get("userModified").IsTrue() && !patch.IsEmpty() {
		if hunks := patchHunks(patch, newIndentation(file, replacements, whole, original)); hunks != "" {
			return hunks
		}
	}
	if whole != "" {
		return unified.CompareHunks(original.Text(), whole.Text())
	}
	var hunks strings.Builder
	for _, each := range replacements {
		hunks.WriteString(unified.ReplacementHunks(each.old.Text(), each.new.Text()))
	}
	return hunks.String()
}

type replacement struct {
	old, new   rawjson.Value
	everywhere bool
}

func replacementsOf(input rawjson.Members) (all []replacement) {
	add := func(fields rawjson.Members) {
		if fields.First("old_string", "new_string") != "" {
			all = append(all, replacement{fields.Get("old_string"), fields.Get("new_string"), fields.Get("replace_all").IsTrue()})
		}
	}
	add(input)
	for edit := range input.Get("edits").Inner().Items() {
		add(edit.Members())
	}
	return all
}

func patchHunks(patch rawjson.Value, indents indentation) string {
	var hunks strings.Builder
	for each := range patch.Items() {
		fields := each.Members()
		h := unified.Hunk{OldStart: fields.Get("oldStart").Int(), NewStart: fields.Get("newStart").Int()}
		h.Grow(len(fields.Get("lines")))
		for value := range fields.Get("lines").Items() {
			if line := value.Text(); line == "" {
				h.Add(' ', "")
			} else if strings.IndexByte("+- ", line[0]) >= 0 {
				h.Add(line[0], indents.restore(line[0], line[1:]))
			}
		}
		hunks.WriteString(h.String())
	}
	return hunks.String()
}
