package check

import (
	"path"
	"regexp"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"backstory/sidecar/internal/lists"
	"backstory/sidecar/internal/location"
)

// word is one argument as it was typed, and as its program gets it. Expansions stay as they were typed.
type word struct{ text, value string }

func (s *shell) text(node syntax.Node) string {
	end := min(int(node.End().Offset()), len(s.source))
	return s.source[min(int(node.Pos().Offset()), end):end]
}

var (
	// A backslash before a letter or a dot escapes nothing, so it is taken for part of a Windows path.
	bareEscape   = regexp.MustCompile(`\\([^\w.])`)
	quotedEscape = regexp.MustCompile("\\\\([\"$`\\\\])")
)

func (s *shell) word(w *syntax.Word) word { return word{s.text(w), s.value(w.Parts, bareEscape)} }

func (s *shell) value(parts []syntax.WordPart, escape *regexp.Regexp) string {
	return strings.Join(lists.Map(parts, func(part syntax.WordPart) string {
		switch part := part.(type) {
		case *syntax.Lit:
			if !strings.Contains(part.Value, `\`) {
				return part.Value
			}
			return escape.ReplaceAllString(part.Value, "$1")
		case *syntax.SglQuoted:
			return part.Value
		case *syntax.DblQuoted:
			return s.value(part.Parts, quotedEscape)
		default:
			return s.text(part)
		}
	}), "")
}

// moved is the folder after a cd. One of absurd length is forgotten, so that it cannot grow for ever.
func moved(folder, to string) string {
	switch to = location.Slashed(to); {
	case len(to) > 1 && to[1] == ':':
		return path.Clean("/" + strings.ToLower(to[:1]) + to[1:])
	case strings.IndexAny(to, "/~$") == 0 || len(folder) > mostText:
		return path.Clean(to)
	default:
		return path.Join(folder, to)
	}
}

func setOf(words string) map[string]bool { return lists.Set(strings.Fields(words)) }

// has reports whether a list with spaces between its items holds one.
func has(list, item string) bool {
	for each := range strings.FieldsSeq(list) {
		if each == item {
			return true
		}
	}
	return false
}
