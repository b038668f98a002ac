package blame

import (
	"cmp"
	"slices"
	"strings"

	"backstory/sidecar/internal/lists"
)

// Revision is another version of a file, with a rough idea of what changed: all the lines that did, and maybe more.
// That is enough to rule most edits and moves out, for a fraction of what Compare costs.
type Revision struct {
	Text           Text
	added, removed Text
}

// Revise reads another version of a file. It is quick where the two agree, and may run while t is in use.
func (t Text) Revise(content string) Revision {
	// Past a line that differs, a long one shows where the two agree again.
	const telling, reach = 24, 256
	if len(t) == 0 {
		text := NewText(content)
		return Revision{Text: text, added: text}
	}
	r, next := Revision{Text: make(Text, 0, strings.Count(content, "\n")+1)}, 0
	var added []int
	passOver := func(end int) {
		for ; next < end; next++ {
			r.removed = append(r.removed, line{text: t[next].text, key: t[next].key})
		}
	}
	for content != "" {
		if next < len(t) && strings.HasPrefix(content, t[next].text) && strings.HasSuffix(t[next].text, "\n") {
			size := len(t[next].text)
			r.Text, content, next = append(r.Text, line{text: content[:size], key: t[next].key}), content[size:], next+1
			continue
		}
		size := cmp.Or(strings.IndexByte(content, '\n')+1, len(content))
		other, at := newLine(content[:size]), next
		end := min(next+reach*oneIf(size > telling), len(t))
		for at < end && t[at].key != other.key {
			at++
		}
		if at < end {
			passOver(at)
			next++
		} else {
			added = append(added, len(r.Text))
		}
		r.Text, content = append(r.Text, other), content[size:]
	}
	passOver(len(t))
	r.added = lists.Map(added, func(at int) line { return r.Text[at] })
	return r
}

// Rough is the revision as a change of those lines alone. Ask it only for its Loss, and whether it MayHold edits.
func (r Revision) Rough() *Change {
	whole := func(lines Text) *target {
		return &target{lines: lines, changed: slices.Repeat([]bool{true}, len(lines))}
	}
	return &Change{before: whole(r.removed), after: whole(r.added)}
}
