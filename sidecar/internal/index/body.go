package index

import (
	"bytes"
	"errors"
	"strconv"
	"sync"

	"github.com/cespare/xxhash/v2"
	"github.com/klauspost/compress/s2"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/index/internal/db"
)

// encoder has the room in which a turn is encoded and packed. Most of a turn is source code, which JSON would spend
// its time escaping, so it is stored as CBOR.
type encoder struct {
	encoded bytes.Buffer
	packed  []byte
}

var encoders = sync.Pool{New: func() any { return new(encoder) }}

// encodeTurn gives a turn's hash, and with pack its body too.
func encodeTurn(turn *chat.Turn, pack bool) (hash string, body []byte) {
	e := encoders.Get().(*encoder)
	defer encoders.Put(e)
	e.encoded.Reset()
	if err := db.Encoding.MarshalToBuffer(turn.WithValidTimes(), &e.encoded); err != nil {
		panic(err) // every field of the model has a CBOR form
	}
	if pack {
		e.packed = s2.Encode(e.packed[:cap(e.packed)], e.encoded.Bytes())
		body = bytes.Clone(e.packed)
	}
	return hashOf(e.encoded.Bytes()), body
}

func hashOf(encoded []byte) string { return strconv.FormatUint(xxhash.Sum64(encoded), 36) }

// maxTurnBytes keeps a damaged length from being allocated.
const maxTurnBytes = 1 << 30

// packedTurn is a turn's body and hash, as they are stored.
type packedTurn struct {
	hash string
	body []byte
}

func (t packedTurn) unpack() ([]byte, error) {
	if size, err := s2.DecodedLen(t.body); err != nil || size > maxTurnBytes {
		return nil, db.Damaged(errors.New("a turn has no valid length"))
	}
	encoded, err := s2.Decode(nil, t.body)
	if err == nil && hashOf(encoded) != t.hash {
		err = errors.New("a turn does not match its checksum")
	}
	return encoded, db.Damaged(err)
}

// decode fills in a chat.Turn, or a struct with some of its fields.
func (t packedTurn) decode(into any) error {
	encoded, err := t.unpack()
	if err != nil {
		return err
	}
	return db.Damaged(db.Decoding.Unmarshal(encoded, into))
}
