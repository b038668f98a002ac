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

// literals finds any number of values, each of at least three bytes, in one pass.
type literals struct {
	// starts is a sieve on the first three bytes, which spares most positions the map.
	starts     [1 << 13]bool
	prefixSize int
	byPrefix   map[string][]string
}

func newLiterals(values []string) *literals {
	if len(values) == 0 {
		return nil
	}
	l := &literals{prefixSize: minEmbeddedLength, byPrefix: map[string][]string{}}
	for _, value := range values {
		l.prefixSize = min(l.prefixSize, len(value))
	}
	for _, value := range values {
		prefix := value[:l.prefixSize]
		l.starts[sieveSlot(prefix)] = true
		l.byPrefix[prefix] = append(l.byPrefix[prefix], value)
	}
	return l
}

func sieveSlot(text string) int {
	return (int(text[2]) ^ int(text[1])<<4 ^ int(text[0])<<8) & (1<<13 - 1)
}

// find lists the places in order.
func (l *literals) find(text string) []span {
	if l == nil {
		return nil
	}
	var found []span
	for i := 0; i+l.prefixSize <= len(text); i++ {
		if !l.starts[sieveSlot(text[i:])] {
			continue
		}
		for _, value := range l.byPrefix[text[i:i+l.prefixSize]] {
			if strings.HasPrefix(text[i:], value) {
				found = append(found, span{i, i + len(value)})
			}
		}
	}
	return found
}
