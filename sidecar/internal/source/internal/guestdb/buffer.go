package guestdb

import (
	"database/sql/driver"
	"errors"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	"modernc.org/sqlite"
)

// keepFunction(buffer, rowid, size, text) copies a row into the buffer with that id, and reports whether it is full.
// As a column, each text would be allocated anew, and collecting them again was a tenth of the cost of reading a store.
const keepFunction = "backstory_keep"

func init() {
	sqlite.MustRegisterFunction(keepFunction, &sqlite.FunctionImpl{NArgs: 4, VolatileArgs: true, Scalar: keep})
}

// buffer receives the rows of one statement after another.
type buffer struct {
	id     int64
	rows   []Row
	wanted int
	// bytes counts the rows' text, and began is when the first of them came.
	bytes int
	began time.Time
	// space is reused. A text that does not fit in it gets memory of its own.
	space   []byte
	touched int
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

func (b *buffer) reuse(wanted int) {
	b.rows, b.wanted, b.bytes, b.space = slices.Grow(b.rows[:0], wanted), wanted, 0, b.space[:0]
}

// close wipes the texts, so that one which is kept by mistake is wrong at once, and not only now and then.
func (b *buffer) close() {
	openBuffers.Delete(b.id)
	clear(b.space[:b.touched])
}

func keep(_ *sqlite.FunctionContext, args []driver.Value) (driver.Value, error) {
	found, _ := openBuffers.Load(args[0])
	b, isOpen := found.(*buffer)
	if !isOpen {
		return nil, errors.New(keepFunction + " takes a buffer")
	}
	id, exists := args[1].(int64)
	size, _ := args[2].(int64)
	text, isText := args[3].(string)
	row := Row{ID: id, Size: int(size)}
	switch {
	case !exists:
		row.Err = ErrMissing
	case size == 0:
		row.Err = ErrEmpty
	case !isText:
		row.Err = ErrTooLarge
	default:
		row.Text = b.copyOf(text)
	}
	if len(b.rows) == 0 {
		b.began = time.Now()
	}
	b.rows, b.bytes = append(b.rows, row), b.bytes+len(row.Text)
	return len(b.rows) == b.wanted || b.bytes >= batchBytes || time.Since(b.began) >= statementTime, nil
}

func (b *buffer) copyOf(text string) string {
	start := len(b.space)
	if text == "" || len(text) > cap(b.space)-start {
		return strings.Clone(text)
	}
	b.space = append(b.space, text...)
	b.touched = max(b.touched, len(b.space))
	return unsafe.String(&b.space[start], len(text))
}
