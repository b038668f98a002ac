// Package markdown tells code from prose in what a model wrote, and its thinking from its reply.
package markdown

import (
	"regexp"
	"strings"
)

var fenceLine = regexp.MustCompile("^\\s*(`{3,}|~{3,})([^`]*)$")

// FenceOf gives the run of marks of a line that opens or closes a code block, and the words after it.
func FenceOf(line string) (marks, info string) {
	if !strings.Contains(line, "```") && !strings.Contains(line, "~~~") {
		return "", ""
	}
	if match := fenceLine.FindStringSubmatch(line); match != nil {
		return match[1], strings.TrimSpace(match[2])
	}
	return "", ""
}

// Fences follows a text's code blocks line by line.
type Fences struct{ open string }

// Hold takes the next line, and reports whether it is part of a code block.
func (f *Fences) Hold(line string) bool {
	switch marks, info := FenceOf(line); {
	case f.open == "":
		f.open = marks
		return marks != ""
	case info == "" && strings.HasPrefix(marks, f.open):
		f.open = ""
	}
	return true
}

var backticks = regexp.MustCompile("`+")

// InCodeSpan reports whether a position in a line lies between two equal runs of backticks.
func InCodeSpan(line string, at int) bool {
	runs := backticks.FindAllStringIndex(line, -1)
	for i := 0; i < len(runs) && runs[i][0] < at; i++ {
		for j := i + 1; j < len(runs); j++ {
			if runs[j][1]-runs[j][0] != runs[i][1]-runs[i][0] {
				continue
			}
			if runs[j][0] > at {
				return true
			}
			i = j
			break
		}
	}
	return false
}
