package toolcall

import (
	"cmp"
	"errors"
	"regexp"
	"strings"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/lists"
	"backstory/sidecar/internal/source"
	"backstory/sidecar/internal/source/internal/rawjson"
	"backstory/sidecar/internal/source/internal/unified"
)

var errNoContent = errors.New("missing or too large")

// edits gives the tool its diff. What Cursor says it did comes before what the model asked for.
func (c Call) edits(tool *chat.Tool, in *input, result rawjson.Members, found *source.Findings) []*chat.Tool {
	patch := unified.ParsePatch(cmp.Or(in.first("patch", "input").Text(), in.freeform))
	if len(patch) > 1 {
		return unified.SplitByFile(tool, patch)
	}
	hunks := chunkHunks(result.Get("diff").Get("chunks"))
	if hunks == "" {
		hunks = c.contentHunks(result, found)
	}
	if hunks == "" {
		hunks = cmp.Or(precomputedHunks(c.Extra.Inner().Get("precomputedDiff", "lines")), unified.TextHunks(result.Get("diffString").Text()))
	}
	if len(patch) == 1 {
		patch[0].Hunks = cmp.Or(hunks, patch[0].Hunks)
		patch[0].Path = cmp.Or(tool.Path, patch[0].Path)
		return unified.SplitByFile(tool, patch)
	}
	if hunks == "" && !sameContent(result) {
		hunks = in.requestedHunks(result)
	}
	tool.Diff = unified.Diff(tool.Path, hunks)
	return []*chat.Tool{tool}
}

func sameContent(result rawjson.Members) bool {
	return !result.Get("afterContentId").IsEmpty() && result.Get("afterContentId") == result.Get("beforeContentId")
}

// contentHunks compares the two whole files that a result refers to. A new file has no first one.
func (c Call) contentHunks(result rawjson.Members, found *source.Findings) string {
	keys := [2]string{result.Get("beforeContentId").Text(), result.Get("afterContentId").Text()}
	if keys[1] == "" || c.Content == nil {
		return ""
	}
	var texts [2]string
	for i, key := range keys {
		if key == "" {
			continue
		}
		text, ok := c.Content(key)
		if !ok {
			found.Skip("file content of an edit", errNoContent)
			return ""
		}
		texts[i] = strings.ToValidUTF8(text, "\ufffd")
	}
	return unified.CompareHunks(texts[0], texts[1])
}

// requestedHunks works from the arguments alone, so its line numbers count from the start of the text they quote.
func (in *input) requestedHunks(result rawjson.Members) string {
	hunks := unified.ReplacementHunks(in.first("old_string", "oldString").Text(), in.first("new_string", "newString").Text())
	for edit := range in.first("edits").Items() {
		hunks += unified.ReplacementHunks(edit.Get("old_string").Text(), edit.Get("new_string").Text())
	}
	if hunks != "" {
		return hunks
	}
	if whole := in.first("contents", "content"); whole != "" {
		return unified.CompareHunks("", whole.Text())
	}
	// Where the file had content that is now lost, this text does not tell its new lines from its old ones.
	if streamed := in.first("streamingContent"); streamed != "" && result.Get("beforeContentId").IsEmpty() {
		return unified.CompareHunks("", streamed.Text())
	}
	return ""
}

var elision = regexp.MustCompile(`(?mi)^.*\.\.\. ?(existing|rest of|previous|remaining|other)\b.*\n?`)

// SketchDiff is the last resort for an edit that the model only sketched: the sketch's lines, as if all were added.
func SketchDiff(path string, arguments rawjson.Value) string {
	return unified.Diff(path, SketchHunks("", arguments.Inner().Get("code_edit").Text()))
}

// SketchHunks compares a file with code that was applied to it, if that is plainly the whole file again.
// Of a part, nothing says what it replaced, so its lines count as added.
func SketchHunks(before, code string) string {
	sketch := elision.ReplaceAllString(code, "")
	old := strings.Split(strings.TrimSpace(before), "\n")
	if lost := lists.Without(old, strings.Split(code, "\n")); sketch != code || 2*len(lost) > len(old) {
		before = ""
	}
	return unified.ReplacementHunks(before, sketch)
}
