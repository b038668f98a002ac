package rawjson

import (
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

// Quote makes a string value.
func Quote(text string) Value { return Value(gjson.AppendJSONString(nil, text)) }

// Text decodes a string into valid UTF-8 of its own, which does not keep the document alive.
func (v Value) Text() string {
	if !v.IsString() {
		return ""
	}
	return validText(unescape(string(v[1 : len(v)-1])))
}

func validText(text string) string {
	if utf8.ValidString(text) { // many times faster than finding nothing to replace
		return text
	}
	return strings.ToValidUTF8(text, "\ufffd")
}

var escapes = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

// unescape keeps a bad escape as it is, where gjson drops all that follows it.
// Source code has an escape every few bytes, so a plain loop beats searching for the next one.
func unescape(raw string) string {
	first := strings.IndexByte(raw, '\\')
	if first < 0 {
		return strings.Clone(raw)
	}
	text := []byte(raw) // decoded in place, since no escape is shorter than what it stands for
	end := first
	for i := first; i < len(raw); i++ {
		char := raw[i]
		if char == '\\' {
			if i+1 == len(raw) || escapes[raw[i+1]] == 0 {
				r, size := unicodeEscape(raw[i:])
				end, i = end+utf8.EncodeRune(text[end:], r), i+size-1
				continue
			}
			i++
			char = escapes[raw[i]]
		}
		text[end] = char
		end++
	}
	return string(text[:end])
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
