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
	return WalkInto(text, "", visit, nil)
}

// WalkInto is Walk that does not step over the object in one field, but hands its fields to visitInner.
// A bulky object is thus scanned once. So is a string in it that holds JSON: visitInner is told its bulk, for Lift.
// With visitInner, the outer fields that are empty arrays are not visited: a message has scores of them.
func WalkInto(text, field string, visit func(name string, value Value), visitInner func(name string, value Value, bulk Span)) error {
	text = trim(text)
	if !strings.HasPrefix(text, "{") {
		if _, err := Parse(text); err != nil {
			return err
		}
		return ErrNotObject
	}
	end, err := members(text, 0, func(name string, start int) (int, error) {
		if visitInner != nil && strings.HasPrefix(text[start:], "[]") {
			return start + len("[]"), nil
		}
		if visitInner == nil || name != field || !strings.HasPrefix(text[start:], "{") {
			return visitValue(text, name, start, visit)
		}
		return members(text, start, func(name string, start int) (int, error) {
			end, bulk, err := skipHolder(text, start)
			if err == nil {
				visitInner(name, Value(text[start:end]), bulk)
			}
			return end, err
		})
	})
	if err == nil && end != len(text) {
		return ErrMalformed
	}
	return err
}

func visitValue(text, name string, start int, visit func(name string, value Value)) (end int, err error) {
	if end, err = skipValue(text, start, 1); err == nil {
		visit(name, Value(text[start:end]))
	}
	return end, err
}

var errStopped = errors.New("stopped")

// each visits the members of an object or array until visit returns false. What follows a fault is absent.
func each(text string, visit func(name string, value Value) bool) {
	_, _ = members(text, 0, func(name string, start int) (int, error) {
		end, err := skipValue(text, start, 1)
		if err == nil && !visit(name, Value(text[start:end])) {
			err = errStopped
		}
		return end, err
	})
}

func trim(text string) string {
	return strings.TrimSpace(strings.TrimLeft(text, ByteOrderMark))
}

// members goes through the fields of the object at open, or the nameless items of the array there, and gives its end.
// Take is told where a value starts, and says where it ends.
func members(text string, open int, take func(name string, start int) (end int, err error)) (int, error) {
	closer := text[open] + 2 // true of both kinds of bracket in ASCII
	for i := skipSpace(text, open+1); i < len(text); i = skipSpace(text, i) {
		if text[i] == closer {
			return i + 1, nil
		}
		var name string
		if closer == '}' {
			if name, i = fieldName(text, i); i < 0 {
				return 0, ErrMalformed
			}
		}
		end, err := take(name, i)
		if err != nil {
			return 0, err
		}
		if i = skipSpace(text, end); i < len(text) && text[i] == ',' {
			i++
		}
	}
	return 0, ErrMalformed
}

// fieldName reads the name at i, and gives the start of its value or -1.
func fieldName(text string, i int) (name string, next int) {
	if text[i] != '"' {
		return "", -1
	}
	end := plainEnd(text, i+1)
	if end+1 < len(text) && text[end] == '"' && text[end+1] == ':' {
		return text[i+1 : end], skipSpace(text, end+2)
	}
	if end = skipString(text, i); end < 0 {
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
	case first == '[' && depth < MaxDepth && strings.HasPrefix(text[i:], "[]"): // most fields of a message
		return i + len("[]"), nil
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
