package db

import (
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"reflect"
	"time"

	"github.com/fxamacker/cbor/v2"
)

// ErrDamaged marks a stored value that does not decode.
var ErrDamaged = errors.New("the index is damaged")

// Damaged marks an error, if there is one, with ErrDamaged.
func Damaged(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w: %w", ErrDamaged, err)
}

type scanner func(value any) error

func (scan scanner) Scan(value any) error { return scan(value) }

// JSON encodes a value that cannot fail to encode. A list so passed is read with `IN (SELECT value FROM json_each(?))`.
func JSON(value any) string {
	if list := reflect.ValueOf(value); list.Kind() == reflect.Slice && list.IsNil() {
		return "[]" // json_each would read null as one item
	}
	encoded, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(encoded)
}

// FromJSON scans a column of JSON into target, which a null leaves alone.
func FromJSON(target any) sql.Scanner { return decodingWith(json.Unmarshal, target) }

// FromCBOR is FromJSON for CBOR.
func FromCBOR(target any) sql.Scanner { return decodingWith(Decoding.Unmarshal, target) }

func decodingWith(unmarshal func([]byte, any) error, target any) scanner {
	return func(value any) error {
		switch encoded := value.(type) {
		case string:
			return Damaged(unmarshal([]byte(encoded), target))
		case []byte:
			return Damaged(unmarshal(encoded, target))
		}
		return nil
	}
}

// FromMillis scans what Millis stored.
func FromMillis(target *time.Time) sql.Scanner {
	return scanner(func(value any) error {
		if millis, ok := value.(int64); ok {
			*target = time.UnixMilli(millis).UTC()
		}
		return nil
	})
}

// Millis stores a time, with null for unknown.
func Millis(t time.Time) sql.NullInt64 {
	return sql.NullInt64{Int64: t.UnixMilli(), Valid: !t.IsZero()}
}

// CBOR encodes what is read too often to be JSON.
func CBOR(value any) []byte {
	encoded, err := Encoding.Marshal(value)
	if err != nil {
		panic(err)
	}
	return encoded
}

// CBOR is stored under the JSON names.
var (
	Encoding, _ = cbor.EncOptions{Time: cbor.TimeRFC3339Nano}.UserBufferEncMode()
	Decoding, _ = cbor.DecOptions{MaxArrayElements: math.MaxInt32, UTF8: cbor.UTF8DecodeInvalid}.DecMode()
)
