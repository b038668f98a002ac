package render

import (
	"regexp"
	"strings"
)

// fence is the delimiter of the code block that is open, or "".
type fence string

// takes reports whether a line belongs to a code block. Backstory writes those with backticks only.
func (f *fence) takes(line string) bool {
	rest := strings.TrimLeft(line, "`")
	ticks := fence(line[:len(line)-len(rest)])
	switch {
	case *f != "":
		if len(ticks) >= len(*f) && strings.TrimSpace(rest) == "" {
			*f = ""
		}
	case len(ticks) >= 3 && !strings.Contains(rest, "`"):
		*f = ticks
	default:
		return false
	}
	return true
}

// visible drops the breakers, and the tag characters with which text can be hidden from people and not from a model.
func visible(text string) string {
	return strings.Map(func(char rune) rune {
		if string(char) == breaker || char >= 0xe0000 && char <= 0xe007f {
			return -1
		}
		return char
	}, text)
}

var inertPart = regexp.MustCompile("(?s)\\\\[\\\\*_~`\\[\\]$]|&lt;|&amp;|<!--.*?-->|`` [^\n]*? ``|`[^`\n]+`")

// restored undoes prose as far as that can be done, and leaves out what a reader of the comment cannot see.
func restored(markdown string) string {
	var out, text strings.Builder
	var open fence
	flush := func() {
		out.WriteString(inertPart.ReplaceAllStringFunc(text.String(), restoredPart))
		text.Reset()
	}
	for line := range strings.Lines(markdown) {
		if open.takes(strings.TrimLeft(line, "> ")) {
			flush()
			out.WriteString(line)
		} else if line != "\n" || !strings.HasSuffix(text.String(), "\n\n") {
			text.WriteString(line)
		}
	}
	flush()
	return strings.TrimSpace(printable(visible(out.String())))
}

func restoredPart(part string) string {
	switch code := visible(strings.Trim(part, "`")); {
	case part[0] == '\\':
		return part[1:]
	case part == "&lt;":
		return "<"
	case part == "&amp;":
		return "&"
	case part[0] == '<':
		return ""
	case patterns().address.FindString(code) == code, patterns().hash.MatchString(code) && strings.ContainsAny(code, "0123456789"):
		return code
	default:
		return part
	}
}
