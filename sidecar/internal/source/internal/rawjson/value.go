package rawjson

import (
	"iter"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Value is the text of one JSON value, or empty for one that is absent. It shares the memory of its document.
// Asking a value for something of another type gives that type's zero.
type Value string

// IsObject reports whether v is an object.
func (v Value) IsObject() bool { return v != "" && v[0] == '{' }

// IsArray reports whether v is an array.
func (v Value) IsArray() bool { return v != "" && v[0] == '[' }

// IsString reports whether v is a string.
func (v Value) IsString() bool { return len(v) >= 2 && v[0] == '"' }

// IsTrue reports whether v is true.
func (v Value) IsTrue() bool { return v == "true" }

// IsEmpty reports whether v is absent, null, or a string, object or array with nothing in it.
func (v Value) IsEmpty() bool {
	if v.IsObject() || v.IsArray() {
		return skipSpace(string(v), 1) >= len(v)-1
	}
	return v == "" || v == "null" || v == `""`
}

// Fields yields those of an object. The names share the document's memory.
func (v Value) Fields() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		if v.IsObject() {
			each(string(v), yield)
		}
	}
}

// Items yields those of an array.
func (v Value) Items() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		if v.IsArray() {
			each(string(v), func(_ string, item Value) bool { return yield(item) })
		}
	}
}

// Get follows a path of field names.
func (v Value) Get(path ...string) Value {
	if len(path) == 0 {
		return v
	}
	for name, value := range v.Fields() {
		if name == path[0] {
			return value.Get(path[1:]...)
		}
	}
	return ""
}

// Number reads a number, also from a string, as protobuf's JSON writes large ones.
func (v Value) Number() (number float64, ok bool) {
	const longestNumber = 40
	if v == "" || len(v) > longestNumber {
		return 0, false
	}
	number, err := strconv.ParseFloat(strings.Trim(string(v), `"`), 64)
	if err != nil || math.IsNaN(number) || math.Abs(number) > 1<<53 {
		return 0, false
	}
	return number, true
}

// Int reads a number, less any fraction.
func (v Value) Int() int {
	number, _ := v.Number()
	return int(number)
}

// Time reads an RFC 3339 string, or milliseconds since 1970.
func (v Value) Time() time.Time {
	if !v.IsString() || !strings.Contains(string(v), ":") {
		if number, ok := v.Number(); ok {
			return Milliseconds(int64(number))
		}
		return time.Time{}
	}
	text := string(v[1 : len(v)-1])
	if strings.Contains(text, `\`) {
		text = v.Text()
	}
	at, err := time.Parse(time.RFC3339Nano, text)
	if err != nil {
		return time.Time{}
	}
	return Milliseconds(at.UnixMilli())
}

// Milliseconds is that long after 1970. Outside this century it is zero: Cursor also stores zeros and uptimes.
func Milliseconds(count int64) time.Time {
	at := time.UnixMilli(count).UTC()
	if at.Year() < 2000 || at.Year() >= 2100 {
		return time.Time{}
	}
	return at
}

// Inner is the object or array that v is, or that the string v holds.
func (v Value) Inner() Value {
	if v.IsString() {
		v, _ = Parse(v.Text())
	}
	if v.IsObject() || v.IsArray() {
		return v
	}
	return ""
}

// Lines decodes the strings of an array.
func (v Value) Lines() []string {
	var lines []string
	for item := range v.Items() {
		lines = append(lines, item.Text())
	}
	return lines
}

// Texts is Lines less the empty ones.
func (v Value) Texts() []string {
	return slices.DeleteFunc(v.Lines(), func(text string) bool { return text == "" })
}
