package claudecode

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"backstory/sidecar/internal/location"
	"backstory/sidecar/internal/source/internal/rawjson"
	"backstory/sidecar/internal/source/internal/unified"
)

// editHunks prefers Claude Code's own patch, which has the edit's place and neighbours. Where the user changed the edit
// before accepting it, that patch also holds lines that the agent never wrote.
func editHunks(file string, input, details rawjson.Members) string {
	whole, original, patch := input.First("content", "new_source"), details.First("originalFile", "originalFileContents"), details.Get("structuredPatch")
	replacements := replacementsOf(input)
	if !details.Get("userModified").IsTrue() && !patch.IsEmpty() {
		before, after := textsAround(replacements, whole, original)
		if hunks := patchHunks(patch, newIndentation(file, before, after)); hunks != "" {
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

// textsAround gives as much as is recorded of the file's true text near an edit, before it and after it.
func textsAround(replacements []replacement, whole, original rawjson.Value) (before, after string) {
	if whole != "" {
		return original.Text(), whole.Text()
	}
	// Decoding every edited file whole would be most of the cost of a read.
	const neighbourBytes = 320
	from, to := 0, len(original)
	if len(replacements) == 1 && !replacements[0].everywhere && replacements[0].old.IsString() {
		old := replacements[0].old
		if at := indexOf(string(original), string(old[1:len(old)-1])); at >= 0 {
			from, to = at-neighbourBytes, at+len(old)+neighbourBytes
		}
	}
	before = original.Excerpt(from, to)
	after = before
	for _, each := range replacements {
		if old := each.old.Text(); old != "" && strings.Contains(after, old) {
			after = strings.ReplaceAll(after, old, each.new.Text())
		} else {
			before, after = before+"\n"+old, after+"\n"+each.new.Text()
		}
	}
	return before, after
}

// indexOf is strings.Index, which is slow for a long text that starts with a common character, as encoded code does.
func indexOf(text, part string) int {
	const anchorBytes = 32
	offset := max(strings.IndexFunc(part, unicode.IsUpper), 0)
	anchor := part[offset:min(offset+anchorBytes, len(part))]
	at := strings.Index(text, anchor) - offset
	if at >= 0 && strings.HasPrefix(text[at:], part) {
		return at
	}
	at = max(at, 0)
	if rest := strings.Index(text[at:], part); rest >= 0 {
		return at + rest
	}
	return -1
}

// indentation undoes what a patch does to its lines: each leading tab is shown as two spaces.
type indentation struct {
	// before and after map a line as it is shown to the true one.
	before, after map[string]string
	// tabs is how any other line is taken to be indented.
	tabs bool
}

func newIndentation(file, before, after string) indentation {
	both := "\n" + before + "\n" + after
	tabs, spaces := strings.Count(both, "\n\t"), strings.Count(both, "\n  ")
	name := path.Base(location.Slashed(file))
	known := indentation{tabs: tabs > spaces || spaces == 0 && (path.Ext(name) == ".go" || slices.Contains([]string{"go.mod", "Makefile"}, name))}
	if tabs > 0 && (spaces > 0 || strings.Contains(both, "\t  ")) { // with one kind of indent, the rule is enough
		known.before, known.after = trueLines(before), trueLines(after)
	}
	return known
}

func trueLines(text string) map[string]string {
	lines := map[string]string{}
	for line := range strings.SplitSeq(text, "\n") {
		body := strings.TrimLeft(line, "\t")
		lines[strings.Repeat("  ", len(line)-len(body))+body] = line
	}
	return lines
}

func (i indentation) restore(marker byte, shown string) string {
	known := i.before
	if marker == '+' {
		known = i.after
	}
	if line, ok := known[shown]; ok {
		return line
	}
	if tabs := (len(shown) - len(strings.TrimLeft(shown, " "))) / 2; i.tabs && tabs > 0 {
		return strings.Repeat("\t", tabs) + shown[2*tabs:]
	}
	return shown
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
