package blame

import (
	"slices"
	"time"
	"unicode/utf8"

	"github.com/sergi/go-diff/diffmatchpatch"
)

// diffTimeout bounds the work on one file. Past it, the rest counts as rewritten.
const diffTimeout = 2 * time.Second

// none stands for a line that is not there.
const none = -1

// keptLines gives, for each line after a change, the line that it was before, or none. White space is ignored, and
// lines that skip names are taken to be new.
func keptLines(before, after Text, skip func(line int) bool) []int {
	d := &differ{before: before, after: after, skip: skip, kept: slices.Repeat([]int{none}, len(after)), deadline: time.Now().Add(diffTimeout)}
	d.align(span{0, len(before)}, span{0, len(after)})
	return d.kept
}

// differ makes a patience diff: lines that each side has once are paired first, and repeated ones stay with those. The
// shortest diff would pair the end of one test with the end of another.
type differ struct {
	before, after Text
	skip          func(line int) bool
	kept          []int
	deadline      time.Time
}

func (d *differ) equal(was, line int) bool {
	return d.before[was].key == d.after[line].key && !d.skip(line)
}

func (d *differ) align(old, now span) {
	old, now = d.keepStart(old, now, false)
	// The first lines of a common end may as well close a block above, so they wait for that to be paired.
	old, now = d.keepEnd(old, now, closingLines)
	if old.size() == 0 || now.size() == 0 || time.Now().After(d.deadline) {
		return
	}
	counts := make(map[uint64][2]int32, old.size())
	for _, l := range d.before[old.start:old.end] {
		counts[l.key] = [2]int32{counts[l.key][0] + 1, 0}
	}
	for line := now.start; line < now.end; line++ {
		if count, shared := counts[d.after[line].key]; shared && !d.skip(line) {
			counts[d.after[line].key] = [2]int32{count[0], count[1] + 1}
		}
	}
	if !d.pair(old, now, func(key uint64) bool { return counts[key] == [2]int32{1, 1} && key != blankKey }) {
		old, now = d.keepStart(old, now, true)
		old, now = d.keepEnd(old, now, 0)
		d.pair(old, now, func(key uint64) bool { return counts[key][1] > 0 })
		return
	}
	for line := now.start; line < now.end; line++ {
		if was := d.kept[line]; was != none {
			d.align(span{old.start, was}, span{now.start, line})
			old.start, now.start = was+1, line+1
		}
	}
	d.align(old, now)
}

// keepStart pairs the lines with which both sides begin, if asked also past those that were changed in place.
func (d *differ) keepStart(old, now span, pastChanged bool) (span, span) {
	for ; old.size() > 0 && now.size() > 0; old.start, now.start = old.start+1, now.start+1 {
		if d.equal(old.start, now.start) {
			d.kept[now.start] = old.start
		} else if !pastChanged || !d.before[old.start].wording().isLike(d.after[now.start].wording()) {
			break
		}
	}
	return old, now
}

const closingLines = 12

// keepEnd pairs the lines with which both sides end, but for the first few, and returns what is left.
func (d *differ) keepEnd(old, now span, few int) (span, span) {
	common := 0
	for common < min(old.size(), now.size()) && d.equal(old.end-1-common, now.end-1-common) {
		common++
	}
	for ; common > few; common, old.end, now.end = common-1, old.end-1, now.end-1 {
		d.kept[now.end-1] = old.end - 1
	}
	return old, now
}

// pair finds the longest common sequence of some of the lines, and reports whether there is one.
func (d *differ) pair(old, now span, counts func(key uint64) bool) (found bool) {
	// The library compares characters.
	letters := make(map[uint64]rune, min(old.size(), now.size()))
	spell := func(text Text, within span, skip func(int) bool) (lines []int, word []rune) {
		lines, word = make([]int, 0, within.size()), make([]rune, 0, within.size())
		for at := within.start; at < within.end; at++ {
			if key := text[at].key; counts(key) && !skip(at) {
				letter := letters[key]
				if letter == 0 {
					letter = letterOf(len(letters))
					letters[key] = letter
				}
				lines, word = append(lines, at), append(word, letter)
			}
		}
		return lines, word
	}
	oldLines, oldWord := spell(d.before, old, skipNone)
	newLines, newWord := spell(d.after, now, d.skip)
	if len(oldWord) == 0 || len(newWord) == 0 {
		return false
	}
	library := diffmatchpatch.DiffMatchPatch{DiffTimeout: max(time.Until(d.deadline), time.Millisecond)}
	for _, part := range library.DiffMainRunes(oldWord, newWord, false) {
		count := utf8.RuneCountInString(part.Text)
		for i := 0; i < count && part.Type == diffmatchpatch.DiffEqual; i++ {
			if d.equal(oldLines[i], newLines[i]) {
				d.kept[newLines[i]], found = oldLines[i], true
			}
		}
		if part.Type != diffmatchpatch.DiffInsert {
			oldLines = oldLines[count:]
		}
		if part.Type != diffmatchpatch.DiffDelete {
			newLines = newLines[count:]
		}
	}
	return found
}

// letterOf numbers the valid characters past the surrogates. They repeat only after a million different lines.
func letterOf(number int) rune {
	const first = 0x10000
	return first + rune(number%(utf8.MaxRune-first))
}

func skipNone(int) bool { return false }
