package agent

import (
	"iter"
	"regexp"
	"strings"
)

// element is a pair of tags in a message. Cursor escapes nothing inside one, so its content may hold any tag.
type element struct{ name, attributes, inside string }

const queryTag = "user_query"

var openingTag = regexp.MustCompile(`^<([A-Za-z][\w-]*)(\s[^<>]*)?>`)

// cutElement takes an element off the start of text.
func cutElement(text string) (e element, after string, ok bool) {
	tag := openingTag.FindStringSubmatch(text)
	if tag == nil {
		return element{}, text, false
	}
	e, rest := element{name: tag[1], attributes: tag[2]}, text[len(tag[0]):]
	if strings.HasSuffix(e.attributes, "/") {
		return e, rest, true
	}
	end := closingOf(rest, e.name, isBeforeQuery)
	if end < 0 {
		return e, rest, false
	}
	e.inside = rest[:end]
	return e, rest[end+len("</>")+len(e.name):], true
}

// isBeforeQuery reports whether text is further elements and then a whole query, so that what came before it was content.
func isBeforeQuery(text string) bool {
	opened := strings.Count(text, queryOpen)
	return openingTag.MatchString(strings.TrimSpace(text)) && opened > 0 && opened >= strings.Count(text, queryClose)
}

// closingOf finds the tag that closes an element whose content starts text, or else gives -1. Pairs of the same tag in
// the content are passed over. So is a lone closing tag, if another follows that fits what comes after it.
func closingOf(text, name string, fits func(after string) bool) int {
	closing := "</" + name + ">"
	first, best, depth := -1, -1, 1
	for at, closes := range tagsOf(text, name) {
		if !closes {
			if best >= 0 {
				break
			}
			depth++
			continue
		}
		if first < 0 {
			first = at
		}
		if after := text[at+len(closing):]; !continuesLine(after) {
			if depth--; depth == 0 || depth < 0 && fits(after) {
				best = at
			}
		}
	}
	if best < 0 {
		return first
	}
	return best
}

// tagsOf visits the position of each tag of one name, and tells whether it is a closing one. It leaves out an
// opening tag inside a sentence.
func tagsOf(text, name string) iter.Seq2[int, bool] {
	return func(yield func(int, bool) bool) {
		for from := 0; ; {
			at := strings.Index(text[from:], name)
			if at < 0 {
				return
			}
			before, after := text[:from+at], text[from+at+len(name):]
			from += at + len(name)
			closes := strings.HasSuffix(before, "</") && strings.HasPrefix(after, ">")
			opens := (strings.HasSuffix(before, "\n<") || strings.HasSuffix(before, "><")) && (strings.HasPrefix(after, ">") || strings.HasPrefix(after, " "))
			if (opens || closes) && !yield(strings.LastIndexByte(before, '<'), closes) {
				return
			}
		}
	}
}

// outermost gives the elements that start a line or follow another, up to a query. Rest starts with that, if there is one.
func outermost(text string) (elements []element, rest string) {
	for {
		if text = trimStart(text); text == "" || strings.HasPrefix(text, queryOpen) {
			return elements, text
		}
		e, after, closed := cutElement(text)
		if e.name != "" {
			elements = append(elements, e)
		}
		if text = after; !closed {
			_, text, _ = strings.Cut(text, "\n")
		}
	}
}
