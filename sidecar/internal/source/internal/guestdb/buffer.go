package guestdb

import (
	"database/sql/driver"
	"errors"
	"strings"
	"sync"
	"sync/atomic"
	"unsafe"

	"modernc.org/sqlite"
)

// keepFunction(id, text) copies a text into the buffer with that id. As a column, each text would be allocated anew,
// and collecting them again was a tenth of the cost of reading a store.
const keepFunction = "backstory_keep"

func init() {
	sqlite.MustRegisterFunction(keepFunction, &sqlite.FunctionImpl{NArgs: 2, VolatileArgs: true, Scalar: keep})
}

// buffer receives the texts of one statement after another.
type buffer struct {
	id int64
	// space is reused. A text that does not fit in it gets memory of its own.
	space   []byte
	touched int
	// last is the text that was kept last.
	last string
}

var (
	openBuffers  sync.Map
	lastBufferID atomic.Int64
	spareSpace   = sync.Pool{New: func() any { return new([2 * batchBytes]byte) }}
)

func openBuffer(space []byte) *buffer {
	b := &buffer{id: lastBufferID.Add(1), space: space[:0]}
	openBuffers.Store(b.id, b)
	return b
}

func (b *buffer) reuse() { b.space = b.space[:0] }

// close wipes the texts, so that one which is kept by mistake is wrong at once, and not only now and then.
func (b *buffer) close() {
	openBuffers.Delete(b.id)
	clear(b.space[:b.touched])
}

func keep(_ *sqlite.FunctionContext, args []driver.Value) (driver.Value, error) {
	found, _ := openBuffers.Load(args[0])
	b, isOpen := found.(*buffer)
	text, isText := args[1].(string)
	if !isOpen || !isText {
		return nil, errors.New(keepFunction + " takes a buffer and a text")
	}
	if start := len(b.space); text != "" && len(text) <= cap(b.space)-start {
		b.space = append(b.space, text...)
		b.last, b.touched = unsafe.String(&b.space[start], len(text)), max(b.touched, len(b.space))
	} else {
		b.last = strings.Clone(text)
	}
	return true, nil
}
