package tooltext

import (
	"strings"

	"github.com/tidwall/gjson"

	"backstory/sidecar/internal/source/internal/rawjson"
)

// Arguments gives a call's arguments as a JSON object of its own, or "" if none is left.
func Arguments(fields rawjson.Members, leftOut func(name string) bool) string {
	const usualBytes = 256
	object := make([]byte, 0, usualBytes)
	for _, field := range fields {
		if !leftOut(field.Name) && gjson.Valid(string(field.Value)) { // a model's arguments can be anything
			object = gjson.AppendJSONString(append(object, ','), field.Name)
			object = append(append(object, ':'), field.Value...)
		}
	}
	if len(object) == 0 {
		return ""
	}
	object[0] = '{'
	return strings.ToValidUTF8(string(append(object, '}')), "\ufffd")
}
