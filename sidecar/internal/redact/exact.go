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

// spellings lists what to look for: each value, and each telling line of one that has several.
func spellings(values []string) []string {
	var all []string
	for _, value := range values {
		value = strings.TrimSpace(value)
		if len(value) >= minSecretLength {
			all = append(all, value)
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
	var found []span
	for _, secret := range s.secrets {
		for at := range occurrences(text, secret) {
			if len(secret) >= minEmbeddedLength || !alnums.at(text, at.start-1) && !alnums.at(text, at.end) {
				found = append(found, at)
			}
		}
	}
	return found
}

func (s *search) holdsHalfASecret(text string) bool {
	return slices.ContainsFunc(s.secrets, func(secret string) bool {
		half := len(secret) / 2
		return len(secret) >= minEmbeddedLength && (strings.Contains(text, secret[:half]) || strings.Contains(text, secret[half:]))
	})
}

// literals finds any number of values, each of at least minEmbeddedLength bytes, in one pass.
type literals struct {
	// starts is a sieve on the first two bytes, which spares most positions the map.
	starts   [1 << 12]bool
	byPrefix map[string][]string
}

func newLiterals(values []string) *literals {
	if len(values) == 0 {
		return nil
	}
	l := &literals{byPrefix: map[string][]string{}}
	for _, value := range values {
		prefix := value[:minEmbeddedLength]
		l.starts[sieveSlot(prefix)] = true
		l.byPrefix[prefix] = append(l.byPrefix[prefix], value)
	}
	return l
}

func sieveSlot(text string) int { return int(text[0]&63)<<6 | int(text[1]&63) }

func (l *literals) find(text string) []span {
	var found []span
	for i := 0; l != nil && i+minEmbeddedLength <= len(text); i++ {
		if !l.starts[sieveSlot(text[i:])] {
			continue
		}
		for _, value := range l.byPrefix[text[i:i+minEmbeddedLength]] {
			if strings.HasPrefix(text[i:], value) {
				found = append(found, span{i, i + len(value)})
			}
		}
	}
	return found
}
