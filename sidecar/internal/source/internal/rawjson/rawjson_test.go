package rawjson

import (
	"encoding/json"
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestRefusals(t *testing.T) {
	nested := func(depth int) string {
		return `{"a":` + strings.Repeat("[", depth-1) + strings.Repeat("]", depth-1) + "}"
	}
	for text, want := range map[string]error{
		"\ufeff {} \r\n":     nil,
		nested(MaxDepth):     nil,
		nested(MaxDepth + 1): ErrTooDeep,
		"":                   ErrMalformed,
		`{"a": "b\"}`:        ErrMalformed,
		`{"a" 1}`:            ErrMalformed,
		`{"a": 1`:            ErrMalformed,
		`{"a": 1} x`:         ErrMalformed,
		`[1]`:                ErrNotObject,
	} {
		if _, err := ParseObject(text); !errors.Is(err, want) {
			t.Errorf("%.30q: got %v, want %v", text, err, want)
		}
	}
}

// rebuild decodes a value through this package alone.
func rebuild(v Value) any {
	switch {
	case v.IsObject():
		object := map[string]any{}
		for name, value := range v.Fields() {
			object[name] = rebuild(value)
		}
		return object
	case v.IsArray():
		array := []any{}
		for item := range v.Items() {
			array = append(array, rebuild(item))
		}
		return array
	case v.IsString():
		return v.Text()
	}
	var scalar any
	_ = json.Unmarshal([]byte(v), &scalar)
	return scalar
}

func FuzzAgreesWithTheStandardLibrary(f *testing.F) {
	for _, seed := range []string{
		`{"a": [1, -2.5e3, true, null, {"b": "}\"]\\"}], "\u00e9": "\ud83d\ude42 \ud83d\n"}`, `[ ]`, `"x"`, `{"a":`, `{"a":{]}`, `{,}`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		value, err := Parse(text)
		got := rebuild(value)
		var want any
		if json.Unmarshal([]byte(text), &want) != nil || !utf8.ValidString(text) || errors.Is(err, ErrTooDeep) {
			return
		}
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("got %#v (%v), want %#v", got, err, want)
		}
	})
}

func FuzzLift(f *testing.F) {
	f.Add("a \"b\"\\\n\t<é>🙂\x01 \\\"contents\\\":\\\"", 9)
	f.Add(`\\\\"""`, 5)
	f.Add("the longest string, \"which ends in\" a backslash\\", 0)
	f.Add("no longer than the string before it", 99)
	f.Fuzz(func(t *testing.T, text string, size int) {
		text, size = strings.ToValidUTF8(text, ""), max(size, 0)%(len(text)*8+1)
		holder := Quote(`{"a": ` + string(Quote(text[:min(size, len(text))])) + `, "contents": ` + string(Quote(text)) + `, "z": 1}`)
		field, rest, _ := holder.Lift("contents", Span{})
		if field.Text() != text || rest.Get("z") != "1" {
			t.Fatalf("got %q and %s", field.Text(), rest)
		}
		var again Escaped
		err := WalkInto(`{"call": {"result": `+string(holder)+`}}`, "call", nil, func(_ string, value Value, bulk Span) {
			again, _, _ = value.Lift("contents", bulk)
		})
		if err != nil || again != field {
			t.Fatalf("with its bulk known, got %q (%v)", again, err)
		}
		// A character that the cut falls in comes out as the replacement character.
		head, tail := strings.TrimRight(field.Head(size), "\ufffd"), strings.TrimLeft(field.Tail(size), "\ufffd")
		if !strings.HasPrefix(text, head) || !strings.HasSuffix(text, tail) {
			t.Errorf("head %q, tail %q", head, tail)
		}
	})
}

func TestLiftLeavesADeeperFieldAlone(t *testing.T) {
	if field, _, ok := Quote(`{"file": {"contents": "x"}}`).Lift("contents", Span{}); ok {
		t.Errorf("lifted %q", field)
	}
}

func FuzzScanAgreesWithWalk(f *testing.F) {
	for _, seed := range []string{`{"a":{"b":[1,{"c":"\""}],"d":{}},"e":null}`, `{"a":{"b":}`, `{"a":[}`, `[1]`, `{} x`, ``} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var walked, scanned []string
		walkErr := Walk(text, func(name string, _ Value) { walked = append(walked, name) })
		scanErr := Scan(text, func(s *Scanner) {
			for name := range s.Fields() {
				scanned = append(scanned, name)
				for range s.Fields() {
					for range s.Items() {
						s.Value()
					}
				}
			}
		})
		if json.Valid([]byte(text)) && ((walkErr == nil) != (scanErr == nil) || walkErr == nil && !slices.Equal(walked, scanned)) {
			t.Errorf("walked %q, %v; scanned %q, %v", walked, walkErr, scanned, scanErr)
		}
	})
}
