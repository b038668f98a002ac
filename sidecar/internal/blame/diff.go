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
	kept := slices.Repeat([]int{none}, len(after))
	head, oldEnd, newEnd := 0, len(before), len(after)
	for ; head < min(oldEnd, newEnd) && before[head].key == after[head].key && !skip(head); head++ {
		kept[head] = head
	}
	for ; head < min(oldEnd, newEnd) && before[oldEnd-1].key == after[newEnd-1].key && !skip(newEnd-1); oldEnd, newEnd = oldEnd-1, newEnd-1 {
		kept[newEnd-1] = oldEnd - 1
	}
	if head == oldEnd || head == newEnd {
		return kept
	}

	// The library compares characters. As git does, it is spared the lines that only one side has.
	inBefore, letters := make(map[uint64]bool, oldEnd-head), make(map[uint64]rune, oldEnd-head)
	for _, l := range before[head:oldEnd] {
		inBefore[l.key] = true
	}
	var oldLines, newLines []int
	var oldLetters, newLetters []rune
	for at := head; at < newEnd; at++ {
		if key := after[at].key; inBefore[key] && !skip(at) {
			if letters[key] == 0 {
				letters[key] = letterOf(len(letters))
			}
			newLines, newLetters = append(newLines, at), append(newLetters, letters[key])
		}
	}
	for at := head; at < oldEnd; at++ {
		if letter := letters[before[at].key]; letter != 0 {
			oldLines, oldLetters = append(oldLines, at), append(oldLetters, letter)
		}
	}
	differ := diffmatchpatch.DiffMatchPatch{DiffTimeout: diffTimeout}
	for _, part := range differ.DiffMainRunes(oldLetters, newLetters, false) {
		count := utf8.RuneCountInString(part.Text)
		if part.Type == diffmatchpatch.DiffEqual {
			for i := range count {
				if before[oldLines[i]].key == after[newLines[i]].key {
					kept[newLines[i]] = oldLines[i]
				}
			}
		}
		if part.Type != diffmatchpatch.DiffInsert {
			oldLines = oldLines[count:]
		}
		if part.Type != diffmatchpatch.DiffDelete {
			newLines = newLines[count:]
		}
	}
	return kept
}

// letterOf numbers the valid characters past the surrogates. They repeat only after a million different lines.
func letterOf(number int) rune {
	const first = 0x10000
	return first + rune(number%(utf8.MaxRune-first))
}

func skipNone(int) bool { return false }
