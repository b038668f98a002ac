package render

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"backstory/sidecar/internal/chat"
)

type inlinePatterns struct{ link, address, hash, ticket, entity, label, blockStart, fence *regexp.Regexp }

var patterns = sync.OnceValue(func() inlinePatterns {
	return inlinePatterns{
		link: regexp.MustCompile(`^(!?)\[((?:[^\[\]\n]|\[[^\[\]\n]*\])*)\]\(((?:[^\s()]|\([^\s()]*\))+(?: "[^"\n]*")?)\)`),
		// An address keeps brackets only in pairs, and leaves the punctuation that ends a sentence.
		address: regexp.MustCompile("^(?i:[a-z][a-z0-9+]*://|www\\.|mailto:|xmpp:)(?:(?:[^\\s<>()`\"]|\\([^\\s()]*\\))*(?:[^\\s<>()`\".,;:!?'*_~]|\\([^\\s()]*\\)))?"),
		hash:    regexp.MustCompile(`^[0-9a-f]{7,64}$`),
		ticket:  regexp.MustCompile(`(?:[A-Z][A-Z0-9]+|^(?i:gh|gl))$`),
		entity:  regexp.MustCompile(`^&#?\w+;`),
		// A label such as [REDACTED] or [x] is text as long as nothing defines it, and no definition is let through.
		label:      regexp.MustCompile(`^\[[\pL\pN ]+\](?:[^(\[:{]|$)`),
		fence:      regexp.MustCompile("(?m)^ *```+\\S*\\r?$"),
		blockStart: regexp.MustCompile(`^(?:[>|:=-]|#+(?:\s|$)|[+*](?:\s|$)|~~~|[*_\s]+$|\d{1,9}[.)](?:\s|$))`),
	}
})

// lookahead bounds the search for a link's end, so that a line of brackets does not cost its square.
const lookahead = 2048

// inline makes a paragraph's text inert. Emphasis and code spans stay as they are; a link shows its address as code.
// The text is printable, and no line of it is blank.
func inline(text string) string {
	w := inlineWriter{inlinePatterns: patterns()}
	w.write(text)
	lines := strings.Split(w.out.String(), "\n")
	for i, line := range lines {
		lines[i] = w.guardLine(strings.TrimSpace(line))
	}
	return disarm(strings.Join(lines, "\n"))
}

// excerpt is the start of a text as inert Markdown on one line. Fences mean nothing there, so their lines are dropped.
func excerpt(text string, limit int) string {
	return inline(oneLine(withoutFences(text, limit), limit))
}

// gist is an excerpt of at most so many words. That of a document, such as a pasted plan, is its title.
func gist(text string, words int) string {
	if title, _ := chat.DocumentTitle(text); title != "" {
		text = title
	}
	return inline(firstWords(withoutFences(text, 9*words), words))
}

func withoutFences(text string, limit int) string {
	return patterns().fence.ReplaceAllString(clip(strings.TrimSpace(text), 16*limit), "")
}

type inlineWriter struct {
	inlinePatterns
	out strings.Builder
	// lastRuns is nil until a run of backticks has been without a partner. It then gives, for each length, how far the
	// last such run is from the end of the text.
	lastRuns map[int]int
}

// guardLine keeps a line of a paragraph from starting another kind of block.
func (w *inlineWriter) guardLine(line string) string {
	if line == "" || w.blockStart.MatchString(line) {
		return breaker + line
	}
	return line
}

func (w *inlineWriter) write(text string) {
	for text != "" {
		text = text[w.next(text):]
	}
}

// next writes what text starts with, and returns its size.
func (w *inlineWriter) next(text string) int {
	ahead := text[:min(len(text), lookahead)]
	switch first := text[0]; {
	case isAlnum(first):
		return w.word(text)
	case first == '`':
		return w.ticks(text)
	case first == '[' || strings.HasPrefix(text, "!["):
		return w.bracket(ahead)
	case first == '\\' && len(text) > 1 && strings.IndexByte("*_~`[]|", text[1]) >= 0:
		w.escape(text[1])
		return 2
	case strings.HasPrefix(text, `\$`):
		return 1
	case strings.HasPrefix(text, "__"):
		// Far more often a name such as __init__ than bold text.
		w.out.WriteString(`\_\_`)
		return 2
	case first == '\\':
		w.escape(first)
	case first == '<':
		w.out.WriteString("&lt;")
	case first == '&' && w.entity.MatchString(ahead):
		w.out.WriteString("&amp;")
	case first == '$':
		// Two of them would make a formula.
		w.escape(first)
	default:
		w.out.WriteByte(first)
	}
	if startsReference(text) {
		w.out.WriteString(breaker)
	}
	return 1
}

