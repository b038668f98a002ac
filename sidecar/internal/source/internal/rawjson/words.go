package rawjson

import (
	"encoding/binary"
	"math/bits"
)

// Names and escapes lie too close together for strings.IndexByte to pay for its call. So text is searched a word of
// eight bytes at a time.
const (
	wordSize = 8
	lowBits  = 0x0101010101010101
	highBits = 0x8080808080808080
)

func wordAt(text string, i int) uint64 {
	return binary.LittleEndian.Uint64([]byte(text[i : i+wordSize]))
}

// matches is zero for a word that lacks the character.
func matches(word uint64, char byte) uint64 {
	word ^= lowBits * uint64(char)
	return (word - lowBits) &^ word & highBits
}

// firstMatch is the offset in its word of the first of some matches, or wordSize.
func firstMatch(found uint64) int { return bits.TrailingZeros64(found) / 8 }

// plainEnd gives the first quote or backslash from i on. It may stop early, in the text's last word.
func plainEnd(text string, i int) int {
	for ; i+wordSize <= len(text); i += wordSize {
		word := wordAt(text, i)
		if found := matches(word, '"') | matches(word, '\\'); found != 0 {
			return i + firstMatch(found)
		}
	}
	return i
}
