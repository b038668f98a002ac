// Package textlines reads a transcript line by line, within the limit for one line.
package textlines

import (
	"bufio"
	"errors"
	"io"
	"strings"
	"sync"
	"unsafe"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"backstory/sidecar/internal/source"
	"backstory/sidecar/internal/source/internal/rawjson"
)

// MaxBytes is the size of the longest line that is read.
const MaxBytes = 64 << 20

// ErrTooLong is the fault of a line that is over the limit.
var ErrTooLong = errors.New("longer than 64 MiB")

// Line is one line of a file.
type Line struct {
	// Text lacks the line's end. Its memory is used again for the next line, so clone any part that is kept.
	Text string
	// Start and End count the bytes before the line, and before the next one.
	Start, End int64
	// Ended is false for a last line that may still be growing.
	Ended bool
	// Err is set, and Text empty, for a line that is too long.
	Err error
}

// ErrStop ends Each early, without a failure.
var ErrStop = errors.New("stop")

const bufferBytes = 256 << 10

var buffers = sync.Pool{New: func() any { return bufio.NewReaderSize(nil, bufferBytes) }}

func buffered(file io.Reader) (reader *bufio.Reader, release func()) {
	reader = buffers.Get().(*bufio.Reader)
	reader.Reset(file)
	return reader, func() { reader.Reset(nil); buffers.Put(reader) }
}

// Each visits the lines of a text file until visit returns an error.
func Each(file io.Reader, visit func(Line) error) error {
	raw, releaseRaw := buffered(file) // the decoder asks for little at a time
	defer releaseRaw()
	reader, release := buffered(transform.NewReader(raw, unicode.BOMOverride(transform.Nop)))
	defer release()
	var long []byte
	for line := (Line{}); ; {
		part, err := reader.ReadSlice('\n')
		line.End += int64(len(part))
		unfinished, fits := errors.Is(err, bufio.ErrBufferFull), line.End-line.Start <= MaxBytes+int64(len("\r\n"))
		if fits && (unfinished || len(long) > 0) {
			long = append(long, part...)
			part = long
		}
		if unfinished {
			continue
		}
		if line.Ended = err == nil; !line.Ended && !errors.Is(err, io.EOF) {
			return err
		}
		if line.End == line.Start {
			return nil
		}
		if fits {
			line.Text = strings.TrimLeft(strings.TrimRight(unsafe.String(unsafe.SliceData(part), len(part)), "\r\n"), rawjson.ByteOrderMark)
		} else {
			line.Err = ErrTooLong
		}
		if err := visit(line); errors.Is(err, ErrStop) {
			return nil
		} else if err != nil || !line.Ended {
			return err
		}
		line, long = Line{Start: line.End, End: line.End}, long[:0]
	}
}

// Records takes the lines of a file of JSON records.
type Records interface {
	// AddLine says why a line is no record, or returns ErrStop.
	AddLine(Line) error
	// AddPlaceholder stands in for a record that is over a limit.
	AddPlaceholder(why error)
}

// What is how findings name a line.
const What = "transcript line"

// Feed gives a line to records. A bad one is counted, unless its agent is still writing it. Only ErrStop is returned.
func Feed(line Line, records Records, found *source.Findings) error {
	err := line.Err
	if err == nil && strings.TrimSpace(line.Text) != "" {
		err = records.AddLine(line)
	}
	switch {
	case errors.Is(err, ErrStop):
		return err
	case err == nil || !line.Ended && errors.Is(err, rawjson.ErrMalformed):
		return nil
	case errors.Is(err, ErrTooLong) || errors.Is(err, rawjson.ErrTooDeep):
		records.AddPlaceholder(err)
	}
	found.Skip(What, err)
	return nil
}
