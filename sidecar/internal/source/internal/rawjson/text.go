package rawjson

import (
	"encoding/binary"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
	"unsafe"

	"github.com/tidwall/gjson"
)

// Quote makes a string value.
func Quote(text string) Value { return Value(gjson.AppendJSONString(nil, text)) }

// Text decodes a string into valid UTF-8 of its own, which does not keep the document alive.
func (v Value) Text() string {
	if !v.IsString() {
		return ""
	}
	return decode(string(v[1 : len(v)-1]))
}

func decode(raw string) string {
	text, isASCII := unescape(raw)
	if isASCII || utf8.ValidString(text) { // many times faster than finding nothing to replace
		return text
	}
	return strings.ToValidUTF8(text, "\ufffd")
}

var escapes = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

// unescape keeps a bad escape as it is, where gjson drops all that follows it. isASCII is of the raw text.
func unescape(raw string) (decoded string, isASCII bool) {
	text := make([]byte, len(raw)) // no escape is shorter than what it stands for
	var end int
	var seen uint64
	for i := 0; i < len(raw); {
		if i+wordSize <= len(raw) {
			word := wordAt(raw, i)
			binary.LittleEndian.PutUint64(text[end:], word)
			plain := firstMatch(matches(word, '\\'))
			if i, end, seen = i+plain, end+plain, seen|word; plain == wordSize {
				continue
			}
		}
		switch char := raw[i]; {
		case char != '\\':
			text[end] = char
			i, end, seen = i+1, end+1, seen|uint64(char)
		case i+1 < len(raw) && escapes[raw[i+1]] != 0:
			text[end] = escapes[raw[i+1]]
			i, end = i+2, end+1
		default:
			r, size := unicodeEscape(raw[i:])
			i, end = i+size, end+utf8.EncodeRune(text[end:], r)
		}
	}
	return unsafe.String(unsafe.SliceData(text), end), seen&highBits == 0 // nothing else refers to text
}

const unitSize = len(`\u0000`)

// unicodeEscape reads the character at a backslash: one UTF-16 unit, a pair of them, or else the backslash itself.
func unicodeEscape(raw string) (r rune, size int) {
	first, ok := codeUnit(raw)
	if !ok {
		return '\\', 1
	}
	if second, ok := codeUnit(raw[unitSize:]); ok && utf16.DecodeRune(first, second) != utf8.RuneError {
		return utf16.DecodeRune(first, second), 2 * unitSize
	}
	return first, unitSize
}

func codeUnit(raw string) (rune, bool) {
	if len(raw) < unitSize || !strings.HasPrefix(raw, `\u`) {
		return 0, false
	}
	unit, err := strconv.ParseUint(raw[2:unitSize], 16, 16)
	return rune(unit), err == nil
}

// Excerpt decodes the part of a string between two offsets of its encoded form, moved so as to split no escape.
func (v Value) Excerpt(start, end int) string {
	if !v.IsString() {
		return ""
	}
	inside := Escaped(v[1 : len(v)-1])
	return decode(string(inside[inside.boundary(start):inside.boundary(max(start, end))]))
}
