package agent

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"backstory/sidecar/internal/source/internal/rawjson"
)

// MaxLineBytes is the size of the longest transcript line that is read.
const MaxLineBytes = 64 << 20

const transcriptLine = "transcript line"

var errLongLine = errors.New("longer than 64 MiB")

// ReadJSONLines reads a .jsonl transcript. It fails only if the file does.
func (c *Conversation) ReadJSONLines(file io.Reader) error {
	return eachLine(file, func(line string, ended bool, err error) {
		if err == nil && strings.TrimSpace(line) != "" {
			err = c.AddRecord(line)
		}
		if err == nil || !ended && errors.Is(err, rawjson.ErrMalformed) { // Cursor is still writing that line
			return
		}
		c.found.Skip(transcriptLine, err)
		if errors.Is(err, errLongLine) || errors.Is(err, rawjson.ErrTooDeep) {
			c.AddPlaceholder(err)
		}
	})
}

// eachLine visits the lines of a text file, without their ends. A line that is too long is an error, and is not held.
func eachLine(file io.Reader, visit func(line string, ended bool, err error)) error {
	reader := bufio.NewReaderSize(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), 64<<10)
	var line []byte
	size := 0
	for {
		part, err := reader.ReadSlice('\n')
		if size += len(part); size <= MaxLineBytes+len("\r\n") {
			line = append(line, part...)
		}
		if errors.Is(err, bufio.ErrBufferFull) {
			continue
		}
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		if size > len(line) {
			visit("", err == nil, errLongLine)
		} else if size > 0 {
			visit(string(bytes.TrimLeft(bytes.TrimRight(line, "\r\n"), rawjson.ByteOrderMark)), err == nil, nil)
		}
		if err != nil {
			return nil
		}
		line, size = line[:0], 0
	}
}
