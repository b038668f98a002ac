package rpc

import (
	"bytes"
	"encoding/json"
	"slices"

	"backstory/sidecar/internal/advice"
)

// messageFields hold Backstory's own messages, in any result and at any depth. No chat text has these names.
var messageFields = []string{"message", "reason", "warnings", "notes", "gitProblems"}

// inEditorsWords rewords the messages in a result. It works on the encoding, since the result may be shared.
// A quotation mark inside a JSON string is escaped, so only a field's name can match.
func inEditorsWords(encoded []byte) []byte {
	for _, field := range messageFields {
		name := []byte(`"` + field + `":`)
		parts := bytes.Split(encoded, name)
		for i := 1; i < len(parts); i++ {
			parts[i] = rewordFirstValue(parts[i])
		}
		encoded = bytes.Join(parts, name)
	}
	return encoded
}

func rewordFirstValue(encoded []byte) []byte {
	decoder := json.NewDecoder(bytes.NewReader(encoded))
	var value any
	if decoder.Decode(&value) != nil {
		return encoded
	}
	reworded, err := json.Marshal(rewordValue(value))
	if err != nil {
		return encoded
	}
	return slices.Concat(reworded, encoded[decoder.InputOffset():])
}

func rewordValue(value any) any {
	switch value := value.(type) {
	case string:
		return advice.ForEditor(value)
	case []any:
		for i, item := range value {
			value[i] = rewordValue(item)
		}
	}
	return value
}