// startsReference is true before the number of an issue, or of GitLab's merge requests, epics, milestones and snippets.
func startsReference(text string) bool {
	next, _ := utf8.DecodeRuneInString(text[1:])
	return strings.IndexByte("#!&%$", text[0]) >= 0 && unicode.IsDigit(next)
}

func (w *inlineWriter) escape(char byte) {
	if char != '|' {
		w.out.WriteByte('\\')
	}
	w.out.WriteByte(char)
}

func (w *inlineWriter) code(text string) {
	if strings.HasSuffix(w.out.String(), "`") {
		w.out.WriteString(breaker)
	}
	w.out.WriteString(codeSpan(text))
}

// word puts addresses and hashes in code spans, since a link to an issue or a commit is announced on its page.
func (w *inlineWriter) word(text string) int {
	size := 1
	for size < len(text) && isAlnum(text[size]) {
		size++
	}
	word, rest := text[:size], text[size:]
	if hasAddressSign(word, rest) {
		if address := w.address.FindString(text); address != "" {
			w.code(address)
			return len(address)
		}
		w.out.WriteString(word + breaker)
		return size
	}
	switch {
	case size >= 7 && w.hash.MatchString(word) && strings.ContainsAny(word, "abcdef") && strings.ContainsAny(word, "0123456789") && !strings.HasPrefix(rest, "-"):
		w.code(word)
	case len(rest) > 1 && rest[0] == '-' && unicode.IsDigit(rune(rest[1])) && w.ticket.MatchString(word):
		w.out.WriteString(word + "-" + breaker)
		size++
	default:
		w.out.WriteString(word)
	}
	return size
}

func hasAddressSign(word, rest string) bool {
	switch {
	case strings.HasPrefix(rest, "://"):
		return true
	case strings.HasPrefix(rest, ":"):
		return strings.EqualFold(word, "mailto") || strings.EqualFold(word, "xmpp")
	default:
		return strings.HasPrefix(rest, ".") && strings.HasSuffix(strings.ToLower(word), "www")
	}
}

func (w *inlineWriter) ticks(text string) int {
	size := len(text) - len(strings.TrimLeft(text, "`"))
	if last, seen := w.lastRuns[size]; w.lastRuns == nil || seen && last < len(text) {
		passed := map[int]int{}
		for at := size; at < len(text); at++ {
			run := len(text[at:]) - len(strings.TrimLeft(text[at:], "`"))
			if run == size {
				w.code(unpad(text[size:at]))
				return at + size
			}
			if run > 0 {
				passed[run] = len(text) - at
			}
			at += run
		}
		w.lastRuns = passed
	}
	for range size {
		w.escape('`')
	}
	return size
}

// unpad drops the spaces that only keep a code span's content apart from its delimiters.
func unpad(content string) string {
	if len(content) > 2 && content[0] == ' ' && content[len(content)-1] == ' ' {
		return content[1 : len(content)-1]
	}
	return content
}

func (w *inlineWriter) bracket(ahead string) int {
	if link := w.link.FindStringSubmatch(ahead); link != nil {
		image, label, address := link[1] != "", link[2], link[3]
		if image {
			w.out.WriteString("image: ")
		}
		if label != address && label != "" {
			// The label's backticks are its own, so what is learned about them must not outlive it.
			outer := w.lastRuns
			w.lastRuns = nil
			if out := w.out.String(); out != "" && !strings.HasSuffix(out, " ") {
				w.out.WriteString(breaker)
			}
			w.write(label)
			w.lastRuns = outer
			w.out.WriteString(" (" + codeSpan(address) + ")")
		} else {
			w.code(address)
		}
		return len(link[0])
	}
	if ahead[0] == '[' && !w.label.MatchString(ahead) {
		w.out.WriteByte('\\')
	}
	w.out.WriteByte(ahead[0])
	return 1
}

func isAlnum(char byte) bool {
	return char >= '0' && char <= '9' || char|0x20 >= 'a' && char|0x20 <= 'z'
}

var summaryTriggers = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`[#!&%$]\d|:/|(?i:www)\.|(?:[A-Z][A-Z0-9]|(?i:gh|gl))-\d|\]\(|[0-9a-f]{6}[0-9a-f]+`)
})

// summaryText is text for a <summary>, where Markdown has no effect and a forge still looks for references.
func summaryText(text string, limit int) string {
	text = summaryTriggers().ReplaceAllStringFunc(oneLine(text, limit), func(trigger string) string {
		var broken strings.Builder
		for ; len(trigger) > 6; trigger = trigger[6:] {
			broken.WriteString(trigger[:6] + breaker)
		}
		if last := len(trigger) - 1; broken.Len() == 0 {
			trigger = trigger[:last] + breaker + trigger[last:]
		}
		return broken.String() + trigger
	})
	return disarm(strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "`", "&grave;", `\`, "&bsol;").Replace(text))
}
