// Package rawjson picks values out of JSON without decoding the rest.
//
// Most of a store is tool output that is never kept, in strings that hold JSON in their turn. gjson decodes every
// string that it steps over, even on its way to another field, which made that output most of the cost of a read.
package rawjson

import (
	"errors"
	"strings"
)

// MaxDepth is the deepest nesting that is read.
const MaxDepth = 512

// The reasons to refuse a text.
var (
	ErrMalformed = errors.New("malformed JSON")
	ErrTooDeep   = errors.New("JSON nested deeper than 512 levels")
	ErrNotObject = errors.New("not a JSON object")
)

// ByteOrderMark may start any file that Windows wrote, more than once.
const ByteOrderMark = "\ufeff"

// Parse checks that text is one value whose strings and brackets close. It does not check every comma.
func Parse(text string) (Value, error) {
	text = trim(text)
	end, err := skipValue(text, 0, 0)
	if err != nil {
		return "", err
	}
	if end != len(text) {
		return "", ErrMalformed
	}
	return Value(text), nil
}

// Walk checks an object as Parse does, and visits its fields in the same pass.
func Walk(text string, visit func(name string, value Value)) error {
	text = trim(text)
	if !strings.HasPrefix(text, "{") {
		if _, err := Parse(text); err != nil {
			return err
		}
		return ErrNotObject
	}
	return members(text, func(name string, value Value) bool {
		visit(name, value)
		return true
	})
}

func trim(text string) string {
	return strings.TrimSpace(strings.TrimLeft(text, ByteOrderMark))
}

// members visits the fields of an object, or the nameless items of an array, until visit returns false.
func members(text string, visit func(name string, value Value) bool) error {
	closer := text[0] + 2 // true of both kinds of bracket in ASCII
	for i := skipSpace(text, 1); i < len(text); i = skipSpace(text, i) {
		if text[i] == closer {
			if i+1 != len(text) {
				return ErrMalformed
			}
			return nil
		}
		var name string
		if closer == '}' {
			if name, i = fieldName(text, i); i < 0 {
				return ErrMalformed
			}
		}
		end, err := skipValue(text, i, 1)
		if err != nil {
			return err
		}
		if !visit(name, Value(text[i:end])) {
			return nil
		}
		if i = skipSpace(text, end); i < len(text) && text[i] == ',' {
			i++
		}
	}
	return ErrMalformed
}

// fieldName reads the name at i, and gives the start of its value or -1.
func fieldName(text string, i int) (name string, next int) {
	if text[i] != '"' {
		return "", -1
	}
	end := skipString(text, i)
	if end < 0 {
		return "", -1
	}
	colon := skipSpace(text, end)
	if colon == len(text) || text[colon] != ':' {
		return "", -1
	}
	if name = text[i+1 : end-1]; strings.IndexByte(name, '\\') >= 0 {
		name = Value(text[i:end]).Text()
	}
	return name, skipSpace(text, colon+1)
}

func skipSpace(text string, i int) int {
	for i < len(text) && text[i] <= ' ' {
		i++
	}
	return i
}

// skipValue gives the end of the value at i, which lies depth levels deep.
func skipValue(text string, i, depth int) (int, error) {
	if i >= len(text) {
		return 0, ErrMalformed
	}
	switch first := text[i]; {
	case first == '"':
		if end := skipString(text, i); end >= 0 {
			return end, nil
		}
	case first == '{' || first == '[':
		return skipNested(text, i, MaxDepth-depth)
	case first == 't' || first == 'f' || first == 'n' || first == '-' || '0' <= first && first <= '9':
		for i < len(text) && text[i] > ' ' && text[i] != ',' && text[i] != '}' && text[i] != ']' {
			i++
		}
		return i, nil
	}
	return 0, ErrMalformed
}

func skipNested(text string, i, maxDepth int) (int, error) {
	for depth := 0; i < len(text); i++ {
		switch text[i] {
		case '"':
			if i = skipString(text, i) - 1; i < 0 {
				return 0, ErrMalformed
			}
		case '{', '[':
			if depth++; depth > maxDepth {
				return 0, ErrTooDeep
			}
		case '}', ']':
			if depth--; depth == 0 {
				return i + 1, nil
			}
		}
	}
	return 0, ErrMalformed
}

// skipString gives the end of the string that opens at i, or -1.
func skipString(text string, i int) int {
	for {
		quote := strings.IndexByte(text[i+1:], '"')
		if quote < 0 {
			return -1
		}
		if i += quote + 1; backslashesBefore(text, i)%2 == 0 {
			return i + 1
		}
	}
}

func backslashesBefore(text string, i int) int {
	start := i
	for start > 0 && text[start-1] == '\\' {
		start--
	}
	return i - start
}
