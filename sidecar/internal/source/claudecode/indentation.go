package claudecode

import (
	"path"
	"strings"
	"unicode"

	"backstory/sidecar/internal/location"
	"backstory/sidecar/internal/source/internal/rawjson"
)

// indentation undoes what a patch does to its lines: each leading tab is shown as two spaces.
type indentation struct {
	// before and after map a line as it is shown to the true one. They are needed only where tabs and spaces mix.
	before, after map[string]string
	// tabs is how any other line is taken to be indented.
	tabs bool
}

// newIndentation decodes as little as it can, since every edit records its whole file.
func newIndentation(file string, replacements []replacement, whole, original rawjson.Value) (known indentation) {
	from, to := placeOf(replacements, original)
	encoded := []rawjson.Value{whole, original[from:to]}
	for _, each := range replacements {
		encoded = append(encoded, each.old, each.new)
	}
	var tabs, spaces int
	var aligned bool
	for _, text := range encoded {
		tabs, spaces, aligned = tabs+linesStarting(text, `\t`), spaces+linesStarting(text, "  "), aligned || strings.Contains(string(text), `\t  `)
	}
	name := path.Base(location.Slashed(file))
	known.tabs = tabs > spaces || spaces == 0 && (path.Ext(name) == ".go" || name == "go.mod" || name == "Makefile")
	if tabs > 0 && (spaces > 0 || aligned) {
		before, after := textsAround(replacements, whole, original.Excerpt(from, to))
		known.before, known.after = trueLines(before), trueLines(after)
	}
	return known
}

func linesStarting(text rawjson.Value, indent string) int {
	count := strings.Count(string(text), `\n`+indent)
	if strings.HasPrefix(string(text), `"`+indent) {
		count++
	}
	return count
}

// placeOf gives the part of an encoded file that an edit and its neighbours lie in.
func placeOf(replacements []replacement, original rawjson.Value) (from, to int) {
	const neighbourBytes = 320
	if len(replacements) == 1 && !replacements[0].everywhere && replacements[0].old.IsString() {
		old := replacements[0].old
		if at := indexOf(string(original), string(old[1:len(old)-1])); at >= 0 {
			return max(at-neighbourBytes, 0), min(at+len(old)+neighbourBytes, len(original))
		}
	}
	return 0, len(original)
}

// indexOf looks for a short piece with a rare start, since strings.Index is slow for long encoded code. It may give up.
func indexOf(text, part string) int {
	const anchorBytes, mostTries = 48, 64
	offset := max(strings.IndexFunc(part, unicode.IsUpper), 0)
	anchor := part[offset:min(offset+anchorBytes, len(part))]
	for at, tries := 0, 0; at+len(part) <= len(text) && tries < mostTries; at, tries = at+1, tries+1 {
		skipped := strings.Index(text[at+offset:], anchor)
		if skipped < 0 {
			break
		}
		if at += skipped; strings.HasPrefix(text[at:], part) {
			return at
		}
	}
	return -1
}

// textsAround gives as much as is recorded of the file's true text near an edit, before it and after it.
func textsAround(replacements []replacement, whole rawjson.Value, near string) (before, after string) {
	if whole != "" {
		return near, whole.Text()
	}
	before, after = near, near
	for _, each := range replacements {
		if old := each.old.Text(); old != "" && strings.Contains(after, old) {
			after = strings.ReplaceAll(after, old, each.new.Text())
		} else {
			before, after = before+"\n"+old, after+"\n"+each.new.Text()
		}
	}
	return before, after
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
