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
	starts [1 << 13]bool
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
		l.starts[sieveSlot(value)] = true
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

func sieveSlot(text string) int {
	return (int(text[2]) ^ int(text[1])<<4 ^ int(text[0])<<8) & (1<<13 - 1)
}

// find lists the places in order.
func (l *literals) find(text string) []span {
	if l == nil {
		return nil
	}
	var found []span
	for start := 0; start+minLiteralLength <= len(text); start++ {
		if !l.starts[sieveSlot(text[start:])] {
			continue
		}
		for b, end := &l.root, start; strings.HasPrefix(text[end:], b.part); {
			if end += len(b.part); b.complete {
				found = append(found, span{start, end})
			}
			child := strings.Index(b.firsts, text[end:min(len(text), end+1)])
			if end == len(text) || child < 0 {
				break
			}
			b = &b.children[child]
		}
	}
	return found
}
