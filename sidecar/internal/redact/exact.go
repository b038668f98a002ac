package redact

import (
	"slices"
	"strings"
)

const (
	// A shorter value would be found all over ordinary text.
	minSecretLength = 4
	// A shorter value is hidden only where it stands as a word of its own.
	minEmbeddedLength = 8
	// A shorter line of a longer value, such as a brace, says nothing.
	minLineLength = 16
)

// spellings lists what to look for: each value, also as a form spells its spaces, and each telling line of one
// that has several.
func spellings(values []string) []string {
	var all []string
	for _, value := range values {
		value = strings.TrimSpace(value)
		if len(value) >= minSecretLength {
			all = append(all, value, strings.ReplaceAll(value, " ", "+"))
		}
		for line := range strings.Lines(value) {
			if line = strings.TrimSpace(line); len(line) >= minLineLength && !strings.HasPrefix(line, "-----") {
				all = append(all, line)
			}
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// exact finds the values that are known to be secret.
func (s *search) exact(text string) []span {
	return slices.DeleteFunc(s.secrets.find(text), func(at span) bool {
		return at.length() < minEmbeddedLength && (alnums.at(text, at.start-1) || alnums.at(text, at.end))
	})
}

// halves lists the two halves of each value. One of them is whole wherever a line break parts the value.
func halves(values []string) []string {
	var all []string
	for _, value := range values {
		if len(value) >= minEmbeddedLength {
			all = append(all, value[:len(value)/2], value[len(value)/2:])
		}
	}
	return all
}
