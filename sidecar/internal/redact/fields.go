package redact

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"reflect"
	"time"
)

// role says how a string of the model is treated. A field that nobody listed is prose, which is the strictest.
type role int

const (
	roleProse role = iota
	// roleLabel is an id or a word of the model's own. Other records refer to it, and it may look random.
	roleLabel
	// roleRoot is a checkout's root, which would say nothing relative to itself.
	roleRoot
	roleJSON
	// roleMarkdown is prose that is shown rendered.
	roleMarkdown
)

func roleOf(fieldName string) role {
	switch fieldName {
	case "ID", "ChatID", "CallID", "ModelCallID", "RequestID", "SubagentID", "Subagents", "Attempts", "ChosenAttempt",
		"Shape", "Commits", "Landings", "Agent", "Source", "Kind", "Status", "Decision", "Evidence":
		return roleLabel
	case "Repo":
		return roleRoot
	case "Arguments":
		return roleJSON
	case "Title", "Prompt", "Plan", "Text":
		return roleMarkdown
	default:
		return roleProse
	}
}

// field is one string of a copy, and the secrets found in it.
type field struct {
	value *string
	role  role
	found []span
}

// rewrite replaces the field's text, and counts the secrets that were in it.
func (f field) rewrite(learned *literals, paths *paths) int {
	original := *f.value
	if f.role == roleLabel {
		if len(f.found) == 0 {
			return 0
		}
		// A hash keeps ids apart, and the same on every run.
		sum := sha256.Sum256([]byte(original))
		*f.value = fmt.Sprintf("redacted-%x", sum[:8])
		return 1
	}
	secrets := merge(append(f.found, learned.find(original)...))
	text := paths.shorten(hide(original, secrets), f.role == roleRoot)
	if f.role == roleJSON && text != original && !json.Valid([]byte(text)) && json.Valid([]byte(original)) {
		// A secret took some of the structure with it. Readers still get an object.
		wrapped, _ := json.Marshal(map[string]string{"text": text}) //nolint:errchkjson // Strings always encode.
		text = string(wrapped)
	}
	*f.value = text
	return len(secrets)
}

// walker copies a value and lists the copy's strings. It goes by reflection, so that no new field is forgotten.
type walker struct {
	fields []field
	err    error
}

// detach makes value share no memory that can change with the value that it was copied from.
func (w *walker) detach(value reflect.Value, role role) {
	switch kind := value.Kind(); {
	case !value.CanSet():
		w.refuse(value)
	case value.IsZero(), kind <= reflect.Complex128, value.Type() == reflect.TypeFor[time.Time]():
	case kind == reflect.String:
		text, _ := reflect.TypeAssert[*string](value.Addr().Convert(reflect.TypeFor[*string]()))
		w.fields = append(w.fields, field{value: text, role: role})
	case kind == reflect.Pointer:
		target := reflect.New(value.Type().Elem())
		target.Elem().Set(value.Elem())
		value.Set(target)
		w.detach(target.Elem(), role)
	case kind == reflect.Slice && value.Type().Elem().Kind() != reflect.Uint8:
		value.Set(reflect.AppendSlice(reflect.MakeSlice(value.Type(), 0, value.Len()), value))
		for i := range value.Len() {
			w.detach(value.Index(i), role)
		}
	case kind == reflect.Struct:
		for i := range value.NumField() {
			w.detach(value.Field(i), roleOf(value.Type().Field(i).Name))
		}
	default:
		w.refuse(value)
	}
}

func (w *walker) refuse(value reflect.Value) {
	w.err = fmt.Errorf("a chat holds a %s, which cannot be redacted, so nothing was sent; please report this", value.Type())
}
