package redact

import (
	"slices"
	"sort"
	"strings"
)

const minLiteralLength = 3

// literals finds any number of values, each of at least minLiteralLength bytes, in one pass.
type literals struct {
	// starts is a sieve on the first three bytes, which spares most positions the tree.
	starts [1 << 14]bool
	root   branch
}

// branch is a node of a radix tree, so a look-up costs the same however many values start alike.
type branch struct {
	part     string
	complete bool
	// firsts holds the first byte of each child's part.
	firsts   string
	children []branch
}

func newLiterals(values []string) *literals {
	if len(values) == 0 {
		return nil
	}
	l := &literals{root: newBranch(slices.Compact(slices.Sorted(slices.Values(values))), 0)}
	for _, value := range values {
		l.starts[sieveSlot(uint32(value[0])<<16|uint32(value[1])<<8|uint32(value[2]))] = true
	}
	return l
}

// newBranch takes distinct values, in order, that agree up to from.
func newBranch(values []string, from int) branch {
	first, last, end := values[0], values[len(values)-1], from
	for end < len(first) && first[end] == last[end] {
		end++
	}
	b := branch{part: first[from:end], complete: end == len(first)}
	if b.complete {
		values = values[1:]
	}
	for len(values) > 0 {
		next := values[0][end : end+1]
		count := sort.Search(len(values), func(i int) bool { return values[i][end] != next[0] })
		b.firsts, b.children = b.firsts+next, append(b.children, newBranch(values[:count], end))
		values = values[count:]
	}
	return b
}

// sieveSlot hashes the three low bytes.
func sieveSlot(bytes uint32) uint32 { return bytes << 8 * 0x9e3779b1 >> 18 }

// find lists the places in order.
func (l *literals) find(text string) []span {
	if l == nil {
		return nil
	}
	var found []span
	var recent uint32
	for i := range len(text) {
		if recent = recent<<8 | uint32(text[i]); l.starts[sieveSlot(recent)] && i+1 >= minLiteralLength {
			found = l.root.appendMatches(found, text, i+1-minLiteralLength)
		}
	}
	return found
}

func (b *branch) appendMatches(found []span, text string, start int) []span {
	for end := start; strings.HasPrefix(text[end:], b.part); {
		if end += len(b.part); b.complete {
			found = append(found, span{start, end})
		}
		child := strings.Index(b.firsts, text[end:min(len(text), end+1)])
		if end == len(text) || child < 0 {
			break
		}
		b = &b.children[child]
	}
	return found
}
