package agent

import (
	"encoding/hex"
	"errors"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"
)

var errProtobuf = errors.New("malformed protobuf")

// message is one level of a protobuf message, read without its schema.
type message []field

type field struct {
	number protowire.Number
	// bytes is nil for a field that is a number.
	bytes  []byte
	varint uint64
}

// decode gives the fields up to the first fault.
func decode(data []byte) (message, error) {
	var fields message
	for len(data) > 0 {
		number, kind, size := protowire.ConsumeTag(data)
		if size < 0 || kind == protowire.StartGroupType {
			return fields, errProtobuf
		}
		data = data[size:]
		next := field{number: number}
		switch kind {
		case protowire.BytesType:
			next.bytes, size = protowire.ConsumeBytes(data)
		case protowire.VarintType:
			next.varint, size = protowire.ConsumeVarint(data)
		default:
			size = protowire.ConsumeFieldValue(number, kind, data)
		}
		if size < 0 {
			return fields, errProtobuf
		}
		fields, data = append(fields, next), data[size:]
	}
	return fields, nil
}

func (m message) all(number protowire.Number) [][]byte {
	var values [][]byte
	for _, field := range m {
		if field.number == number && field.bytes != nil {
			values = append(values, field.bytes)
		}
	}
	return values
}

func (m message) last(number protowire.Number) (found field, ok bool) {
	for _, field := range m {
		if field.number == number {
			found, ok = field, true
		}
	}
	return found, ok
}

func (m message) has(number protowire.Number) bool {
	_, ok := m.last(number)
	return ok
}

func (m message) child(number protowire.Number) message {
	field, _ := m.last(number)
	return nested(field.bytes)
}

func (m message) text(number protowire.Number) string {
	field, _ := m.last(number)
	return strings.ToValidUTF8(string(field.bytes), "\ufffd")
}

func (m message) int(number protowire.Number) int64 {
	field, _ := m.last(number)
	return int64(field.varint)
}

// refs gives the ids of the blobs that a repeated field refers to.
func (m message) refs(number protowire.Number) []string {
	const idBytes = 32
	var ids []string
	for _, value := range m.all(number) {
		if len(value) == idBytes {
			ids = append(ids, hex.EncodeToString(value))
		}
	}
	return ids
}

func nested(data []byte) message {
	fields, _ := decode(data)
	return fields
}
