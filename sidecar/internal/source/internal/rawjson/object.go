package rawjson

import (
	"maps"
	"slices"
)

// Object is the fields of an object, for one that is asked many questions.
type Object map[string]Value

// ParseObject checks text as Walk does.
func ParseObject(text string) (Object, error) {
	object := Object{}
	if err := Walk(text, func(name string, value Value) { object[name] = value }); err != nil {
		return nil, err
	}
	return object, nil
}

// Object gives the fields of v, or none.
func (v Value) Object() Object { return maps.Collect(v.Fields()) }

// First gives the first of the named fields that is not empty.
func (o Object) First(names ...string) Value {
	for _, name := range names {
		if value := o[name]; !value.IsEmpty() {
			return value
		}
	}
	return ""
}

// Members is Object for a handful of fields, where a map costs more than it saves.
type Members []Member

// Member is one field.
type Member struct {
	Name  string
	Value Value
}

// Members gives the fields of v, or none.
func (v Value) Members() Members {
	if !v.IsObject() {
		return nil
	}
	const usualFields = 4
	all := make(Members, 0, usualFields)
	for name, value := range v.Fields() {
		all = append(all, Member{name, value})
	}
	return all
}

// Get gives the last field of that name.
func (m Members) Get(name string) Value {
	for _, field := range slices.Backward(m) {
		if field.Name == name {
			return field.Value
		}
	}
	return ""
}

// First gives the first of the named fields that is not empty.
func (m Members) First(names ...string) Value {
	for _, name := range names {
		if value := m.Get(name); !value.IsEmpty() {
			return value
		}
	}
	return ""
}
