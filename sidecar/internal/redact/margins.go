package redact

import (
	"regexp"
	"strings"
	"sync"
)

// withoutMargins gives a file's lines as they stand in it, less what a diff, or a tool that reads or searches files, puts
// before each. Many rules go by how a line starts.
func withoutMargins(text string) view {
	edit, start, inHunk := editor{source: text}, 0, false
	for line := range strings.Lines(text) {
		if inHunk && strings.IndexByte("+- ", line[0]) >= 0 {
			edit.replace(span{start, start + 1}, "")
		} else if size := lineNumberEnd(line); size > 0 {
			edit.replace(span{start, start + size}, "")
		}
		start, inHunk = start+len(line), inHunk || strings.HasPrefix(line, "@@")
	}
	return edit.view()
}

// lineNumber may follow the name of its file.
var lineNumber = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?: *\d+(?:→|[\t|:-])|[^\s:]+?(?::\d+:|-\d+-))`) })

const longestMargin = 300

func lineNumberEnd(line string) int {
	line = line[:min(len(line), longestMargin)]
	// This spares most lines the pattern.
	if first, _, _ := strings.Cut(strings.TrimLeft(line, " "), " "); !digits.any(first) {
		return 0
	}
	return len(lineNumber().FindString(line))
}
