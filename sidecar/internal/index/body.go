package index

import (
	"errors"
	"math"
	"strconv"

	"github.com/cespare/xxhash/v2"
	"github.com/fxamacker/cbor/v2"
	"github.com/klauspost/compress/s2"

	"backstory/sidecar/internal/chat"
)

// A turn is stored as CBOR under its JSON names. Most of it is source code, which JSON would spend its time escaping.
var (
	turnEncoding, _ = cbor.EncOptions{Time: cbor.TimeRFC3339Nano}.EncMode()
	turnDecoding, _ = cbor.DecOptions{MaxArrayElements: math.MaxInt32, UTF8: cbor.UTF8DecodeInvalid}.DecMode()
)

func encodeTurn(turn *chat.Turn) (encoded []byte, hash string) {
	encoded, err := turnEncoding.Marshal(turn.WithValidTimes())
	if err != nil {
		panic(err) // every field of the model has a CBOR form
	}
	return encoded, hashOf(encoded)
}

func packTurn(encoded []byte) []byte { return s2.Encode(nil, encoded) }

func hashOf(encoded []byte) string { return strconv.FormatUint(xxhash.Sum64(encoded), 36) }

// maxTurnBytes keeps a damaged length from being allocated.
const maxTurnBytes = 1 << 30

func unpackTurn(body []byte, hash string) ([]byte, error) {
	if size, err := s2.DecodedLen(body); err != nil || size > maxTurnBytes {
		return nil, damaged(errors.New("a turn has no valid length"))
	}
	encoded, err := s2.Decode(nil, body)
	if err == nil && hashOf(encoded) != hash {
		err = errors.New("a turn does not match its checksum")
	}
	return encoded, damaged(err)
}

func decodeTurn(body []byte, hash string) (turn chat.Turn, err error) {
	encoded, err := unpackTurn(body, hash)
	if err == nil {
		err = damaged(turnDecoding.Unmarshal(encoded, &turn))
	}
	return turn, err
}
