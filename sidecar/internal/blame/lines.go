// Package blame decides which turn wrote which line. Its rules are pure functions: it reads and stores nothing.
package blame

import (
	"encoding/binary"
	"slices"
	"unicode"
	"unicode/utf8"

	"github.com/cespare/xxhash/v2"
)

const hashSize = 8

// Lines is a set of lines of one file, as sorted hashes packed end to end. It is stored as it is.
type Lines []byte

// Written returns the meaningful lines that a change brings into a file.
// A line that it also removes was only moved or reformatted, and is left out.
func Written(added, removed []string) Lines {
	var taken map[uint64]int
	if len(added) > 0 && len(removed) > 0 {
		taken = make(map[uint64]int, len(removed))
		for _, line := range removed {
			taken[hashLine(line)]++
		}
	}
	hashes := make([]uint64, 0, len(added))
	for _, line := range added {
		if !meaningful(line) {
			continue
		}
		if hash := hashLine(line); taken[hash] > 0 {
			taken[hash]--
		} else {
			hashes = append(hashes, hash)
		}
	}
	return pack(hashes)
}

// Meets reports whether the two sets share a line.
func (l Lines) Meets(other Lines) bool {
	for len(l) >= hashSize && len(other) >= hashSize {
		switch mine, theirs := binary.BigEndian.Uint64(l), binary.BigEndian.Uint64(other); {
		case mine == theirs:
			return true
		case mine < theirs:
			l = l[hashSize:]
		default:
			other = other[hashSize:]
		}
	}
	return false
}

// Union returns the lines that are in either set.
func (l Lines) Union(other Lines) Lines {
	if len(l) == 0 {
		return other
	}
	return pack(append(l.hashes(), other.hashes()...))
}

// Difference returns the lines that are in one of the sets only.
func (l Lines) Difference(other Lines) Lines {
	all := append(l.hashes(), other.hashes()...)
	slices.Sort(all)
	var single []uint64
	for i, hash := range all {
		if (i == 0 || all[i-1] != hash) && (i == len(all)-1 || all[i+1] != hash) {
			single = append(single, hash)
		}
	}
	return pack(single)
}

func (l Lines) hashes() []uint64 {
	hashes := make([]uint64, len(l)/hashSize)
	for i := range hashes {
		hashes[i] = binary.BigEndian.Uint64(l[i*hashSize:])
	}
	return hashes
}

func pack(hashes []uint64) Lines {
	if len(hashes) == 0 {
		return nil
	}
	slices.Sort(hashes)
	packed := make(Lines, 0, len(hashes)*hashSize)
	for _, hash := range slices.Compact(hashes) {
		packed = binary.BigEndian.AppendUint64(packed, hash)
	}
	return packed
}

// plainASCII is what is left of each character in a line that is hashed.
var plainASCII = func() (plain [utf8.RuneSelf]struct{ char, length byte }) {
	for char := range byte(utf8.RuneSelf) {
		if !unicode.IsSpace(rune(char)) {
			plain[char].char, plain[char].length = char, 1
		}
	}
	plain['\''].char = '"'
	return plain
}()

// hashLine ignores what formatters change: white space, the kind of quote, and a closing comma or semicolon.
func hashLine(line string) uint64 {
	text := make([]byte, 0, 256)
	for _, char := range line {
		if char < utf8.RuneSelf {
			// With no branch on spaces, which no processor predicts.
			plain := plainASCII[char]
			text = append(text, plain.char)[:len(text)+int(plain.length)]
		} else if !unicode.IsSpace(char) && char != '\ufeff' {
			text = utf8.AppendRune(text, char)
		}
	}
	if last := len(text) - 1; last > 0 && (text[last] == ',' || text[last] == ';') {
		text = text[:last]
	}
	return xxhash.Sum64(text)
}
