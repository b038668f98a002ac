package redact

import (
	"maps"
	"slices"
	"strings"
)

// maxLayers is how deep escapes and encodings are followed. JSON inside JSON inside a tool's arguments has three.
const maxLayers = 6

// search finds the secrets of one chat or text.
type search struct {
	*Redactor
	scanner *scanner
	// scanned holds the scanner's answers for one field, since most lines are the same in every view.
	scanned map[string][]string
	seen    map[string]bool
}

func (s *search) field(f field) []span {
	text := *f.value
	// Its keys would keep every view of the chat in memory.
	defer clear(s.scanned)
	if f.role != roleLabel {
		return append(s.layers(text, maxLayers), s.behindMargins(text)...)
	}
	if isHex(text) || lowers.all(text) {
		return nil
	}
	return append(s.exact(text), s.scan(text)...)
}

func (s *search) behindMargins(text string) []span {
	bare := reading{text: text}.then(withoutMargins)
	if len(bare.text) == len(text) {
		return nil
	}
	return bare.find(func(text string) []span { return s.layers(text, maxLayers) })
}

// layers searches a text, and each other spelling of it.
func (s *search) layers(text string, depth int) []span {
	found := s.plain(text)
	found = append(found, s.wrapped(text)...)
	if depth == 0 {
		return found
	}
	if decoded := unescape(text); decoded.changes != nil {
		found = withDecoded(found, decoded, s.layers(decoded.text, depth-1))
	}
	return append(found, encodedSecrets(text, func(plain string) bool { return len(s.layers(plain, depth-1)) > 0 })...)
}

// withDecoded adds the secrets of a decoded view to those of its source, and leaves no escape cut in two.
func withDecoded(found []span, decoded view, inView []span) []span {
	starts := map[int]bool{}
	for i, secret := range inView {
		inView[i] = decoded.source(secret)
		starts[inView[i].start] = true
	}
	for i, secret := range found {
		if escape, ok := decoded.changeAround(secret.start); ok && starts[escape.end] {
			found[i].start = min(escape.end, secret.end)
		} else if ok {
			found[i].start = escape.start
		}
		if escape, ok := decoded.changeAround(secret.end); ok {
			found[i].end = escape.end
		}
	}
	return append(found, inView...)
}

func (s *search) plain(text string) []span {
	lower := lowerASCII(text)
	found := slices.Concat(s.scan(text), assignedSecrets(text), urlPasswords(text), phrasedSecrets(text, lower),
		labelledSecrets(text, lower), commandSecrets(text, lower), manifestSecrets(text))
	for _, secret := range found {
		if value := secret.of(text); isDistinctive(value) {
			s.seen[strings.Clone(value)] = true
		}
	}
	return slices.Concat(found, s.exact(text), keyBlocks(text, lower), bareTokens(text), s.patterns.find(text))
}

// wrapped finds secrets that run over the end of a line.
func (s *search) wrapped(text string) []span {
	var found []span
	collect := func(accept func(tail, head string) bool, find func(string) []span) {
		if joined := unwrap(text, accept); joined.changes != nil {
			for _, secret := range find(joined.text) {
				found = append(found, joined.source(secret))
			}
		}
	}
	collect(func(tail, head string) bool { return len(tail) >= 4 && continuesToken(head) }, s.scan)
	if len(s.halves.find(text)) > 0 {
		collect(func(string, string) bool { return true }, s.exact)
	}
	return found
}

func continuesToken(head string) bool {
	return len(head) >= 6 && (isHex(head) || isRandom(head)) && !digits.all(head)
}

// learned returns the secrets found so far that are worth hiding wherever else they turn up.
func (s *search) learned() *literals {
	return newLiterals(slices.Collect(maps.Keys(s.seen)))
}
